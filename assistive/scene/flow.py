"""The wearer's motion from how the ground slides through the colour picture."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from assistive.frame import Lens, Picture
from assistive.geometry.pose import Pose

WIDTH_PX = 160
INTERVAL_S = 0.06
MIN_POINTS = 10
GRID = np.mgrid[0.2:0.8:7j, 0.4:0.85:5j].reshape(2, -1).T  # The points that are followed, as shares of the picture.


class Movement(NamedTuple):
    speed_m_s: float
    turn_rad_s: float  # Positive to the right.


@dataclass(frozen=True)
class _View:
    t_s: float
    grey: np.ndarray
    pose: Pose


class GroundFlow:
    def __init__(self) -> None:
        self._last: _View | None = None

    def measure(self, picture: Picture, full_lens: Lens, pose: Pose) -> Movement | None:
        """None between measurements, and where the ground has too little texture."""
        last = self._last
        if last and picture.t_s - last.t_s < INTERVAL_S:
            return None
        shrink = WIDTH_PX / max(full_lens.width, full_lens.height)
        lens = full_lens.resized(max(round(full_lens.width * shrink), 16), max(round(full_lens.height * shrink), 16))
        grey = cv2.cvtColor(cv2.resize(picture.pixels, (lens.width, lens.height)), cv2.COLOR_RGB2GRAY)
        self._last = _View(picture.t_s, cv2.blur(grey, (3, 3)), pose)
        if last is None or picture.t_s - last.t_s > 0.25 or last.grey.shape != grey.shape:
            return None
        before = (GRID * (lens.width, lens.height)).astype(np.float32)
        after, found, _ = cv2.calcOpticalFlowPyrLK(
            last.grey, self._last.grey, before, None, winSize=(11, 11), maxLevel=2, minEigThreshold=5e-4
        )
        (x0, y0), (x1, y1) = _on_ground(before, lens, last.pose), _on_ground(after, lens, pose)
        usable = (found.ravel() == 1) & (y0 > 0.3) & (y0 < 6) & (y1 < 6)
        if usable.sum() < MIN_POINTS:
            return None
        turn = _middle(((x0 - x1) / y0)[usable])
        advances_m = (y0 - y1 + turn * x0)[usable]
        advance_m, elapsed_s = _middle(advances_m), picture.t_s - last.t_s
        if _middle(np.abs(advances_m - advance_m)) > 0.4 * elapsed_s:
            return None
        return Movement(advance_m / elapsed_s, turn / elapsed_s)


def _middle(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])


def _on_ground(pixels: np.ndarray, lens: Lens, pose: Pose) -> np.ndarray:
    x, y = (pixels[:, 0] - lens.cx) / lens.fx, (pixels[:, 1] - lens.cy) / lens.fy
    return pose.ground_hits(pose.turned(np.stack([x, y, np.ones_like(x)])))
