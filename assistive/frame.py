"""What every source gives. Camera axes are x right, y down, z forward."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Stream = Literal["rgb", "depth"]
Mode = Literal["rgbd", "rgb", "depth", "none"]
STREAMS: tuple[Stream, Stream] = ("rgb", "depth")
MODE_STREAMS: dict[str, tuple[Stream, ...]] = {"rgbd": STREAMS, "rgb": ("rgb",), "depth": ("depth",)}

ASSUMED_FIELD_OF_VIEW_DEG = 69.0  # Along the longer side: a RealSense D435's colour camera, and most phones.


@dataclass(frozen=True)
class Lens:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float
    width: int
    height: int

    @staticmethod
    def assumed(width: int, height: int) -> "Lens":
        focal = max(width, height) / 2 / math.tan(math.radians(ASSUMED_FIELD_OF_VIEW_DEG / 2))
        return Lens(focal, focal, (width - 1) / 2, (height - 1) / 2, width, height)

    def resized(self, width: int, height: int) -> "Lens":
        x, y = width / self.width, height / self.height
        return Lens(self.fx * x, self.fy * y, (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5, width, height)

    def rays(self) -> np.ndarray:
        """(3, H, W): the point at depth 1 m behind each pixel."""
        x, y = np.meshgrid((np.arange(self.width) - self.cx) / self.fx, (np.arange(self.height) - self.cy) / self.fy)
        return np.stack([x, y, np.ones_like(x)]).astype(np.float32)

    def project(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Points (3, ...) to the nearest row and column in the picture, and whether each is in view."""
        z = np.maximum(points_m[2], 1e-3)
        columns = np.rint(points_m[0] / z * self.fx + self.cx).astype(np.intp)
        rows = np.rint(points_m[1] / z * self.fy + self.cy).astype(np.intp)
        kept_rows = np.minimum(np.maximum(rows, 0), self.height - 1)
        kept_columns = np.minimum(np.maximum(columns, 0), self.width - 1)
        return kept_rows, kept_columns, (kept_rows == rows) & (kept_columns == columns)


@dataclass(frozen=True)
class Camera:
    """Depth that is aligned to colour has the same lens twice, and no offset."""

    color: Lens
    depth: Lens
    depth_scale_m: float = 0.001
    depth_to_color_m: tuple[float, float, float] = (0.0, 0.0, 0.0)
    streams: tuple[Stream, ...] = STREAMS
    period_s: float = 1 / 30  # Of the faster stream.
    slower: tuple[Stream, float] | None = None  # A stream that has a longer period, and that period.

    def period_of_s(self, stream: Stream) -> float:
        return self.slower[1] if self.slower and self.slower[0] == stream else self.period_s

    def with_periods(self, periods_s: dict[Stream, float]) -> "Camera":
        slower = max(periods_s.items(), key=lambda item: item[1])
        return replace(self, period_s=min(periods_s.values()), slower=slower)


@dataclass(frozen=True)
class Picture:
    """Colour is (H, W, 3) uint8 RGB. Depth is (H, W) uint16, with 0 for unknown."""

    t_s: float
    pixels: np.ndarray


@dataclass(frozen=True)
class Frame:
    """The newest picture of each stream at `t_s`. One that is absent or repeated is not new."""

    t_s: float
    camera: Camera
    rgb: Picture | None = None
    depth: Picture | None = None
    up: np.ndarray | None = None  # Unit vector against gravity, where there is an IMU.


def in_mode(frame: Frame, mode: Mode) -> Frame | None:
    """The frame with only this mode's streams, if it has them all."""
    if not all(frame.rgb if stream == "rgb" else frame.depth for stream in MODE_STREAMS[mode]):
        return None
    return replace(frame, rgb=None if mode == "depth" else frame.rgb, depth=None if mode == "rgb" else frame.depth)
