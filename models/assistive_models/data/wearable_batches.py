"""Batches for the wearable network: the views, light, depth and crowds that a wearer meets."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from assistive.classes import CLASSES
from assistive_models.data.depth import as_realsense, simulated_depth_m
from assistive_models.data.dropping import BOTH, RGB_ONLY, AdaptiveDropping
from assistive_models.data.example import FIRST, INSTANCE, SECOND, SHARE, VOID, Example
from assistive_models.data.lighting import relit
from assistive_models.data.pasting import Cutout, Paster
from assistive_models.data.paving import refloored
from assistive_models.data.photos import UNKNOWN_INSTANCE
from assistive_models.data.pools import Pool, draw
from assistive_models.data.views import cropped_view, downward_view, mirrored, render_view
from assistive_models.networks.wearable import OUTPUT_STRIDE
from assistive_models.recipe import WearableRecipe

PAVING = [CLASSES.index(name) for name in ("road", "sidewalk", "crosswalk", "floor")]


class Batch(NamedTuple):
    """h and w are the network's output size."""

    rgb: Tensor  # (N, H, W, 3)
    depth_m: Tensor  # (N, H/2, W/2)
    streams: Tensor  # (N, 2)
    class_points: Tensor  # (N, 2h, 2w, 3): the target's class planes, at four points in each cell
    edge_distances: Tensor  # (N, h, w, 4)
    instance_weight: Tensor  # (N, h, w); 0 on stuff, -1 on things of unknown instance
    taught_by: Tensor  # (N,): the same view with both streams, or the sample's own index

    def class_shares(self) -> Tensor:
        """(N, h, w, classes): how much of each cell each class covers. It is too large to pass between processes."""
        points = self.class_points.unflatten(1, (-1, 2)).unflatten(3, (-1, 2)).transpose(2, 3).flatten(3, 4)
        share = points[..., SHARE] / (4 * 255)
        totals = share.new_zeros(*share.shape[:3], len(CLASSES) + 1)
        for plane, amount in ((FIRST, share), (SECOND, 0.25 - share)):
            totals.scatter_add_(-1, points[..., plane].long().clamp(max=len(CLASSES)), amount)
        return totals[..., :-1]  # The last is void.


class WearableBatches:
    def __init__(
        self, pools: list[Pool], paving: list[Example], cutouts: list[Cutout],
        recipe: WearableRecipe, input_size: tuple[int, int], step_count: int,
    ) -> None:  # fmt: skip
        self._pools = [*pools, Pool([partial(replace, example) for example in paving], recipe.simulated_paving_share)]
        self._paving, self._paster, self._recipe = paving, Paster(cutouts), recipe
        self._input_size, self._step_count = input_size, step_count

    def __call__(self, step: int, count: int, rng: np.random.Generator) -> Batch:
        whole_frames = step >= self._step_count * (1 - self._recipe.whole_frame_share)
        size = self._input_size if whole_frames else self._recipe.crop_size
        dropping = AdaptiveDropping(rng)
        samples: list[tuple[object, ...]] = []
        while len(samples) < count:
            pool, example = draw(self._pools, rng)
            rgb, target, depth_m = self._view(example, pool.downward_share, size, rng)
            real = example.depth_m is not None
            streams = dropping.streams(0.45 if real else 0.25) if depth_m.any() else RGB_ONLY
            truth = (target[1::2, 1::2, :INSTANCE], *_instance_targets(target[..., INSTANCE]))
            index = len(samples)
            samples.append((rgb, depth_m, np.array(streams, np.float32), *truth, index))
            if real and streams == BOTH and rng.random() < 0.4:
                samples.append((rgb, depth_m, np.array(dropping.streams(1.0), np.float32), *truth, index))
        columns = zip(*samples[:count], strict=True)
        return Batch(*(torch.from_numpy(np.array(column)) for column in columns))

    def _view(
        self, example: Example, downward_share: float, size: tuple[int, int], rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        view = _paving_view(example, rng) if rng.random() < downward_share else None
        downward = view is not None
        if view is None:
            photo_px = np.sqrt(np.prod(example.rgb.shape[:2]) / np.prod(self._input_size))
            widest = min(self._input_size[0] / size[0] * 1.15, 1.5)
            extent = (
                np.array(size) * photo_px * np.exp(rng.uniform(np.log(0.6), np.log(widest)) + rng.normal(0, 0.06, 2))
            )
            view = cropped_view(example.rgb.shape, tuple(extent), rng.normal(0, 3 if rng.random() < 0.8 else 10), rng)
        if rng.random() < 0.5:
            view = mirrored(view)
        rgb = render_view(example.rgb, view, size, smooth=True, outside=115)
        target = render_view(example.target, view, size, smooth=False, outside=VOID)
        if not downward and rng.random() < self._recipe.refloor_share:
            rgb = refloored(rgb, target, self._paving[rng.integers(len(self._paving))], rng)
        if example.depth_m is None and not downward and rng.random() < self._recipe.paste_share:
            self._paster.paste_group(rgb, target, rng)

        half = (size[0] // 2, size[1] // 2)
        depth_m = np.zeros(half[::-1], np.float32)
        if example.depth_m is not None:
            scale = np.exp(rng.normal(0, 0.25))
            depth_m = as_realsense(render_view(example.depth_m, view, half, smooth=False) * scale, rng)
        elif rng.random() < self._recipe.simulated_depth_share:
            depth_m = as_realsense(simulated_depth_m(target[::2, ::2], rng), rng)
        return relit(rgb, rng), target, depth_m


def _paving_view(example: Example, rng: np.random.Generator) -> np.ndarray | None:
    """A downward view of road, sidewalk, crosswalk or floor, each as likely as another that is there."""
    classes = example.target[..., FIRST]
    present = [class_id for class_id in PAVING if (classes[::8, ::8] == class_id).mean() > 0.03]
    return downward_view(classes == rng.choice(present), rng) if present else None


def _instance_targets(instances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's distances to its instance's box, and a weight that keeps small instances in the loss."""
    cells = instances[OUTPUT_STRIDE // 2 :: OUTPUT_STRIDE, OUTPUT_STRIDE // 2 :: OUTPUT_STRIDE]
    distances = np.ones((*cells.shape, 4), np.float32)
    weight = np.where(cells > 0, -1, 0).astype(np.float32)
    counts = np.bincount(cells.ravel(), minlength=256)
    for number in np.flatnonzero(counts[1:UNKNOWN_INSTANCE] >= 3) + 1:
        left, top, width, height = np.divide(cv2.boundingRect((instances == number).view(np.uint8)), OUTPUT_STRIDE)
        rows, columns = np.nonzero(cells == number)
        x, y = columns + 0.5 - left, rows + 0.5 - top
        distances[rows, columns] = np.stack([x, y, width - x, height - y], 1).clip(0.1)
        weight[rows, columns] = counts[number] ** -0.5
    return distances, weight
