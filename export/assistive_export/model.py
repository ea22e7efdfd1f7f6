"""A checkpoint as a finished model, with the classes that are precise enough to be spoken by name."""

from pathlib import Path

from assistive.classes import THINGS
from assistive.frame import Mode
from assistive.network.segmenter import ModelInfo, Segmenter
from assistive_export.onnx_graph import write_onnx
from assistive_models.checkpoint import load_checkpoint
from assistive_models.data.photos import Photo, find_photos
from assistive_models.recipe import Recipe
from assistive_models.scoring.measures import class_precision
from assistive_models.scoring.predictors import model_predictor

NAMING_PRECISION = 0.7


def export_model(checkpoint_path: Path, recipe: Recipe, photo_root: Path, path: Path) -> None:
    checkpoint = load_checkpoint(checkpoint_path)
    things = tuple(name for name in checkpoint.classes if name in THINGS)
    info = ModelInfo(
        classes=checkpoint.classes, things=things, input_size=checkpoint.input_size, named=(), named_without_colour=()
    )
    write_onnx(checkpoint.network, info, path)
    segmenter, photos = Segmenter(path), find_photos(photo_root, recipe.sets, ("val",))

    def precise(photos: list[Photo], mode: Mode) -> tuple[str, ...]:
        precision = class_precision(photos, model_predictor(segmenter, mode))
        return tuple(name for name, value in precision.items() if value >= NAMING_PRECISION)

    # Real depth is all from indoors, where a wall is never a hedge or a van. So depth alone names only things.
    without_colour = precise([photo for photo in photos if photo.about.focal_over_width], "depth")
    names = {"named": precise(photos, "rgbd"), "named_without_colour": tuple(n for n in without_colour if n in things)}
    write_onnx(checkpoint.network, info.model_copy(update=names), path)
