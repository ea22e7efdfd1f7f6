"""What the ground ahead is, where it turns to road, and which way is free."""

import math
from functools import lru_cache

import numpy as np

from assistive.classes import GROUND, ROADWAY
from assistive.geometry.sighting import Sighting
from assistive.geometry.survey import Survey
from assistive.network.segmenter import Segments
from assistive.scene.surroundings import Surroundings

DISTANCES_M = np.arange(0.6, 5.01, 0.2, dtype=np.float32)
JUST_AHEAD_ROWS = 5
SMOOTHING_S = 0.35
# Calling a road a sidewalk is the dangerous error, so it takes the most certainty.
SURE = {"sidewalk": 0.7, "floor": 0.65, "road": 0.6, "crosswalk": 0.6, "terrain": 0.65}
STILL_SURE = 0.5
FOOTWAY = ("sidewalk", "floor")
FOOTWAY_MEMORY_S = 2.0

BEARINGS_DEG = np.array([0, -8, 8, -16, 16, -24, 24, -32, 32], np.float32)
FREE_PATH_LEAST_M = 2.0


def _strips_m(bearings_deg: np.ndarray, half_width_m: float) -> np.ndarray:
    """(3, bearings, distances, 5): ground points across a body-wide strip along each bearing."""
    angle = np.radians(bearings_deg)[:, None, None]
    along, across = DISTANCES_M[:, None], np.linspace(-half_width_m, half_width_m, 5, dtype=np.float32)
    right_m = along * np.sin(angle) + across * np.cos(angle)
    return np.stack([right_m, along * np.cos(angle) - across * np.sin(angle), np.zeros_like(right_m)])


@lru_cache(maxsize=4)
def _to_ground(classes: tuple[str, ...]) -> np.ndarray:
    """(classes, GROUND): picks out the ground's shares. A model may lack some of them."""
    return np.array([[name == ground for ground in GROUND] for name in classes], np.float32)


class SurfaceReader:
    def __init__(self, corridor_width_m: float, range_m: float) -> None:
        self.surface: str | None = None
        self._half_m, self._range_m = corridor_width_m / 2, range_m
        self._strips_m = _strips_m(BEARINGS_DEG, self._half_m)
        self._beliefs = np.zeros(len(GROUND))
        self._t_s = self._on_sidewalk_s = -math.inf
        self._ground_shares: np.ndarray | None = None  # (bearings, distances, 5, GROUND)
        self._in_view = np.zeros(self._strips_m.shape[1:], bool)
        self._bearing_index = 0

    def update(self, t_s: float, segments: Segments | None, surroundings: Surroundings | None) -> None:
        """Depth alone cannot tell a road from a sidewalk, so without colour the surface is unknown."""
        blend, self._t_s = min((t_s - self._t_s) / SMOOTHING_S, 1), t_s
        if segments is None or surroundings is None or not segments.saw_colour:
            self._ground_shares, self.surface, self._t_s = None, None, -math.inf
            return
        shares, in_view = surroundings.shares_at(self._strips_m.reshape(3, -1))
        self._ground_shares = (shares @ _to_ground(segments.info.classes)).reshape(*self._in_view.shape, -1)
        self._in_view = in_view.reshape(self._in_view.shape)
        nearest = np.flatnonzero(self._in_view[0, :, 2])[:JUST_AHEAD_ROWS]
        seen = self._ground_shares[0, nearest, 1:-1].mean((0, 1)) if len(nearest) else np.zeros(len(GROUND))
        # Someone's legs in the way say nothing of the ground, unless they hide most of it.
        self._beliefs += (seen / max(seen.sum(), 0.6) - self._beliefs) * blend
        beliefs = dict(zip(GROUND, self._beliefs.tolist(), strict=True))
        roadway = sum(beliefs[name] for name in ROADWAY)
        crosswalk = beliefs["crosswalk"] > roadway * (0.4 if self.surface == "crosswalk" else 0.6)
        beliefs |= {"road": roadway * (not crosswalk), "crosswalk": roadway * crosswalk}
        best = max(beliefs, key=beliefs.__getitem__)
        self.surface = best if beliefs[best] >= (STILL_SURE if best == self.surface else SURE[best]) else None
        if self.surface == "sidewalk":
            self._on_sidewalk_s = t_s

    def _share_of(self, names: tuple[str, ...]) -> np.ndarray:
        assert self._ground_shares is not None
        return self._ground_shares[..., [GROUND.index(name) for name in names]].sum(-1)

    def road_sightings(self, t_s: float, *, estimated: bool) -> list[Sighting]:
        """Where the path leaves a sidewalk for the roadway, if it does within range."""
        if self._ground_shares is None or t_s - self._on_sidewalk_s > FOOTWAY_MEMORY_S:
            return []
        visible = self._in_view[0, :, 2]
        is_road = (self._share_of(ROADWAY)[0, :, 1:-1].mean(-1) > 0.6) & visible
        starts = np.flatnonzero(is_road[:-2] & is_road[1:-1] & is_road[2:])
        if not len(starts):
            return []
        ahead_m, clipped = float(DISTANCES_M[starts[0]]) - 0.1, bool(starts[0] == visible.argmax())
        return [Sighting("road", ahead_m, -self._half_m, self._half_m, clipped=clipped, estimated=estimated)]

    def free_path_deg(self, level_for_m: np.ndarray | None) -> float | None:
        """The straightest bearing that is free for longest. Where colour is in use, it stays on a footway."""
        if level_for_m is None and self._ground_shares is None:
            return None
        free_m = np.full(len(BEARINGS_DEG), self._range_m)
        if self._ground_shares is not None:
            # Only what is seen to be footway counts, so the path can never lead onto a road.
            bad = ((self._share_of(FOOTWAY) < 0.5) & self._in_view).sum(-1) > 1
            bad |= ((self._share_of(ROADWAY) > 0.4) & self._in_view).any(-1)
            good_rows = np.cumsum(self._in_view[..., 1:-1].all(-1) & (np.cumsum(bad, -1) == 0), -1)
            reach_m = np.where(good_rows[:, -1] >= 3, DISTANCES_M[good_rows.argmax(-1)], 0)
            free_m = np.minimum(free_m, reach_m)
        if level_for_m is not None:
            free_m = np.minimum(free_m, level_for_m)
        merit = free_m - 0.02 * np.abs(BEARINGS_DEG) + 0.25 * (np.arange(len(free_m)) == self._bearing_index)
        self._bearing_index = int(np.where(free_m >= min(FREE_PATH_LEAST_M, self._range_m), merit, -9).argmax())
        enough = free_m[self._bearing_index] >= min(FREE_PATH_LEAST_M, self._range_m)
        return float(BEARINGS_DEG[self._bearing_index]) if enough else None

    def level_for_m(self, survey: Survey) -> np.ndarray:
        """For each bearing, how far the ground runs with nothing on it and no drop."""
        right_m, ahead_m, height_m = survey.points_m[:, ::3]
        solid, limit_m = survey.solid[::3], 0.08 + 0.03 * ahead_m
        sunken = solid & (height_m < -0.09 - 0.01 * survey.hits_m[1, ::3])
        standing = solid & (height_m > limit_m) & (height_m < 2) & (ahead_m < self._range_m)
        right_m = np.concatenate([right_m[standing], survey.hits_m[0, ::3][sunken]])
        ahead_m = np.concatenate([ahead_m[standing], survey.hits_m[1, ::3][sunken]])
        every = np.s_[:: len(right_m) // 600 + 1]
        angle = np.radians(BEARINGS_DEG)[:, None]
        aside_m = right_m[every] * np.cos(angle) - ahead_m[every] * np.sin(angle)
        blocked_m = np.where(np.abs(aside_m) < self._half_m, ahead_m[every] / np.cos(angle), np.inf)
        return np.partition(blocked_m, 2, axis=1)[:, 2] if blocked_m.shape[1] > 2 else np.full(len(angle), np.inf)
