"""From photos to a trained checkpoint. Every stage keeps its result, so a stopped run resumes."""

import json
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from assistive.classes import CLASSES
from assistive.errors import InputError
from assistive_models.checkpoint import Checkpoint, load_checkpoint
from assistive_models.data.batches import Batches, Pool
from assistive_models.data.pasting import cutouts
from assistive_models.data.paving import paving_example
from assistive_models.data.photos import TRAINING_SPLITS, Photo, find_photos
from assistive_models.labelling.detector import detect_things
from assistive_models.labelling.targets import read_example, write_targets
from assistive_models.labelling.teacher import Teacher
from assistive_models.networks.wearable import WearableNetwork
from assistive_models.recipe import Recipe
from assistive_models.trainer import fit

PAVING_EXAMPLES = 600


def build_checkpoint(recipe: Recipe, photo_root: Path, work: Path, start_from: Path | None) -> Path:
    _claim(work, recipe, start_from)
    torch.manual_seed(0)
    network = load_checkpoint(start_from).network if start_from else WearableNetwork(len(CLASSES), pretrained=True)
    photos = find_photos(photo_root, recipe.sets, TRAINING_SPLITS)
    boxes = detect_things(photos, recipe.teacher.detector, work / "boxes")
    teacher = Teacher(recipe.teacher.backbone, work / "teacher")
    if not teacher.head_path.exists():
        teacher.train(photos, boxes, recipe.teacher.epochs)
    write_targets(photos, boxes, teacher, work / "targets")
    fit(network, _batches(recipe, photos, work / "targets"), recipe.student, work / "state.pt")
    path = work / "wearable.safetensors"
    Checkpoint(network, CLASSES, recipe.student.input_size).save(path)
    return path


def _claim(work: Path, recipe: Recipe, start_from: Path | None) -> None:
    """Refuses a folder whose labels or weights came from other inputs, which would be reused unnoticed."""
    sets = {name: about.model_dump(exclude={"share", "downward_share"}) for name, about in recipe.sets.items()}
    origin = json.dumps([sets, recipe.teacher.model_dump(), start_from and str(start_from.resolve())], sort_keys=True)
    path = work / "origin.json"
    if path.exists() and path.read_text() != origin:
        raise InputError(f"{work}: made from other labels, another teacher or another start; choose a new --work")
    work.mkdir(parents=True, exist_ok=True)
    path.write_text(origin)


def _batches(recipe: Recipe, photos: list[Photo], targets: Path) -> Batches:
    examples = [(photo, read_example(photo, targets)) for photo in tqdm(photos, "loading")]
    pools = [
        Pool([example for photo, example in examples if photo.set_name == name], about.share, about.downward_share)
        for name, about in recipe.sets.items()
    ]
    rng = np.random.default_rng(0)
    paving = [paving_example(rng) for _ in tqdm(range(PAVING_EXAMPLES), "simulating paving")]
    return Batches(pools, paving, [cutout for pair in examples for cutout in cutouts(*pair)], recipe.student)
