"""One depth frame in ground axes."""

from dataclasses import dataclass

import numpy as np

from assistive.geometry.cloud import Cloud
from assistive.geometry.ground import Ground


@dataclass(frozen=True)
class Survey:
    """Arrays have one entry for each pixel of the cloud."""

    cloud: Cloud
    ground: Ground
    points_m: np.ndarray  # (3, N): right, ahead, up
    hits_m: np.ndarray  # (2, N): where each pixel's ray would meet level ground
    known: np.ndarray
    solid: np.ndarray
    nearest_ground_m: float

    @staticmethod
    def of(cloud: Cloud, ground: Ground) -> "Survey":
        pose, depth_m = ground.pose, cloud.depth_m.ravel()
        directions = pose.turned(cloud.rays.reshape(3, -1))
        points_m = directions * depth_m
        points_m[2] += pose.height_m
        return Survey(
            cloud, ground, points_m, pose.ground_hits(directions), depth_m > 0, cloud.solid().ravel(),
            pose.nearest_ground_m(cloud.lens),
        )  # fmt: skip

    def falls_away(self, right_m: float, ahead_m: float) -> bool:
        """Whether most of what lies just past this point is unknown, or far lower than the wearer's feet."""
        across, along = self.hits_m
        past = (along > ahead_m + 0.2) & (along < ahead_m + 0.9) & (np.abs(across - right_m) < 0.4)
        return bool((self.known[past] & (self.points_m[2, past] > -0.4)).sum() < 0.5 * past.sum())

    def sees_through(self, point_m: tuple[float, float, float]) -> bool:
        """Whether depth shows that nothing is at this point. Unknown and out of view are not clear."""
        in_camera = self.ground.pose.to_camera(np.array(point_m, np.float32))
        row, column, in_view = self.cloud.lens.project(in_camera)
        if not in_view or min(row, column) < 2 or row >= self.cloud.lens.height - 2:
            return False
        patch = self.cloud.depth_m[row - 2 : row + 3, max(column - 4, 0) : column + 5]
        # Sky reads as unknown too, and beyond a metre nothing is too close to measure.
        clear = (patch > in_camera[2] + 0.2) | ((patch == 0) & (in_camera[2] > 1.2))
        return bool(clear.mean() > 0.8)
