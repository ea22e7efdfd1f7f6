"""Recording folders, folders of photos and single photos."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pydantic import Field, PositiveFloat

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Lens, Stream
from assistive.sources.pictures import natural_order, pictures_in, read_depth, read_rgb
from assistive.sources.recording import Recording, Shot, usual_period_s
from assistive.text_file import read_lines
from assistive.yaml_file import Strict, read_yaml

UNLISTED_PERIOD_S = 1 / 30
CAMERA_EXAMPLE = "'depth_scale_m: 0.001' (metres per unit) and 'depth: {fx: ..., fy: ..., cx: ..., cy: ...}'"
READERS: dict[Stream, Callable[[Path], np.ndarray]] = {"rgb": read_rgb, "depth": read_depth}

Listing = list[tuple[float, Path]]


class Intrinsics(Strict):
    fx: PositiveFloat
    fy: PositiveFloat
    cx: float
    cy: float

    def lens(self, shape: tuple[int, ...], source: Path) -> Lens:
        height, width = shape[:2]
        if not (0.25 < self.cx / width < 0.75 and 0.25 < self.cy / height < 0.75 and self.fx > width / 10):
            raise InputError(f"{source}: fx, fy, cx and cy do not fit pictures of {width}x{height} pixels")
        return Lens(self.fx, self.fy, self.cx, self.cy, width, height)


class CameraFile(Strict):
    depth_scale_m: float | None = Field(default=None, gt=0, le=0.1)
    depth: Intrinsics | None = None
    color: Intrinsics | None = None
    depth_to_color_m: tuple[float, float, float] = (0.0, 0.0, 0.0)


def is_recording_folder(folder: Path) -> bool:
    return any((folder / stream).is_dir() or (folder / f"{stream}.txt").is_file() for stream in STREAMS)


def open_folder(folder: Path) -> Recording:
    torn_lines: list[str] = []
    listings = list_streams(folder, torn_lines)
    timed = {stream: listing for stream, listing in listings.items() if listing[0][0] < listing[-1][0]} or listings
    periods_s = {stream: usual_period_s([t_s for t_s, _ in listing], folder) for stream, listing in timed.items()}
    shapes = {stream: READERS[stream](listing[0][1]).shape for stream, listing in listings.items()}
    camera = read_camera(folder, shapes).with_periods(periods_s)

    def shots(stream: Stream) -> Iterator[Shot]:
        return (Shot(t_s, stream, partial(_read_like, path, stream, shapes[stream])) for t_s, path in listings[stream])

    times_s = [t_s for listing in listings.values() for t_s in (listing[0][0], listing[-1][0])]
    duration_s, cut_off = max(times_s) - min(times_s), next(iter(torn_lines), None)
    return Recording(folder, camera, duration_s, lambda: list(map(shots, listings)), cut_off)


def open_photos(paths: list[Path]) -> Recording:
    """Photos as a 30 fps walk. All are brought to the size of the first."""
    height, width = read_rgb(paths[0]).shape[:2]
    lens = Lens.assumed(width, height)
    camera = Camera(lens, lens, streams=("rgb",))

    def read(path: Path) -> np.ndarray:
        return cv2.resize(read_rgb(path), (width, height), interpolation=cv2.INTER_AREA)

    shots = [Shot(index * UNLISTED_PERIOD_S, "rgb", partial(read, path)) for index, path in enumerate(paths)]
    return Recording(paths[0].parent, camera, shots[-1].t_s, lambda: [iter(shots)])


def list_streams(folder: Path, torn_lines: list[str] | None = None) -> dict[Stream, Listing]:
    """The time and file of every picture, for each stream that has any.

    A list's unfinished last line is noted in `torn_lines` if that is given, and is otherwise an error.
    """
    listed = {s: _read_list(folder / f"{s}.txt", torn_lines) for s in STREAMS if (folder / f"{s}.txt").is_file()}
    files = {s: pictures_in(folder / s) for s in STREAMS if s not in listed and (folder / s).is_dir()}
    stems = sorted({path.stem for paths in files.values() for path in paths}, key=natural_order)
    times_s = {stem: index * UNLISTED_PERIOD_S for index, stem in enumerate(stems)}
    if listed and stems:
        times_s = {path.stem: t_s for listing in listed.values() for t_s, path in listing}
        if not times_s.keys() >= set(stems):
            raise InputError(
                f"{folder}: {next(iter(files))}.txt is missing, and the other list does not give its times"
            )
    elif sum(map(bool, files.values())) == 2 and len(stems) == sum(map(len, files.values())):
        raise InputError(f"{folder}: no names in rgb/ and depth/ match; name pairs alike, or add rgb.txt and depth.txt")
    listed |= {stream: sorted((times_s[path.stem], path) for path in paths) for stream, paths in files.items()}
    if not any(listed.values()):
        raise InputError(f"{folder}: the recording has no pictures")
    return {stream: listed[stream] for stream in STREAMS if listed.get(stream)}


def read_camera(folder: Path | None, shapes: dict[Stream, tuple[int, ...]]) -> Camera:
    """Colour with no folder, or no `camera.yaml`, gets an assumed lens."""
    path = (folder or Path()) / "camera.yaml"
    file = read_yaml(path, CameraFile) if folder and path.exists() else CameraFile()
    color = file.color.lens(shapes["rgb"], path) if file.color and "rgb" in shapes else None
    if "depth" not in shapes:
        height, width = shapes["rgb"][:2]
        color = color or (file.depth.lens(shapes["rgb"], path) if file.depth else Lens.assumed(width, height))
        return Camera(color, color, streams=("rgb",))
    if file.depth_scale_m is None or file.depth is None:
        raise InputError(f"{path}: depth needs its scale and lens; add {CAMERA_EXAMPLE}")
    depth = file.depth.lens(shapes["depth"], path)
    if color is None:
        height, width = shapes.get("rgb", shapes["depth"])[:2]
        if abs(width / height - depth.width / depth.height) > 0.02:
            raise InputError(f"{path}: colour and depth differ in shape, so add 'color: {{fx, fy, cx, cy}}'")
        return Camera(depth.resized(width, height), depth, file.depth_scale_m, (0, 0, 0), tuple(shapes))
    return Camera(color, depth, file.depth_scale_m, file.depth_to_color_m, tuple(shapes))


def _read_like(path: Path, stream: Stream, shape: tuple[int, ...]) -> np.ndarray:
    pixels = READERS[stream](path)
    if pixels.shape != shape:
        raise InputError(f"{path}: its size differs from the first picture's {shape[1]}x{shape[0]}")
    return pixels


def _read_list(path: Path, torn_lines: list[str] | None) -> Listing:
    lines = read_lines(path)
    listing: Listing = []
    for number, line in lines:
        try:
            seconds, name = line.split(maxsplit=1)
            if not math.isfinite(float(seconds)) or "\0" in name:
                raise ValueError(seconds)
        except ValueError:
            if torn_lines is None or not listing or number < lines[-1][0] or path.read_bytes().endswith(b"\n"):
                raise InputError(f"{path}, line {number}: expected 'seconds path', found {line[:60]!r}") from None
            torn_lines.append(f"{path.name} ends in the middle of line {number}")
        else:
            listing.append((float(seconds), path.parent / name.replace("\\", "/")))
    if not listing and path.with_suffix("").is_dir() and pictures_in(path.with_suffix("")):
        raise InputError(f"{path}: the list is empty, though {path.stem}/ has pictures")
    return sorted(listing, key=lambda entry: entry[0])
