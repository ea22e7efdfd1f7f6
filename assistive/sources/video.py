"""Video files, as colour-only recordings."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import av
import numpy as np

from assistive.errors import InputError
from assistive.frame import Camera, Lens
from assistive.sources.recording import Recording, Shot


def open_video(path: Path) -> Recording:
    try:
        with _open(path) as container:
            if not container.streams.video:
                raise InputError(f"{path}: the file has no video in it")
            rate = container.streams.video[0].average_rate or 30
            duration_s = container.duration / av.time_base if container.duration else None
    except av.FFmpegError as error:
        raise InputError(f"{path}: not a readable video, photo or RealSense recording ({error.strerror})") from error
    with closing(_shots(path, float(1 / rate))) as shots:  # type: ignore[type-var]
        first = next(shots, None)
        if first is None:
            raise InputError(f"{path}: the video has no frames")
        height, width = first.read().shape[:2]
    lens = Lens.assumed(width, height)
    camera = Camera(lens, lens, streams=("rgb",), period_s=float(1 / rate))
    return Recording(path, camera, duration_s, lambda: [_shots(path, camera.period_s)])


def _open(path: Path) -> av.container.InputContainer:
    # A playlist may name other places; only local files are ever opened.
    return av.open(f"file:{path.resolve()}", "r", options={"protocol_whitelist": "file"})


def _shots(path: Path, period_s: float) -> Iterator[Shot]:
    try:
        with _open(path) as container:
            stream = container.streams.video[0]
            size, packets, count = (stream.codec_context.width, stream.codec_context.height), 0, 0
            for packet in container.demux(stream):
                packets += packet.size > 0
                for frame in packet.decode():
                    t_s = count * period_s if frame.time is None else frame.time
                    yield Shot(t_s, "rgb", partial(_upright, frame, size))
                    count += 1
            if packets < stream.frames and count * period_s < float(stream.duration * stream.time_base) - 0.5:  # type: ignore[operator]
                raise InputError(f"{path}: the video is cut off after {count} of its {stream.frames} frames")
    except av.FFmpegError as error:
        raise InputError(f"{path}: the video is damaged ({error.strerror})") from error


def _upright(frame: av.VideoFrame, size: tuple[int, int]) -> np.ndarray:
    pixels = frame.to_ndarray(format="rgb24", width=size[0], height=size[1])
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))
