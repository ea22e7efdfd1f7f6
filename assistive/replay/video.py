"""Writes the review video, with the wearer's sound in it."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from assistive.replay.overlay import PICTURE_SIZE
from assistive.sound.signal import RATE_HZ

MILLISECOND = Fraction(1, 1000)


class ReviewVideo:
    def __init__(self, path: Path, period_s: float) -> None:
        self._container = av.open(f"file:{path.resolve()}", "w", "mp4", options={"movflags": "+faststart"})
        rate = Fraction(1 / period_s).limit_denominator(100)
        self._video = self._container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "26"})
        self._video.codec_context.width, self._video.codec_context.height = PICTURE_SIZE
        self._video.codec_context.time_base = MILLISECOND
        self._audio = self._container.add_stream("aac", RATE_HZ, layout="stereo")
        self._last_ms, self._sample_count = -1, 0

    def add_picture(self, t_s: float, rgb: np.ndarray) -> None:
        frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
        self._last_ms = max(round(t_s * 1000), self._last_ms + 1)
        frame.pts, frame.time_base = self._last_ms, MILLISECOND
        self._container.mux(self._video.encode(frame))

    def add_sound(self, stereo: np.ndarray) -> None:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(stereo.T), "fltp", "stereo")
        frame.sample_rate, frame.pts = RATE_HZ, self._sample_count
        self._sample_count += len(stereo)
        self._container.mux(self._audio.encode(frame))

    def close(self) -> None:
        self._container.mux(self._video.encode(None))
        self._container.mux(self._audio.encode(None))
        self._container.close()
