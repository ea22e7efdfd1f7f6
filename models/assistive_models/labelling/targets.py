"""Training targets: the teacher's classes within what the public label allows, split into instances."""

import json
from pathlib import Path

import cv2
import numpy as np
import torch

from assistive.classes import CLASSES, STUFF, VEHICLES
from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive_models.data.depth import real_depth_m
from assistive_models.data.example import Example
from assistive_models.data.photos import TOLERATED, UNKNOWN_INSTANCE, Photo
from assistive_models.hardware import on_every_core
from assistive_models.labelling.allowed import allowed_classes
from assistive_models.labelling.detector import Box, detect_things
from assistive_models.labelling.teacher import Teacher
from assistive_models.recipe import TeacherRecipe


def label_photos(photos: list[Photo], recipe: TeacherRecipe, work: Path) -> None:
    _claim(work / "labels.json", photos, recipe)
    boxes = detect_things(photos, recipe.detector, work / "boxes")
    teacher = Teacher(recipe.backbone, work / "teacher")
    if not teacher.head_path.exists():
        teacher.train(photos, boxes, recipe.epochs)
    _write_targets(photos, boxes, teacher, work / "targets")


def _claim(path: Path, photos: list[Photo], recipe: TeacherRecipe) -> None:
    """Refuses a folder whose targets came from other labels, which would be reused unnoticed."""
    sets = {photo.set_name: photo.about.model_dump(exclude={"share", "downward_share"}) for photo in photos}
    origin = json.dumps([sets, recipe.model_dump()], sort_keys=True)
    if path.exists() and path.read_text() != origin:
        raise InputError(f"{path.parent}: made from other labels or another teacher; choose a new --work")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(origin)


def _write_targets(photos: list[Photo], boxes: dict[str, list[Box]], teacher: Teacher, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def write(photo: Photo) -> None:
        with replaced_whole(folder / f"{photo.key}.npy") as file:
            np.save(file, _target(photo, boxes[photo.key], teacher))

    on_every_core(write, [photo for photo in photos if not (folder / f"{photo.key}.npy").exists()], "targets")


def read_example(photo: Photo, work: Path) -> Example:
    rgb = photo.rgb()
    return Example(rgb, np.load(work / "targets" / f"{photo.key}.npy"), real_depth_m(photo, rgb.shape))


def _target(photo: Photo, boxes: list[Box], teacher: Teacher) -> np.ndarray:
    rgb = photo.rgb()
    labels, instances = photo.labels(rgb.shape)
    boxes = [box for box in boxes if not _has_true_mask(box, instances)]
    allowed = allowed_classes(photo, labels, boxes, rgb.shape[1::-1])
    if photo.annotations is not None:
        # The teacher's masks are coarse, and would draw a halo around each true mask.
        things = allowed[..., len(STUFF) :]
        things[things == np.float32(TOLERATED)] = 0.005
    shares, classes = torch.from_numpy((teacher.probabilities(rgb, photo.key) + 1e-4) * allowed).topk(2)
    first, second = classes.numpy().astype(np.uint8).transpose(2, 0, 1)
    share = (255 * shares[..., 0] / shares.sum(-1)).round().byte().numpy()
    return np.dstack([first, second, share, _with_boxed_instances(instances, first, boxes)])


def _has_true_mask(box: Box, instances: np.ndarray) -> bool:
    if box.name != "person" or not instances.any():
        return False
    true, detected = np.zeros((2, *instances.shape), bool)
    left, top, width, height = cv2.boundingRect(instances)
    true[top : top + height, left : left + width] = True
    detected[box.window(instances.shape)] = True
    return bool((true & detected).sum() > 0.6 * (true | detected).sum())


def _with_boxed_instances(instances: np.ndarray, classes: np.ndarray, boxes: list[Box]) -> np.ndarray:
    """Gives each thing pixel without a true instance to the box whose middle it is nearest."""
    free = (instances == 0) & (classes >= len(STUFF))
    result = np.where(free, UNKNOWN_INSTANCE, instances).astype(np.uint8)
    best = np.full(classes.shape, np.inf)
    for number, box in enumerate(boxes, int(instances[instances != UNKNOWN_INSTANCE].max(initial=0)) + 1):
        window = box.window(classes.shape)
        rows, columns = (np.linspace(-1, 1, side) for side in classes[window].shape)
        # The size term favours the smaller of two nested boxes.
        cost = (columns**2 + 0.3 * rows[:, None] ** 2 + 0.3) * (len(rows) * len(columns)) ** 0.25
        alike = next((kin for kin in (VEHICLES[:3], VEHICLES[3:]) if box.name in kin), (box.name,))
        wins = free[window] & np.isin(classes[window], [CLASSES.index(n) for n in alike]) & (cost < best[window])
        result[window][wins], best[window][wins] = number, cost[wins]
    return result
