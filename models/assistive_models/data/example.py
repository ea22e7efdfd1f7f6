"""A photo with its full training target."""

from dataclasses import dataclass

import numpy as np

# The planes of a target. Two classes and the first one's share keep the teacher's doubt in little space.
FIRST, SECOND, SHARE, INSTANCE = range(4)
VOID = 255


@dataclass(frozen=True)
class Example:
    rgb: np.ndarray
    target: np.ndarray  # (H, W, 4) uint8
    teacher_features: np.ndarray | None = None  # (h, w, C) float16
    depth_m: np.ndarray | None = None


def certain_target(classes: np.ndarray) -> np.ndarray:
    return np.dstack([classes, classes, np.full_like(classes, 255), np.zeros_like(classes)])
