"""Chooses which wishes are heard. Nothing queues: what is not said now must be wished again."""

import math
from dataclasses import dataclass, replace

from assistive.cues.cue import Cue, Wish
from assistive.cues.table import ONCE, RULES, Priority, Rule
from assistive.sound.tones import tone_duration_s
from assistive.voice.bank import Voice

BREATH_S = 0.1
HEADSET_SLEEPS_AFTER_S = 2.0
REMEMBER_SAID_S = 60.0
# A second hazard pulses too, but slowly enough to leave the first one clear.
LESSER_PULSE_S = 1.2


@dataclass(frozen=True)
class _Speech:
    wish: Wish
    until_s: float
    first_word: str


class Arbiter:
    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self._events: list[tuple[float, Wish]] = []
        self._said: dict[tuple[str, object], tuple[float, int]] = {}
        self._last_s: dict[str, float] = {}
        self._pulsed_s: dict[str, float] = {}
        self._named_s: dict[str, float] = {}
        self._wished_before: set[str] = set()
        self._speech: _Speech | None = None
        self._sound_until_s = -math.inf

    def decide(self, t_s: float, wishes: list[Wish]) -> list[Cue]:
        """Within a priority, earlier wishes win."""
        self._events = [(since_s, w) for since_s, w in self._events if t_s - since_s <= RULES[w.name].expiry_s]
        self._events += [(t_s, wish) for wish in wishes if RULES[wish.name].expiry_s]
        wishes = [wish for _, wish in self._events] + [w for w in wishes if not RULES[w.name].expiry_s]
        self._forget(t_s, {wish.name for wish in wishes})

        cues = self._pulses(t_s, wishes)
        for wish in sorted(wishes, key=lambda wish: -RULES[wish.name].priority):
            rule = RULES[wish.name]
            words = wish.words or (rule.words if wish.pulse_s is None else ())
            if (wish.pulse_s is not None and not words) or not self._is_due(t_s, wish, rule):
                continue
            if words and t_s - self._named_s.get(words[0], -math.inf) < rule.echo_s:
                continue
            if words and self._may_speak(t_s, wish, rule):
                spoken = self._speak(t_s, wish, rule, words)
                cues = [spoken, *(cue for cue in cues if cue.name != wish.name)]
            elif not words and not cues and t_s >= self._sound_until_s:
                cues.append(Cue(wish.name, wish.tone or rule.tone, bearing_deg=wish.bearing_deg, gain=wish.gain))
            else:
                continue
            self._mark_said(t_s, wish)
        for cue in cues:
            self._sound_until_s = max(self._sound_until_s, t_s + self._duration_s(cue))
        self._wished_before = {wish.name for wish in wishes}
        return cues

    def _pulses(self, t_s: float, wishes: list[Wish]) -> list[Cue]:
        """Hazard tones never wait for speech, and cut off any that matters less."""
        cues: list[Cue] = []
        pulsing = [wish for wish in wishes if wish.pulse_s is not None]
        self._pulsed_s = {w.name: self._pulsed_s[w.name] for w in pulsing if w.name in self._pulsed_s}
        for rank, wish in enumerate(pulsing):
            interval_s = max(wish.pulse_s or 0, LESSER_PULSE_S * (rank > 0))
            if not cues and t_s - self._pulsed_s.get(wish.name, -math.inf) >= interval_s:
                lesser_speech = self._speech and RULES[self._speech.wish.name].priority < Priority.STATE
                cuts = bool(lesser_speech) and wish.name not in self._pulsed_s and self._cut_speech(t_s)
                self._pulsed_s[wish.name] = t_s
                cues.append(Cue(wish.name, RULES[wish.name].tone, (), None, wish.bearing_deg, wish.gain, cuts))
        return cues

    def _is_due(self, t_s: float, wish: Wish, rule: Rule) -> bool:
        if t_s - self._last_s.get(wish.name, -math.inf) < rule.spacing_s:
            return False
        for subject in wish.subjects or (None,):
            said = self._said.get((wish.name, subject))
            if said and t_s - said[0] < rule.repeat_s and wish.danger <= said[1]:
                return False
        return True

    def _may_speak(self, t_s: float, wish: Wish, rule: Rule) -> bool:
        if self._speech is None or t_s >= self._speech.until_s:
            return True
        speaking = RULES[self._speech.wish.name].priority
        # A newer fault or reply makes the one being said stale.
        newer = wish.name not in self._wished_before or rule.priority == Priority.REPLY
        newer &= self._last_s.get(self._speech.wish.name) != t_s
        supersedes = newer and rule.priority == speaking and (rule.priority == Priority.FAULT or rule.expiry_s > 0)
        return rule.priority >= Priority.REPLY and (rule.priority > speaking or supersedes)

    def _speak(self, t_s: float, wish: Wish, rule: Rule, words: tuple[str, ...]) -> Cue:
        self._cut_speech(t_s)
        self._named_s[words[0]] = t_s
        asleep = t_s - self._sound_until_s > HEADSET_SLEEPS_AFTER_S
        tone = rule.tone or ("wake" if asleep else None)
        cue = Cue(wish.name, tone, words, self._voice.text(words), wish.bearing_deg)
        self._speech = _Speech(wish, t_s + self._duration_s(cue) + BREATH_S, words[0])
        if wish.pulse_s is not None:
            self._pulsed_s[wish.name] = t_s
        return replace(cue, silences_speech=True)

    def _cut_speech(self, t_s: float) -> bool:
        """What was cut off in its first half has not been said, so it is said again if it is still true.

        A fault that repeats needs no such help. One that is told only once must be heard to its end.
        """
        speech, self._speech = self._speech, None
        if speech is None or t_s >= speech.until_s:
            return False
        rule = RULES[speech.wish.name]
        if rule.priority == Priority.FAULT:
            unsaid = rule.repeat_s == ONCE and t_s < speech.until_s - BREATH_S
        else:
            unsaid = t_s < (self._last_s.get(speech.wish.name, t_s) + speech.until_s) / 2
        if unsaid:
            self._last_s.pop(speech.wish.name, None)
            self._named_s.pop(speech.first_word, None)
            for subject in speech.wish.subjects or (None,):
                self._said.pop((speech.wish.name, subject), None)
        return True

    def _mark_said(self, t_s: float, wish: Wish) -> None:
        self._last_s[wish.name] = t_s
        self._said |= {(wish.name, subject): (t_s, wish.danger) for subject in wish.subjects or (None,)}
        self._events = [event for event in self._events if event[1] is not wish]

    def _forget(self, t_s: float, wished: set[str]) -> None:
        """A fault that has ended is news again the next time. Losing the whole camera ends no other fault."""
        lasting = self._last_s.keys() if "camera_lost" in wished else wished
        self._said = {
            (name, subject): said
            for (name, subject), said in self._said.items()
            if (name in lasting if RULES[name].priority == Priority.FAULT else t_s - said[0] < REMEMBER_SAID_S)
        }

    def _duration_s(self, cue: Cue) -> float:
        return (tone_duration_s(cue.tone) if cue.tone else 0) + (self._voice.duration_s(cue.words) if cue.words else 0)

    def was_said(self, name: str, subject: object) -> bool:
        return (name, subject) in self._said
