"""Scores a run against a tester's list of hazards."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from assistive.errors import InputError
from assistive.geometry.sighting import Kind
from assistive.replay.events import Spell
from assistive.text_file import read_lines

TIME = r"((?:\d+:){0,2}\d+(?:\.\d+)?) ?s?"
LINE = re.compile(rf"{TIME}(?: *(?:-|\u2013|to|[,;\t]) *| +){TIME}(?: *[,;\t] *| +)([a-z][a-z_ -]*?)[,;\s]*")
HEADER = re.compile(r"(start|from)\w*\W+(end|to)\w*\W+(kind|hazard)\W*")


def read_expected(path: Path) -> list[Spell]:
    expected = []
    for number, line in read_lines(path):
        text = line.partition("#")[0].replace('"', "").strip(" \t,;").lower()
        if not text or HEADER.fullmatch(text):
            continue
        if not (match := LINE.fullmatch(text)):
            raise InputError(f"{path}, line {number}: expected a line like '12.5-15 drop', found {line[:60]!r}")
        start_s, end_s, kind = _seconds(match[1]), _seconds(match[2]), re.sub("[ -]", "_", match[3])
        if kind not in get_args(Kind):
            raise InputError(f"{path}, line {number}: {kind} is not one of {', '.join(get_args(Kind))}")
        if end_s < start_s:
            raise InputError(f"{path}, line {number}: it ends before it starts")
        expected.append(Spell(kind, start_s, end_s))
    return expected


def _seconds(text: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.split(":"))))


def score(
    expected: Sequence[Spell], warnings: Sequence[Spell], start_s: float = 0, end_s: float = math.inf
) -> dict[str, Any]:
    """A hazard is found if its kind is warned of at some time in its range. Those outside the run are left out."""

    def among(spell: Spell, others: Sequence[Spell]) -> bool:
        return any(other.kind == spell.kind and other.overlaps(spell.start_s, spell.end_s) for other in others)

    listed = [spell for spell in expected if spell.overlaps(start_s, end_s)]
    return {
        "found": [str(spell) for spell in listed if among(spell, warnings)],
        "missed": [str(spell) for spell in listed if not among(spell, warnings)],
        "unlisted": [str(spell) for spell in warnings if not among(spell, listed)],
    }
