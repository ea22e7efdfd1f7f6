"""Opens any INPUT that the command line takes."""

from pathlib import Path

from assistive.errors import InputError
from assistive.sources.folder import is_recording_folder, open_folder, open_photos
from assistive.sources.pictures import PHOTO_SUFFIXES, pictures_in
from assistive.sources.recording import Recording


def open_recording(path: Path) -> Recording:
    if photos := loose_photos(path):
        return open_photos(photos)
    if path.is_dir():
        return open_folder(path)
    if path.suffix.lower() in (".bag", ".db3"):
        from assistive.sources.bag import open_bag

        return open_bag(path)
    from assistive.sources.video import open_video

    return open_video(path)


def loose_photos(path: Path) -> list[Path]:
    """The photos, if `path` is one or a plain folder of them. Refuses a path that holds nothing."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        if is_recording_folder(path):
            return []
        if photos := pictures_in(path):
            return photos
        raise InputError(f"{path}: the folder has no photos, and no rgb/ or depth/ folder")
    if not path.is_file() or path.stat().st_size == 0:
        raise InputError(f"{path}: the file is empty")
    return [path] if path.suffix.lower() in PHOTO_SUFFIXES else []
