"""Where the network's things and stuff are, with distance and bearing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from assistive.classes import GROUND
from assistive.frame import Camera, Lens
from assistive.geometry.pose import Pose, bearing_deg
from assistive.geometry.sighting import Sighting
from assistive.network.segmenter import Segments

NEAR_M = 10.0
MIN_STUFF_SHARE = 0.01
NAME_SHARE = 0.5
# Without depth, a thing is no farther than where its tallest usual form would look this big.
TALLEST_M = {"person": 2.0, "dog": 1.0, "bicycle": 1.9, "motorcycle": 1.9, "car": 2.2, "seat": 1.3}

# Width and height below which it is a post or a bag that the network has misread.
SMALLEST_M = {"person": (0.17, 0.7), "car": (0.8, 0.8), "bus": (1.0, 1.2), "truck": (1.0, 1.2)}

_rays = lru_cache(maxsize=4)(Lens.rays)


@dataclass(frozen=True)
class Stuff:
    label: str
    distance_m: float
    bearing_deg: float
    estimated: bool


class Surroundings:
    def __init__(self, segments: Segments, pose: Pose, camera: Camera) -> None:
        self._segments, self._pose = segments, pose
        self._offset_m = np.array(camera.depth_to_color_m, np.float32)[:, None]
        self._directions = pose.turned(_rays(segments.lens))

    def _cells(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._segments.lens.project(self._pose.to_camera(points_m) + self._offset_m)

    def shares_at(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Class shares (N, classes) seen toward points (3, N) in ground axes, and which points are in view."""
        shares, (rows, columns, in_view) = self._segments.shares, self._cells(points_m)
        return shares.reshape(-1, shares.shape[2]).take(rows * shares.shape[1] + columns, 0), in_view

    def named(self, sighting: Sighting) -> Sighting:
        """A thing's name needs an instance of a believable size. Stuff needs only a clear majority."""
        if sighting.points_m is None:
            return sighting
        rows, columns, in_view = self._cells(sighting.points_m)
        if in_view.mean() < 0.3:
            return sighting
        segments, cells = self._segments, (rows[in_view], columns[in_view])
        if thing := self.things.get(int(np.bincount(segments.instance_numbers[cells]).argmax())):
            return replace(sighting, label=thing.label)
        mean_shares = segments.shares[cells].mean(0)
        name = segments.spoken_name(int(mean_shares.argmax()))
        sure = mean_shares.max() >= NAME_SHARE and name not in (*GROUND, *segments.info.things, "sky", "other")
        return replace(sighting, label=name) if sure else sighting

    @cached_property
    def things(self) -> dict[int, Sighting]:
        """By instance number."""
        segments, found = self._segments, {}
        for number, instance in enumerate(segments.instances, 1):
            rows, columns = np.nonzero(segments.instance_numbers == number)
            sighting = self._locate(rows, columns, segments.info.classes[instance.class_id])
            if sighting and sighting.ahead_m < NEAR_M:
                found[number] = replace(sighting, label=segments.spoken_name(instance.class_id))
        return found

    def _locate(self, rows: np.ndarray, columns: np.ndarray, name: str) -> Sighting | None:
        directions, depth_m = self._directions[:, rows, columns], self._segments.depth_m[rows, columns]
        known_m = np.sort(depth_m[depth_m > 0])
        estimated = len(known_m) < 0.3 * len(depth_m)
        if not estimated:
            # The mask's edge spills onto what is behind, so only its nearer depths count.
            body = (depth_m > 0) & (depth_m < known_m[len(known_m) // 2] + 0.3)
            right_m, ahead_m, _ = directions[:, body] * depth_m[body]
            nearest_m = float(np.sort(ahead_m)[len(ahead_m) // 5])
        elif not self._segments.saw_colour or directions[1].min() < 0.05:
            return None
        else:
            slopes = directions[2] / directions[1]
            nearest_m = self._pose.height_m / max(-float(slopes.min()), 0.01)
            nearest_m = min(nearest_m, TALLEST_M.get(name, math.inf) / max(float(np.ptp(slopes)), 0.01))
            right_m = directions[0] / directions[1] * nearest_m
        left_m, right_end_m = float(right_m.min()), float(right_m.max())
        least_width_m, least_height_m = SMALLEST_M.get(name, (0, 0))
        lens = self._segments.lens
        too_thin = right_end_m - left_m < least_width_m and 0 < columns.min() <= columns.max() < lens.width - 1
        top_m = self._pose.height_m + nearest_m * float((directions[2] / np.maximum(directions[1], 0.05)).max())
        if too_thin or (top_m < least_height_m and rows.min() > 1):
            return None
        return Sighting("obstacle", nearest_m, left_m, right_end_m, 0.0, 1.0, estimated=estimated, beside=True)

    def stuff(self) -> list[Stuff]:
        """The nearest part of each kind of stuff. Without depth, only ground and what stands on it."""
        segments, every = self._segments, np.s_[..., ::2, ::2]
        if not segments.saw_colour:
            return []
        class_ids, depth_m, directions = segments.class_ids[every], segments.depth_m[every], self._directions[every]
        has_depth = depth_m > 0
        right_m, ahead_m = np.where(has_depth, directions[:2] * depth_m, self._pose.ground_hits(directions))
        distance_m = np.hypot(right_m, ahead_m)
        near = distance_m < NEAR_M
        counts = np.bincount(class_ids[near], minlength=1)
        found = []
        for class_id in np.flatnonzero(counts > MIN_STUFF_SHARE * class_ids.size).tolist():
            name = segments.spoken_name(class_id)
            if name and name not in (*segments.info.things, "sky", "other"):
                cells = np.flatnonzero(near & (class_ids == class_id))
                own_m, rank = distance_m.take(cells), len(cells) // 20
                cell = cells[(own_m == np.partition(own_m, rank)[rank]).argmax()]
                bearing = bearing_deg(right_m.flat[cell], ahead_m.flat[cell])
                found.append(Stuff(name, float(distance_m.flat[cell]), bearing, not has_depth.flat[cell]))
        return sorted(found, key=lambda stuff: stuff.distance_m)


def merged(from_depth: list[Sighting], things: list[Sighting]) -> list[Sighting]:
    """Adds the network's things, except those that depth has already found."""
    return from_depth + [
        thing
        for thing in things
        if not any(
            found.kind == "obstacle"
            and (abs(found.ahead_m - thing.ahead_m) < 0.6 or found.label == thing.label is not None)
            and min(found.right_m, thing.right_m) - max(found.left_m, thing.left_m) > -0.1
            for found in from_depth
        )
    ]
