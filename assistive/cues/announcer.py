"""From each scene, and each button press, to the cues that start now."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from assistive.cues import wishes
from assistive.cues.arbiter import Arbiter
from assistive.cues.cue import Cue, Wish
from assistive.cues.phrases import description
from assistive.cues.table import RULES, Priority
from assistive.cues.tutorial import tutorial
from assistive.scene.scene import Scene
from assistive.settings import Button, Settings, Style
from assistive.voice.bank import Voice

HUSH_S = 60.0
CALM_AFTER_S = 2.0
CALM_WITHIN_M = 0.2
DB_PER_VOLUME_STEP = 2.5
LOUDEST_VOLUME = 10
# How long a state must last before it is told.
ONSET_S = {"cannot_see": 0.5, "ground_unknown": 1.5, "surface": 0.8}


class Announcer:
    def __init__(self, settings: Settings, voice: Voice) -> None:
        self.sound = settings.sound
        self._range_m, self._voice = settings.body.range_m, voice
        self.start_afresh()

    def start_afresh(self) -> None:
        """Forgets what has been said, so that every state is told again."""
        self._arbiter = Arbiter(self._voice)
        self._scene = Scene(0.0, "none")
        self._lesson: Iterator[tuple[Cue, float]] | None = None
        self._lesson_goes_on_s = 0.0
        self._events: list[Wish] = []
        self._first_s = math.inf
        self._ready_s: float | None = None
        self._since_s: dict[str, tuple[object, float]] = {}
        self._stood_at: dict[int, tuple[float, float]] = {}
        self._told_surface: str | None = None
        self._last_words: tuple[str, ...] = ()
        self._hushed_until_s: float | None = None

    def announce(self, scene: Scene) -> list[Cue]:
        if scene.mode == "none":  # Perception's troubles are unknown while it is silent, and so are not over.
            scene = replace(scene, troubles=scene.troubles | self._scene.troubles)
        t_s, before, self._scene = scene.t_s, self._scene, scene
        if self._ready_s is None and scene.mode != "none":
            self._ready_s = t_s
            self._events += [Wish("ready")] * (not scene.lost and "earphones_lost" not in scene.troubles)
        if self._hushed_until_s is not None and t_s >= self._hushed_until_s:
            self._hushed_until_s = None
            self.reply("hush_off")
        calm_tracks = self._calm_tracks(scene)
        wished = [
            *wishes.fault_wishes(scene, before),
            *wishes.trouble_wishes(scene.troubles, before.troubles),
            *wishes.hazard_wishes(scene, self.sound, self._voice.texts, calm_tracks),
            *self._events,
            *self._doubt_wishes(scene),
        ]
        self._events = []
        self._first_s = min(self._first_s, t_s)
        if self._ready_s is None and not scene.lost and t_s - self._first_s > 0.1:
            wished.append(Wish("starting"))
        waiting_at_kerb = any(h.kind in ("drop", "road") and h.track in calm_tracks for h in scene.hazards)
        optional = self._optional_wishes(scene)
        if self._hushed_until_s is None and not waiting_at_kerb and self._lesson is None:
            wished += optional
        working = scene.mode != "none" and "earphones_lost" not in scene.troubles
        if self._ready_s is not None and working and t_s - self._ready_s >= RULES["alive"].repeat_s:
            wished.append(Wish("alive"))
        cues = self._arbiter.decide(t_s, wished)
        return [self._finished(cue) for cue in (*cues, *self._lesson_cues(t_s, cues))]

    def press(self, button: Button) -> None:
        """The reply is heard with the next scene. Any press ends the tutorial."""
        teaching, self._lesson = self._lesson is not None, None
        if button == "tutorial":
            self.reply("lesson_end" if teaching else "lesson_starts")
            self._lesson, self._lesson_goes_on_s = None if teaching else tutorial(self._voice), self._scene.t_s + 1.5
        elif button == "describe":
            blind = self._scene.mode == "none"
            self.reply(*(("camera_lost",) if blind else description(self._scene, self.sound, self._voice.texts)))
        elif button == "repeat":
            self.reply(*(self._last_words or ("nothing_to_repeat",)))
        elif button in ("louder", "quieter"):
            volume = min(max(self.sound.volume + (1 if button == "louder" else -1), 1), LOUDEST_VOLUME)
            self.sound = self.sound.model_copy(update={"volume": volume})
            self.reply({1: "quietest", LOUDEST_VOLUME: "loudest"}.get(volume, button))
        elif button == "style":
            styles = get_args(Style)
            self.sound = self.sound.model_copy(
                update={"style": styles[(styles.index(self.sound.style) + 1) % len(styles)]}
            )
            self.reply(f"style_{self.sound.style}")
        elif button == "status":
            faults = [
                wish.name for wish in wishes.fault_wishes(self._scene, self._scene) + self._doubt_wishes(self._scene)
            ]
            faults += sorted(self._scene.troubles)
            self.reply(*(faults or ["all_working"]), f"style_{self.sound.style}")
        elif button == "hush":
            self._hushed_until_s = self._scene.t_s + HUSH_S if self._hushed_until_s is None else None
            self.reply("hush_off" if self._hushed_until_s is None else "hush_on")

    def reply(self, *words: str) -> None:
        self._events.append(Wish("reply", words))

    def _lesson_cues(self, t_s: float, real_cues: list[Cue]) -> list[Cue]:
        """A real warning ends the lesson, so that it is never taken for an example."""
        if any(RULES[cue.name].priority >= Priority.HAZARD and cue.gain == 1 for cue in real_cues):
            self._lesson = None
        if self._lesson is None or t_s < self._lesson_goes_on_s:
            return []
        if (lesson := next(self._lesson, None)) is None:
            self._lesson = None
            return []
        self._lesson_goes_on_s = t_s + lesson[1]
        return [lesson[0]]

    def _has_lasted(self, name: str, value: object) -> bool:
        if name not in self._since_s or self._since_s[name][0] != value:
            self._since_s[name] = (value, self._scene.t_s)
        return bool(value) and self._scene.t_s - self._since_s[name][1] >= ONSET_S[name]

    def _doubt_wishes(self, scene: Scene) -> list[Wish]:
        # Facing something near hides the ground, and that thing is already being warned of.
        blocked = any(hazard.distance_m < 2 and hazard.in_view for hazard in scene.hazards)
        ground_unknown = scene.ground is not None and scene.ground.state == "unknown" and not blocked
        states = {"cannot_see": scene.cannot_see, "ground_unknown": ground_unknown}
        return [Wish(name) for name, value in states.items() if self._has_lasted(name, value)]

    def _optional_wishes(self, scene: Scene) -> list[Wish]:
        named = {thing.track for thing in scene.things if self._arbiter.was_said("obstacle", thing.track)}
        wished = wishes.nearby_wishes(scene, self.sound, self._range_m, named)
        if self._has_lasted("surface", scene.surface) and scene.surface != self._told_surface:
            if scene.surface == "floor" and self._told_surface is None:  # Starting indoors is no news.
                self._told_surface = "floor"
            elif scene.surface:
                # A road is told whenever it is stepped toward, however lately it was told before.
                subject = (scene.surface, scene.t_s if scene.surface == "road" else None)
                wished.insert(0, Wish("surface", (scene.surface,), subjects=(subject,)))
        if self.sound.style == "beacon":
            wished += wishes.beacon_wishes(scene)
        if self.sound.style == "soundscape":
            wished += wishes.soundscape_wishes(scene)
        return wished

    def _calm_tracks(self, scene: Scene) -> set[int]:
        """Hazards that have come no nearer for a while."""
        stood_at = {}
        for hazard in scene.hazards:
            since_s, distance_m = self._stood_at.get(hazard.track, (math.inf, math.inf))
            moved = hazard.distance_m < distance_m - CALM_WITHIN_M or hazard.kind == "vehicle"
            moved |= scene.motion.walking and not hazard.in_view
            stood_at[hazard.track] = (
                (scene.t_s, hazard.distance_m) if moved else (since_s, max(distance_m, hazard.distance_m - 0.1))
            )
        self._stood_at = stood_at
        return {track for track, (since_s, _) in stood_at.items() if scene.t_s - since_s >= CALM_AFTER_S}

    def _finished(self, cue: Cue) -> Cue:
        if cue.name == "surface":
            self._told_surface = cue.words[0]
        if cue.words and cue.words != ("nothing_to_repeat",) and cue.name != "tutorial":
            self._last_words = cue.words
        # Warnings and faults keep a floor, so that no volume setting can hide them.
        volume = max(self.sound.volume, 3) if RULES[cue.name].priority >= Priority.HAZARD else self.sound.volume
        return as_heard(cue, volume, mono=self.sound.mono)


def as_heard(cue: Cue, volume: int, *, mono: bool) -> Cue:
    gain = cue.gain * 10 ** ((volume - LOUDEST_VOLUME) * DB_PER_VOLUME_STEP / 20)
    return replace(cue, gain=gain, bearing_deg=0.0 if mono else cue.bearing_deg)
