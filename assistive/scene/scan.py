"""The wearer's motion from depth alone, by matching upright things as seen from above."""

import cv2
import numpy as np

from assistive.geometry.survey import Survey
from assistive.scene.flow import Movement

CELL_M = 0.05
HALF_WIDTH_M, AHEAD_M = 4.0, 6.0
SHAPE = (int(AHEAD_M / CELL_M), int(2 * HALF_WIDTH_M / CELL_M))
INTERVAL_S = 0.19
SPEEDS_M_S = np.arange(0, 2.01, 0.25, dtype=np.float32)
TURNS_RAD_S = np.radians([-90, -70, -50, -35, -22, -10, 0, 10, 22, 35, 50, 70, 90], dtype=np.float32)
MISS_CELLS = 3.0


class ScanMatcher:
    def __init__(self) -> None:
        self._last_s = -np.inf
        self._gaps = np.zeros(SHAPE, np.float32)

    def measure(self, t_s: float, survey: Survey) -> Movement | None:
        """The speed is NaN where the surroundings look the same after a step, as along a bare wall."""
        elapsed_s = t_s - self._last_s
        if elapsed_s < INTERVAL_S:
            return None
        right_m, ahead_m, height_m = survey.points_m
        upright = survey.solid & (height_m > 0.35) & (height_m < 2) & (np.abs(right_m) < HALF_WIDTH_M - 0.1)
        upright &= (ahead_m > 0) & (ahead_m < AHEAD_M - 0.1)
        empty = np.ones(SHAPE, np.uint8)
        empty[_cells(right_m[upright], ahead_m[upright])] = 0
        gaps, self._gaps = self._gaps, np.minimum(cv2.distanceTransform(empty, cv2.DIST_L2, 3), MISS_CELLS)
        self._last_s = t_s

        rows, columns = np.nonzero(empty[: int(4.5 / CELL_M)] == 0)
        if len(rows) < 8 or elapsed_s > 0.45:
            return None
        every = np.s_[:: len(rows) // 60 + 1]
        x, y = (columns[every] + 0.5) * CELL_M - HALF_WIDTH_M, (rows[every] + 0.5) * CELL_M
        turns = (TURNS_RAD_S * elapsed_s)[:, None, None]
        x_before = x * np.cos(turns) + y * np.sin(turns)
        y_before = y * np.cos(turns) - x * np.sin(turns) + (SPEEDS_M_S * elapsed_s)[:, None]
        misses = gaps[_cells(x_before, y_before)].mean(-1)
        turn, speed = np.unravel_index(misses.argmin(), misses.shape)
        if misses[turn, speed] > 0.4 * MISS_CELLS:
            return None
        rivals = misses[:, np.abs(SPEEDS_M_S - SPEEDS_M_S[speed]) > 0.7].min()
        clear = rivals > 1.5 * misses[turn, speed] + 0.25
        return Movement(float(SPEEDS_M_S[speed]) if clear else np.nan, float(TURNS_RAD_S[turn]))


def _cells(right_m: np.ndarray, ahead_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (
        (ahead_m / CELL_M).clip(0, SHAPE[0] - 1).astype(np.intp),
        ((right_m + HALF_WIDTH_M) / CELL_M).clip(0, SHAPE[1] - 1).astype(np.intp),
    )
