"""The warnings that one run gained, lost and moved against another."""

from collections.abc import Iterator
from pathlib import Path

from assistive.errors import InputError
from assistive.replay.events import Spell, read_events

SAME_WARNING_WITHIN_S = 1.0
MOVED_BY_S = 0.2


def comparison_lines(old: Path, new: Path) -> Iterator[str]:
    """Of two runs, or of two folders of runs by their names."""
    old_names, new_names = ({path.parent.name for path in run.glob("*/frames.jsonl")} for run in (old, new))
    if all((run / "frames.jsonl").exists() for run in (old, new)) or not (old_names and new_names):
        yield from _changes(old, new)
        return
    if not old_names & new_names:
        raise InputError(f"{old} and {new} have no run of the same name")
    for name in sorted(old_names | new_names):
        yield f"{name}:"
        if name in old_names & new_names:
            yield from (f"  {line}" for line in _changes(old / name, new / name))
        else:
            yield f"  Only in {old if name in old_names else new}."


def _changes(old: Path, new: Path) -> Iterator[str]:
    runs = read_events(old), read_events(new)
    start_s, end_s = max(run.start_s for run in runs), min(run.end_s for run in runs)
    if (runs[0].start_s, runs[0].end_s) != (runs[1].start_s, runs[1].end_s):
        yield f"The runs differ in length. Only {start_s:.2f} to {end_s:.2f} s is compared."
    lost, gained = ([spell for spell in run.warnings if spell.overlaps(start_s, end_s)] for run in runs)
    moved, unchanged = [], 0
    for before in list(lost):
        reach_s = (before.start_s - SAME_WARNING_WITHIN_S, before.end_s + SAME_WARNING_WITHIN_S)
        if alike := [spell for spell in gained if spell.kind == before.kind and spell.overlaps(*reach_s)]:
            after = min(alike, key=lambda spell: abs(spell.start_s - before.start_s))
            lost.remove(before)
            gained.remove(after)
            if shifts := _shifts(before, after):
                moved.append(f"Moved: {before} now {' and '.join(shifts)}")
            unchanged += not shifts
    yield from (*(f"Gained: {spell}" for spell in gained), *(f"Lost: {spell}" for spell in lost), *moved)
    yield f"{len(gained)} gained, {len(lost)} lost, {len(moved)} moved, {unchanged} the same."


def _shifts(before: Spell, after: Spell) -> list[str]:
    shifts_s = {"starts": after.start_s - before.start_s, "ends": after.end_s - before.end_s}
    return [
        f"{verb} {abs(shift_s):.2f} s {'later' if shift_s > 0 else 'earlier'}"
        for verb, shift_s in shifts_s.items()
        if abs(shift_s) >= MOVED_BY_S
    ]
