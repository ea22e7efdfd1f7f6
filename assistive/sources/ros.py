"""ROS 1 bags, ROS 2 bags and MCAP files, as realsense-ros records them."""

import itertools
import struct
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Lens, Stream
from assistive.sources.realsense import TO_RGB
from assistive.sources.recording import Recording, Shot, usual_period_s

# Depth in its own wide view comes before depth that is aligned to colour.
TOPIC_ENDINGS: dict[Stream, tuple[str, ...]] = {
    "rgb": ("/color/image_raw", "/color/image_rect_color", "/rgb/image_raw", "/rgb/image_color"),
    "depth": ("/depth/image_rect_raw", "/depth/image_raw", "/aligned_depth_to_color/image_raw", "/depth/image"),
}
COMPRESSED: dict[Stream, str] = {"rgb": "/compressed", "depth": "/compressedDepth"}
CONVERSIONS = TO_RGB | {"yuv422_yuy2": TO_RGB["yuyv"], "yuv422": TO_RGB["uyvy"]}
DEPTH_SCALE_M = 0.001  # ROS fixes it for 16-bit depth.
COMPRESSED_DEPTH_HEADER_BYTES = 12


@contextmanager
def _reading(path: Path) -> Iterator[AnyReader]:
    try:
        with AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE)) as reader:
            yield reader
    except InputError:
        raise
    except Exception as error:  # Each of its storages and compressions has errors of its own.
        raise InputError(f"{path}: not a readable RealSense or ROS recording ({error})") from error


def is_from_ros(path: Path) -> bool:
    """The RealSense SDK writes the same kinds of file, with its own topics."""
    if path.suffix.lower() not in (".bag", ".db3"):
        return True
    try:
        with _reading(path) as reader:
            return not any(topic.lstrip("/").startswith("device_0/") for topic in reader.topics)
    except InputError:
        return False


def open_ros(path: Path) -> Recording:
    with _reading(path) as reader:
        topics = {stream: topic for stream in STREAMS if (topic := _topic(reader, stream, path))}
        if not topics:
            listed = ", ".join(sorted(reader.topics)[:8]) or "none"
            raise InputError(f"{path}: no topic is a camera's color/image_raw or depth/image_rect_raw; it has {listed}")
        lenses, periods_s = {}, {}
        for stream, topic in topics.items():
            with closing(_messages(reader, topic)) as messages:
                firsts = list(itertools.islice(messages, 15))
            periods_s[stream] = usual_period_s(list(map(_time_s, firsts)), path)
            lenses[stream] = _lens(reader, topic, _pixels(firsts[0], stream, path).shape, path)
        aligned = "aligned" in topics.get("depth", "aligned")
        only = next(iter(lenses.values()))
        offset_m = (0.0, 0.0, 0.0) if aligned or len(topics) == 1 else _depth_to_color_m(reader)
        camera = Camera(lenses.get("rgb", only), lenses.get("depth", only), DEPTH_SCALE_M, offset_m, tuple(topics))
        duration_s = reader.duration / 1e9

    def shots(stream: Stream) -> Generator[Shot, None, None]:
        with _reading(path) as reader:
            for message in _messages(reader, topics[stream]):
                yield Shot(_time_s(message), stream, partial(_pixels, message, stream, path))

    return Recording(path, camera.with_periods(periods_s), duration_s, lambda: list(map(shots, topics)))


def _topic(reader: AnyReader, stream: Stream, path: Path) -> str | None:
    for ending, compression in itertools.product(TOPIC_ENDINGS[stream], ("", COMPRESSED[stream])):
        found = [
            name for name, topic in reader.topics.items() if topic.msgcount and name.endswith(ending + compression)
        ]
        if len(found) > 1:
            raise InputError(f"{path}: it holds several cameras ({', '.join(found)}); keep one camera's topics")
        if found:
            return found[0]
    return None


def _messages(reader: AnyReader, topic: str) -> Generator[Any, None, None]:
    for connection, _, data in reader.messages(reader.topics[topic].connections):
        yield reader.deserialize(data, connection.msgtype)


def _time_s(message: Any) -> float:
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def _lens(reader: AnyReader, topic: str, shape: tuple[int, ...], path: Path) -> Lens:
    about_topic = topic[: topic.rindex("/image")] + "/camera_info"
    if about_topic not in reader.topics or not reader.topics[about_topic].msgcount:
        if len(shape) == 2:
            raise InputError(f"{path}: depth needs its lens; record {about_topic} too")
        return Lens.assumed(shape[1], shape[0])
    about = next(_messages(reader, about_topic))
    fx, _, cx, _, fy, cy = (about.k if reader.is2 else about.K)[:6].tolist()
    if not (fx > 0 and fy > 0 and about.width and about.height):
        raise InputError(f"{path}: {about_topic} has no focal length")
    return Lens(fx, fy, cx, cy, about.width, about.height).resized(shape[1], shape[0])


def _depth_to_color_m(reader: AnyReader) -> tuple[float, float, float]:
    """Read raw, since older bags do not describe this message. It ends with the translation."""
    connections = [c for c in reader.connections if c.topic.endswith("/extrinsics/depth_to_color") and c.msgcount]
    return struct.unpack("<3d", next(reader.messages(connections))[2][-24:]) if connections else (0.0, 0.0, 0.0)


def _pixels(message: Any, stream: Stream, path: Path) -> np.ndarray:
    encoding = message.format if message.__msgtype__.endswith("CompressedImage") else message.encoding
    try:
        if message.__msgtype__.endswith("CompressedImage"):
            if stream == "rgb":
                return cv2.cvtColor(cv2.imdecode(message.data, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)
            depth = cv2.imdecode(message.data[COMPRESSED_DEPTH_HEADER_BYTES:], cv2.IMREAD_UNCHANGED)
            if encoding.startswith("16UC1") and depth is not None:
                return depth
        elif stream == "rgb":
            rows = message.data.reshape(message.height, message.step)
            channels = 2 if "y" in encoding else len(encoding) - 1
            pixels = rows[:, : message.width * channels].reshape(message.height, message.width, channels)
            return pixels.copy() if CONVERSIONS[encoding] is None else cv2.cvtColor(pixels, CONVERSIONS[encoding])
        else:
            kind = "<>"[message.is_bigendian] + {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}[encoding]
            depth = message.data.view(kind).reshape(message.height, -1)[:, : message.width]
            if encoding == "32FC1":
                depth = np.where((depth > 0) & (depth < 65), depth / DEPTH_SCALE_M + 0.5, 0)
            return depth.astype(np.uint16)
    except (KeyError, ValueError, cv2.error):
        pass
    wanted = "16-bit or float distances" if stream == "depth" else "RGB, BGR or YUYV"
    raise InputError(f"{path}: a {stream} picture in the format {encoding} cannot be read; it must hold {wanted}")
