"""The command line. Each command imports what it needs, so that help is instant."""

import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from assistive.errors import InputError

app = typer.Typer(
    help="A wearable that tells blind pedestrians what is in their way.",
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False,
)  # fmt: skip

Input = Annotated[Path, typer.Argument(metavar="INPUT", help="A .bag or .db3, a video, a photo, or a folder.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Model = Annotated[Path | None, typer.Option(help="An ONNX model to use instead of the shipped one.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A YAML file of settings.")]
Data = Annotated[Path, typer.Option(help="The folder that holds the recipe's photo sets.")]
Work = Annotated[Path, typer.Option(help="The folder for caches and results. A stopped run resumes from it.")]
DEFAULT_WORK = Path(".cache/training")


class SegmentMode(str, Enum):
    rgbd = "rgbd"
    rgb = "rgb"
    depth = "depth"


@app.command()
def run(
    source: Annotated[Path | None, typer.Option(help="A recording to play in place of the camera.")] = None,
    loop: Annotated[bool, typer.Option(help="Play the recording again and again.")] = False,
    model: Model = None,
    settings: SettingsFile = None,
) -> None:
    """Be the wearable: camera in, sound out, until stopped."""
    from assistive.live.wearable import run_wearable
    from assistive.network.segmenter import Segmenter
    from assistive.sources.opening import open_recording

    # A mistake on the command line is an error now, and not a fault to be retried for ever.
    if source:
        open_recording(source)
    if model:
        Segmenter(model)
    run_wearable(settings, source, model, loop=loop)


@app.command()
def replay(
    source: Input,
    out: Out,
    drop: Annotated[list[str] | None, typer.Option(help="Withhold a stream, as in rgb:1.0-2.5. Repeatable.")] = None,
    report: Annotated[bool, typer.Option(help="Write the video and the page.")] = True,
    network: Annotated[bool, typer.Option(help="Without it, warnings come from depth alone.")] = True,
    model: Model = None,
    settings: SettingsFile = None,
) -> None:
    """Run a recording, and write what the wearer would hear."""
    from assistive.network.segmenter import Segmenter
    from assistive.replay.run import replay
    from assistive.settings import read_settings
    from assistive.sources.recording import Drop

    drops, segment = [Drop.parse(text) for text in drop or ()], Segmenter(model).segment if network else None
    summary = replay(source, out, read_settings(settings), segment, drops, report=report)
    typer.echo(f"Replayed {summary['frames']} frames, {summary['duration_s']:.1f} seconds.\nSound: {out / 'audio.wav'}")
    if report:
        typer.echo(f"Video: {out / 'review.mp4'}\nReport: {out / 'report.html'}")
    if summary["earlier_results"]:
        typer.echo(f"Earlier results were moved to {out / summary['earlier_results']}")
    if summary["error"]:
        raise InputError(summary["error"])


@app.command()
def segment(
    source: Input,
    out: Out,
    mode: Annotated[SegmentMode | None, typer.Option(help="By default, every stream that there is.")] = None,
    model: Model = None,
) -> None:
    """Segment each photo on its own, in COCO panoptic format."""
    from assistive.network.segmenter import Segmenter
    from assistive.replay.segment import segment_photos

    count, problems = segment_photos(source, out, Segmenter(model), mode.value if mode else None)
    if count:
        typer.echo(f"Segmented {count} photos into {out / 'panoptic.json'}")
    if problems:
        raise InputError("\n".join(problems))


@app.command()
def demo(out: Out = Path("out/demo")) -> None:
    """Simulate a short walk and replay it."""
    from tempfile import TemporaryDirectory

    from assistive.simulation.demo import demo_walk
    from assistive.simulation.saving import save_walk

    with TemporaryDirectory() as folder:
        save_walk(demo_walk(), Path(folder, "simulated walk"))
        replay(Path(folder, "simulated walk"), out)


@app.command()
def simulate(
    out: Out,
    scenario: Annotated[list[str] | None, typer.Option(help="Such as kerb_down. Repeatable; by default, all.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The first walk's seed.")] = 0,
    walks: Annotated[int, typer.Option(min=1, max=1000, help="How many of each scenario.")] = 1,
    width: Annotated[int, typer.Option(min=106, max=1280, help="Of the pictures, in pixels.")] = 848,
) -> None:
    """Write seeded walks with exact truth, as recording folders."""
    from assistive.simulation.saving import save_walk
    from assistive.simulation.scenarios import SCENARIOS
    from assistive.simulation.walk import seeded_walk

    if unknown := sorted(set(scenario or ()) - SCENARIOS.keys()):
        raise InputError(f"no scenario is called {unknown[0]}; choose from {', '.join(SCENARIOS)}")
    for name in dict.fromkeys(scenario or SCENARIOS):
        for number in range(seed, seed + walks):
            save_walk(seeded_walk(name, number, width), out / f"{name}-{number}")
            typer.echo(out / f"{name}-{number}")


@app.command()
def sounds(
    out: Annotated[Path | None, typer.Option(help="Write a new WAV file instead of playing.")] = None,
    settings: SettingsFile = None,
) -> None:
    """Play the tutorial: each sound with its meaning."""
    from assistive.settings import read_settings
    from assistive.sound.lesson import play_tutorial, write_tutorial

    sound = read_settings(settings).sound
    if out:
        write_tutorial(sound, out)
        typer.echo(f"Wrote {out}")
    else:
        play_tutorial(sound)


@app.command()
def voice(
    out: Annotated[Path, typer.Option(help="The new phrase bank, a .zip file.")],
    words: Annotated[Path | None, typer.Option(help="A translated or reworded copy of words.yaml.")] = None,
    name: Annotated[str | None, typer.Option(help="A voice of the system's speech engine.")] = None,
    piper: Annotated[Path | None, typer.Option(help="A Piper voice (.onnx) to use instead.")] = None,
    rate: Annotated[int, typer.Option(min=80, max=450, help="Words a minute.")] = 175,
) -> None:
    """Render the phrase bank in another voice, rate or language."""
    from assistive.voice.bank import SHIPPED_WORDS
    from assistive.voice.render import piper_engine, render_voice, system_engine

    if out.exists():
        raise InputError(f"{out}: already exists; choose another --out")
    render_voice(words or SHIPPED_WORDS, piper_engine(piper) if piper else system_engine(name), rate).save(out)
    typer.echo(f"Wrote {out}. Name it as sound.voice in the settings.")


@app.command()
def train(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE")],
    data: Data,
    work: Work = DEFAULT_WORK,
    start_from: Annotated[Path | None, typer.Option(help="A checkpoint to fine-tune.")] = None,
) -> None:
    """Train the wearable network, write it as ONNX, and print its scores."""
    _require_training_libraries()
    from assistive_export.model import export_model
    from assistive_models.build import build_checkpoint
    from assistive_models.recipe import read_recipe

    checkpoint = build_checkpoint(read_recipe(recipe), data, work, start_from)
    export_model(checkpoint, read_recipe(recipe), data, work / "wearable.onnx")
    typer.echo(f"Checkpoint: {checkpoint}\nModel: {work / 'wearable.onnx'}\n")
    evaluate(recipe, data, work, work / "wearable.onnx")


@app.command()
def evaluate(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE")],
    data: Data,
    work: Work = DEFAULT_WORK,
    model: Model = None,
) -> None:
    """Score a model on the recipe's held-out photos, beside its teacher if that has been trained."""
    _require_training_libraries()
    from assistive.network.segmenter import Segmenter
    from assistive_models.recipe import read_recipe
    from assistive_models.scoring.report import print_scores

    print_scores(read_recipe(recipe), data, work, Segmenter(model))


def _require_training_libraries() -> None:
    from importlib.util import find_spec

    if missing := [name for name in ("torch", "timm", "transformers", "pycocotools", "onnx") if not find_spec(name)]:
        raise InputError(f"this needs {', '.join(missing)}; in the project's folder, run: pip install '.[train]'")


def main() -> None:
    import os

    # A broken picture is reported once, in our own words.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # The matrices are small, and idle BLAS threads would spin on the network's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except InputError as error:
        sys.exit(f"assistive: {error}")
    except OSError as error:
        sys.exit(f"assistive: {error.filename}: {error.strerror}" if error.filename else f"assistive: {error}")
