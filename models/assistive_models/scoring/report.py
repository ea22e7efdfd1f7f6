"""Prints the model card's tables."""

from pathlib import Path

from assistive.network.segmenter import Segmenter
from assistive_models.data.photos import find_photos
from assistive_models.labelling.teacher import Teacher
from assistive_models.recipe import Recipe
from assistive_models.scoring.measures import (
    SET_GROUPS,
    class_precision,
    downward_confusion,
    people_quality,
    set_confusion,
)
from assistive_models.scoring.metrics import Confusion
from assistive_models.scoring.predictors import model_predictor, teacher_predictor


def print_scores(recipe: Recipe, photo_root: Path, work: Path, segmenter: Segmenter) -> None:
    photos = find_photos(photo_root, recipe.sets, ("val",))
    teacher = Teacher(recipe.teacher.backbone, work / "teacher")
    colour = model_predictor(segmenter, "rgb")
    taught = teacher_predictor(teacher) if teacher.head_path.exists() else None
    print("| Photos | Mode | mIoU | Teacher's mIoU | IoU of each group |\n|---|---|---|---|---|")
    for name in (name for name in SET_GROUPS if name in recipe.sets):
        ceiling = set_confusion(photos, name, taught) if taught else None
        for mode in ("rgbd", "rgb", "depth") if name == "nyuv2" else ("rgb",):
            _print_row(name, mode, set_confusion(photos, name, model_predictor(segmenter, mode)), ceiling)
    downward = downward_confusion(photos, colour)
    _print_row("downward views", "rgb", downward, downward_confusion(photos, taught) if taught else None)
    print(f"\nDownward views, road called sidewalk: {downward.share_called('road', 'sidewalk'):.1%}")
    print(f"Downward views, sidewalk called road: {downward.share_called('sidewalk', 'road'):.1%}")
    people = people_quality(photos, colour)
    print(
        f"People over 90 pixels tall: PQ {100 * people.value:.1f} "
        f"({people.matched} found, {people.missed} missed, {people.invented} invented)"
    )
    precision = class_precision(photos, model_predictor(segmenter, "rgbd"))
    print("Precision: " + ", ".join(f"{name} {100 * value:.0f}" for name, value in precision.items()))


def _print_row(name: str, mode: str, confusion: Confusion, ceiling: Confusion | None) -> None:
    groups = ", ".join(f"{group} {100 * iou:.0f}" for group, iou in confusion.iou().items())
    teacher = f"{100 * ceiling.mean_iou():.1f}" if ceiling else "not run"
    print(f"| {name} | {mode} | {100 * confusion.mean_iou():.1f} | {teacher} | {groups} |")
