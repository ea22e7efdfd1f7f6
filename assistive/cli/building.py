"""Commands for whoever builds a device."""

from enum import Enum
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from assistive.cli.options import Model, SettingsFile, require_extra
from assistive.errors import InputError

SHIPPED_CHECKPOINT = Path(__file__).parents[2] / "models/wearable.safetensors"


class Precision(str, Enum):
    fp16 = "fp16"
    fp32 = "fp32"
    int8 = "int8"


class Via(str, Enum):
    tensorrt = "tensorrt"
    torch2trt = "torch2trt"


def export(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL]", help="A checkpoint or ONNX file; by default the shipped model.")
    ] = None,
    precision: Annotated[Precision, typer.Option(help="int8 needs --calibrate.")] = Precision.fp16,
    calibrate: Annotated[list[Path] | None, typer.Option(help="A recording with colour and depth. Repeatable.")] = None,
    onnx_only: Annotated[bool, typer.Option("--onnx-only", help="Write the ONNX graphs, and build nothing.")] = False,
    out: Annotated[Path, typer.Option(help="The folder for any ONNX files.")] = Path("out/export"),
    via: Annotated[Via, typer.Option(help="What builds the engine.")] = Via.tensorrt,
) -> None:
    """Build, check and install the TensorRT engine for this device."""
    from assistive.network.model import SHIPPED_MODEL
    from assistive.network.tensorrt_backend import gpu

    if model and not model.is_file():
        raise InputError(f"{model}: no such model file")
    if precision == Precision.int8 and (not calibrate or via == Via.torch2trt):
        raise InputError("int8 needs the default builder and recordings of your own walks; add --calibrate RECORDING")
    checkpoint = model if model and model.suffix.lower() != ".onnx" else None
    if via == Via.torch2trt and not (
        find_spec("torch2trt") and (checkpoint or (not model and SHIPPED_CHECKPOINT.exists()))
    ):
        raise InputError(
            "--via torch2trt needs torch2trt installed, and a checkpoint such as models/wearable.safetensors"
        )
    if not onnx_only:
        gpu()
    require_extra("train" if checkpoint or via == Via.torch2trt else "export")
    from assistive_export.engine import build_with_parser, install_engine
    from assistive_export.files import checkpoint_as_onnx, write_graphs

    path = checkpoint_as_onnx(checkpoint, out) if checkpoint else model or SHIPPED_MODEL
    if checkpoint:
        typer.echo(f"Model, to use with --model: {path}")
    if onnx_only:
        typer.echo("\n".join(write_graphs(path, precision.value, calibrate or (), out)))
        return
    builder = build_with_parser
    if via == Via.torch2trt:
        from assistive_export.via_torch2trt import build_with_torch2trt

        builder = partial(build_with_torch2trt, checkpoint or SHIPPED_CHECKPOINT)
    typer.echo("Building. This can take several minutes.")
    engine, agreement = install_engine(path, precision.value, calibrate or (), builder)
    typer.echo("Agreement with ONNX Runtime: " + ", ".join(f"{mode} {share:.1%}" for mode, share in agreement.items()))
    typer.echo(f"Installed {engine}")


def bench(
    source: Annotated[
        Path | None, typer.Argument(metavar="[INPUT]", help="A recording; by default a simulated walk.")
    ] = None,
    peer: Annotated[list[Path] | None, typer.Option(help="An ONNX model to time in the same run. Repeatable.")] = None,
    size: Annotated[str, typer.Option(help="Of the simulated pictures.")] = "640x480",
    frames: Annotated[int, typer.Option(min=10, max=600, help="How many of the recording's frames to time.")] = 90,
    model: Model = None,
) -> None:
    """Time each stage of the step, for each mode and backend on this device."""
    from assistive.bench.frames import recorded_frames, simulated_frames
    from assistive.bench.report import bench_lines

    walk = recorded_frames(source, frames) if source else simulated_frames(size)
    for line in bench_lines(walk, model, peer or []):
        typer.echo(line)


def doctor(model: Model = None, settings: SettingsFile = None) -> None:
    """Check the camera, engine, sound, buttons, heat and settings, and say how to cure each failure."""
    from assistive.live.doctor import findings

    failures = 0
    for finding in findings(settings, model):
        typer.echo(f"{finding.part}: {'FAILED' if finding.cure else 'ok'}. {finding.state}")
        if finding.cure:
            failures += 1
            typer.echo(f"  Cure: {finding.cure}")
    if failures:
        raise InputError(f"{failures} of the checks failed")


COMMANDS = (export, bench, doctor)
