"""A world of boxes, and the camera that renders it. World axes are right, along the walk, and up."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from assistive.classes import CLASSES
from assistive.frame import Lens

COLOURS = {
    "sidewalk": (168, 160, 150), "road": (80, 80, 84), "building": (170, 125, 100), "wall": (200, 195, 180),
    "pole": (70, 75, 80), "fence": (60, 90, 70), "vegetation": (70, 120, 50), "person": (60, 70, 120),
    "car": (160, 40, 40), "dog": (190, 150, 90), "other": (150, 115, 70), "sky": (170, 200, 235),
}  # fmt: skip
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def rotation(yaw: float = 0.0, tilt: float = 0.0) -> np.ndarray:
    """Columns are a body's right, ahead and up. Yaw turns it to the right; tilt raises its nose."""
    yawed = np.array([[np.cos(yaw), np.sin(yaw), 0], [-np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]])
    return yawed @ np.array([[1, 0, 0], [0, np.cos(tilt), -np.sin(tilt)], [0, np.sin(tilt), np.cos(tilt)]])


@dataclass(frozen=True)
class Box:
    label: str
    centre_m: np.ndarray
    half_m: np.ndarray
    axes: np.ndarray = field(default_factory=rotation)

    @staticmethod
    def spanning(label: str, x_m: tuple[float, float], y_m: tuple[float, float], z_m: tuple[float, float]) -> "Box":
        low, high = np.sort([x_m, y_m, z_m]).T
        return Box(label, (low + high) / 2, (high - low) / 2)

    def placed(self, axes: np.ndarray, origin_m: np.ndarray) -> "Box":
        """This box, given in a body's own axes, in the world."""
        return Box(self.label, origin_m + axes @ self.centre_m, self.half_m, axes @ self.axes)

    @cached_property
    def corners_m(self) -> np.ndarray:
        return self.centre_m + (CORNERS * self.half_m) @ self.axes.T


@dataclass(frozen=True)
class View:
    """Exact depth (0 for sky), and for each pixel 1 + the index of the box that it shows."""

    boxes: list[Box]
    lens: Lens
    position_m: np.ndarray
    camera_axes: np.ndarray  # Columns are the camera's x, y and z in the world.
    depth_m: np.ndarray
    box_numbers: np.ndarray

    def class_ids(self) -> np.ndarray:
        return np.array([CLASSES.index(n) for n in ("sky", *(b.label for b in self.boxes))], np.uint8)[self.box_numbers]

    def rgb(self) -> np.ndarray:
        """Flat colours, with paving joints and a grain that is fixed to the world."""
        names = ["sky", *(box.label for box in self.boxes)]
        rays = np.tensordot(self.camera_axes.astype(np.float32), self.lens.rays(), 1)
        x, y, z = rays * self.depth_m + self.position_m.astype(np.float32)[:, None, None]
        grain = cv2.remap(
            _GRAIN, (x + z) % 16 * 16, (y + 0.6 * z) % 16 * 16, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP
        )
        paved = np.array([name == "sidewalk" for name in names])[self.box_numbers]
        joints = paved & ((x % 0.3 < 0.02) | (y % 0.3 < 0.025)) & (self.depth_m < 7)
        shade = np.where(self.box_numbers > 0, grain * (1 - 0.35 * joints), 1).astype(np.float32)
        colours = np.array([COLOURS[name] for name in names], np.float32)[self.box_numbers]
        return cv2.convertScaleAbs(colours * shade[..., None])


_GRAIN = np.random.default_rng(0).normal(1, 0.06, (256, 256)).astype(np.float32)


def render(boxes: list[Box], lens: Lens, position_m: np.ndarray, camera_axes: np.ndarray) -> View:
    """Inverse depth is linear across a face, so each box is a few sums over its window of the picture."""
    nearness = np.zeros((lens.height, lens.width), np.float32)
    numbers = np.zeros(nearness.shape, np.uint8)
    across = ((np.arange(lens.width) - lens.cx) / lens.fx).astype(np.float32)
    down = ((np.arange(lens.height) - lens.cy) / lens.fy).astype(np.float32)[:, None]
    for number, box in enumerate(boxes, 1):
        window = _window((box.corners_m - position_m) @ camera_axes, lens)
        if window is None:
            continue
        normals = np.vstack([box.axes.T, -box.axes.T])
        gaps_m = normals @ (box.centre_m - position_m) + np.tile(box.half_m, 2)
        if (gaps_m >= 0).all():
            continue
        slopes = (normals @ camera_axes / np.where(gaps_m == 0, 1e-9, gaps_m)[:, None]).astype(np.float32)
        faces = [a * across[window[1]] + (b * down[window[0]] + c) for a, b, c in slopes]
        enters = np.minimum.reduce([face for face, gap_m in zip(faces, gaps_m, strict=True) if gap_m < 0])
        leaves = np.maximum.reduce([face for face, gap_m in zip(faces, gaps_m, strict=True) if gap_m >= 0])
        hit = (enters >= leaves) & (enters > nearness[window])
        np.copyto(nearness[window], enters, where=hit)
        numbers[window][hit] = number
    depth_m = np.divide(1, nearness, out=np.zeros_like(nearness), where=nearness > 0)
    return View(boxes, lens, position_m, camera_axes, depth_m, numbers)


def _window(corners_m: np.ndarray, lens: Lens) -> tuple[slice, slice] | None:
    if corners_m[:, 2].max() < 0.05:
        return None
    if corners_m[:, 2].min() < 0.05:
        return np.s_[:, :]
    rows, columns, _ = lens.project(corners_m.T)
    return np.s_[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
