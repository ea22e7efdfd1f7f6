"""Brings a frame to the network's size, with depth as the colour camera would see it."""

from functools import lru_cache

import cv2
import numpy as np

from assistive.frame import Camera, Frame, Lens
from assistive.health import SATURATED_DEPTH
from assistive.network.model import Arrays, Size

SIZE_STEP_PX = 32


def fitted_size(lens: Lens, input_size: tuple[int, int]) -> tuple[int, int]:
    """The size with the area of `input_size` and the picture's own shape, so that nothing is squashed."""
    shape = min(max(lens.width / lens.height, 1 / 3), 3)
    height = (input_size[0] * input_size[1] / shape) ** 0.5
    return round(height * shape / SIZE_STEP_PX) * SIZE_STEP_PX, round(height / SIZE_STEP_PX) * SIZE_STEP_PX


def network_input(frame: Frame, rgb_size: Size, depth_size: Size) -> Arrays:
    """`rgb` (1, H, W, 3) uint8; `depth_m` (1, h, w), 0 where unknown; `streams` (1, 2): 1 for each that is in use."""
    rgb = shrunk(frame.rgb.pixels, rgb_size) if frame.rgb else np.zeros((*rgb_size[::-1], 3), np.uint8)
    if frame.depth:
        depth_m = registered_depth_m(frame.depth.pixels, frame.camera, depth_size)
    else:
        depth_m = np.zeros(depth_size[::-1], np.float32)
    streams = np.array([[bool(frame.rgb), bool(frame.depth)]], np.float32)
    return {"rgb": rgb[None], "depth_m": depth_m[None], "streams": streams}


def shrunk(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halving first avoids aliasing, at a fraction of the cost of a general area filter."""
    while picture.shape[1] >= 2.2 * size[0] and picture.shape[0] >= 2:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size)


def registered_depth_m(depth: np.ndarray, camera: Camera, size: tuple[int, int]) -> np.ndarray:
    """Looks along each colour ray for its depth, then again with the parallax that this depth implies."""
    columns, rows = _depth_pixels_at_infinity(camera, size)
    depth_m = _sample_m(depth, columns, rows, camera)
    x_m, y_m, _ = camera.depth_to_color_m
    if x_m or y_m:
        nearness = 1 / np.where(depth_m > 0, depth_m, np.float32(2))
        columns, rows = columns - camera.depth.fx * x_m * nearness, rows - camera.depth.fy * y_m * nearness
        depth_m = _sample_m(depth, columns, rows, camera)
    return depth_m


@lru_cache(maxsize=4)
def _depth_pixels_at_infinity(camera: Camera, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    x, y, _ = camera.color.resized(*size).rays()
    return x * camera.depth.fx + camera.depth.cx, y * camera.depth.fy + camera.depth.cy


def _sample_m(depth: np.ndarray, columns: np.ndarray, rows: np.ndarray, camera: Camera) -> np.ndarray:
    sampled = cv2.remap(depth, columns, rows, cv2.INTER_NEAREST)
    sampled[sampled == SATURATED_DEPTH] = 0
    return sampled * np.float32(camera.depth_scale_m)
