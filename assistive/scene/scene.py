"""The one message between perception and sound."""

from dataclasses import dataclass, field
from typing import Literal

from assistive.frame import Mode, Stream
from assistive.geometry.ground import Ground
from assistive.geometry.sighting import Kind
from assistive.scene.motion import Motion
from assistive.scene.surroundings import Stuff

# Of the worn device, and so never in a replay. Each is a row of the table of cues.
Trouble = Literal["too_slow", "too_hot", "low_battery", "earphones_lost", "engine_lost", "recording_stopped"]


@dataclass(frozen=True)
class Hazard:
    """Distance is along the ground to its nearest part in the corridor. Bearing is positive to the right."""

    kind: Kind
    label: str | None
    distance_m: float
    bearing_deg: float
    track: int
    form: str | None = None
    contact_s: float | None = None  # None when it is not nearing.
    estimated: bool = False
    in_view: bool = True


@dataclass(frozen=True)
class Thing:
    """Something named, in the way or not."""

    label: str
    distance_m: float
    bearing_deg: float
    track: int
    estimated: bool = False
    companion: bool = False


@dataclass(frozen=True)
class Scene:
    t_s: float
    mode: Mode
    lost: frozenset[Stream] = frozenset()
    ground: Ground | None = None
    motion: Motion = field(default_factory=Motion)
    cannot_see: bool = False
    surface: str | None = None
    free_path_deg: float | None = None
    hazards: tuple[Hazard, ...] = ()  # The most urgent first.
    things: tuple[Thing, ...] = ()
    stuff: tuple[Stuff, ...] = ()
    network_lost: bool = False
    troubles: frozenset[Trouble] = frozenset()
