"""From each scene, and each button press, to the cues that start now."""

import math
from dataclasses import replace
from typing import Literal, get_args

from assistive.cues import wishes
from assistive.cues.arbiter import Arbiter
from assistive.cues.cue import Cue, Wish
from assistive.cues.phrases import description
from assistive.cues.table import RULES, Priority
from assistive.frame import Stream
from assistive.scene.scene import Scene
from assistive.settings import Settings, Style
from assistive.voice.bank import Voice

Button = Literal["describe", "repeat", "louder", "quieter", "style", "status", "hush", "tutorial"]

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
        self._range_m, self._voice, self._arbiter = settings.body.range_m, voice, Arbiter(voice)
        self._scene = Scene(0.0, "none")
        self._lost: frozenset[Stream] = frozenset()
        self._events: list[Wish] = []
        self._ready_s: float | None = None
        self._since_s: dict[str, tuple[object, float]] = {}
        self._stood_at: dict[int, tuple[float, float]] = {}
        self._told_surface: str | None = None
        self._last_words: tuple[str, ...] = ()
        self._hushed_until_s: float | None = None

    def announce(self, scene: Scene) -> list[Cue]:
        t_s, self._scene = scene.t_s, scene
        if self._ready_s is None and scene.mode != "none":
            self._ready_s = t_s
            self._events += [Wish("ready")] * (not scene.lost)
        if self._hushed_until_s is not None and t_s >= self._hushed_until_s:
            self._hushed_until_s = None
            self.reply("hush_off")
        calm_tracks = self._calm_tracks(scene)
        wished = [
            *wishes.fault_wishes(scene.lost, self._lost),
            *wishes.hazard_wishes(scene, self.sound, self._voice.texts, calm_tracks),
            *self._events,
            *self._doubt_wishes(scene),
        ]
        self._lost, self._events = scene.lost, []
        waiting_at_kerb = any(h.kind in ("drop", "road") and h.track in calm_tracks for h in scene.hazards)
        optional = self._optional_wishes(scene)
        if self._hushed_until_s is None and not waiting_at_kerb:
            wished += optional
        if self._ready_s is not None and scene.mode != "none" and t_s - self._ready_s >= RULES["alive"].repeat_s:
            wished.append(Wish("alive"))
        return [self._finished(cue) for cue in self._arbiter.decide(t_s, wished)]

    def press(self, button: Button) -> None:
        """The reply is heard with the next scene."""
        if button == "describe":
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
                wish.name for wish in wishes.fault_wishes(self._lost, self._lost) + self._doubt_wishes(self._scene)
            ]
            self.reply(*(faults or ["all_working"]), f"style_{self.sound.style}")
        elif button == "hush":
            self._hushed_until_s = self._scene.t_s + HUSH_S if self._hushed_until_s is None else None
            self.reply("hush_off" if self._hushed_until_s is None else "hush_on")

    def reply(self, *words: str) -> None:
        self._events.append(Wish("reply", words))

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
        if cue.words and cue.words != ("nothing_to_repeat",):
            self._last_words = cue.words
        # Warnings and faults keep a floor, so that no volume setting can hide them.
        volume = max(self.sound.volume, 3) if RULES[cue.name].priority >= Priority.HAZARD else self.sound.volume
        gain = cue.gain * 10 ** ((volume - LOUDEST_VOLUME) * DB_PER_VOLUME_STEP / 20)
        return replace(cue, gain=gain, bearing_deg=0.0 if self.sound.mono else cue.bearing_deg)
