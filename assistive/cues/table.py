"""Every cue and fault. The arbiter knows nothing of them but this table."""

import math
from dataclasses import dataclass
from enum import IntEnum

ONCE = math.inf


class Priority(IntEnum):
    """Speech interrupts speech of a lower priority from REPLY up. Below REPLY, a hush silences it."""

    AMBIENT = 0
    NEWS = 1
    STATE = 2
    REPLY = 3
    HAZARD = 4
    DANGER = 5
    FAULT = 6


@dataclass(frozen=True)
class Rule:
    priority: Priority
    tone: str | None
    meaning: str
    words: tuple[str, ...] = ()  # Empty where they depend on the scene.
    repeat_s: float = 30.0  # For the same subject.
    spacing_s: float = 0.0  # For any subject.
    echo_s: float = 0.0  # It does not say a name that any cue has said this lately.
    # An event waits this long for its turn. With 0 it is a state, and is dropped as soon as it is untrue.
    expiry_s: float = 0.0


P = Priority
RULES = {
    "camera_lost": Rule(P.FAULT, "fault", "No picture at all. You are unprotected.", ("camera_lost",), 5),
    "depth_lost": Rule(P.FAULT, "fault", "Colour only.", ("depth_lost",), ONCE),
    "rgb_lost": Rule(P.FAULT, "fault", "Warnings go on; roads and most names do not.", ("rgb_lost",), ONCE),
    "network_lost": Rule(P.FAULT, "fault", "Depth warnings go on, with no names or roads.", ("network_lost",), 45),
    "camera_back": Rule(P.FAULT, "recovered", "Both streams work again.", ("camera_back",), 0, expiry_s=2),
    "depth_back": Rule(P.FAULT, "recovered", "Depth works again.", ("depth_back",), 0, expiry_s=2),
    "rgb_back": Rule(P.FAULT, "recovered", "Colour works again.", ("rgb_back",), 0, expiry_s=2),
    "network_back": Rule(P.FAULT, "recovered", "Names and roads are back.", ("network_back",), 0, expiry_s=2),
    "earphones_lost": Rule(P.FAULT, "fault", "Heard on any other output.", ("earphones_lost",), 5),
    "too_slow": Rule(P.FAULT, "fault", "Warnings come late.", ("too_slow",), 15),
    "engine_lost": Rule(P.FAULT, None, "The network runs on the CPU.", ("engine_lost",), ONCE),
    "recording_stopped": Rule(P.FAULT, None, "The disk is full or has failed.", ("recording_stopped",), ONCE),
    "vehicle": Rule(P.DANGER, "vehicle", "A vehicle is closing on you.", spacing_s=1.5),
    "drop": Rule(P.DANGER, "drop", "A kerb, stairs or an edge going down.", spacing_s=1.5),
    "overhead": Rule(P.DANGER, "overhead", "Something at head height.", spacing_s=1.5),
    "step_up": Rule(P.HAZARD, "step_up", "A kerb or stairs going up.", spacing_s=2),
    "obstacle": Rule(P.HAZARD, "obstacle", "Something stands in your way.", spacing_s=2.5, echo_s=5),
    "road": Rule(P.HAZARD, "road", "Your path leaves the sidewalk for the road.", spacing_s=8),
    "cannot_see": Rule(P.HAZARD, "unsure", "Glass or glare hides the way.", ("cannot_see",), 8),
    "colour_only": Rule(P.REPLY, None, "Drops, overheads and unnamed things are unseen.", ("colour_only",), 45),
    "ground_unknown": Rule(P.REPLY, "unsure", "Steps and low things are unseen.", ("ground_unknown",), 30),
    "too_hot": Rule(P.REPLY, "fault", "It will soon slow down or stop.", ("too_hot",), 55),
    "low_battery": Rule(P.REPLY, "fault", "It will soon stop.", ("low_battery",), 55),
    "trouble_over": Rule(P.REPLY, "recovered", "It is no longer too slow, too hot or low.", repeat_s=0, expiry_s=4),
    "reply": Rule(P.REPLY, "press", "The answer to a button.", repeat_s=0, expiry_s=3),
    "starting": Rule(P.STATE, "press", "The wearable is on, and not yet seeing.", ("starting",), 5),
    "ready": Rule(P.STATE, "recovered", "The wearable has started.", ("ready",), ONCE, expiry_s=2.1),
    "distance": Rule(P.STATE, None, "At high verbosity, how far off the hazard is.", spacing_s=2.5),
    "surface": Rule(P.NEWS, None, "The ground ahead has changed.", repeat_s=8, spacing_s=2),
    "nearby": Rule(P.NEWS, None, "A person or vehicle has come within range.", spacing_s=5, echo_s=8),
    "crowd": Rule(P.NEWS, None, "Three or more people are within range.", ("people", "ahead")),
    "beacon": Rule(P.AMBIENT, "beacon", "The free path lies this way.", repeat_s=0.7),
    "soundscape": Rule(P.AMBIENT, None, "One near thing or kind of stuff.", repeat_s=2.5, spacing_s=0.4),
    "tutorial": Rule(P.AMBIENT, None, "A word or example of the tutorial."),
    "alive": Rule(P.STATE, "alive", "Still working.", repeat_s=15),
}
