"""Finds the ground in depth and follows it through the sway of walking.

Any large level surface gives the tilt. The height is taken only from the level that the wearer stands
on, so a table top or the road beyond a kerb steadies the tilt without moving the ground.
"""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from assistive.geometry.cloud import Cloud
from assistive.geometry.pose import CHEST_POSE, Pose

HEIGHT_RANGE_M = (0.4, 2.05)
PITCH_RANGE_DEG = (-20, 55)
MAX_ROLL_DEG = 28
FLOORLESS_POSE = Pose.from_angles(1.35, 5)  # A camera that sees no ground is not looking far down.
SAME_LEVEL_M = 0.07
MIN_FLATNESS = 0.62
HOLD_S = 3.0
# Another level becomes the ground once the wearer has walked farther than any edge can stay hidden.
ADOPT_AFTER_M = 3.0
ADOPT_AFTER_S = 90.0
# Shares of the picture. A small patch can confirm the ground, but cannot find it or overrule it.
MIN_SUPPORT, FIRM_SUPPORT = 0.03, 0.10
SAMPLE_STRIDE = 4
GUESSES = 48


@dataclass(frozen=True)
class Ground:
    """`held` is a short spell with no level surface in view. When `unknown`, the pose is a guess."""

    pose: Pose
    state: Literal["seen", "held", "unknown"]
    # How far the level in view is above the wearer's feet; not 0 while they stand before an unseen edge.
    offset_m: float = 0.0
    # Whether enough ground is in view for its edges to be believed.
    firm: bool = False
    # The deviation of the ground's measured height, for each metre of distance.
    noise: float = 0.0


@dataclass(frozen=True)
class _Sample:
    points_m: np.ndarray  # (3, N)
    normals: np.ndarray  # (3, N), facing the camera
    tolerance_m: np.ndarray
    min_count: float

    def where(self, keep: np.ndarray) -> "_Sample":
        points_m, normals = self.points_m.compress(keep, 1), self.normals.compress(keep, 1)
        return _Sample(points_m, normals, self.tolerance_m[keep], self.min_count)

    def is_firm(self, plane: Pose | None) -> bool:
        support = self.on_plane(plane.up, plane.height_m).sum() if plane else 0
        return bool(support >= self.min_count * FIRM_SUPPORT / MIN_SUPPORT)

    def noise(self, plane: Pose) -> float:
        """From the smaller errors only, so that a kerb or a ramp in view is not taken for noise."""
        gaps_m = np.abs(plane.up @ self.points_m + plane.height_m)
        errors = np.sort((gaps_m / self.points_m[2])[(gaps_m < 0.1) & (plane.up @ self.normals > 0.5)])
        return (
            float(errors[len(errors) * 2 // 5]) / 0.524
        )  # That share of a normal spread lies within 0.524 deviations.

    def on_plane(self, up: np.ndarray, height_m: float) -> np.ndarray:
        return (np.abs(up @ self.points_m + height_m) < self.tolerance_m) & (up @ self.normals > 0.75)


class GroundTracker:
    def __init__(self) -> None:
        self.ground = Ground(FLOORLESS_POSE, "unknown")
        self._usual_up = FLOORLESS_POSE.up
        self._usual_height_m: float | None = None
        self._seen_s = self._level_s = self._last_s = -math.inf
        self._walked_off_level_m = self._noise = 0.0

    @property
    def usual_pose(self) -> Pose:
        """Averaged over the sway: the best guess while there is no depth."""
        return CHEST_POSE if self._usual_height_m is None else Pose(self._usual_up, self._usual_height_m)

    def update(
        self, t_s: float, cloud: Cloud, imu_up: np.ndarray | None, speed_m_s: float, edge_m: float | None
    ) -> Ground:
        """`edge_m` is how far ahead a step or drop is known to be."""
        elapsed_s, self._last_s = min(t_s - self._last_s, 0.5), t_s
        unseen_s = t_s - self._seen_s
        sample = _sample(cloud)
        plane = None
        for part in self._sides_of_edge(sample, edge_m):
            found = self._level_plane(part, unseen_s, imu_up, edge_m is not None)
            if part.is_firm(found):
                plane = found
                break
            plane = plane or found
        firm = sample.is_firm(plane)
        if plane and not firm and abs(plane.height_m - (self._usual_height_m or math.inf)) > SAME_LEVEL_M:
            plane = None
        if plane and firm and (t_s - self._level_s > ADOPT_AFTER_S or self._walked_off_level_m > ADOPT_AFTER_M):
            underfoot_m = _height_underfoot_m(sample, plane)
            if underfoot_m is not None:
                self._usual_height_m, self._level_s, self._walked_off_level_m = underfoot_m, t_s, 0.0
        if plane is None or self._usual_height_m is None:
            up = self._usual_up if imu_up is None or unseen_s < 0.3 else imu_up
            pose = Pose(up, self.ground.pose.height_m)
            self.ground = Ground(pose, "held" if unseen_s < HOLD_S else "unknown")
            return self.ground

        self._seen_s = t_s
        up = self._usual_up + (plane.up - self._usual_up) * (1 if unseen_s > HOLD_S else min(elapsed_s / 0.7, 1))
        self._usual_up = up / np.linalg.norm(up)
        if firm:
            self._noise += (sample.noise(plane) - self._noise) * (0.2 if self._noise else 1)
        offset_m = self._usual_height_m - plane.height_m
        if abs(offset_m) < SAME_LEVEL_M:
            self._usual_height_m -= offset_m * min(elapsed_s / (0.3 if edge_m is None else 3), 0.5)
            self._level_s, self._walked_off_level_m = t_s, 0.0
            self.ground = Ground(plane, "seen", 0.0, firm, self._noise)
        else:
            self._walked_off_level_m += speed_m_s * elapsed_s
            self.ground = Ground(Pose(plane.up, self._usual_height_m), "seen", offset_m, firm, self._noise)
        return self.ground

    def _sides_of_edge(self, sample: _Sample, edge_m: float | None) -> list[_Sample]:
        """A plane fitted across both sides of a kerb would lean."""
        if edge_m is None:
            return [sample]
        ahead_m = self.ground.pose.axes[1] @ sample.points_m
        return [sample.where(ahead_m < edge_m - 0.05), sample.where(ahead_m > edge_m + 0.4)]

    def _level_plane(self, sample: _Sample, unseen_s: float, imu_up: np.ndarray | None, near_edge: bool) -> Pose | None:
        """The best supported plane that could be level, favouring the one that the wearer stood on."""

        def could_be_level(ups: np.ndarray) -> np.ndarray:
            low, high = np.sin(np.radians(PITCH_RANGE_DEG))
            possible = (
                (-ups[2] > low) & (-ups[2] < high) & (np.abs(ups[0]) < -ups[1] * math.tan(math.radians(MAX_ROLL_DEG)))
            )
            if imu_up is not None:
                return possible & (imu_up @ ups > math.cos(math.radians(18)))
            turned_deg = min(11 + 25 * unseen_s, 20) if unseen_s < HOLD_S else 180
            return possible & (self.ground.pose.up @ ups > math.cos(math.radians(turned_deg)))

        seeds = np.flatnonzero(could_be_level(sample.normals))
        if len(seeds) < sample.min_count / 2:
            return None
        seeds = seeds[np.linspace(0, len(seeds) - 1, GUESSES).astype(np.intp)]
        ups = sample.normals[:, seeds]
        if unseen_s < HOLD_S:  # One point's normal is noisy, so half the guesses keep the last tilt.
            ups[:, ::2] = self.ground.pose.up[:, None]
        heights_m = -(ups * sample.points_m[:, seeds]).sum(0)
        near = np.abs(ups.T @ sample.points_m + heights_m[:, None]) < sample.tolerance_m
        in_path = 1 / (1 + sample.points_m[0] ** 2)
        support = (near & (ups.T @ sample.normals > 0.75)) @ in_path
        same_level = np.abs(heights_m - (self._usual_height_m or math.inf)) < SAME_LEVEL_M
        favourite = (support * np.where(same_level, 2.5, 1)).argmax()
        for guess in dict.fromkeys([favourite, *np.argsort(-support, kind="stable")[[0, 4, 12]]]):
            plane = _refined(sample, ups[:, guess], float(heights_m[guess]))
            if plane and plane.height_m > 0.1 and could_be_level(plane.up):
                # Only the wearer's own level may show a new tilt; any other could be a flight of stairs.
                own = self._usual_height_m is None or abs(plane.height_m - self._usual_height_m) < SAME_LEVEL_M
                if (
                    (own and not near_edge)
                    or unseen_s > HOLD_S
                    or plane.up @ self._usual_up > math.cos(math.radians(7 if near_edge else 12))
                ):
                    return plane
        return None


def _sample(cloud: Cloud) -> _Sample:
    every = np.s_[..., 1::SAMPLE_STRIDE, 1::SAMPLE_STRIDE]
    # Inverse depth is linear across a plane, so averaging it removes noise and bends nothing.
    known = (cloud.depth_m > 0).astype(np.float32)
    total, count = (cv2.blur(x, (3, 3))[every] for x in (known / np.maximum(cloud.depth_m, 0.05), known))
    z = np.where(count > 0.5, count / np.maximum(total, 1e-6), 0)
    points = cloud.rays[every] * z
    across, down = points[:, 1:-1, 2:] - points[:, 1:-1, :-2], points[:, 2:, 1:-1] - points[:, :-2, 1:-1]
    ok = z > 0
    ok = ok[1:-1, 2:] & ok[1:-1, :-2] & ok[2:, 1:-1] & ok[:-2, 1:-1] & (ok & (z < 6))[1:-1, 1:-1]
    across, down, points = (x.reshape(3, -1).compress(ok.ravel(), 1) for x in (across, down, points[:, 1:-1, 1:-1]))
    normals = down[[1, 2, 0]] * across[[2, 0, 1]] - down[[2, 0, 1]] * across[[1, 2, 0]]
    normals /= np.sqrt((normals**2).sum(0)) + 1e-9
    return _Sample(points, normals, 0.012 + 0.007 * points[2], max(MIN_SUPPORT * ok.size, 12))


def _refined(sample: _Sample, up: np.ndarray, height_m: float) -> Pose | None:
    for _ in range(3):
        points = sample.points_m.compress(sample.on_plane(up, height_m), 1)
        if points.shape[1] < 12:
            return None
        weights = 1 / (points[2] ** 2 * (1 + points[0] ** 2))
        centre = points @ weights / weights.sum()
        centred = points - centre[:, None]
        spreads, directions = np.linalg.eigh((centred * weights) @ centred.T / weights.sum())
        up = directions[:, 0] * -np.sign(directions[:, 0] @ centre)
        height_m = float(-up @ centre)
    if points.shape[1] < sample.min_count or spreads[1] < 0.08**2:  # A narrow strip does not fix a tilt.
        return None
    # A plane through stairs, or across both sides of a kerb, has most points near it but few on it.
    facing = (up @ sample.normals > 0.5) & (np.abs(sample.points_m[0]) < 1)
    gaps_m, tolerance_m = np.abs(up @ sample.points_m + height_m)[facing], sample.tolerance_m[facing]
    if np.count_nonzero(gaps_m < 1.35 * tolerance_m) < MIN_FLATNESS * np.count_nonzero(gaps_m < 0.09):
        return None
    return Pose(up.astype(float), height_m)


def _height_underfoot_m(sample: _Sample, plane: Pose) -> float | None:
    """With no history, the ground is the level that starts nearest the feet and is not furniture."""
    level = plane.up @ sample.normals > 0.85
    right_m, ahead_m, rise_m = plane.to_ground(sample.points_m[:, level])
    levels: list[tuple[float, np.ndarray]] = []
    left_over = np.ones(len(rise_m), bool)
    while len(levels) < 4 and left_over.sum() >= sample.min_count:
        counts, edges = np.histogram(rise_m[left_over], np.arange(-3, 3, 0.04))
        members = left_over & (np.abs(rise_m - edges[counts.argmax()] - 0.02) < 0.055)
        if members.sum() < sample.min_count:
            break
        levels.append((plane.height_m - float(np.median(rise_m[members])), members))
        left_over &= ~members

    candidates = []
    for height_m, members in levels:
        in_path = members & (np.abs(right_m) < 0.6)
        if in_path.sum() <= 5:
            continue
        start_m, middle_m = np.percentile(ahead_m[in_path], [10, 50])
        reach_m = np.percentile(ahead_m[members], 98)
        stands_on_lower = any(
            other_m > height_m + 0.3 and np.percentile(ahead_m[others], 5) < middle_m for other_m, others in levels
        )
        width_m = np.ptp(right_m[members & (ahead_m <= middle_m + 0.3)])
        desk_sized = height_m < 1.0 and (reach_m < 1.8 or width_m < 0.6 or plane.pitch_deg > 38)
        if HEIGHT_RANGE_M[0] <= height_m <= HEIGHT_RANGE_M[1] and not desk_sized:
            candidates.append((stands_on_lower and height_m < 1.1, start_m, height_m))
    return min(candidates)[2] if candidates else None
