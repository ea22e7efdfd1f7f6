"""A thinned point cloud from a depth picture."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from assistive.frame import Camera, Lens
from assistive.health import SATURATED_DEPTH

# At this focal length a 5 cm pole is still over one pixel wide at 4 m.
THINNED_FOCAL_PX = 105
MAX_DEPTH_M = 20.0


@dataclass(frozen=True)
class Cloud:
    lens: Lens
    rays: np.ndarray  # (3, H, W)
    depth_m: np.ndarray  # (H, W), 0 where unknown

    def solid(self) -> np.ndarray:
        """Pixels that agree with both neighbours in a row or a column. Flying pixels and specks do not."""
        z = self.depth_m
        tolerance = 0.03 + 0.012 * z * z
        across = np.abs(z[:, 1:] - z[:, :-1]) < tolerance[:, 1:]
        down = np.abs(z[1:] - z[:-1]) < tolerance[1:]
        solid = np.zeros(z.shape, bool)
        solid[:, 1:-1] = across[:, 1:] & across[:, :-1]
        solid[1:-1] |= down[1:] & down[:-1]
        return solid & (z > 0)


def thinned_cloud(depth: np.ndarray, camera: Camera) -> Cloud:
    stride, lens, rays = _thinning(camera.depth)
    raw = depth[::stride, ::stride]
    depth_m = raw * np.float32(camera.depth_scale_m)
    depth_m[(raw == SATURATED_DEPTH) | (depth_m > MAX_DEPTH_M)] = 0
    return Cloud(lens, rays, depth_m)


@lru_cache(maxsize=4)
def _thinning(full: Lens) -> tuple[int, Lens, np.ndarray]:
    stride = max(round(full.fx / THINNED_FOCAL_PX), 1)
    width, height = -(-full.width // stride), -(-full.height // stride)
    lens = Lens(full.fx / stride, full.fy / stride, full.cx / stride, full.cy / stride, width, height)
    return stride, lens, lens.rays()
