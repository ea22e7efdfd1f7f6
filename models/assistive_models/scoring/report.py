"""Scores a model on a recipe's held-out photos, as data and as tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tqdm import tqdm

from assistive.errors import InputError
from assistive.network.segmenter import Segmenter
from assistive_models.data.depth import real_depth_m
from assistive_models.data.photos import Photo, find_photos
from assistive_models.labelling.teacher import Teacher
from assistive_models.recipe import Classes, Recipe, WearableRecipe
from assistive_models.scoring import street
from assistive_models.scoring.predictors import model_predictor, teacher_predictor
from assistive_models.scoring.standard import Scores


def score_model(recipe: Recipe, photo_root: Path, split: str, segmenter: Segmenter, work: Path) -> dict[str, Any]:
    photos = find_photos(photo_root, recipe, (split,))
    if not photos:
        raise InputError(f"{photo_root}: none of the recipe's sets has photos in {split}/rgb")
    if photos[0].classes.names != segmenter.info.classes:
        raise InputError("the model's classes are not the recipe's; name the model that it trained with --model")
    names = dict.fromkeys(photo.set_name for photo in photos)
    result = {"sets": {name: _by_mode([p for p in photos if p.set_name == name], segmenter) for name in names}}
    if photos[0].classes == Classes() and names.keys() >= {*street.SET_GROUPS, *street.DOWNWARD_SETS, "coco"}:
        teacher = None
        if isinstance(recipe.network, WearableRecipe) and recipe.network.teacher:
            teacher = Teacher(recipe.network.teacher, work / "teacher")
        taught = teacher_predictor(teacher) if teacher and teacher.head_path.exists() else None
        result["street"] = street.street_scores(photos, segmenter, taught)
    return result


def _by_mode(photos: list[Photo], segmenter: Segmenter) -> dict[str, Any]:
    modes = segmenter.info.modes if any(photo.has_depth for photo in photos) else ("rgb",)
    scores = {mode: Scores(photos[0].classes) for mode in modes}
    for photo in tqdm(photos, f"scoring {photos[0].set_name}", disable=None, leave=False):
        rgb = photo.rgb()
        depth_m = real_depth_m(photo, rgb.shape)
        for mode in modes if depth_m is not None else ("rgb",):
            scores[mode].add(photo, model_predictor(segmenter, mode)(photo.key, rgb, depth_m))
    return {mode: tally.result() for mode, tally in scores.items()}


def table_lines(result: dict[str, Any]) -> Iterator[str]:
    for name, modes in result["sets"].items():
        for mode, scores in modes.items():
            yield f"\n{name}, {mode}\n\n| Class | PQ | SQ | RQ | IoU |\n|---|---|---|---|---|"
            groups = [(f"mean of {group}", scores[group]) for group in ("all", "things", "stuff")]
            for row, values in [*groups, *scores["classes"].items()]:
                cells = (f"{values[key]:.1f}" if key in values else "none" for key in ("pq", "sq", "rq", "iou"))
                yield f"| {row} | {' | '.join(cells)} |"
    if scores := result.get("street"):
        yield (
            "\nIn groups of classes\n\n| Photos | Mode | mIoU | Teacher's mIoU | IoU of each group |\n"
            + "|---" * 5
            + "|"
        )
        for row in scores["groups"]:
            teacher = f"{row['teacher_miou']:.1f}" if row["teacher_miou"] else "not run"
            yield f"| {row['photos']} | {row['mode']} | {row['miou']:.1f} | {teacher} | {_listed(row['iou'], 0)} |"
        for name in ("downward_errors", "tall_people", "precision"):
            yield f"\n{name.replace('_', ' ').capitalize()}: {_listed(scores[name], 1)}"


def _listed(values: dict[str, float], digits: int) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {round(value, digits or None)}" for name, value in values.items())
