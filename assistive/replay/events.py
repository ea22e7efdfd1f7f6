"""What happened in a finished run, read back from its `frames.jsonl`."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from assistive.errors import InputError
from assistive.frame import MODE_STREAMS, STREAMS

SAME_SPELL_WITHIN_S = 0.5


@dataclass
class Spell:
    """A time in which there was a hazard of one kind, or a stream was not in use."""

    kind: str
    start_s: float
    end_s: float
    label: str | None = None
    first_distance_m: float | None = None

    def overlaps(self, start_s: float, end_s: float) -> bool:
        return self.start_s <= end_s and start_s <= self.end_s

    def __str__(self) -> str:
        return f"{self.kind} from {self.start_s:.2f} to {self.end_s:.2f} s"


@dataclass
class Events:
    warnings: list[Spell] = field(default_factory=list)
    losses: list[Spell] = field(default_factory=list)
    phrases: list[Spell] = field(default_factory=list)  # Each has a cue's name as its kind, and words as its label.
    start_s: float = 0.0
    end_s: float = 0.0


def read_events(run: Path) -> Events:
    events, path = Events(), run / "frames.jsonl"
    if not path.is_file():
        raise InputError(f"{run}: not the output of a replay, since it has no frames.jsonl")
    open_spells: dict[str, Spell] = {}

    def extend(spells: list[Spell], kind: str, t_s: float, distance_m: float | None, gap_s: float) -> Spell:
        if kind not in open_spells or t_s - open_spells[kind].end_s > gap_s:
            spells.append(Spell(kind, t_s, t_s, None, distance_m))
            open_spells[kind] = spells[-1]
        open_spells[kind].end_s = t_s
        return open_spells[kind]

    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                frame = json.loads(line)
                t_s, step_s = frame["t"], frame["t"] - events.end_s
                events.start_s, events.end_s = t_s if number == 1 else events.start_s, t_s
                for hazard in frame["hazards"]:
                    gap_s = max(SAME_SPELL_WITHIN_S, step_s)
                    spell = extend(events.warnings, hazard["kind"], t_s, hazard["distance_m"], gap_s)
                    spell.label = spell.label or hazard["label"]
                for stream in STREAMS:
                    if stream not in MODE_STREAMS.get(frame["mode"], ()):
                        extend(events.losses, stream, t_s, None, step_s)
                events.phrases += [Spell(cue["name"], t_s, t_s, cue["text"]) for cue in frame["cues"] if cue["text"]]
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{path}, line {number}: not a frame of a replay") from error
    return events
