"""Follows the ground along narrow lanes of the corridor, to find where it steps, drops or goes unseen.

Cells are placed where each ray would meet level ground. An edge is then a jump between neighbouring
cells, a ramp is not, and a hole in the depth is a cell with rays but no height.
"""

from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from assistive.geometry.ground import Ground
from assistive.geometry.sighting import Form
from assistive.geometry.survey import Survey

INNER_LANES = 4
LANES = INNER_LANES + 2  # One more on each side shows whether a step goes on past the corridor.
CELL_M = 0.1
CELLS = 70
FOLLOW_TO_M = 5.0
STEEPEST_RAMP = 0.13
HIGHEST_KERB_M = 0.27
KERB_TOP_DEPTH_M = 0.8


@dataclass(slots=True)  # A frame has hundreds, and named tuples are slower to make and to read.
class Cell:
    hit_m: float
    ahead_m: float
    height_m: float


class Edge(NamedTuple):
    ahead_m: float
    rise_m: float
    form: Form | None
    clipped: bool = False
    hidden_m: float = 0.0  # How much of the lane just past `ahead_m` could not be seen.
    first_seen_m: float = 0.0  # How far past a drop the first thing is seen.


@dataclass
class Lane:
    ground: list[Cell] = field(default_factory=list)
    edge: Edge | None = None  # The first one.


@dataclass(frozen=True)
class Lanes:
    width_m: float
    lanes: list[Lane]
    ray_counts: np.ndarray  # (LANES, CELLS)
    known_counts: np.ndarray


def follow_lanes(survey: Survey, corridor_width_m: float) -> Lanes:
    width_m = corridor_width_m / INNER_LANES
    across, along = survey.hits_m
    rays = np.flatnonzero((np.abs(across) < LANES * width_m / 2 - 1e-4) & (along < CELLS * CELL_M - 1e-3) & (along > 0))
    cell = (across[rays] / width_m + LANES / 2).astype(np.intp) * CELLS + (along[rays] / CELL_M).astype(np.intp)
    ray_counts = np.bincount(cell, minlength=LANES * CELLS)
    known = survey.known[rays]
    rays, cell = rays[known], cell[known]
    counts = np.bincount(cell, minlength=LANES * CELLS)

    # One sort of cell number plus scaled height gives every cell's median.
    keys = np.sort(cell + (np.clip(survey.points_m[2][rays], -3.9, 3.9) + 4).astype(float) / 8)
    filled = np.flatnonzero((counts >= 2) & (counts >= 0.3 * ray_counts))
    heights_m = (keys[(np.cumsum(counts) - (counts + 1) // 2)[filled]] - filled) * 8 - 4
    hits_m = np.bincount(cell, along[rays], LANES * CELLS)[filled] / counts[filled]
    ahead_m = hits_m * (1 - heights_m / survey.ground.pose.height_m)
    cells = list(map(Cell, hits_m.tolist(), ahead_m.tolist(), heights_m.tolist()))
    starts = np.searchsorted(filled, np.arange(LANES + 1) * CELLS)
    lanes = [_follow(cells[starts[i] : starts[i + 1]], survey.ground) for i in range(LANES)]
    return Lanes(width_m, lanes, ray_counts.reshape(LANES, CELLS), counts.reshape(LANES, CELLS))


def _follow(cells: list[Cell], ground: Ground) -> Lane:
    lane, index, offset_m = Lane(), 0, ground.offset_m
    run: list[Cell] = []  # Ground since the last step.
    while index < len(cells) and cells[index].hit_m < FOLLOW_TO_M:
        cell, index = cells[index], index + 1
        if not run:
            levels_m = (0.0, offset_m) if abs(offset_m) < HIGHEST_KERB_M else (0.0,)
            if any(abs(cell.height_m - level_m) < 0.06 + 0.01 * cell.hit_m for level_m in levels_m):
                run.append(cell)
                lane.ground.append(cell)
            elif _stays_below(cells[index - 1 :], -max(HIGHEST_KERB_M, STEEPEST_RAMP * cell.hit_m), 0.0):
                lane.edge = Edge(cell.hit_m, cell.height_m, None, clipped=True)
                break
            continue

        # The reference lags, or the cells on a riser would carry it up the step.
        level_m = _level_before_m(run, cell.ahead_m - 0.12)
        gap_m = max(cell.hit_m - run[-1].hit_m - 0.3, 0)
        limit_m = max(0.055 + 0.006 * cell.hit_m, 2.4 * ground.noise * cell.hit_m) + STEEPEST_RAMP * gap_m
        rise_m = cell.height_m - level_m
        if abs(rise_m) >= limit_m:
            onward = cells[index - 1 :]
            edge = _step_up(run, onward, level_m, limit_m) if rise_m > 0 else _drop(run, onward, level_m, limit_m)
            if edge:
                lane.edge = lane.edge or edge
                if edge.form != "kerb":
                    break
                index += next(i for i, c in enumerate(onward) if c.ahead_m > edge.ahead_m + 0.12)
                cell, run = cells[index - 1], []
            elif abs(rise_m) > limit_m + 0.035 or cell.ahead_m < run[-1].ahead_m + 0.03:
                continue  # Something stands here, or a reflection lies here.
        elif cell.height_m - run[-1].height_m > 0.03 and cell.ahead_m < run[-1].ahead_m + 0.04:
            continue  # The foot of something upright.
        elif gap_m > 0.2:
            run = []  # What lay before a long gap is no measure of the next step.
        run.append(cell)
        lane.ground.append(cell)
    return lane


def _level_before_m(run: list[Cell], ahead_m: float) -> float:
    """The median height of the last three cells that are nearer than `ahead_m`."""
    heights_m = []
    for cell in run[:-11:-1]:
        if cell.ahead_m < ahead_m:
            heights_m.append(cell.height_m)
            if len(heights_m) == 3:
                break
    heights_m.sort()
    return heights_m[len(heights_m) // 2] if heights_m else run[0].height_m


def _sharp_rise_m(run: list[Cell], after: list[Cell], level_m: float, gap_m: float) -> float:
    """The rise from `level_m` to the start of `after`, less what a ramp of their slope would explain."""
    rise_m = median(c.height_m for c in after[:3]) - level_m
    slopes = [0.0]
    for cells in (run[-10:-1], after[:8]):
        half = len(cells) // 2
        if (
            half >= 2
            and (span_m := median(c.ahead_m for c in cells[-half:]) - median(c.ahead_m for c in cells[:half])) > 0.2
        ):
            climb_m = median(c.height_m for c in cells[-half:]) - median(c.height_m for c in cells[:half])
            slopes.append(climb_m / span_m * np.sign(rise_m))
    return rise_m - np.sign(rise_m) * min(max(slopes), STEEPEST_RAMP) * gap_m


def _step_up(run: list[Cell], onward: list[Cell], level_m: float, limit_m: float) -> Edge | None:
    """A kerb has a deep, level top. Stairs and boxes are left to the search for obstacles."""
    edge_m = onward[0].ahead_m
    if onward[0].height_m - level_m > HIGHEST_KERB_M or edge_m < run[-1].ahead_m - 0.2:
        return None
    top = []
    for cell in onward:
        if not 0.045 < cell.height_m - level_m < HIGHEST_KERB_M:
            return None
        if cell.ahead_m > edge_m + 0.1:
            top.append(cell)
        if cell.ahead_m > edge_m + KERB_TOP_DEPTH_M:
            break
    if len(top) < 3 or top[-1].ahead_m < edge_m + KERB_TOP_DEPTH_M or top[-2].ahead_m < edge_m + 0.45:
        return None
    rise_m = _sharp_rise_m(run, top, level_m, top[1].ahead_m - run[-1].ahead_m + 0.2)
    return Edge(edge_m, rise_m, "kerb") if rise_m > min(limit_m, 0.09) else None


def _stays_below(onward: list[Cell], below_m: float, level_m: float) -> bool:
    """A reflection in a shiny floor also lies below, but seems to be under ground that is seen beyond it."""
    count = next((i for i, c in enumerate(onward) if c.height_m > below_m), len(onward))
    if count < 3 or onward[count - 1].hit_m - onward[0].hit_m < 0.19:
        return False
    resumed = next((c for c in onward[count:] if c.height_m > level_m - 0.05), None)
    return resumed is None or onward[count // 2].ahead_m < resumed.ahead_m + 0.25


def _drop(run: list[Cell], onward: list[Cell], level_m: float, limit_m: float) -> Edge | None:
    if not _stays_below(onward, level_m - 0.8 * limit_m, level_m):
        return None
    if run[-1].ahead_m - run[0].ahead_m < KERB_TOP_DEPTH_M and level_m > 0.05 and abs(onward[1].height_m) < 0.05:
        return None  # The back of a low box whose front is out of view.
    edge_m = run[-1].ahead_m + min((onward[0].hit_m - run[-1].hit_m) / 2, 0.3)
    fall_m = -_sharp_rise_m(run, onward, level_m, min(onward[1].ahead_m - run[-1].ahead_m + 0.15, 3.0))
    if fall_m < limit_m:
        return None
    first_m = level_m - onward[0].height_m
    deepest_m = level_m - median(c.height_m for c in onward[:12][-3:])
    kerb = max(deepest_m, first_m) < HIGHEST_KERB_M and onward[-1].ahead_m > edge_m + 0.2
    # Until treads are seen, stairs cannot be told from a platform edge, and must not be promised.
    treads = first_m < 0.45 and deepest_m > first_m + 0.13 and onward[0].ahead_m < edge_m + 1.0
    form: Form | None = "kerb" if kerb else "stairs" if treads else None
    return Edge(edge_m, -fall_m, form, False, onward[0].hit_m - run[-1].hit_m, onward[0].ahead_m - edge_m)
