"""Live sources. The newest picture of each stream wins, and times are those of `time.monotonic`."""

import itertools
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Frame, Picture, Stream
from assistive.sources import realsense
from assistive.sources.opening import open_recording

# Width, height and frames a second, best first. The later ones are for USB 2.
MODES = ((848, 480, 30), (640, 480, 30), (640, 480, 15), (480, 270, 15), (424, 240, 15))
REOPEN_AFTER_S = 3.0


class Newest:
    def __init__(self) -> None:
        self.camera: Camera | None = None
        self.gravity = realsense.Gravity()
        self.progress_s = time.monotonic()  # When the source last showed that it is not hung.
        self._pictures: dict[Stream, Picture] = {}
        self._arrived = threading.Event()

    def put(self, stream: Stream, pixels: Any) -> None:
        self.progress_s = time.monotonic()
        self._pictures[stream] = Picture(self.progress_s, pixels)
        if stream == "depth" or self.age_s("depth") > 0.1:  # Depth sets the pace while it lasts.
            self._arrived.set()

    def reset(self, camera: Camera) -> None:
        self._pictures, self.camera = {}, camera

    def age_s(self, stream: Stream) -> float:
        picture = self._pictures.get(stream)
        return time.monotonic() - picture.t_s if picture else float("inf")

    def frame(self) -> Frame | None:
        """Waits briefly for a new picture. Without one, the frame repeats the old pictures."""
        self._arrived.wait(0.045)
        self._arrived.clear()
        camera, pictures, now_s = self.camera, dict(self._pictures), time.monotonic()
        if camera is None or not pictures:
            return None
        return Frame(now_s, camera, pictures.get("rgb"), pictures.get("depth"), self.gravity.up(now_s))


class Capture:
    """A thread that fills `newest` from the camera, or from a recording in real time."""

    def __init__(self, source: Path | None, *, loop: bool) -> None:
        self.newest, self.ended = Newest(), False
        self.problem: str | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, args=(source, loop), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        self._thread.join(1)  # Stopping a camera can hang.

    def _work(self, source: Path | None, loop: bool) -> None:
        try:
            if source:
                _play_recording(source, self.newest, self._stop, loop=loop)
            else:
                _watch_camera(self.newest, self._stop)
        except InputError as error:
            self.problem = str(error)
        self.ended = True


def _play_recording(path: Path, newest: Newest, stop: threading.Event, *, loop: bool) -> None:
    recording = open_recording(path)
    newest.reset(recording.camera)
    for _ in itertools.count() if loop else range(1):
        with closing(recording.frames()) as frames:
            start_s = time.monotonic() + recording.camera.period_s
            for frame in frames:
                if stop.wait(start_s + frame.t_s - time.monotonic()):
                    return
                newest.progress_s = time.monotonic()
                for stream, picture in zip(STREAMS, (frame.rgb, frame.depth), strict=True):
                    if picture:
                        newest.put(stream, picture.pixels)
    time.sleep(recording.camera.period_s)


def first_camera() -> Any:
    return next(iter(realsense.sdk().context().query_devices()), None)


def _watch_camera(newest: Newest, stop: threading.Event) -> None:
    """Opens the camera whenever it is there, and again when it falls silent."""
    while not stop.is_set():
        with suppress(RuntimeError), ExitStack() as stack:  # The SDK raises RuntimeError for every failure.
            if device := first_camera():
                _start(device, newest, stack)
                # One dead stream is left alone: reopening would take the live one away too.
                while not stop.wait(REOPEN_AFTER_S) and min(map(newest.age_s, STREAMS)) < REOPEN_AFTER_S:
                    newest.progress_s = time.monotonic()
        newest.progress_s = time.monotonic()
        stop.wait(0.5)


def _start(device: Any, newest: Newest, stack: ExitStack) -> None:
    """Each sensor has its own callback: the SDK's pipeline would hide a dead stream behind the live one."""
    offers = [(sensor, profile) for sensor in device.query_sensors() for profile in sensor.get_stream_profiles()]
    chosen = {name: offer for name in (*STREAMS, "accel") if (offer := _best_offer(offers, name))}
    profiles = {stream: chosen[stream][1] for stream in STREAMS if stream in chosen}
    if not profiles:
        raise InputError("the camera offers no colour or depth mode that can be used")
    units = realsense.sdk().option.depth_units
    scale_m = chosen["depth"][0].get_option(units) if "depth" in chosen else 0.001
    newest.reset(realsense.describe_camera(profiles, scale_m))
    numbers: dict[str | None, int] = {}

    def receive(frame: Any) -> None:
        name = realsense.stream_name(frame.profile)
        if name == "accel":
            newest.gravity.add(time.monotonic(), realsense.acceleration(frame))
        elif name in STREAMS and numbers.get(name) != frame.frame_number:
            numbers[name] = frame.frame_number
            newest.put(name, realsense.copied_pixels(frame))

    for sensor, profile in chosen.values():
        with suppress(RuntimeError):  # A stream that will not start is reported lost, and the rest go on.
            sensor.open(profile)
            stack.callback(sensor.close)
            sensor.start(receive)
            stack.callback(sensor.stop)


def _best_offer(offers: list[tuple[Any, Any]], name: str) -> tuple[Any, Any] | None:
    named = [(sensor, profile) for sensor, profile in offers if realsense.stream_name(profile) == name]
    if name == "accel":
        return min(named, key=lambda offer: offer[1].fps(), default=None)

    def rank(offer: tuple[Any, Any]) -> tuple[int, bool]:
        video = offer[1].as_video_stream_profile()
        mode = (video.width(), video.height(), video.fps())
        return MODES.index(mode) if mode in MODES else len(MODES), video.format().name != "rgb8"

    return min((o for o in named if o[1].format().name in ("z16", *realsense.TO_RGB)), key=rank, default=None)
