"""From a recipe and photos to a trained checkpoint. Every stage keeps its result, so a stopped run resumes."""

import hashlib
import json
from pathlib import Path

import torch

from assistive.errors import InputError
from assistive_models.checkpoint import Checkpoint, Network, load_checkpoint, new_checkpoint
from assistive_models.data.paper_batches import PaperBatches
from assistive_models.data.photos import TRAINING_SPLITS, Photo, find_photos
from assistive_models.data.pools import labelled_example, photo_pools
from assistive_models.hardware import RANK, first_process_first, process_group
from assistive_models.networks.wearable import WearableNetwork
from assistive_models.recipe import DoubleEncoderRecipe, Recipe, WearableRecipe
from assistive_models.training.course import Course
from assistive_models.training.paper_courses import DoubleEncoderCourse, LintentionCourse
from assistive_models.training.trainer import fit
from assistive_models.training.wearable_course import WearableCourse, wearable_batches


def train_checkpoint(recipe: Recipe, photo_root: Path, work: Path, start_from: Path | None) -> Checkpoint | None:
    """Under torchrun, only the first process gets the result."""
    photos = find_photos(photo_root, recipe, TRAINING_SPLITS)
    if empty := sorted(recipe.sets.keys() - {photo.set_name for photo in photos}):
        raise InputError(f"{photo_root / empty[0]}: no photos in train/rgb")
    step_count = recipe.schedule.step_count(len(photos))
    with process_group():
        torch.manual_seed(0)
        with first_process_first():
            checkpoint = new_checkpoint(recipe, photos[0].classes, pretrained=start_from is None)
            if start_from:
                _start_from(start_from, checkpoint)
            course = _course(checkpoint.network, recipe, photos, step_count, work)
        # A run may be made longer or shorter. Any other change would mix two experiments unnoticed.
        settled = recipe.model_dump(mode="json", exclude={"schedule": {"steps", "epochs", "save_every_steps"}})
        start = start_from and hashlib.sha256(start_from.read_bytes()).hexdigest()
        fit(course, recipe.schedule, step_count, work, json.dumps([settled, start, len(photos)]))
    return checkpoint if RANK == 0 else None


def _start_from(path: Path, checkpoint: Checkpoint) -> None:
    start = load_checkpoint(path)
    if start.about.info.classes != checkpoint.about.info.classes:
        raise InputError(f"{path}: its classes are not the recipe's")
    try:
        checkpoint.network.load_state_dict(start.network.state_dict())
    except RuntimeError as error:
        raise InputError(f"{path}: its network is not the recipe's") from error


def _course(network: Network, recipe: Recipe, photos: list[Photo], step_count: int, work: Path) -> Course:
    about, size = recipe.network, recipe.input_size
    if isinstance(about, WearableRecipe):
        assert isinstance(network, WearableNetwork)
        return WearableCourse(network, about, wearable_batches(about, photos, size, step_count, work))
    assert not isinstance(network, WearableNetwork)
    pools, stuff_count = photo_pools(photos, labelled_example, size), len(photos[0].classes.stuff)
    if isinstance(about, DoubleEncoderRecipe):
        return DoubleEncoderCourse(network, PaperBatches(pools, about, size, step_count, about.drop_share), stuff_count)
    return LintentionCourse(network, PaperBatches(pools, about, size, step_count, 0), stuff_count)
