"""Reads labels: COCO panoptic, COCO instances, class-id masks and YOLO shapes."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from PIL import Image
from pycocotools import mask as coco_mask
from pydantic import BaseModel, ValidationError

from assistive.errors import InputError
from assistive.sources.pictures import read_rgb
from assistive.yaml_file import read_yaml
from assistive_models.recipe import MAX_CLASSES

UNLABELLED = 255


class Category(BaseModel):
    id: int
    name: str
    isthing: bool = True


class _Image(BaseModel):
    id: int | str
    file_name: str


class Annotation(BaseModel):
    id: int = 0
    image_id: int | str = 0
    category_id: int
    iscrowd: bool = False
    area: float = 0
    segmentation: Any = None


class _Segments(BaseModel):
    image_id: int | str
    file_name: str
    segments_info: list[Annotation]


class _Coco(BaseModel):
    images: list[_Image]
    categories: list[Category]


class _Instances(_Coco):
    annotations: list[Annotation]


class _Panoptic(_Coco):
    annotations: list[_Segments]


class _MaskClasses(BaseModel):
    classes: dict[int, str]
    ignore: int = UNLABELLED


@dataclass(frozen=True)
class Annotations:
    """Of one photo. With `picture`, its colours are the segments' ids; without, each has its own outline."""

    items: list[Annotation] = field(default_factory=list)
    picture: Path | None = None

    def masks(self, shape: tuple[int, ...]) -> list[tuple[Annotation, np.ndarray]]:
        """Crowds first and then the largest, so that painting in order leaves small things on top."""
        ordered = sorted(self.items, key=lambda item: (not item.iscrowd, -item.area))
        if self.picture is None:
            return [(item, _decode(item.segmentation, *shape[:2])) for item in ordered]
        ids = read_rgb(self.picture).astype(np.int32) @ np.array([1, 256, 256**2], np.int32)
        return [(item, ids == item.id) for item in ordered]


@dataclass(frozen=True)
class LabelIndex:
    """Of one split. Label ids are below 255, whatever ids the files use. `by_stem` is None for masks."""

    categories: dict[int, Category]
    by_stem: dict[str, Annotations] | None
    ignored_id: int = UNLABELLED


def read_index(folder: Path) -> LabelIndex:
    by_id: dict[int | str, Annotations] = defaultdict(Annotations)
    coco: _Panoptic | _Instances
    if (path := folder / "panoptic.json").exists():
        coco = _read_json(path, _Panoptic)
        by_id |= {a.image_id: Annotations(a.segments_info, folder / "panoptic" / a.file_name) for a in coco.annotations}
    elif (path := folder / "instances.json").exists():
        coco = _read_json(path, _Instances)
        for annotation in coco.annotations:
            by_id[annotation.image_id].items.append(annotation)
    elif (path := folder.parent / "dataset.yaml").exists():
        about = read_yaml(path, _MaskClasses)
        if not all(0 <= number <= 255 for number in (*about.classes, about.ignore)):
            raise InputError(f"{path}: class ids must be from 0 to 255")
        categories = {number: Category(id=number, name=name, isthing=False) for number, name in about.classes.items()}
        return LabelIndex(categories, None, about.ignore)
    elif (folder / "labels").exists():
        raise InputError(f"{path}: missing; it names the ids in labels/, as in 'classes: {{0: road, 1: sidewalk}}'")
    else:
        return LabelIndex({}, None)
    if len(coco.categories) > MAX_CLASSES:
        raise InputError(f"{path}: {len(coco.categories)} categories; the limit is {MAX_CLASSES}")
    label_ids = {category.id: number for number, category in enumerate(coco.categories)}
    for annotation in (item for annotations in by_id.values() for item in annotations.items):
        if annotation.category_id not in label_ids:
            raise InputError(f"{path}: category {annotation.category_id} is used and not listed")
        annotation.category_id = label_ids[annotation.category_id]
    return LabelIndex(dict(enumerate(coco.categories)), {Path(i.file_name).stem: by_id[i.id] for i in coco.images})


def read_mask(path: Path, index: LabelIndex) -> np.ndarray:
    try:
        with Image.open(path) as picture:  # OpenCV would turn a palette's ids into colours.
            labels = np.array(picture)
    except OSError as error:
        raise InputError(f"{path}: not a readable picture") from error
    if labels.ndim != 2:
        raise InputError(f"{path}: a mask must be one plane of class ids, and this is colour")
    labels = np.where(labels == index.ignored_id, UNLABELLED, labels)
    if unknown := set(np.flatnonzero(np.bincount(labels.ravel())).tolist()) - {*index.categories, UNLABELLED}:
        raise InputError(f"{path}: dataset.yaml does not name class id {min(unknown)}")
    return labels.astype(np.uint8)


def paint_yolo_shapes(path: Path, labels: np.ndarray) -> None:
    size = np.array(labels.shape[::-1])
    for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
        label_id, *numbers = map(float, line.split())
        points = np.reshape(numbers, (-1, 2)) * size
        if len(points) == 2:
            # A box's corners often hold the kerb and the sidewalk, so only its ellipse is trusted.
            cv2.ellipse(labels, (tuple(points[0]), tuple(points[1]), 0), int(label_id), cv2.FILLED)
        else:
            cv2.fillPoly(labels, [points.round().astype(np.int32)], int(label_id))


Coco = TypeVar("Coco", bound=_Coco)


def _read_json(path: Path, model: type[Coco]) -> Coco:
    try:
        return model.model_validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{path}: not COCO's format: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error


def _decode(segmentation: Any, height: int, width: int) -> np.ndarray:
    if not segmentation:
        return np.zeros((height, width), bool)
    if isinstance(segmentation, list):
        segmentation = coco_mask.merge(coco_mask.frPyObjects(segmentation, height, width))
    elif isinstance(segmentation["counts"], list):
        segmentation = coco_mask.frPyObjects(segmentation, height, width)
    return coco_mask.decode(segmentation).astype(bool)
