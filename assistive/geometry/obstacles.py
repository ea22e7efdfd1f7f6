"""Things that stand in the corridor or hang over it, and stairs that rise from it."""

import cv2
import numpy as np

from assistive.geometry.lanes import CELL_M, CELLS, FOLLOW_TO_M, INNER_LANES, LANES, STEEPEST_RAMP
from assistive.geometry.sighting import Sighting
from assistive.geometry.survey import Survey
from assistive.settings import Body

OVERHEAD_ABOVE_M = 1.30
WATCH_TO_M = 9.0  # Far enough to time a vehicle before it is in range.
MARGIN_M = 0.25
MIN_POINTS = 5
MIN_AREA_M2 = 0.004
# What reaches in from beside the path must reach deeper when far, since sway swings the corridor.
SWAY_PER_M = 0.035
CANE_REACH_M = 1.8


def obstacle_sightings(survey: Survey, levels_m: np.ndarray | None, body: Body) -> list[Sighting]:
    """`levels_m` is the followed ground, or None when no ground is in view."""
    half_m = body.corridor_width_m / 2
    right_m, ahead_m, _ = survey.points_m
    pixels = np.flatnonzero(
        survey.solid & (np.abs(right_m) < half_m + MARGIN_M) & (ahead_m > 0.1) & (ahead_m < WATCH_TO_M)
    )
    points_m = survey.points_m.take(pixels, 1)  # Indexing is several times slower, and scatters each row.
    right_m, ahead_m, height_m = points_m
    if levels_m is None:
        lowest_m = (0.2 if survey.ground.state == "held" else 0.45) + 0.08 * ahead_m
    else:
        lane = (right_m * (INNER_LANES / 2 / half_m) + LANES / 2).clip(0, LANES - 1).astype(np.intp)
        height_m -= levels_m.take(lane * CELLS + np.minimum(ahead_m / CELL_M, CELLS - 1).astype(np.intp))
        lowest_m = np.maximum(0.08 + 0.014 * ahead_m, 0.02 + 4 * survey.ground.noise * ahead_m)
        lowest_m += STEEPEST_RAMP * np.maximum(ahead_m - FOLLOW_TO_M + 0.7, 0)
    standing = (height_m > lowest_m) & (height_m < body.height_m + body.head_room_m)
    pixels, points_m = pixels[standing], points_m.compress(standing, 1)

    sightings = [
        sighting
        for members in _clusters(points_m, half_m + MARGIN_M)
        if (sighting := _describe(points_m.take(members, 1), pixels[members], survey, half_m))
    ]
    sightings.sort(key=lambda sighting: sighting.ahead_m)
    sightings = [sighting for sighting in sightings if not any(_is_top_of(other, sighting) for other in sightings)]
    if survey.ground.state != "unknown":
        in_corridor_m = points_m.compress(np.abs(points_m[0]) < half_m, 1)
        for index, sighting in enumerate(sightings):
            if _starts_stairs(sighting, in_corridor_m, half_m):
                before = [s for s in sightings[:index] if s.top_m > 0.25 or s.ahead_m < sighting.ahead_m - 0.7]
                first_m = min(s.ahead_m for s in sightings[: index + 1] if not any(s is other for other in before))
                return [*before, Sighting("step_up", first_m, -half_m, half_m, form="stairs", clipped=sighting.clipped)]
    return sightings


def _is_top_of(front: Sighting, behind: Sighting) -> bool:
    """A car's roof, or whatever shows above a wall, only seems to hang in the air."""
    hides = front.kind == "obstacle" and front.ahead_m < behind.ahead_m and front.top_m > behind.bottom_m - 0.2
    return hides and behind.kind == "overhead" and front.right_m - front.left_m > 0.6 * (behind.right_m - behind.left_m)


def _clusters(points_m: np.ndarray, half_band_m: float) -> list[np.ndarray]:
    """Indices of the points of each patch that is connected when seen from above."""
    columns, rows = int(2 * half_band_m / CELL_M) + 2, int(WATCH_TO_M / CELL_M) + 2
    cell = (points_m[1] / CELL_M).astype(np.intp) * columns + ((points_m[0] + half_band_m) / CELL_M).astype(np.intp)
    occupied = np.bincount(cell, minlength=rows * columns).reshape(rows, columns) >= 2
    patch = cv2.connectedComponents(occupied.view(np.uint8))[1].ravel()[cell]
    counts = np.bincount(patch, minlength=1)
    patches = [np.flatnonzero(patch == number) for number in np.flatnonzero(counts >= MIN_POINTS) if number]
    return [part for members in patches for part in _apart_in_height(members, points_m[2][members])]


def _apart_in_height(members: np.ndarray, height_m: np.ndarray) -> list[np.ndarray]:
    """A branch is not part of the dog that passes under it."""
    low, high = height_m < OVERHEAD_ABOVE_M - 0.35, height_m > OVERHEAD_ABOVE_M
    apart = min(np.count_nonzero(low), np.count_nonzero(high)) >= MIN_POINTS and (low | high).all()
    return [members[low], members[high]] if apart else [members]


def _ends(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest, past a few strays."""
    ordered, strays = np.sort(values), min(len(values) // 25, 8)
    return float(ordered[strays]), float(ordered[-1 - strays])


def _describe(points_m: np.ndarray, pixels: np.ndarray, survey: Survey, half_m: float) -> Sighting | None:
    aside_m = np.abs(points_m[0])
    from_beside = aside_m.max() > half_m + MARGIN_M - 0.06
    inside = aside_m < half_m - (SWAY_PER_M * np.minimum(points_m[1], 3.5) if from_beside else 0)
    if np.count_nonzero(inside) >= MIN_POINTS:
        # The taper decides whether it is in the way; its distance is that of all its part in the corridor.
        inside = (aside_m < half_m) & (points_m[1] > points_m[1][inside].min() - 0.4)
        points_m, pixels = points_m.compress(inside, 1), pixels[inside]
    elif from_beside:
        return None
    lens = survey.cloud.lens
    area_m2 = float((survey.cloud.depth_m.ravel()[pixels] ** 2).sum()) / (lens.fx * lens.fy)
    if area_m2 < MIN_AREA_M2:
        return None

    ordered_m = np.sort(points_m[1])
    nearest_m = float(ordered_m[min(len(ordered_m) // 12, 60)])
    front = points_m[1] < nearest_m + 0.35
    front_m = points_m.compress(front, 1)
    (left_m, right_m), (bottom_m, top_m) = _ends(front_m[0]), _ends(front_m[2])
    cut_below = pixels[front].max() // lens.width >= lens.height - 3
    overhead = bottom_m > OVERHEAD_ABOVE_M and not cut_below and survey.ground.state != "unknown"
    return Sighting(
        "overhead" if overhead else "obstacle", nearest_m, left_m, right_m, bottom_m, top_m,
        clipped=bool(cut_below and np.ptp(front_m[2, front_m[1] < nearest_m + 0.12]) < 0.12),
        carried=_is_carried(points_m, area_m2),
        points_m=front_m[:, :: max(front_m.shape[1] // 40, 1)],
    )  # fmt: skip


def _is_carried(points_m: np.ndarray, area_m2: float) -> bool:
    """A hand is small and very near. A cane is thin, within reach, and slopes down away from the wearer."""
    _, ahead_m, height_m = points_m
    if area_m2 > 0.07 or ahead_m.max() > CANE_REACH_M or height_m.max() > OVERHEAD_ABOVE_M + 0.1:
        return False
    if ahead_m.min() < 0.65 and np.ptp(height_m[ahead_m < ahead_m.min() + 0.12]) < 0.25:
        return True
    return bool(np.ptp(ahead_m) > 0.06 and np.ptp(height_m) > 0.04 and np.corrcoef(ahead_m, height_m)[0, 1] < -0.7)


def _starts_stairs(sighting: Sighting, corridor_m: np.ndarray, half_m: float) -> bool:
    """Stairs fill the corridor, keep climbing, and stay under a slope of 45 degrees."""
    if sighting.kind != "obstacle" or sighting.carried or not 0.7 < sighting.ahead_m < FOLLOW_TO_M:
        return False
    beyond_m = corridor_m[1] - sighting.ahead_m
    flight = (beyond_m > -0.15) & (beyond_m < 1.1)
    right_m, height_m, beyond_m = corridor_m[0, flight], corridor_m[2, flight], beyond_m[flight]
    first, later = beyond_m < 0.15, beyond_m > 0.4
    if min(first.sum(), later.sum()) < 8 or np.ptp(right_m[beyond_m < 0.45]) < 1.4 * half_m:
        return False
    first_m = float(np.median(height_m[first]))
    if first_m > 0.32 and not sighting.clipped:
        return False
    climbs = np.median(height_m[later]) > first_m + 0.12
    no_gap = np.diff(np.sort(beyond_m)).max() < 0.42
    return bool(climbs and no_gap and np.mean(height_m < first_m + 0.22 + beyond_m) > 0.95)
