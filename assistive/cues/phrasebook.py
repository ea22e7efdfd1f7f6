"""The phrases that a voice must be able to say clearly and briefly."""

import itertools

from assistive.classes import CLASSES, GROUND
from assistive.cues.phrases import EDGE_WORDS, UNITS
from assistive.sound.signal import RATE_HZ
from assistive.voice.bank import PAUSE_SAMPLES, SHIPPED_WORDS, Voice, read_words

LONGEST_PHRASE_S = 1.5
# A start with colour alone says the first three within 3 s, and "person ahead" is the commonest warning.
BRIEF_S = {"depth_lost": 0.66, "colour_only": 1.2, "sidewalk": 0.62, "person": 0.5, "ahead": 0.47}
DIRECTIONS = ("left", "ahead", "right", "clock_10", "clock_11", "clock_12", "clock_1", "clock_2")
DISTANCES = ("close", "far", *(f"{unit}_{count}" for unit, (_, counts) in UNITS.items() for count in counts))
EDGES = (*EDGE_WORDS.values(), "step_up")


def _names(words: dict[str, str]) -> list[str]:
    classes = [name for name in CLASSES if name in words and name not in GROUND]
    return ["obstacle", "vehicle", "overhead", "road", "people", *classes]


def spoken_phrases() -> list[tuple[str, ...]]:
    """Each name with each side, each clock hour and distance with some name, and every other word alone."""
    words = read_words(SHIPPED_WORDS)
    phrases: list[tuple[str, ...]] = [
        *itertools.product(_names(words), DIRECTIONS[:3]),
        *zip(_names(words), DIRECTIONS[3:], strict=False),
        *zip(itertools.cycle(EDGES), DISTANCES),
        ("about", "metres_2"),
    ]
    used = {word for phrase in phrases for word in phrase} - set(GROUND)
    return phrases + [(word,) for word in words if word not in used]


def longest_clips_s(words: dict[str, str]) -> dict[str, float]:
    """How long each word may last, so that any two that are joined stay within the limit of a phrase."""
    joined = {*_names(words), *EDGES, *DIRECTIONS, *DISTANCES}
    limits_s = {word: (LONGEST_PHRASE_S - PAUSE_SAMPLES / RATE_HZ) / (2 if word in joined else 1) for word in words}
    return limits_s | BRIEF_S


def longest_phrase_s(voice: Voice) -> float:
    """Of every phrase that the wearer did not ask for."""
    names = [*_names(voice.texts), *EDGES]
    pairs = [*itertools.product(names, DIRECTIONS), *itertools.product(EDGES, DISTANCES)]
    return max(map(voice.duration_s, [*pairs, *((word,) for word in voice.clips)]))
