"""The spoken tutorial: each meaning, then its sound."""

from collections.abc import Iterator

from assistive.cues.cue import Cue
from assistive.sound.tones import TONES, tone_duration_s
from assistive.voice.bank import Voice

# The words, the tone, and the bearing of each of its repeats.
LESSONS: list[tuple[tuple[str, ...], str | None, tuple[float, ...]]] = [
    (("lesson_welcome",), None, ()),
    (("lesson_cane",), None, ()),
    (("lesson_crossing",), None, ()),
    *(((word,), word, (0, 0)) for word in ("obstacle", "overhead", "drop", "step_up", "vehicle", "road")),
    (("left", "ahead", "right"), "obstacle", (-30, 0, 30)),
    (("lesson_nearer",), "obstacle", (0,) * 8),
    (("cannot_see",), "unsure", (0,)),
    (("lesson_fault",), "fault", (0,)),
    (("lesson_recovered",), "recovered", (0,)),
    (("lesson_alive",), "alive", (0, 0)),
    (("style_beacon", "lesson_beacon"), "beacon", (-20, -10, 0)),
    (("style_soundscape",), None, ()),
    *(((name.removeprefix("near_"),), name, (0,)) for name in TONES if name.startswith("near_")),
    (("lesson_end",), None, ()),
]


def tutorial(voice: Voice) -> Iterator[tuple[Cue, float]]:
    """Each cue, with the seconds until the next."""
    for words, tone, bearings_deg in LESSONS:
        yield Cue("tutorial", None, words, voice.text(words)), voice.duration_s(words) + 0.3
        for index, bearing_deg in enumerate(bearings_deg):
            quickening = 0.7**index if "lesson_nearer" in words and index < len(bearings_deg) - 1 else 1
            yield Cue("tutorial", tone, bearing_deg=bearing_deg), tone_duration_s(str(tone)) + 0.6 * quickening
