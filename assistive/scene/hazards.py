"""Which tracks are in the wearer's way."""

import math

from assistive.classes import THINGS, VEHICLES
from assistive.geometry.pose import bearing_deg
from assistive.scene.motion import FASTEST_M_S, USUAL_SPEED_M_S, Motion
from assistive.scene.scene import Hazard, Thing
from assistive.scene.track import EDGE_KINDS, Track
from assistive.settings import Body

VEHICLE_OWN_SPEED_M_S = 1.2
VEHICLE_WARNING_S = 3.5
VEHICLE_PASSING_M = 0.8
HOLD_MARGIN_M = 0.08  # Once begun, a warning does not flicker at the corridor's side or end.


def hazards_of(tracks: list[Track], t_s: float, motion: Motion, body: Body) -> tuple[Hazard, ...]:
    half_m, hazards = body.corridor_width_m / 2, []
    for track in tracks:
        margin_m = HOLD_MARGIN_M * track.in_corridor
        side_m = half_m + margin_m - (0 if track.in_corridor else 0.01 * track.ahead_m)
        track.vehicle = _is_closing_vehicle(track, t_s, motion, half_m)
        # With depth, the corridor is depth's to judge: a mask's edge is too rough.
        judged = track.latest.estimated or not track.latest.beside
        track.in_corridor = (
            track.confirmed and judged and not track.is_companion and (track.in_corridor or not track.missed_in_view)
            and track.left_m < side_m and track.right_m > -side_m
            and track.ahead_m <= body.range_m + 3 * margin_m
        )  # fmt: skip
        if not (track.in_corridor or track.vehicle) or any(_is_part_of_rise(track, other) for other in tracks):
            continue
        left_m, right_m = max(track.left_m, -half_m), min(track.right_m, half_m)
        middle_m = (left_m + right_m) / 2 if left_m <= right_m else track.middle_m
        in_view = t_s - track.measured_s < 0.2
        closing_m_s = track.closing_m_s if in_view and track.closing_m_s is not None else motion.speed_m_s
        hazards.append(Hazard(
            "vehicle" if track.vehicle else track.kind, None if track.kind in EDGE_KINDS else track.label,
            track.ahead_m, bearing_deg(middle_m, track.ahead_m), track.number, track.form,
            track.ahead_m / closing_m_s if closing_m_s > 0.25 else None, track.latest.estimated, in_view,
        ))  # fmt: skip
    return tuple(sorted(hazards, key=lambda h: min(h.contact_s or math.inf, h.distance_m / USUAL_SPEED_M_S)))


def _is_part_of_rise(track: Track, step: Track) -> bool:
    """Higher stairs, or the top of a kerb, that one frame took for an obstacle."""
    if step.kind != "step_up" or not step.confirmed or track.kind != "obstacle" or track.label in THINGS:
        return False
    return track.ahead_m > step.ahead_m - 0.2 and (step.form == "stairs" or track.tallest_m < 0.22)


def _is_closing_vehicle(track: Track, t_s: float, motion: Motion, half_m: float) -> bool:
    """It nears faster than the wearer walks, and will pass within reach. Once one, it needs less to stay one."""
    if not track.confirmed or track.closing_m_s is None or track.kind != "obstacle" or t_s - track.seen_s > 0.3:
        return False
    if not (track.vehicle or track.label in VEHICLES or _could_be_unnamed_vehicle(track, motion, half_m)):
        return False
    own_m_s = track.closing_m_s - (motion.speed_m_s if motion.measured else USUAL_SPEED_M_S)
    least_m_s = VEHICLE_OWN_SPEED_M_S if track.label in VEHICLES or track.vehicle else FASTEST_M_S
    least_m_s += 0.3 * track.ahead_m * track.latest.estimated  # Distance from colour jumps with each nod.
    if own_m_s < least_m_s:
        return False
    contact_s, reach_m = track.ahead_m / track.closing_m_s, half_m + VEHICLE_PASSING_M + 0.4 * track.vehicle
    shift_m = track.drift_m_s * contact_s
    on_course = track.left_m + min(shift_m, 0) < reach_m and track.right_m + max(shift_m, 0) > -reach_m
    return contact_s < VEHICLE_WARNING_S + track.vehicle and on_course


def _could_be_unnamed_vehicle(track: Track, motion: Motion, half_m: float) -> bool:
    """A turn sweeps the corridor along walls and stairs, which then seem to rush in."""
    in_path = track.left_m < half_m and track.right_m > -half_m and track.right_m - track.left_m > 0.4
    steady = not motion.turning and track.was_neared(track.ahead_m, by_m=1.5)
    return in_path and steady and track.label not in ("person", "dog")


def things_of(tracks: list[Track], t_s: float) -> tuple[Thing, ...]:
    things = [
        Thing(
            track.label, math.hypot(track.ahead_m, max(track.left_m, -track.right_m, 0)),
            bearing_deg(track.middle_m, track.ahead_m), track.number, track.latest.estimated, track.is_companion,
        )
        for track in tracks
        if track.confirmed and track.label and track.kind == "obstacle" and t_s - track.seen_s < 0.3
    ]  # fmt: skip
    return tuple(sorted(things, key=lambda thing: thing.distance_m))
