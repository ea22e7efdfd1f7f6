"""Scores the warnings of one simulated walk against its truth, with the network off."""

from dataclasses import dataclass, field

from assistive.guide import Perceiver
from assistive.settings import Body
from assistive.simulation.walk import Walk

START_UP_S, TURNING_START_S = 1.0, 2.2
HOLD_UNTIL_M = 0.5


@dataclass
class WalkScore:
    warned_at_m: float = 0.0  # The true distance at the first warning of the right kind.
    held: bool = True
    wrong_kinds: set[str] = field(default_factory=set)
    distance_errors_m: list[float] = field(default_factory=list)
    false_alarms: int = 0
    scored_s: float = 0.0


def score_walk(walk: Walk, *, colour: bool = False) -> WalkScore:
    """A false alarm is each start of a spell of warning on a clear walk."""
    perceiver, score = Perceiver(Body(), network=None), WalkScore()
    was_warning = False
    for moment in walk.moments(colour=colour):
        truth, hazards = moment.truth, perceiver.perceive(moment.frame).scene.hazards
        # Until the wearer has walked a step, their dog or guide is rightly an obstacle.
        starting = moment.frame.t_s < (TURNING_START_S if walk.walker.turn_deg else START_UP_S)
        if starting and (truth.kind is None or truth.distance_m > Body().range_m + 0.5):
            continue
        score.scored_s += moment.frame.camera.period_s
        if truth.kind is None:
            score.false_alarms += bool(hazards) and not was_warning
            was_warning = bool(hazards)
        elif truth.distance_m >= HOLD_UNTIL_M:
            right = [hazard for hazard in hazards if hazard.kind == truth.kind]
            score.wrong_kinds |= {hazard.kind for hazard in hazards} - {truth.kind}
            score.held &= bool(right) or not score.warned_at_m
            if right:
                score.warned_at_m = score.warned_at_m or truth.distance_m
                score.distance_errors_m.append(abs(min(h.distance_m for h in right) - truth.distance_m))
    return score
