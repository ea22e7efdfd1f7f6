"""A sound that starts now, and the wish for one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cue:
    """A tone, words from the wording file, or the tone and then the words."""

    name: str
    tone: str | None = None
    words: tuple[str, ...] = ()
    text: str | None = None
    bearing_deg: float = 0.0
    gain: float = 1.0
    silences_speech: bool = False


@dataclass(frozen=True)
class Wish:
    """Something true now that the wearer might be told. `name` is a row of the table."""

    name: str
    words: tuple[str, ...] = ()
    bearing_deg: float = 0.0
    # Wishes about the same subject share a repeat rule, which a rise in danger overrides.
    subjects: tuple[object, ...] = ()
    danger: int = 0
    # For a hazard: the time between pulses of its tone.
    pulse_s: float | None = None
    tone: str | None = None
    gain: float = 1.0
