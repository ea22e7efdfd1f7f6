"""Depth as a RealSense really gives it."""

from dataclasses import dataclass

import cv2
import numpy as np

from assistive.health import SATURATED_DEPTH

STEREO_BASELINE_M = 0.05
FOCAL_TIMES_BASELINE = 424 * STEREO_BASELINE_M  # A D435 at 848x480.


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], cells: int) -> np.ndarray:
    """(H, W) float32 of about unit deviation, with `cells` bumps along each side."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)


@dataclass(frozen=True)
class Sensor:
    disparity_noise_px: float = 0.1
    hole_share: float = 0.02
    phantom_chance: float = 0.02
    range_m: float = 12.0

    def measure(self, true_m: np.ndarray, focal_px: float, rng: np.random.Generator) -> np.ndarray:
        """Millimetres as uint16. Noise is in disparity, so in depth it grows with distance squared."""
        shape, seen = true_m.shape, (true_m > 0.2) & (true_m < self.range_m)
        disparity = FOCAL_TIMES_BASELINE / np.where(seen, true_m, np.float32(50))
        near, far = cv2.dilate(disparity, None), cv2.erode(disparity, None)
        edges = np.flatnonzero(near > 1.2 * far + 0.3)
        flying = edges[rng.random(len(edges)) < 0.15]
        disparity.flat[flying] = rng.uniform(far.flat[flying], near.flat[flying])
        # Beside a near thing's left edge lies what only one of the two imagers sees.
        shadow_px = max(round(focal_px * STEREO_BASELINE_M / 3), 1)
        seen[:, :-shadow_px] &= disparity[:, shadow_px:] < disparity[:, :-shadow_px] + 4
        seen[:, : round(focal_px * 0.04)] = False
        waves = 0.75 * smooth_noise(rng, shape, 60) + 0.65 * smooth_noise(rng, shape, 16)
        disparity = np.rint((disparity + self.disparity_noise_px * waves) * 32) / 32

        millimetres = (1000 * FOCAL_TIMES_BASELINE / np.maximum(disparity, 0.4)).astype(np.uint16)
        holes = smooth_noise(rng, shape, 24)
        millimetres *= seen & (holes < np.quantile(holes[::8, ::8], 1 - self.hole_share))
        millimetres.flat[rng.integers(millimetres.size, size=20)] = SATURATED_DEPTH
        if rng.random() < self.phantom_chance:
            centre = (rng.uniform(0.3, 0.7, 2) * shape[::-1]).astype(int).tolist()
            cv2.circle(millimetres, centre, round(focal_px * rng.uniform(0.03, 0.1)), int(rng.integers(500, 2500)), -1)
        return millimetres
