"""Writes labelled views as a photo set."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from assistive.errors import InputError
from assistive.network.inputs import shrunk
from assistive.sources.pictures import write_picture
from assistive_models.data.label_files import Category

WIDTH_PX = 640
MAX_DEPTH_M = 65.0


class Planes(NamedTuple):
    """All cover the same view, at any sizes. A thing of instance 0 is a crowd."""

    rgb: np.ndarray
    depth_m: np.ndarray | None
    category_ids: np.ndarray
    instances: np.ndarray


class View(NamedTuple):
    scene: str
    name: str
    read: Callable[[], Planes]


@dataclass(frozen=True)
class Source:
    categories: list[Category]  # Any other id is void.
    views: Callable[[Path], Iterator[View]]
    layout: str


def convert(source: Source, folder: Path, held_out: Path, out: Path, every: int) -> dict[str, int]:
    """Scenes named in `held_out` go to val/. Returns how many photos each split has."""
    views = list(source.views(folder))[::every]
    if not views:
        raise InputError(f"{folder}: nothing here is laid out as {source.layout}")
    scenes = set(held_out.read_text("utf-8-sig", "replace").split())
    if not scenes & {view.scene for view in views}:
        raise InputError(f"{held_out}: it names none of the scenes, such as {views[0].scene}")
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: already holds something; name a new or empty folder")
    splits = {split: [v for v in views if (v.scene in scenes) == (split == "val")] for split in ("train", "val")}
    for split, chosen in splits.items():
        for name in ("rgb", "depth", "panoptic"):
            (out / split / name).mkdir(parents=True)
        entries = [_write(view, source.categories, out / split) for view in tqdm(chosen, split, disable=None)]
        coco = {
            "images": [image for image, _ in entries],
            "annotations": [annotation for _, annotation in entries],
            "categories": [
                category.model_dump() | {"isthing": int(category.isthing)} for category in source.categories
            ],
        }
        (out / split / "panoptic.json").write_text(json.dumps(coco))
    return {split: len(chosen) for split, chosen in splits.items()}


def _write(view: View, categories: list[Category], folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    planes, stem = view.read(), f"{view.scene}-{view.name}".replace("/", "-")
    height, width = planes.rgb.shape[:2]
    size = (min(width, WIDTH_PX), round(height * min(WIDTH_PX / width, 1)))

    def fitted(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane.astype(np.float32), size, interpolation=cv2.INTER_NEAREST_EXACT)

    write_picture(folder / "rgb" / f"{stem}.jpg", shrunk(planes.rgb, size))
    if planes.depth_m is not None:
        depth_m = fitted(planes.depth_m)
        depth_mm = np.where((depth_m > 0) & (depth_m < MAX_DEPTH_M), depth_m * 1000, 0)
        write_picture(folder / "depth" / f"{stem}.png", depth_mm.round().astype(np.uint16))
    category_ids, instances = fitted(planes.category_ids), fitted(planes.instances)
    ids, segments = np.zeros(size[::-1], np.uint32), list[dict[str, Any]]()
    for category in categories:
        pixels = category_ids == category.id
        for number in np.unique(instances[pixels] * category.isthing):
            mask = pixels & (instances * category.isthing == number)
            ids[mask] = len(segments) + 1
            segments.append({
                "id": len(segments) + 1, "category_id": category.id, "iscrowd": int(category.isthing and number == 0),
                "area": int(mask.sum()), "bbox": cv2.boundingRect(mask.view(np.uint8)),
            })  # fmt: skip
    write_picture(folder / "panoptic" / f"{stem}.png", np.dstack([ids, ids >> 8, ids >> 16]).astype(np.uint8))
    image = {"id": stem, "file_name": f"{stem}.jpg", "width": size[0], "height": size[1]}
    return image, {"image_id": stem, "file_name": f"{stem}.png", "segments_info": segments}
