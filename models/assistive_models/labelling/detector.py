"""Model-labelled boxes of things, for photos whose public labels have no instances."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import torch
from tqdm import tqdm

from assistive.classes import THINGS
from assistive.durable import replaced_whole
from assistive_models.data.photos import Photo
from assistive_models.hardware import fast_precision, training_device
from assistive_models.networks.normalise import normalise_rgb
from assistive_models.recipe import TeacherRecipe

MIN_SCORE = 0.6
AREA_PX, QUICK_AREA_PX = 800 * 600, 512 * 384
OUR_NAMES = {name: name for name in THINGS} | {
    "chair": "seat", "couch": "seat", "bench": "seat", "traffic light": "traffic_light",
}  # fmt: skip


class Box(NamedTuple):
    """Edges are fractions of the photo's width and height."""

    name: str
    score: float
    left: float
    top: float
    right: float
    bottom: float

    def window(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        height, width = shape[:2]
        return (
            slice(max(int(self.top * height), 0), int(self.bottom * height) + 1),
            slice(max(int(self.left * width), 0), int(self.right * width) + 1),
        )


def detect_things(photos: list[Photo], recipe: TeacherRecipe, folder: Path) -> dict[str, list[Box]]:
    """Boxes by photo key. Results are kept in `folder`, so a stopped run resumes."""
    folder.mkdir(parents=True, exist_ok=True)
    wanted = [photo for photo in photos if not photo.about.all_things_labelled]
    if missing := [photo for photo in wanted if not (folder / f"{photo.key}.json").exists()]:
        from transformers import DetrForObjectDetection

        model = DetrForObjectDetection.from_pretrained(recipe.detector).eval()
        model.to(training_device(), memory_format=torch.channels_last)
        for photo in tqdm(missing, "detecting things"):
            with replaced_whole(folder / f"{photo.key}.json") as file:
                file.write(json.dumps(_detect(model, photo, QUICK_AREA_PX if recipe.quick else AREA_PX)).encode())
    boxes = {p.key: [Box(*box) for box in json.loads((folder / f"{p.key}.json").read_text())] for p in wanted}
    return {photo.key: boxes.get(photo.key, []) for photo in photos}


@torch.inference_mode()
def _detect(model: Any, photo: Photo, area_px: int) -> list[Box]:
    rgb = photo.rgb()
    scale = (area_px / (rgb.shape[0] * rgb.shape[1])) ** 0.5
    rgb = cv2.resize(rgb, [round(side * scale / 32) * 32 for side in rgb.shape[1::-1]])
    with fast_precision():
        output = model(normalise_rgb(torch.from_numpy(rgb)[None].to(training_device())))
    scores, ids = output.logits[0].float().softmax(-1)[:, :-1].max(-1)
    names = model.config.id2label
    return [
        Box(OUR_NAMES[names[i]], score, x - w / 2, y - h / 2, x + w / 2, y + h / 2)
        for score, i, (x, y, w, h) in zip(scores.tolist(), ids.tolist(), output.pred_boxes[0].tolist(), strict=True)
        if score >= MIN_SCORE and names[i] in OUR_NAMES
    ]
