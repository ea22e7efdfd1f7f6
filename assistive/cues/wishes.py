"""What a scene gives the wearer to be told, in each style."""

import math
from collections.abc import Container

from assistive.classes import VEHICLES
from assistive.cues.cue import Wish
from assistive.cues.phrases import direction_word, distance_word, hazard_name, hazard_words, lies_across
from assistive.frame import STREAMS
from assistive.scene.motion import USUAL_SPEED_M_S
from assistive.scene.scene import Hazard, Scene, Thing, Trouble
from assistive.scene.surface import FOOTWAY
from assistive.scene.surroundings import Stuff
from assistive.settings import Sound
from assistive.sound.tones import TONES

FASTEST_PULSE_S, SLOWEST_PULSE_S, CALM_PULSE_S = 0.2, 0.9, 5.0
URGENT_CONTACT_S = 1.0
CROWD = 3
TROUBLE_OVER_WORDS = {"too_slow": "speed_back", "too_hot": "cool_again", "low_battery": "power_back"}
SOUNDSCAPE_WITHIN_M = 6.0


def fault_wishes(scene: Scene, before: Scene) -> list[Wish]:
    lost, lost_before = scene.lost, before.lost
    # With neither depth nor the network, a working colour stream protects from nothing.
    if len(lost) == len(STREAMS) or ("depth" in lost and scene.network_lost):
        return [Wish("camera_lost")]
    wishes = [Wish(f"{stream}_lost") for stream in lost] + [Wish("colour_only")] * ("depth" in lost)
    back = sorted(lost_before - lost)
    if back:
        wishes.append(Wish("camera_back" if len(back) == len(STREAMS) else f"{back[0]}_back"))
    if scene.network_lost or (before.network_lost and not wishes):
        wishes.append(Wish("network_lost" if scene.network_lost else "network_back"))
    return wishes


def trouble_wishes(now: frozenset[Trouble], before: frozenset[Trouble]) -> list[Wish]:
    over = [Wish("trouble_over", (words,)) for name, words in TROUBLE_OVER_WORDS.items() if name in before - now]
    return [Wish(name) for name in sorted(now)] + over


def hazard_wishes(scene: Scene, sound: Sound, known: Container[str], calm_tracks: Container[int]) -> list[Wish]:
    """The most urgent hazard of each kind."""
    wishes: dict[str, Wish] = {}
    for hazard in sorted(scene.hazards, key=lambda hazard: hazard.track in calm_tracks):
        if hazard.kind in wishes:
            continue
        calm, contact_s = hazard.track in calm_tracks, _contact_s(hazard)
        words = hazard_words(hazard, sound, known)
        subjects: tuple[object, ...] = (hazard.track,)
        if hazard.label == "person" and _is_crowded(scene, math.inf):
            words, subjects = ("people", "ahead"), ("people",)
        # Learning that a drop is stairs, or that an obstacle is a person, is worth a second phrase.
        danger = int(hazard_name(hazard, known).startswith("stairs") or hazard.label in ("person", *VEHICLES))
        danger += 2 * (contact_s < URGENT_CONTACT_S and hazard.kind in ("drop", "overhead", "vehicle"))
        pulse_s = CALM_PULSE_S if calm else min(max(0.33 * contact_s, FASTEST_PULSE_S), SLOWEST_PULSE_S)
        wishes[hazard.kind] = Wish(
            hazard.kind, words, hazard.bearing_deg, subjects, danger, pulse_s, gain=0.5 if calm else 1
        )
    # The distance is a phrase of its own, so that it is fresh when it is said.
    timed = [h for h in scene.hazards[:1] if sound.verbosity == "high" and not (h.estimated or lies_across(h))]
    distances = [Wish("distance", (distance_word(h.distance_m, sound),), h.bearing_deg, (h.track,)) for h in timed]
    return [*wishes.values(), *distances]


def _contact_s(hazard: Hazard) -> float:
    return hazard.contact_s if hazard.contact_s is not None else hazard.distance_m / USUAL_SPEED_M_S + 1


def _is_crowded(scene: Scene, range_m: float) -> bool:
    return sum(thing.label == "person" and thing.distance_m <= range_m for thing in scene.things) >= CROWD


def nearby_wishes(scene: Scene, sound: Sound, range_m: float, already_named: Container[int]) -> list[Wish]:
    """People and vehicles within range, beside the path. A person is so common that the side is left to the ear."""
    if sound.verbosity == "low":
        return []
    crowded, in_way = _is_crowded(scene, range_m), {hazard.track for hazard in scene.hazards}
    wishes = [Wish("crowd")] * crowded
    for thing in scene.things:
        worth_naming = thing.label in VEHICLES or (thing.label == "person" and not crowded)
        told = thing.companion or thing.track in in_way or thing.track in already_named
        if worth_naming and thing.distance_m <= range_m and not told:
            with_side = sound.mono or sound.verbosity == "high" or thing.label != "person"
            words = (thing.label, direction_word(thing.bearing_deg, sound))[: 1 + with_side]
            wishes.append(Wish("nearby", words, thing.bearing_deg, (thing.track,)))
    return wishes


def beacon_wishes(scene: Scene) -> list[Wish]:
    """Only on ground that is known to be a footway: with depth alone, a road looks just as free."""
    if scene.free_path_deg is None or scene.surface not in FOOTWAY:
        return []
    return [Wish("beacon", bearing_deg=scene.free_path_deg)]


def soundscape_wishes(scene: Scene) -> list[Wish]:
    """From left to right, louder when nearer."""
    items: dict[object, Thing | Stuff] = {thing.track: thing for thing in scene.things if not thing.companion}
    items |= {stuff.label: stuff for stuff in scene.stuff}
    return [
        Wish("soundscape", (), item.bearing_deg, (key,), tone=f"near_{item.label}", gain=2 / max(item.distance_m, 2))
        for key, item in sorted(items.items(), key=lambda pair: pair[1].bearing_deg)
        if item.distance_m < SOUNDSCAPE_WITHIN_M and f"near_{item.label}" in TONES
    ]
