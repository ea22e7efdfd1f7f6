"""Where the camera is over the ground. Ground axes are right, ahead and up, from the wearer's feet."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assistive.frame import Lens

FAR_M = 100.0


@dataclass(frozen=True)
class Pose:
    up: np.ndarray  # Unit vector in camera axes.
    height_m: float

    @staticmethod
    def from_angles(height_m: float, pitch_deg: float, roll_deg: float = 0.0) -> "Pose":
        """Pitch is positive looking down."""
        pitch, roll = math.radians(pitch_deg), math.radians(roll_deg)
        up = [-math.sin(roll) * math.cos(pitch), -math.cos(roll) * math.cos(pitch), -math.sin(pitch)]
        return Pose(np.array(up), height_m)

    @property
    def pitch_deg(self) -> float:
        return math.degrees(math.asin(-self.up[2]))

    @property
    def roll_deg(self) -> float:
        return math.degrees(math.atan2(-self.up[0], -self.up[1]))

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows are right, ahead and up, in camera axes."""
        x, y, z = self.up
        level = max(math.hypot(x, y), 1e-6)
        return np.array([[-y / level, x / level, 0], [-x * z / level, -y * z / level, level], [x, y, z]], np.float32)

    def turned(self, vectors: np.ndarray) -> np.ndarray:
        """Directions (3, ...) from camera axes to ground axes."""
        return (self.axes @ vectors.reshape(3, -1)).reshape(vectors.shape)

    def to_ground(self, points_m: np.ndarray) -> np.ndarray:
        points_m = self.turned(points_m)
        points_m[2] += self.height_m
        return points_m

    def to_camera(self, points_m: np.ndarray) -> np.ndarray:
        flat = points_m.reshape(3, -1) - np.array([[0], [0], [self.height_m]], np.float32)
        return (self.axes.T @ flat).reshape(points_m.shape)

    def ground_hits(self, directions: np.ndarray) -> np.ndarray:
        """(2, ...): right and ahead of where directions in ground axes meet the ground; far if they never do."""
        return directions[:2] * (self.height_m / np.maximum(-directions[2], np.float32(self.height_m / FAR_M)))

    def nearest_ground_m(self, lens: Lens) -> float:
        """Ground nearer than this is under the picture."""
        lowest_ray = np.array([0, (lens.height - 1 - lens.cy) / lens.fy, 1], np.float32)
        return max(float(self.ground_hits(self.turned(lowest_ray))[1]), 0.0)


CHEST_POSE = Pose.from_angles(1.35, 20)  # Assumed until the ground has been seen.


def bearing_deg(right_m: float, ahead_m: float) -> float:
    return math.degrees(math.atan2(right_m, max(ahead_m, 0.05)))
