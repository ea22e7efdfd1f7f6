"""Everything that one depth frame says about the corridor."""

from dataclasses import dataclass

from assistive.geometry.edges import cannot_see, edge_sightings, ground_levels_m
from assistive.geometry.lanes import HIGHEST_KERB_M, follow_lanes
from assistive.geometry.obstacles import obstacle_sightings
from assistive.geometry.sighting import Sighting
from assistive.geometry.survey import Survey
from assistive.settings import Body


@dataclass(frozen=True)
class Corridor:
    sightings: list[Sighting]
    cannot_see: bool


def read_corridor(survey: Survey, body: Body) -> Corridor:
    if survey.ground.state != "seen":
        return Corridor(obstacle_sightings(survey, None, body), cannot_see(None, survey, body.range_m))
    lanes = follow_lanes(survey, body.corridor_width_m)
    edges = edge_sightings(lanes, survey) if survey.ground.firm else []
    offset_m = survey.ground.offset_m
    levels_m = ground_levels_m(
        lanes,
        steps_count=any(edge.kind == "step_up" for edge in edges),
        default_m=offset_m if 0 < offset_m < HIGHEST_KERB_M else 0.0,
    )
    things = obstacle_sightings(survey, levels_m, body)
    if offset_m:  # The tilt comes from another level, and its error lifts the last strip of the wearer's own.
        things = [thing for thing in things if thing.kind != "obstacle" or thing.top_m > 0.19 or not thing.clipped]
    if stairs := next((thing for thing in things if thing.form == "stairs"), None):
        edges = [edge for edge in edges if edge.ahead_m < stairs.ahead_m - 0.5]
    return Corridor(edges + things, cannot_see(lanes, survey, body.range_m))
