"""Batches for the papers' networks: random scale, crop and flip, and one choice of streams a step."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from assistive_models.data.dropping import RGB_ONLY, AdaptiveDropping
from assistive_models.data.example import FIRST, INSTANCE, VOID
from assistive_models.data.photos import UNKNOWN_INSTANCE
from assistive_models.data.pools import Pool, draw
from assistive_models.data.views import cropped_view, mirrored, render_view
from assistive_models.recipe import PaperRecipe

CENTRE_RADIUS_OVER_WIDTH = 0.025
MIN_INSTANCE_PX = 4


class PaperBatch(NamedTuple):
    rgb: Tensor  # (N, H, W, 3)
    depth_m: Tensor  # (N, H, W)
    streams: Tensor  # (N, 2)
    classes: Tensor  # (N, H, W), or VOID
    instances: Tensor  # (N, H, W): 0 on stuff, UNKNOWN_INSTANCE on crowds and void
    centres: Tensor  # (N, H, W): 2 at each instance's centre, 1 in a disc around it, else 0


class PaperBatches:
    def __init__(
        self, pools: list[Pool], recipe: PaperRecipe, size: tuple[int, int], steps: int, drop_share: float
    ) -> None:
        self._pools, self._recipe, self._size = pools, recipe, size
        dropping = AdaptiveDropping(np.random.default_rng(0))
        self._streams = [dropping.streams(drop_share) for _ in range(steps)]

    def __call__(self, step: int, count: int, rng: np.random.Generator) -> PaperBatch:
        samples = [self._sample(self._streams[step], rng) for _ in range(count)]
        return PaperBatch(*(torch.from_numpy(np.array(column)) for column in zip(*samples, strict=True)))

    def _sample(self, streams: tuple[float, float], rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        example, size = draw(self._pools, rng)[1], self._size
        zoom = np.exp(rng.uniform(*np.log(self._recipe.zoom_range)))
        # The wearable stretches a picture to a fixed size in the same way.
        view = cropped_view(example.rgb.shape, tuple(np.array(example.rgb.shape[1::-1]) / zoom), 0, rng)
        view = mirrored(view) if rng.random() < self._recipe.flip_share else view
        target = render_view(example.target, view, size, smooth=False, outside=VOID)
        depth_m = np.zeros(size[::-1], np.float32)
        if example.depth_m is not None:
            depth_m = render_view(example.depth_m, view, size, smooth=False)
        instances = target[..., INSTANCE].copy()
        instances[(np.bincount(instances.ravel(), minlength=256) < MIN_INSTANCE_PX)[instances]] = UNKNOWN_INSTANCE
        return (
            render_view(example.rgb, view, size, smooth=True, outside=115), depth_m,
            np.array(RGB_ONLY if example.depth_m is None else streams, np.float32),
            target[..., FIRST], instances, centre_targets(instances),
        )  # fmt: skip


def centre_targets(instances: np.ndarray) -> np.ndarray:
    """The centre is the pixel deepest inside the mask, since the middle of its box may lie outside."""
    centres = np.zeros_like(instances)
    radius = max(round(CENTRE_RADIUS_OVER_WIDTH * instances.shape[1]), 1)
    for number in set(np.unique(instances).tolist()) - {0, UNKNOWN_INSTANCE}:
        mask = (instances == number).view(np.uint8)
        centre = cv2.minMaxLoc(cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3)[1:-1, 1:-1])[3]
        centres |= cv2.circle(np.zeros_like(mask), centre, radius, 1, cv2.FILLED) & mask
        centres[centre[::-1]] = 2
    return centres
