"""Reads and writes single picture files."""

import re
from pathlib import Path

import cv2
import numpy as np

from assistive.errors import InputError

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")
MAX_FILE_BYTES = 200_000_000


def pictures_in(folder: Path) -> list[Path]:
    """In natural order, so 2.png comes before 10.png. Hidden files are strays from other systems."""
    paths = [p for p in folder.iterdir() if p.suffix.lower() in PHOTO_SUFFIXES and not p.name.startswith(".")]
    return sorted(paths, key=lambda path: natural_order(path.name))


def natural_order(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part.lower() for index, part in enumerate(re.split(r"(\d+)", name))]


def read_rgb(path: Path) -> np.ndarray:
    """Upright by its EXIF rotation, without alpha."""
    return cv2.cvtColor(_decode(path, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def read_depth(path: Path) -> np.ndarray:
    depth = _decode(path, cv2.IMREAD_UNCHANGED)
    if depth.dtype != np.uint16 or depth.ndim != 2:
        found = f"{8 * depth.itemsize}-bit" + (" colour" if depth.ndim == 3 else "")
        raise InputError(f"{path}: depth must be a 16-bit grey PNG of distances, and this picture is {found}")
    return depth


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """RGB or one plane, in the format that the suffix names."""
    path.write_bytes(cv2.imencode(path.suffix, pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes())


def _decode(path: Path, flags: int) -> np.ndarray:
    try:
        if not 0 < path.stat().st_size <= MAX_FILE_BYTES:
            raise InputError(f"{path}: the file is empty or over {MAX_FILE_BYTES // 10**6} MB")
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except cv2.error as error:
        raise InputError(f"{path}: the picture is too large or damaged") from error
    if pixels is None:
        raise InputError(f"{path}: not a readable picture")
    return pixels
