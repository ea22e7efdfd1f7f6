"""What RealSense cameras and their recordings share: lenses, pixel formats and the accelerometer."""

from typing import Any

import cv2
import numpy as np

from assistive.errors import InputError
from assistive.frame import Camera, Lens, Stream

TO_RGB = {"rgb8": None, "bgr8": cv2.COLOR_BGR2RGB, "rgba8": cv2.COLOR_RGBA2RGB, "bgra8": cv2.COLOR_BGRA2RGB,
          "yuyv": cv2.COLOR_YUV2RGB_YUYV, "uyvy": cv2.COLOR_YUV2RGB_UYVY}  # fmt: skip
STREAM_NAMES = {"color": "rgb", "depth": "depth", "accel": "accel"}
GRAVITY_SMOOTHING_S = 0.7  # Longer than a step, whose jolts the accelerometer also feels.


def sdk() -> Any:
    """Imported late: it needs a system library that videos and folders do not."""
    try:
        import pyrealsense2
    except ImportError as error:
        raise InputError(f"pyrealsense2 does not load ({error}); it needs the system package libusb-1.0-0") from error
    return pyrealsense2


def stream_name(profile: Any) -> str | None:
    return STREAM_NAMES.get(profile.stream_type().name)


def describe_camera(profiles: dict[Stream, Any], depth_scale_m: float) -> Camera:
    lenses = {stream: _lens(profile) for stream, profile in profiles.items()}
    offset_m = (0.0, 0.0, 0.0)
    if len(profiles) == 2:
        try:
            offset_m = tuple(profiles["depth"].get_extrinsics_to(profiles["rgb"]).translation)
        except RuntimeError:  # Streams with no recorded offset share one viewpoint.
            offset_m = (0.0, 0.0, 0.0)
    only = next(iter(lenses.values()))
    camera = Camera(lenses.get("rgb", only), lenses.get("depth", only), depth_scale_m, offset_m, tuple(profiles))
    return camera.with_periods({stream: 1 / max(profile.fps(), 1) for stream, profile in profiles.items()})


def copied_pixels(frame: Any) -> np.ndarray:
    """A view would hold one of the SDK's 16 buffers, and soon stall the camera."""
    video = frame.as_video_frame()
    shape, pixel_format = (video.get_height(), video.get_width()), frame.profile.format().name
    data = np.asanyarray(frame.get_data())
    if pixel_format == "z16":
        return data.reshape(shape).copy()
    pixels, conversion = data.view(np.uint8).reshape(*shape, -1), TO_RGB[pixel_format]
    return pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion)


def acceleration(frame: Any) -> np.ndarray:
    motion = frame.as_motion_frame().get_motion_data()
    return np.array([motion.x, motion.y, motion.z])


class Gravity:
    """Which way is up. A level RealSense at rest reads -9.8 on y, which points down."""

    def __init__(self) -> None:
        self._mean, self._t_s = np.zeros(3), -np.inf

    def add(self, t_s: float, reading: np.ndarray) -> None:
        self._mean = self._mean + (reading - self._mean) * min((t_s - self._t_s) / GRAVITY_SMOOTHING_S, 1)
        self._t_s = t_s

    def up(self, t_s: float) -> np.ndarray | None:
        """None when the readings are stale or are not those of gravity."""
        size = float(np.linalg.norm(self._mean))
        return self._mean / size if t_s - self._t_s < 0.5 and 8 < size < 12 else None


def _lens(profile: Any) -> Lens:
    given = profile.as_video_stream_profile().get_intrinsics()
    if not (given.fx > 0 and given.fy > 0):
        raise InputError(f"the {profile.stream_name()} stream has no focal length")
    return Lens(given.fx, given.fy, given.ppx, given.ppy, given.width, given.height)
