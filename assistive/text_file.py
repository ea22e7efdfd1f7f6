"""Reads a list that a person may have typed."""

from pathlib import Path

from assistive.errors import InputError

MAX_LIST_BYTES = 200_000_000


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Each line that is not blank or a comment, stripped, with its number."""
    if path.stat().st_size > MAX_LIST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_LIST_BYTES // 10**6} MB")
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    return [(number, line) for number, line in enumerate(map(str.strip, lines), 1) if line and line[0] != "#"]
