"""Pastes things with true masks into other photos, which gives groups of people with exact outlines."""

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive_models.data.example import FIRST, INSTANCE, VOID, Example
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo

Cutout = tuple[np.ndarray, int]  # RGBA and a class id
FIRST_PASTED_INSTANCE = 240
COPIES = {"person": 1, "car": 2, "bus": 3, "truck": 3, "bicycle": 4, "motorcycle": 4, "dog": 4}


def cutouts(photo: Photo, example: Example) -> list[Cutout]:
    """The photo's large things that are in one piece. Rare classes and standing people are repeated."""
    if photo.annotations is None:
        return []
    found = []
    instances = photo.labels(example.rgb.shape)[1]
    for number in set(np.unique(example.target[..., INSTANCE]).tolist()) - {0, UNKNOWN_INSTANCE}:
        mask = (instances == number).view(np.uint8)
        left, top, width, height = cv2.boundingRect(mask)
        if max(width, height) < 70 or mask.sum() < 0.3 * width * height or cv2.connectedComponents(mask)[0] > 3:
            continue
        class_id = int(np.median(example.target[mask > 0, FIRST]))
        rgba = np.dstack([example.rgb, mask * 255])[top : top + height, left : left + width].copy()
        if class_id == VOID:
            continue
        standing = CLASSES[class_id] == "person" and height > 2 * width
        found += [(rgba, class_id)] * (3 if standing else COPIES.get(CLASSES[class_id], 0))
    return found


def paste_group(rgb: np.ndarray, target: np.ndarray, pool: list[Cutout], rng: np.random.Generator) -> None:
    """Pastes up to four things of like size, side by side and overlapping."""
    height, width = rgb.shape[:2]
    size_px = np.exp(rng.uniform(np.log(min(55, height / 2)), np.log(min(height * 1.15, 280))))
    x, foot = rng.uniform(0, width * 0.7), rng.uniform(max(size_px * 0.9, height * 0.55), height * 1.08)
    for number in range(FIRST_PASTED_INSTANCE, FIRST_PASTED_INSTANCE + int(rng.integers(1, 5))):
        rgba, class_id = pool[rng.integers(len(pool))]
        scale = size_px * rng.uniform(0.8, 1.15) / max(rgba.shape[:2])
        rgba = cv2.resize(rgba, None, fx=scale, fy=scale)[:, :: rng.choice([-1, 1])]
        top, left = int(foot + rng.normal(0, size_px * 0.05)) - len(rgba), int(x)
        x += rgba.shape[1] * rng.uniform(0.45, 1.3)
        rgba = rgba[max(-top, 0) : max(height - top, 0), : max(width - left, 0)]
        if min(rgba.shape[:2]) < 4:
            continue
        window = np.s_[max(top, 0) : max(top, 0) + rgba.shape[0], left : left + rgba.shape[1]]
        alpha = cv2.blur(np.ascontiguousarray(rgba[..., 3]), (3, 3)).astype(np.float32) / 255
        rgb[window] = cv2.blendLinear(np.ascontiguousarray(rgba[..., :3]), rgb[window], alpha, 1 - alpha)
        target[window][alpha > 0.5] = (class_id, class_id, 255, number)
