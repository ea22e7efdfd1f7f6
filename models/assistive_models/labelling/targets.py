"""Training targets: the teacher's classes within what the public label allows, split into instances."""

import json
from pathlib import Path

import numpy as np
import torch

from assistive.classes import CLASSES, STUFF, VEHICLES
from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive_models.data.depth import real_depth_m
from assistive_models.data.example import Example
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo
from assistive_models.hardware import on_every_core
from assistive_models.labelling.allowed import allowed_classes
from assistive_models.labelling.detector import detect_things
from assistive_models.labelling.outliner import Outliner, Thing
from assistive_models.labelling.teacher import Teacher
from assistive_models.recipe import TeacherRecipe


def label_photos(photos: list[Photo], recipe: TeacherRecipe, work: Path) -> None:
    _claim(work / "labels.json", photos, recipe)
    outliner = Outliner(recipe, detect_things(photos, recipe, work / "boxes"), work / "outlines")
    teacher = Teacher(recipe, work / "teacher")
    if not teacher.head_path.exists():
        teacher.train(photos, outliner, recipe.epochs)
    _write_targets(photos, outliner, teacher, work / "targets")


def _claim(path: Path, photos: list[Photo], recipe: TeacherRecipe) -> None:
    """Refuses a folder whose targets came from other labels, which would be reused unnoticed."""
    sets = {photo.set_name: photo.about.model_dump(exclude={"share", "downward_share"}) for photo in photos}
    origin = json.dumps([sets, recipe.model_dump()], sort_keys=True)
    if path.exists() and path.read_text() != origin:
        raise InputError(f"{path.parent}: made from other labels or another teacher; choose a new --work")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(origin)


def _write_targets(photos: list[Photo], outliner: Outliner, teacher: Teacher, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def write(photo: Photo) -> None:
        with replaced_whole(folder / f"{photo.key}.npy") as file:
            np.save(file, _target(photo, outliner.things(photo), teacher))

    on_every_core(write, [photo for photo in photos if not (folder / f"{photo.key}.npy").exists()], "targets")


def read_example(photo: Photo, work: Path) -> Example:
    rgb = photo.rgb()
    return Example(rgb, np.load(work / "targets" / f"{photo.key}.npy"), real_depth_m(photo, rgb.shape))


def _target(photo: Photo, things: list[Thing], teacher: Teacher) -> np.ndarray:
    rgb = photo.rgb()
    labels, instances = photo.labels(rgb.shape)
    allowed = allowed_classes(photo, labels, things)
    shares, classes = torch.from_numpy((teacher.probabilities(rgb, photo.key) + 1e-4) * allowed).topk(2)
    first, second = classes.numpy().astype(np.uint8).transpose(2, 0, 1)
    share = (255 * shares[..., 0] / shares.sum(-1)).round().byte().numpy()
    return np.dstack([first, second, share, with_detected_instances(instances, first, things)])


def with_detected_instances(instances: np.ndarray, classes: np.ndarray, things: list[Thing]) -> np.ndarray:
    """Gives each thing pixel without a true instance to its outline, or else to the box whose middle is nearest."""
    free = (instances == 0) & (classes >= len(STUFF))
    result = np.where(free, UNKNOWN_INSTANCE, instances).astype(np.uint8)
    best = np.full(classes.shape, np.inf)
    first_number = int(instances[instances != UNKNOWN_INSTANCE].max(initial=0)) + 1
    for number, (box, mask) in enumerate(things, first_number):
        window = box.window(classes.shape)
        rows, columns = (np.linspace(-1, 1, side) for side in classes[window].shape)
        # The size term favours the smaller of two nested boxes.
        cost = (columns**2 + 0.3 * rows[:, None] ** 2 + 0.3) * (len(rows) * len(columns)) ** 0.25 * ~mask[window]
        alike = next((kin for kin in (VEHICLES[:3], VEHICLES[3:]) if box.name in kin), (box.name,))
        wins = free[window] & np.isin(classes[window], [CLASSES.index(n) for n in alike]) & (cost < best[window])
        result[window][wins], best[window][wins] = number, cost[wins]
    return result
