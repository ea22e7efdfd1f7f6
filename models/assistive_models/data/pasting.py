"""Pastes things with true masks into other photos, which gives groups of people with exact outlines."""

from typing import NamedTuple

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive_models.data.example import FIRST, VOID, Example
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo

FIRST_PASTED_INSTANCE = 240
COPIES = {"person": 1, "car": 2, "bus": 3, "truck": 3, "bicycle": 10, "motorcycle": 6, "dog": 10, "other": 2}
CROWD_SHARE = 0.6
OTHER, PERSON = CLASSES.index("other"), CLASSES.index("person")


class Cutout(NamedTuple):
    rgba: np.ndarray
    class_id: int

    @property
    def slimness(self) -> float:
        return self.rgba.shape[0] / self.rgba.shape[1]


def cutouts(photo: Photo, example: Example) -> list[Cutout]:
    """The photo's large things that are in one piece. Rare classes and standing people are repeated.

    Objects of no class of ours come too, or any crisp figure, such as a horse, would be learnt as a person.
    """
    if photo.annotations is None:
        return []
    labels, instances = photo.labels(example.rgb.shape)
    masks = [instances == number for number in np.unique(instances) if 0 < number < UNKNOWN_INSTANCE]
    only_other = (photo.weight_table[:, OTHER] > 0) & (np.count_nonzero(photo.weight_table, axis=1) == 1)
    masks += [labels == label for label in np.unique(labels) if only_other[label]]
    found = []
    for mask in (mask.view(np.uint8) for mask in masks):
        left, top, width, height = cv2.boundingRect(mask)
        if max(width, height) < 70 or mask.sum() < 0.3 * width * height or cv2.connectedComponents(mask)[0] > 3:
            continue
        class_id = int(np.median(example.target[mask > 0, FIRST]))
        if class_id != VOID:
            rgba = np.dstack([example.rgb, mask * 255])[top : top + height, left : left + width].copy()
            standing = class_id == PERSON and height > 2 * width
            found += [Cutout(rgba, class_id)] * (3 if standing else COPIES.get(CLASSES[class_id], 0))
    return found


class Paster:
    def __init__(self, pool: list[Cutout]) -> None:
        self._pool = pool
        self._people = sorted((cutout for cutout in pool if cutout.class_id == PERSON), key=lambda c: c.slimness)

    def paste_group(self, rgb: np.ndarray, target: np.ndarray, rng: np.random.Generator) -> None:
        """Pastes a crowd, or a few things of any kind, of like size, side by side and overlapping."""
        if not self._pool:
            return
        crowded = bool(self._people) and rng.random() < CROWD_SHARE
        group = self._crowd(rng) if crowded else self._few_things(rng)
        height, width = rgb.shape[:2]
        size_px = np.exp(rng.uniform(np.log(min(65, height / 2)), np.log(min(height * 1.15, 300))))
        x, foot = rng.uniform(0, width * 0.6), rng.uniform(max(size_px * 0.9, height * 0.55), height * 1.08)
        placed = []
        for rgba, class_id in group:
            nearness = rng.normal(0, 0.09 if crowded else 0.05)
            scale = size_px * rng.uniform(0.8, 1.15) * (1 + nearness) / max(rgba.shape[:2])
            size = [max(round(side * scale), 1) for side in rgba.shape[1::-1]]
            rgba = cv2.resize(rgba, size)[:, :: rng.choice([-1, 1])]
            placed.append((int(foot + nearness * size_px), int(x), Cutout(rgba, class_id)))
            x += size[0] * (rng.uniform(0.35, 0.9) if crowded else rng.uniform(0.45, 1.3))
        # Whoever stands lower in the view is nearer, and hides the others.
        for number, (bottom, left, cutout) in enumerate(sorted(placed, key=lambda p: p[0]), FIRST_PASTED_INSTANCE):
            _paste(rgb, target, cutout, bottom - len(cutout.rgba), left, number * (cutout.class_id != OTHER))

    def _few_things(self, rng: np.random.Generator) -> list[Cutout]:
        return [self._pool[index] for index in rng.integers(len(self._pool), size=rng.integers(1, 5))]

    def _crowd(self, rng: np.random.Generator) -> list[Cutout]:
        """People in like poses and one light, so that only their shapes tell them apart."""
        middle, count = rng.random() ** 0.7, rng.integers(2, 8)
        places = rng.normal(middle, 0.1, count).clip(0, 0.9999) * len(self._people)
        people = [self._people[int(place)].rgba for place in places]
        colours = np.array([cv2.mean(rgba, np.ascontiguousarray(rgba[..., 3]))[:3] for rgba in people]) + 20
        gains = (colours.mean(0) / colours) ** rng.uniform(0.2, 0.9)
        return [
            Cutout(cv2.transform(rgba, np.diag([*gain, 1])), PERSON) for rgba, gain in zip(people, gains, strict=True)
        ]


def _paste(rgb: np.ndarray, target: np.ndarray, cutout: Cutout, top: int, left: int, number: int) -> None:
    height, width = rgb.shape[:2]
    rgba = cutout.rgba[max(-top, 0) : max(height - top, 0), : max(width - left, 0)]
    if min(rgba.shape[:2]) < 4:
        return
    window = np.s_[max(top, 0) : max(top, 0) + rgba.shape[0], left : left + rgba.shape[1]]
    alpha = cv2.blur(np.ascontiguousarray(rgba[..., 3]), (3, 3)).astype(np.float32) / 255
    rgb[window] = cv2.blendLinear(np.ascontiguousarray(rgba[..., :3]), rgb[window], alpha, 1 - alpha)
    target[window][alpha > 0.5] = (cutout.class_id, cutout.class_id, 255, number)
