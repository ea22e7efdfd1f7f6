"""The ONNX files that `export` leaves for the user."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import onnx

from assistive.errors import InputError
from assistive.network.onnx_backend import OnnxBackend
from assistive_export.engine import NO_ENGINE_FOR_MASKS, graph_in, targets
from assistive_export.graphs import save_graph


def checkpoint_as_onnx(checkpoint_path: Path, out: Path) -> Path:
    from assistive_export.onnx_graph import to_onnx  # Only this needs torch.
    from assistive_models.checkpoint import load_checkpoint

    return _saved(to_onnx(load_checkpoint(checkpoint_path)), out / f"{checkpoint_path.stem}.onnx")


def write_graphs(model_path: Path, precision: str, recordings: Sequence[Path], out: Path) -> Iterator[str]:
    """What TensorRT would be given for each camera size. Yields a line for the user about each."""
    if OnnxBackend(model_path).info.grouping == "masks":
        yield NO_ENGINE_FOR_MASKS
        return
    for target in targets(model_path, recordings):
        width, height = target.camera_size
        path = _saved(graph_in(target, precision), out / f"{model_path.stem}-{precision}-{width}x{height}.onnx")
        yield f"Graph for TensorRT: {path}"


def _saved(graph: onnx.ModelProto, path: Path) -> Path:
    if path.exists() and path.read_bytes() != graph.SerializeToString():
        raise InputError(f"{path}: another model is already there; choose another --out")
    save_graph(graph, path)
    return path
