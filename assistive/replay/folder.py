"""Prepares an output folder without harming what is in it."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from assistive.errors import InputError


def prepare_folder(folder: Path, names: Sequence[str], source: Path | None = None) -> Path | None:
    """Moves any earlier `names` to `earlier/N`, and returns that folder if there were any."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: --out must be a folder, and this is a file")
    existing = [folder / name for name in names if (folder / name).exists()]
    if source and any(source.resolve().is_relative_to(path.resolve()) for path in existing):
        raise InputError(f"{source}: the output would take this input's place; choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    if not existing:
        return None
    kept = next(path for n in itertools.count(1) if not (path := folder / "earlier" / str(n)).exists())
    kept.mkdir(parents=True)
    for path in existing:
        path.rename(kept / path.name)
    return kept
