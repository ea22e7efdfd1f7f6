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
from assistive_models.recipe import TeacherRecipe

QUICK_SIDE_PX = 512
SAME_PERSON_OVERLAP = 0.6


class Thing(NamedTuple):
    box: Box
    mask: np.ndarray


class Outliner:
    """Keeps each photo's outlines in `folder`, so a stopped run resumes."""

    def __init__(self, recipe: TeacherRecipe, boxes: dict[str, list[Box]], folder: Path) -> None:
        self._recipe, self._boxes, self._folder = recipe, boxes, folder
        self._one_at_a_time = threading.Lock()

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoConfig, Sam2Config, Sam2Model, SamModel

        name = self._recipe.outliner
        if AutoConfig.from_pretrained(name).model_type == "sam":  # The first version has one size of input.
            return SamModel.from_pretrained(name).eval().to(training_device())
        config = Sam2Config.from_pretrained(name)
        if self._recipe.quick:
            config.prompt_encoder_config.image_size = QUICK_SIDE_PX
            config.vision_config.backbone_config.image_size = [QUICK_SIDE_PX] * 2
            config.vision_config.backbone_feature_sizes = [[QUICK_SIDE_PX // stride] * 2 for stride in (4, 8, 16)]
        return Sam2Model.from_pretrained(name, config=config).eval().to(training_device())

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
        device, side_px = training_device(), self._model.config.prompt_encoder_config.image_size
        pixels = normalise_rgb(torch.from_numpy(cv2.resize(rgb, (side_px, side_px)))[None].to(device))
        prompts = torch.tensor([[box[2:] for box in boxes]], device=device) * side_px
        with fast_precision():
            logits = self._model(pixel_values=pixels, input_boxes=prompts, multimask_output=False).pred_masks[0]
        masks = functional.interpolate(logits.float(), rgb.shape[:2], mode="bilinear")[:, 0] > 0
        numbers = np.zeros(rgb.shape[:2], np.uint8)
        for number, (box, mask) in enumerate(zip(boxes, masks.cpu().numpy(), strict=True), 1):
            window = box.window(rgb.shape)
            numbers[window][mask[window]] = number
        return numbers


def _has_true_mask(box: Box, instances: np.ndarray) -> bool:
    if box.name != "person" or not instances.any():
        return False
    true, detected = np.zeros((2, *instances.shape), bool)
    left, top, width, height = cv2.boundingRect(instances)
    true[top : top + height, left : left + width] = True
    detected[box.window(instances.shape)] = True
    return bool((true & detected).sum() > SAME_PERSON_OVERLAP * (true | detected).sum())
