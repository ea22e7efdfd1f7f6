"""Judges each stream by its age and its picture, and so chooses the mode."""

import math
from dataclasses import dataclass

import numpy as np

from assistive.frame import STREAMS, Frame, Mode, Picture, Stream

LOST_AFTER_S = 0.099
LOST_AFTER_PERIODS = 1.7  # On slow streams, the second missed frame.
# Telling waits a little, so that two streams that die together are one message, and a blip is none.
TELL_LOST_AFTER_S = 0.06
TELL_BACK_AFTER_S = 0.19
# A stream that fails again soon after coming back must then be steady for longer.
RELAPSE_WITHIN_S = 3.0
STEADY_AFTER_RELAPSE_S = 1.5

BLACK_BELOW, BLINDED_ABOVE = 16, 245
MIN_USEFUL_SHARE = 0.03
SATURATED_DEPTH = 65535


@dataclass(frozen=True)
class Health:
    """`frame` holds only usable pictures, of streams that the mode uses."""

    frame: Frame
    mode: Mode
    new_depth: Picture | None  # Geometry takes every good picture, even from a stream too unsteady to rely on.
    told_lost: frozenset[Stream]


def _is_useful(stream: Stream, pixels: np.ndarray) -> bool:
    stride = max(len(pixels) // 40, 1)
    sample = pixels[::stride, ::stride]
    if stream == "depth":
        useful = (sample > 0) & (sample < SATURATED_DEPTH)
    else:
        brightness = sample[..., 1] // 2 + sample[..., 0] // 4 + sample[..., 2] // 4
        useful = (brightness > BLACK_BELOW) & (brightness < BLINDED_ABOVE)
    return bool(np.count_nonzero(useful) >= MIN_USEFUL_SHARE * useful.size)


class _StreamWatch:
    def __init__(self, stream: Stream, start_s: float, *, exists: bool) -> None:
        self.stream = stream
        self.in_use: Picture | None = None
        self.told_lost = not exists
        self._newest_s = -math.inf
        self._good: Picture | None = None
        self._good_since_s = start_s
        self._changed_s = start_s + 0.15  # Auto-exposure gives a dark frame or two at the start.
        self._back_s = -math.inf
        self._steady_needed_s = 0.0
        self._had_one = False

    def update(self, t_s: float, picture: Picture | None, period_s: float) -> Picture | None:
        """Returns the picture if it is new and useful."""
        fresh = None
        if picture is not None and picture.t_s > self._newest_s:
            self._newest_s = picture.t_s
            if _is_useful(self.stream, picture.pixels):
                if self._good is None:
                    self._good_since_s = t_s
                fresh = self._good = picture
        if not fresh and self._good and t_s - self._good.t_s > max(LOST_AFTER_S, LOST_AFTER_PERIODS * period_s):
            self._good = None

        if self.in_use and not self._good:
            self._changed_s = t_s
            self._steady_needed_s = STEADY_AFTER_RELAPSE_S if t_s - self._back_s < RELAPSE_WITHIN_S else 0.0
        usable = self._good if self.in_use or t_s - self._good_since_s >= self._steady_needed_s else None
        if usable and not self.in_use:
            self._changed_s = t_s
            self._back_s = t_s if self._had_one else -math.inf
        self.in_use = usable
        self._had_one = self._had_one or usable is not None

        wait_s = TELL_BACK_AFTER_S if usable else TELL_LOST_AFTER_S
        if t_s - self._changed_s >= wait_s - (period_s > 0.09) * period_s:
            self.told_lost = usable is None
        return fresh


class HealthMonitor:
    def __init__(self) -> None:
        self._watches: list[_StreamWatch] = []

    def judge(self, frame: Frame) -> Health:
        if not self._watches:
            self._watches = [_StreamWatch(s, frame.t_s, exists=s in frame.camera.streams) for s in STREAMS]
        rgb, depth = self._watches
        rgb.update(frame.t_s, frame.rgb, frame.camera.period_of_s("rgb"))
        new_depth = depth.update(frame.t_s, frame.depth, frame.camera.period_of_s("depth"))
        mode: Mode = ("rgbd" if depth.in_use else "rgb") if rgb.in_use else ("depth" if depth.in_use else "none")
        usable = Frame(frame.t_s, frame.camera, rgb.in_use, depth.in_use, frame.up)
        return Health(usable, mode, new_depth, frozenset(w.stream for w in self._watches if w.told_lost))
