"""Chooses words, as keys of the wording file."""

import math
from collections.abc import Container

from assistive.scene.scene import Hazard, Scene, Thing
from assistive.scene.surroundings import Stuff
from assistive.settings import Sound

AHEAD_WITHIN_M = 0.18
UNITS = {"metres": (1.0, (1, 2, 3, 4, 5)), "feet": (0.3048, (3, 6, 9, 12, 15)), "steps": (0.7, (2, 3, 4, 5, 6))}
EDGE_WORDS = {
    ("drop", "kerb"): "step_down", ("drop", "stairs"): "stairs_down", ("drop", "void"): "ground_ends",
    ("drop", None): "drop", ("step_up", "stairs"): "stairs_up",
}  # fmt: skip
MOST_DESCRIBED = 6


def _is_ahead(bearing_deg: float, distance_m: float) -> bool:
    return abs(math.tan(math.radians(bearing_deg))) * distance_m < AHEAD_WITHIN_M


def direction_word(bearing_deg: float, sound: Sound, distance_m: float = 1.5) -> str:
    """A hazard gives its distance: the corridor spans few degrees far off, and its side still matters."""
    if sound.directions == "clock":
        return f"clock_{(min(max(round(bearing_deg / 30), -2), 2) - 1) % 12 + 1}"
    return "ahead" if _is_ahead(bearing_deg, distance_m) else "left" if bearing_deg < 0 else "right"


def distance_word(distance_m: float, sound: Sound) -> str:
    """Rounds down, mostly: the wearer is nearer by the time that it has been said."""
    unit_m, counts = UNITS[sound.units]
    if distance_m > (counts[-1] + 1) * unit_m + 0.3:
        return "far"
    reached = [count for count in counts if count * unit_m <= distance_m + 0.2]
    return f"{sound.units}_{reached[-1]}" if reached else "close"


def hazard_name(hazard: Hazard, known: Container[str]) -> str:
    if hazard.kind in ("obstacle", "vehicle") and hazard.label in known:
        return str(hazard.label)
    return EDGE_WORDS.get((hazard.kind, hazard.form), hazard.kind)


def hazard_words(hazard: Hazard, sound: Sound, known: Container[str]) -> tuple[str, ...]:
    """An edge lies across the path, so its distance matters most. For a thing it is the side."""
    name, direction = hazard_name(hazard, known), direction_word(hazard.bearing_deg, sound, hazard.distance_m)
    if sound.verbosity == "low":
        return (name, direction) if sound.mono else (name,)
    return (name, distance_word(hazard.distance_m, sound) if lies_across(hazard) else direction)


def lies_across(hazard: Hazard) -> bool:
    return hazard.kind in ("drop", "step_up") and _is_ahead(hazard.bearing_deg, hazard.distance_m)


def description(scene: Scene, sound: Sound, known: Container[str]) -> tuple[str, ...]:
    """The ground, then the nearest hazards, things and stuff from left to right."""
    in_way = {hazard.track for hazard in scene.hazards}
    items = [(hazard_name(h, known), h.distance_m, h.bearing_deg, h.estimated) for h in scene.hazards]
    told = {scene.surface, *(name for name, *_ in items)}
    others: list[Thing | Stuff] = [thing for thing in scene.things if thing.track not in in_way]
    others += [stuff for stuff in scene.stuff if stuff.label not in told]
    items += [(item.label, item.distance_m, item.bearing_deg, item.estimated) for item in others if item.label in known]
    words = ["cannot_see"] * scene.cannot_see + ([scene.surface] if scene.surface else [])
    for name, distance_m, bearing_deg, estimated in sorted(items[:MOST_DESCRIBED], key=lambda item: item[2]):
        distance = distance_word(distance_m, sound)
        words += [name, direction_word(bearing_deg, sound), *["about"] * (estimated and "_" in distance), distance]
    return tuple(words) or ("nothing_seen",)
