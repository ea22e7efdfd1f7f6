"""Depth for training: real depth, simulated depth, and a RealSense's faults."""

from pathlib import Path

import cv2
import numpy as np

from assistive.classes import CLASSES, GROUND
from assistive.errors import InputError
from assistive.health import SATURATED_DEPTH
from assistive.simulation.sensor import smooth_noise
from assistive.sources.pictures import read_depth
from assistive_models.data.example import FIRST, INSTANCE
from assistive_models.data.photos import UNKNOWN_INSTANCE, Photo

NYU_CAMERA_HEIGHT_M = 1.35
IS_GROUND = np.isin(np.arange(256), [CLASSES.index(name) for name in GROUND])


def real_depth_m(photo: Photo, shape: tuple[int, ...]) -> np.ndarray | None:
    """At the photo's size, if it has depth."""
    if (path := photo.sibling("depth", ".png")).exists():
        if photo.about.depth_scale_m is None:
            raise InputError(f"{path}: depth needs its scale; give the set 'depth_scale_m: 0.001' (metres per unit)")
        depth = cv2.resize(read_depth(path), shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return depth * (depth != SATURATED_DEPTH) * np.float32(photo.about.depth_scale_m)
    if photo.about.focal_over_width and (path := photo.sibling("relative_depth", ".png")).exists():
        return _rescaled_depth_m(path, photo.about.focal_over_width)
    return None


def _rescaled_depth_m(path: Path, focal_over_width: float) -> np.ndarray:
    """The scale is lost, so it is set to put the lowest things in view 1.35 m below the camera.

    No label is used, since the same depth is given to the network when it is scored.
    """
    relative = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE).astype(np.float32) / 255
    height, width = relative.shape
    below_axis = (np.arange(height)[:, None] - height / 2) / (focal_over_width * width)
    usual_tilt = np.radians(12)
    lowest = np.percentile(relative * (below_axis * np.cos(usual_tilt) + np.sin(usual_tilt)), 98)
    return relative * np.float32(np.clip(NYU_CAMERA_HEIGHT_M / max(lowest, 1e-3), 2.3, 10))


def simulated_depth_m(target: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stands everything in a target upright on one plane, the same for road and sidewalk."""
    classes, instances = target[..., FIRST], target[..., INSTANCE]
    height, width = classes.shape
    ground = IS_GROUND[classes]
    ground_rows = np.flatnonzero(ground.mean(1) > 0.08)
    top = ground_rows[0] if len(ground_rows) else height
    horizon = top - height * (rng.uniform(0.05, 0.4) if top > 2 else rng.uniform(0.2, 1.2))
    rows = np.arange(height + 1, dtype=np.float32)
    plane_m = (rng.uniform(0.6, 1.7) * 130 / np.maximum(rows - horizon, 4)).astype(np.float32)

    is_thing = (instances > 0) & (instances != UNKNOWN_INSTANCE)
    footing = np.where(ground | (is_thing & (rows[:-1, None] >= top)), rows[:-1, None], height)
    foot_row = np.minimum.accumulate(footing[::-1])[::-1].astype(np.intp)
    upright_m = cv2.blur(plane_m[foot_row], (9, 1))
    roughness = np.where(classes == CLASSES.index("vegetation"), 0.08, 0.015)
    upright_m *= 1 + 0.1 * smooth_noise(rng, classes.shape, 3) + roughness * smooth_noise(rng, classes.shape, 24)
    depth_m = np.where(ground, plane_m[:-1, None], upright_m)
    for number in np.unique(instances[is_thing]):
        mask = instances == number
        bulge = np.sqrt(cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L1, 3).clip(0, 20)[mask])
        stand_m = min(plane_m[np.flatnonzero(mask.any(1))[-1]], np.median(depth_m[mask]) * rng.uniform(0.6, 1))
        depth_m[mask] = stand_m * (1 - 0.012 * bulge)
    depth_m[classes == CLASSES.index("sky")] = 0

    # Edges that matched the target exactly would give it away.
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), rows[:-1])
    x, y = (axis + 1.2 * smooth_noise(rng, classes.shape, 10) for axis in (x, y))
    return cv2.remap(depth_m, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def as_realsense(depth_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Adds noise that grows with distance squared, shadows beside edges, holes and a limit of range."""
    shape = depth_m.shape
    noisy = depth_m + rng.uniform(0, 0.005) * depth_m**2 * smooth_noise(rng, shape, int(rng.integers(20, 70)))
    unknown = depth_m > rng.uniform(7, 20)
    if rng.random() < 0.6:
        shadow = int(rng.integers(1, 4))
        unknown[:, :-shadow] |= depth_m[:, :-shadow] > 1.15 * depth_m[:, shadow:]
        unknown |= smooth_noise(rng, shape, int(rng.integers(4, 30))) > rng.uniform(0.9, 2.2)
    return np.where(unknown, 0, noisy.clip(0)).astype(np.float32)
