"""RealSense `.bag` and `.db3` recordings.

The SDK's pipeline loses and repeats frames in playback. Each stream is therefore played from its own
copy of the device, through a sensor callback, and the streams are joined by their timestamps.
"""

import heapq
import itertools
import queue
import threading
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera
from assistive.sources import realsense
from assistive.sources.recording import Recording, Shot

Sample = tuple[float, np.ndarray]


def open_bag(path: Path) -> Recording:
    device = _load(path)
    found = _profiles(device)
    profiles = {stream: found[stream][1] for stream in STREAMS if stream in found}
    if not profiles:
        raise InputError(f"{path}: the recording has no colour or depth stream")
    for stream, profile in profiles.items():
        if profile.format().name not in (("z16",) if stream == "depth" else realsense.TO_RGB):
            raise InputError(f"{path}: {stream} in the format {profile.format().name} cannot be read")
    depth_scale_m = 0.001
    if "depth" in found:
        units = realsense.sdk().option.depth_units
        if not found["depth"][0].supports(units):
            raise InputError(f"{path}: the recording does not give its depth units")
        depth_scale_m = found["depth"][0].get_option(units)
    camera = realsense.describe_camera(profiles, depth_scale_m)
    duration_s = device.as_playback().get_duration().total_seconds()
    return Recording(path, camera, duration_s, lambda: [_shots(path, camera, "accel" in found, duration_s)])


def _shots(path: Path, camera: Camera, has_imu: bool, duration_s: float) -> Generator[Shot, None, None]:
    with ExitStack() as stack:
        names = [*camera.streams, *["accel"] * has_imu]
        played = {name: stack.enter_context(closing(_play(path, name))) for name in names}
        firsts = {name: first for name, samples in played.items() if (first := next(samples, None))}
        if not firsts.keys() & set(STREAMS):
            raise InputError(f"{path}: the recording has no frames")
        start_s = min(first[0] for name, first in firsts.items() if name != "accel")

        def timed(name: Any) -> Iterator[tuple[float, Any, np.ndarray]]:
            # Streams may be stamped by different clocks; they are then taken to start together.
            origin_s = start_s if abs(firsts[name][0] - start_s) < duration_s + 1 else firsts[name][0]
            return ((t_s - origin_s, name, data) for t_s, data in itertools.chain([firsts[name]], played[name]))

        gravity = realsense.Gravity()
        for t_s, name, data in heapq.merge(*map(timed, firsts), key=lambda sample: sample[0]):
            if name == "accel":
                gravity.add(t_s, data)
            else:
                yield Shot(t_s, name, data.view, gravity.up(t_s))


def _load(path: Path) -> Any:
    try:
        device = realsense.sdk().context().load_device(str(path))
    except RuntimeError as error:
        raise InputError(f"{path}: not a readable RealSense recording ({' '.join(str(error).split())})") from error
    device.as_playback().set_real_time(False)
    return device


def _profiles(device: Any) -> dict[str, tuple[Any, Any]]:
    """The sensor and profile of each stream that we use."""
    return {
        name: (sensor, profile)
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if (name := realsense.stream_name(profile))
    }


def _play(path: Path, name: str) -> Generator[Sample, None, None]:
    device = _load(path)
    sensor, profile = _profiles(device)[name]
    samples: queue.SimpleQueue[tuple[int, float, np.ndarray]] = queue.SimpleQueue()
    room, leaving = threading.Semaphore(4), threading.Event()

    def receive(frame: Any) -> None:
        if not leaving.is_set():
            room.acquire()
            data = realsense.acceleration(frame) if name == "accel" else realsense.copied_pixels(frame)
            samples.put((frame.frame_number, frame.timestamp / 1000, data))

    sensor.open(profile)
    sensor.start(receive)
    try:
        last_number, ended = None, False
        while True:
            try:
                number, t_s, data = samples.get(timeout=0.05)
            except queue.Empty:
                if ended:
                    return
                ended = device.as_playback().current_status() == realsense.sdk().playback_status.stopped
                continue
            room.release()
            if number != last_number:  # A frozen stream repeats its frame number.
                last_number = number
                yield t_s, data
    finally:
        leaving.set()
        room.release()
        sensor.stop()
        sensor.close()
