"""Drops, kerbs and unseen ground in the corridor, from what its lanes agree on."""

from statistics import mode

import cv2
import numpy as np

from assistive.geometry.lanes import CELL_M, CELLS, LANES, Edge, Lanes
from assistive.geometry.sighting import Form, Kind, Sighting
from assistive.geometry.survey import Survey

# Farther out, the wearer's sway swings the corridor's side over an edge that runs beside the path.
SIDE_EDGE_WITHIN_M = 1.9
UNSEEN_STRETCH_M = 1.5


def edge_sightings(lanes: Lanes, survey: Survey) -> list[Sighting]:
    found = [_agreed(lanes, "step_up"), _agreed(lanes, "drop") or _void(lanes, survey)]
    return [sighting for sighting in found if sighting]


def _agreed(lanes: Lanes, kind: Kind) -> Sighting | None:
    edges: dict[int, Edge] = {
        index: lane.edge
        for index, lane in enumerate(lanes.lanes)
        if lane.edge and (lane.edge.rise_m > 0) == (kind == "step_up")
    }
    inner = {
        index: edge
        for index, edge in edges.items()
        if 0 < index < LANES - 1
        and any(abs(edges[i].ahead_m - edge.ahead_m) < 1.2 for i in (index - 1, index + 1) if i in edges)
    }
    if not inner:
        return None
    # A narrow rise is a thing. A narrow pit shows its far wall; a reflection in a puddle seems bottomless.
    narrow = not {0, LANES - 1} & edges.keys()
    if narrow and (kind == "step_up" or min(edge.first_seen_m for edge in inner.values()) > 4):
        return None
    nearest = min(inner.values(), key=lambda edge: edge.ahead_m + edge.hidden_m * (edge.hidden_m > 0.35))
    if len(inner) == 1 and nearest.ahead_m > SIDE_EDGE_WITHIN_M:
        return None
    left_m, right_m = ((index - LANES / 2) * lanes.width_m for index in (min(inner), max(inner) + 1))
    forms = [edge.form for edge in inner.values()]
    form: Form | None = "stairs" if forms.count("stairs") >= 2 else mode(forms)
    return Sighting(kind, nearest.ahead_m, left_m, right_m, form=form, clipped=nearest.clipped)


def _void(lanes: Lanes, survey: Survey) -> Sighting | None:
    """Ground that ends across the whole way, with nothing at all seen beyond, is warned of as a drop."""
    ends_m = sorted(lane.ground[-1].hit_m for lane in lanes.lanes[1:-1] if len(lane.ground) > 1)
    if len(ends_m) < 3 or ends_m[-1] > 4.6:
        return None
    across, along = survey.hits_m
    beyond = survey.known[(along > ends_m[-1] + 0.4) & (along < CELLS * CELL_M) & (np.abs(across) < 1.2)]
    if len(beyond) < 30 or beyond.mean() > 0.08:
        return None
    half_m = (LANES / 2 - 1) * lanes.width_m
    return Sighting("drop", ends_m[1] + CELL_M / 2, -half_m, half_m, form="void")


def cannot_see(lanes: Lanes | None, survey: Survey, range_m: float) -> bool:
    """Whether most of the corridor is unknown, or a long stretch of it that starts within range."""
    if lanes is None or survey.nearest_ground_m > range_m - 0.5:
        height, width = survey.cloud.depth_m.shape
        return bool((survey.cloud.depth_m[height // 3 :, width * 2 // 5 : width * 3 // 5] > 0).mean() < 0.35)
    rays, known = lanes.ray_counts[1:-1].sum(0), lanes.known_counts[1:-1].sum(0)
    cells = np.flatnonzero(rays)
    unseen = known[cells] < 0.3 * rays[cells]
    in_range = cells * CELL_M < range_m
    if not in_range.any() or unseen[in_range].mean() > 0.6:
        return True
    starts, ends = np.flatnonzero(np.diff(np.concatenate([[0], unseen, [0]]))).reshape(-1, 2).T
    long = (cells[ends - 1] - cells[starts]) * CELL_M >= UNSEEN_STRETCH_M
    return bool((long & (cells[starts] * CELL_M < range_m - 0.3)).any())


def ground_levels_m(lanes: Lanes, *, steps_count: bool, default_m: float) -> np.ndarray:
    """(LANES, CELLS): the height of the ground, held where it is hidden and raised just before a step."""
    levels_m = np.full((LANES, CELLS), default_m, np.float32)
    for row, lane in zip(levels_m, lanes.lanes, strict=True):
        ground = lane.ground
        if lane.edge and lane.edge.rise_m > 0 and not steps_count:  # Too narrow for a kerb, so it is a thing.
            ground = [cell for cell in ground if cell.ahead_m < lane.edge.ahead_m - 0.1]
        if len(ground) > 2:
            ahead_m, heights_m = np.array([[cell.ahead_m for cell in ground], [cell.height_m for cell in ground]])
            # The last cells may lie on the foot of whatever ended the ground.
            kept = max(np.count_nonzero(ahead_m < ahead_m[-1] - 0.15), 1)
            row[:] = np.interp(np.arange(CELLS) * CELL_M, np.maximum.accumulate(ahead_m[:kept]), heights_m[:kept])
    return cv2.dilate(levels_m, np.ones((3, 7), np.uint8)) if steps_count else levels_m
