"""Finishes a training run: measures which classes may be spoken by name, and writes the files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from assistive.frame import Frame, Mode
from assistive.network.model import Arrays
from assistive.network.segmenter import Segmenter
from assistive_export.cpu_graph import to_cpu_int8
from assistive_export.graphs import save_graph
from assistive_export.onnx_graph import to_onnx
from assistive_models.checkpoint import Checkpoint
from assistive_models.data.depth import as_realsense, real_depth_m
from assistive_models.data.photos import TRAINING_SPLITS, Photo, find_photos
from assistive_models.recipe import Recipe, WearableRecipe
from assistive_models.scoring.predictors import model_predictor, photo_frame
from assistive_models.scoring.street import class_precision

NAMING_PRECISION = 0.7
CALIBRATION_PHOTOS, MOST_NAMING_PHOTOS = 40, 500


def write_trained(checkpoint: Checkpoint, recipe: Recipe, photo_root: Path, work: Path) -> list[Path]:
    """The checkpoint, the model, and for the wearable network the 8-bit model. The last is the one to run."""
    paths = [work / "model.safetensors", work / "model.onnx"]
    checkpoint.save(paths[0])
    graphs = [to_onnx(checkpoint)]
    save_graph(graphs[0], paths[1])
    if isinstance(recipe.network, WearableRecipe):
        photos = find_photos(photo_root, recipe, TRAINING_SPLITS)
        segmenter = Segmenter(paths[1], use_engine=False)
        inputs: list[Arrays] = list(map(segmenter.inputs, _calibration_frames(photos)))
        graphs.append(to_cpu_int8(graphs[0], inputs))
        paths.append(work / "model-int8.onnx")
        save_graph(graphs[1], paths[2])

    held_out = find_photos(photo_root, recipe, ("val",))
    checkpoint = checkpoint.with_info(**_names(paths[-1], held_out[:: len(held_out) // MOST_NAMING_PHOTOS + 1]))
    checkpoint.save(paths[0])
    for graph, path in zip(graphs, paths[1:], strict=True):
        onnx.helper.set_model_props(graph, checkpoint.about.info.as_metadata())
        save_graph(graph, path)
    return paths


def _calibration_frames(photos: list[Photo]) -> Iterator[Frame]:
    rng = np.random.default_rng(0)
    for photo in photos[:: len(photos) // CALIBRATION_PHOTOS + 1]:
        rgb = photo.rgb()
        if (depth_m := real_depth_m(photo, rgb.shape)) is None:
            yield photo_frame(rgb, None, "rgb")
        else:
            yield from (photo_frame(rgb, as_realsense(depth_m, rng), mode) for mode in ("rgbd", "depth"))


def _names(model_path: Path, photos: list[Photo]) -> dict[str, tuple[str, ...]]:
    segmenter = Segmenter(model_path, use_engine=False)

    def precise(photos: list[Photo], mode: Mode) -> tuple[str, ...]:
        precision = class_precision(photos, model_predictor(segmenter, mode)) if photos else {}
        return tuple(name for name, value in precision.items() if value >= NAMING_PRECISION)

    with_depth = [photo for photo in photos if photo.has_depth and "depth" in segmenter.info.modes]
    # Depth sets are mostly indoors, where a wall is never a hedge or a van. So depth alone names only things.
    without_colour = tuple(name for name in precise(with_depth, "depth") if name in segmenter.info.things)
    return {"named": precise(photos, "rgbd"), "named_without_colour": without_colour}
