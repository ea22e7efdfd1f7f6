"""Opens any INPUT that the command line takes."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from assistive.errors import InputError
from assistive.sources.folder import is_recording_folder, open_folder, open_photos
from assistive.sources.pictures import PHOTO_SUFFIXES, natural_order, pictures_in
from assistive.sources.recording import Recording, Shot

BAG_SUFFIXES = (".bag", ".db3", ".mcap")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm")


def open_recording(source: str | os.PathLike[str]) -> Recording:
    path = only_recording(Path(source))
    if photos := loose_photos(path):
        return open_photos(photos)
    if path.is_dir() and is_recording_folder(path):
        return open_folder(path)
    if path.is_dir() or path.suffix.lower() in BAG_SUFFIXES:
        return _open_bag(path)
    from assistive.sources.video import open_video

    return open_video(path)


def only_recording(source: Path) -> Path:
    path, *others = recordings_in(source)
    if others:
        raise InputError(f"{source}: the folder holds {1 + len(others)} recordings; name one, such as {path.name}")
    return path


def recordings_in(path: Path) -> list[Path]:
    """The recordings in a folder of them. Anything else is one input."""
    if not path.is_dir() or _is_recording(path):
        return [path]
    found = [entry for entry in path.iterdir() if not entry.name.startswith(".") and _is_recording(entry)]
    # Photos with a video among them are photos. A thumbnail among recordings is a stray.
    return (
        sorted(found, key=lambda entry: natural_order(entry.name))
        if len(found) >= max(len(pictures_in(path)), 1)
        else [path]
    )


def _is_recording(path: Path) -> bool:
    if path.is_dir():
        return is_recording_folder(path) or (path / "metadata.yaml").is_file()
    return path.suffix.lower() in BAG_SUFFIXES + VIDEO_SUFFIXES


def loose_photos(path: Path) -> list[Path]:
    """The photos, if `path` is one or a plain folder of them. Refuses a path that holds nothing."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        if _is_recording(path):
            return []
        if photos := pictures_in(path):
            return photos
        raise InputError(f"{path}: the folder has no photos, no recordings, and no rgb/ or depth/ folder")
    if not path.is_file() or path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    return [path] if path.suffix.lower() in PHOTO_SUFFIXES else []


def _open_bag(path: Path) -> Recording:
    from assistive.sources.bag import open_bag
    from assistive.sources.mending import is_cut_off, mend
    from assistive.sources.ros import is_from_ros, open_ros

    cut_off = path.is_file() and is_cut_off(path)
    if not cut_off and (path.is_dir() or path.suffix.islower()):
        return open_ros(path) if is_from_ros(path) else open_bag(path)
    # The readers need a whole file with a lower-case suffix.
    scratch = TemporaryDirectory()
    copy = Path(scratch.name, path.stem + path.suffix.lower())
    mend(path, copy) if cut_off else copy.symlink_to(path.resolve())
    try:
        recording = open_ros(copy) if is_from_ros(copy) else open_bag(copy)
    except InputError as error:
        raise InputError(
            str(error).replace(str(copy), f"{path}, which is cut off" if cut_off else str(path))
        ) from error

    def streams(_kept: object = scratch) -> list[Iterator[Shot]]:
        return recording.streams()

    return replace(recording, source=path, streams=streams, cut_off="its end is missing" if cut_off else None)
