"""Model-labelled outlines of things: Segment Anything, prompted with the detector's boxes."""

import threading
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from torch.nn import functional

from assistive.durable import replaced_whole
from assistive_models.data.photos import Photo
from assistive_models.hardware import fast_precision, training_device
from assistive_models.labelling.detector import Box
from assistive_models.networks.normalise import normalise_rgb

SIDE_PX = 1024
SAME_PERSON_OVERLAP = 0.6


class Thing(NamedTuple):
    box: Box
    mask: np.ndarray


class Outliner:
    """Keeps each photo's outlines in `folder`, so a stopped run resumes."""

    def __init__(self, model_name: str, boxes: dict[str, list[Box]], folder: Path) -> None:
        self._model_name, self._boxes, self._folder = model_name, boxes, folder
        self._one_at_a_time = threading.Lock()

    @cached_property
    def _model(self) -> Any:
        from transformers import SamModel

        return SamModel.from_pretrained(self._model_name).eval().to(training_device())

    def things(self, photo: Photo) -> list[Thing]:
        """The detected things that have no true mask. Their masks do not overlap."""
        rgb = photo.rgb()
        instances = photo.labels(rgb.shape)[1]
        boxes = [box for box in self._boxes[photo.key] if not _has_true_mask(box, instances)]
        # Later outlines cover earlier ones: people cover what they sit on, and small things cover large ones.
        boxes.sort(key=lambda box: (box.name == "person", (box.left - box.right) * (box.bottom - box.top)))
        if not boxes:
            return []
        path = self._folder / f"{photo.key}.npy"
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._one_at_a_time, replaced_whole(path) as file:
                np.save(file, self._outlines(rgb, boxes))
        numbers = np.load(path)
        return [Thing(box, numbers == number) for number, box in enumerate(boxes, 1)]

    @torch.inference_mode()
    def _outlines(self, rgb: np.ndarray, boxes: list[Box]) -> np.ndarray:
        """Each pixel's box, numbered from 1."""
        device, longest = training_device(), max(rgb.shape[:2])
        height, width = (round(side * SIDE_PX / longest) for side in rgb.shape[:2])
        pixels = normalise_rgb(torch.from_numpy(cv2.resize(rgb, (width, height)))[None].to(device))
        with fast_precision():
            seen = self._model.get_image_embeddings(functional.pad(pixels, (0, SIDE_PX - width, 0, SIDE_PX - height)))
        prompts = torch.tensor([[box[2:] for box in boxes]]) * torch.tensor([width, height] * 2)
        logits = self._model(image_embeddings=seen.float(), input_boxes=prompts.to(device), multimask_output=False)
        masks = functional.interpolate(logits.pred_masks[0], (longest, longest), mode="bilinear")[:, 0] > 0
        numbers = np.zeros(rgb.shape[:2], np.uint8)
        for number, (box, mask) in enumerate(zip(boxes, masks.cpu().numpy(), strict=True), 1):
            window = box.window(rgb.shape)
            numbers[window][mask[: rgb.shape[0], : rgb.shape[1]][window]] = number
        return numbers


def _has_true_mask(box: Box, instances: np.ndarray) -> bool:
    if box.name != "person" or not instances.any():
        return False
    true, detected = np.zeros((2, *instances.shape), bool)
    left, top, width, height = cv2.boundingRect(instances)
    true[top : top + height, left : left + width] = True
    detected[box.window(instances.shape)] = True
    return bool((true & detected).sum() > SAME_PERSON_OVERLAP * (true | detected).sum())
