"""Photo sets on disk, and their partial labels as weights over a recipe's classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assistive.errors import InputError
from assistive.sources.pictures import pictures_in, read_rgb
from assistive_models.data.label_files import (
    UNLABELLED,
    Annotations,
    LabelIndex,
    paint_yolo_shapes,
    read_index,
    read_mask,
)
from assistive_models.recipe import Classes, PhotoSet, Recipe

TOLERATED = 0.15
MAX_INSTANCES = 200  # Any more in one photo are a crowd.
UNKNOWN_INSTANCE = 255
TRAINING_SPLITS = ("train", "unlabelled")


def class_weights(meaning: str, classes: tuple[str, ...]) -> np.ndarray:
    """'road | crosswalk' as a weight for each class: 1 if expected, TOLERATED after the bar, else 0."""
    expected, _, tolerated = meaning.partition("|")
    weights = np.zeros(len(classes), np.float32)
    for names, weight in ((tolerated, TOLERATED), (expected, 1.0)):
        for name in names.split():
            if name not in classes:
                raise InputError(f"the recipe names an unknown class: {name}")
            weights[classes.index(name)] = weight
    return weights


@dataclass(frozen=True)
class Photo:
    set_name: str
    about: PhotoSet
    classes: Classes
    path: Path
    index: LabelIndex
    weight_table: np.ndarray  # (256, classes): what each label id allows
    annotations: Annotations | None

    @property
    def key(self) -> str:
        return f"{self.set_name}-{self.path.parent.parent.name}-{self.path.stem}"

    @property
    def has_depth(self) -> bool:
        return any(self.sibling(folder, ".png").exists() for folder in ("depth", "relative_depth"))

    def sibling(self, folder: str, suffix: str) -> Path:
        return self.path.parent.parent / folder / (self.path.stem + suffix)

    def rgb(self) -> np.ndarray:
        return read_rgb(self.path)

    def labels(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Label ids and instance numbers (0 for none), each (H, W) uint8."""
        labels = np.full(shape[:2], UNLABELLED, np.uint8)
        instances = np.zeros_like(labels)
        if self.annotations is not None:
            self._paint(self.annotations, labels, instances)
        elif (path := self.sibling("labels", ".png")).exists():
            labels = self._checked(read_mask(path, self.index), shape)
        elif (path := self.sibling("boxes", ".txt")).exists():
            paint_yolo_shapes(path, labels)
        return labels, instances

    def _paint(self, annotations: Annotations, labels: np.ndarray, instances: np.ndarray) -> None:
        for number, (annotation, mask) in enumerate(annotations.masks(labels.shape), 1):
            expected = self.weight_table[annotation.category_id] == 1
            expects_thing, expects_stuff = (part.any() for part in np.split(expected, [len(self.classes.stuff)])[::-1])
            mask = self._checked(mask, labels.shape)
            if expects_thing and expects_stuff:
                mask &= instances == 0  # A worn thing stays part of its wearer.
            labels[mask] = annotation.category_id
            if annotation.iscrowd or (number > MAX_INSTANCES and not expects_stuff):
                instances[mask] = UNKNOWN_INSTANCE
            else:
                instances[mask] = 0 if expects_stuff else number

    def _checked(self, labels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        if labels.shape != shape[:2]:
            raise InputError(f"{self.path}: its labels are {labels.shape[1]}x{labels.shape[0]}, unlike the photo")
        return labels


def find_photos(root: Path, recipe: Recipe, splits: tuple[str, ...]) -> list[Photo]:
    for name in recipe.sets:
        if not (root / name).is_dir():
            raise InputError(f"{root / name}: the recipe names this photo set, and it is missing")
    classes = recipe.classes if isinstance(recipe.classes, Classes) else _classes_of(root / next(iter(recipe.sets)))
    folders = [(root / name / split, about) for name, about in recipe.sets.items() for split in splits]
    return [photo for folder, about in folders if (folder / "rgb").is_dir() for photo in _split(folder, about, classes)]


def class_name(label: str) -> str:
    return "_".join(label.lower().split())


def _classes_of(folder: Path) -> Classes:
    categories = read_index(folder / ("val" if (folder / "val").exists() else "train")).categories.values()
    stuff, things = (tuple(class_name(c.name) for c in categories if c.isthing == isthing) for isthing in (0, 1))
    if not things or len({*stuff, *things}) < len(categories):
        raise InputError(f"{folder}: 'classes: data' needs COCO categories with distinct names and at least one thing")
    return Classes(stuff=stuff, things=things)


def _split(folder: Path, about: PhotoSet, classes: Classes) -> Iterator[Photo]:
    index = read_index(folder)
    table = np.tile(class_weights(about.unlabelled or " ".join(classes.names), classes.names), (256, 1))
    for label_id, category in index.categories.items():
        namesake = class_name(category.name) if class_name(category.name) in classes.names else None
        meaning = about.labels.get(category.name) or namesake or about.other_labels
        if meaning is None:
            raise InputError(f"{folder}: the label {category.name!r} is no class; map it in labels or other_labels")
        if meaning != "unlabelled":
            table[label_id] = class_weights(meaning, classes.names)
    for path in pictures_in(folder / "rgb"):
        if index.by_stem is not None and path.stem not in index.by_stem:
            raise InputError(f"{path}: the set's JSON file does not list this photo")
        annotations = None if index.by_stem is None else index.by_stem[path.stem]
        yield Photo(folder.parent.name, about, classes, path, index, table, annotations)
