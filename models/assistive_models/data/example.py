"""A photo with its full training target."""

from dataclasses import dataclass

import cv2
import numpy as np

from assistive.network.inputs import shrunk

# The planes of a target. Two classes and the first one's share keep the teacher's doubt in little space.
FIRST, SECOND, SHARE, INSTANCE = range(4)
VOID = 255


@dataclass(frozen=True)
class Example:
    rgb: np.ndarray
    target: np.ndarray  # (H, W, 4) uint8
    depth_m: np.ndarray | None = None

    def within(self, area_px: float) -> "Example":
        """Shrunk to this area if it is larger: views are not filtered, and a large photo would alias."""
        scale = (area_px / self.target[..., 0].size) ** 0.5
        if scale >= 1:
            return self
        size = (round(self.rgb.shape[1] * scale), round(self.rgb.shape[0] * scale))
        target = cv2.resize(self.target, size, interpolation=cv2.INTER_NEAREST_EXACT)
        depth_m = (
            None if self.depth_m is None else cv2.resize(self.depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
        )
        return Example(shrunk(self.rgb, size), target, depth_m)


def certain_target(classes: np.ndarray, instances: np.ndarray | None = None) -> np.ndarray:
    instances = np.zeros_like(classes) if instances is None else instances
    return np.dstack([classes, classes, np.full_like(classes, 255), instances])
