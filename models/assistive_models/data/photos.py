"""Photo sets on disk, and their partial labels as weights over our classes."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from pycocotools import mask as coco_mask

from assistive.classes import CLASSES, THINGS
from assistive.errors import InputError
from assistive_models.recipe import PhotoSet

TOLERATED = 0.15
UNLABELLED = 255
UNKNOWN_INSTANCE = 255
TRAINING_SPLITS = ("train", "unlabelled")


def class_weights(meaning: str) -> np.ndarray:
    """'road | crosswalk' as a weight for each class: 1 if expected, TOLERATED after the bar, else 0."""
    expected, _, tolerated = meaning.partition("|")
    weights = np.zeros(len(CLASSES), np.float32)
    for names, weight in ((tolerated, TOLERATED), (expected, 1.0)):
        for name in names.split():
            if name not in CLASSES:
                raise InputError(f"the recipe names an unknown class: {name}")
            weights[CLASSES.index(name)] = weight
    return weights


@dataclass(frozen=True)
class Photo:
    set_name: str
    about: PhotoSet
    path: Path
    label_names: dict[int, str]
    annotations: list[dict[str, Any]] | None

    @property
    def key(self) -> str:
        return f"{self.set_name}-{self.path.parent.parent.name}-{self.path.stem}"

    def sibling(self, folder: str, suffix: str) -> Path:
        return self.path.parent.parent / folder / (self.path.stem + suffix)

    def rgb(self) -> np.ndarray:
        return cv2.cvtColor(cv2.imread(str(self.path)), cv2.COLOR_BGR2RGB)

    def weight_table(self) -> np.ndarray:
        """(256, classes): what each label id allows."""
        table = np.tile(class_weights(self.about.unlabelled), (256, 1))
        for label_id, name in self.label_names.items():
            if meaning := self.about.labels.get(name, self.about.other_labels):
                table[label_id] = class_weights(meaning)
        return table

    def labels(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Label ids and instance numbers (0 for none), each (H, W) uint8."""
        labels = np.full(shape[:2], UNLABELLED, np.uint8)
        instances = np.zeros_like(labels)
        if self.annotations is not None:
            self._paint_annotations(self.annotations, labels, instances)
        elif (path := self.sibling("labels", ".png")).exists():
            labels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        elif (path := self.sibling("boxes", ".txt")).exists():
            _paint_yolo_shapes(path, labels)
        return labels, instances

    def _paint_annotations(self, annotations: list[dict[str, Any]], labels: np.ndarray, instances: np.ndarray) -> None:
        ordered = sorted(annotations, key=lambda a: (-a["iscrowd"], -a["area"]))
        for number, annotation in enumerate(ordered, 1):
            mask = _decode(annotation["segmentation"], *labels.shape)
            meaning = self.about.labels.get(self.label_names[annotation["category_id"]], "")
            if "person" in meaning.split() and self.label_names[annotation["category_id"]] != "person":
                mask &= instances == 0  # A worn thing stays part of its wearer.
            labels[mask] = annotation["category_id"]
            if annotation["iscrowd"]:
                instances[mask] = UNKNOWN_INSTANCE
            else:
                instances[mask] = number if meaning in THINGS else 0


def _decode(segmentation: Any, height: int, width: int) -> np.ndarray:
    if not segmentation:
        return np.zeros((height, width), bool)
    if isinstance(segmentation, list):
        segmentation = coco_mask.merge(coco_mask.frPyObjects(segmentation, height, width))
    elif isinstance(segmentation["counts"], list):
        segmentation = coco_mask.frPyObjects(segmentation, height, width)
    return coco_mask.decode(segmentation).astype(bool)


def _paint_yolo_shapes(path: Path, labels: np.ndarray) -> None:
    size = np.array(labels.shape[::-1])
    for line in filter(str.strip, path.read_text().splitlines()):
        label_id, *numbers = map(float, line.split())
        points = np.reshape(numbers, (-1, 2)) * size
        if len(points) == 2:
            # A box's corners often hold the kerb and the sidewalk, so only its ellipse is trusted.
            cv2.ellipse(labels, (tuple(points[0]), tuple(points[1]), 0), int(label_id), cv2.FILLED)
        else:
            cv2.fillPoly(labels, [points.round().astype(np.int32)], int(label_id))


def find_photos(root: Path, sets: dict[str, PhotoSet], splits: tuple[str, ...]) -> list[Photo]:
    for name in sets:
        if not (root / name).is_dir():
            raise InputError(f"{root / name}: the recipe names this photo set, and it is missing")
    return [p for name, about in sets.items() for split in splits for p in _split(root / name / split, about)]


def _split(folder: Path, about: PhotoSet) -> Iterator[Photo]:
    names: dict[int, str] = {}
    by_file: dict[str, list[dict[str, Any]]] | None = None
    if (path := folder / "instances.json").exists():
        coco = json.loads(path.read_bytes())
        names = {category["id"]: category["name"] for category in coco["categories"]}
        files = {image["id"]: image["file_name"] for image in coco["images"]}
        by_file = defaultdict(list)
        for annotation in coco["annotations"]:
            by_file[files[annotation["image_id"]]].append(annotation)
    elif (path := folder.parent / "dataset.yaml").exists():
        names = yaml.safe_load(path.read_bytes())["classes"]
    for path in sorted((folder / "rgb").glob("*.jpg")):
        yield Photo(folder.parent.name, about, path, names, None if by_file is None else by_file[path.name])
