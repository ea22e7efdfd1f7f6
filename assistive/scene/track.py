"""One thing followed over time, in view and out of it."""

from dataclasses import replace

from assistive.classes import THINGS
from assistive.geometry.sighting import Kind, Sighting
from assistive.scene.motion import Motion
from assistive.scene.recent import Recent, Votes

EDGE_KINDS = ("drop", "step_up")
CONFIRM_S = {"obstacle": 0.06, "overhead": 0.06, "drop": 0.13, "step_up": 0.13, "road": 0.6}
CONFIRM_ESTIMATE_S = 0.2
# Nearer than this only part of a thing is in view, so what it was taken for farther off stands.
KIND_SETTLED_WITHIN_M = 2.2
AT_HEEL_M = 1.25
COMPANION_SLACK_M = 0.45
SWAY_M, SWAY_PER_M = 0.05, 0.05  # How far sway and a mask's jitter seem to move a thing that stands still.


class Track:
    def __init__(self, number: int, t_s: float, sighting: Sighting, motion: Motion) -> None:
        self.number = number
        self.latest = sighting
        self.kind: Kind = sighting.kind
        self.label: str | None = None
        self.ahead_m, self.left_m, self.right_m = sighting.ahead_m, sighting.left_m, sighting.right_m
        self.closing_m_s: float | None = None
        self.confirmed = False
        self.born_s = self.seen_s = self.measured_s = t_s
        self.missed_in_view = 0
        self.in_corridor = self.vehicle = False
        self._farthest_m, self.tallest_m = sighting.ahead_m, sighting.top_m
        self._sightings = 0
        self._kinds, self._labels, self._forms = Votes[Kind](), Votes[str | None](), Votes[str | None]()
        self._distances_m, self._middles_m = Recent(0.7), Recent(0.7)
        self._keeping_pace_s = 0.0
        self._companion_at_m: float | None = None
        # Whatever stands still would have been seen farther off first. This came up from the wearer's side.
        at_heel = sighting.ahead_m < AT_HEEL_M and sighting.top_m < 0.9 and sighting.right_m - sighting.left_m < 0.45
        if sighting.kind == "obstacle" and at_heel and motion.walking and not motion.turning:
            self._companion_at_m = sighting.ahead_m
        self.see(t_s, sighting, motion)

    @property
    def middle_m(self) -> float:
        return (self.left_m + self.right_m) / 2

    @property
    def form(self) -> str | None:
        return self._forms.winner() if self._forms and self.kind in EDGE_KINDS else None

    @property
    def drift_m_s(self) -> float:
        """Sideways speed, positive to the right."""
        return self._middles_m.slope(0.3) or 0.0

    @property
    def is_companion(self) -> bool:
        """A guide, a dog or someone ahead who keeps the wearer's pace, and has not come nearer since."""
        return self._companion_at_m is not None

    @property
    def glimpsed_at_heel(self) -> bool:
        return self.kind == "obstacle" and self._farthest_m < AT_HEEL_M and self.tallest_m < 0.9

    def advance(self, elapsed_s: float, motion: Motion) -> None:
        """Moves it as the wearer's own motion would; a thing still in view keeps its measured speed."""
        speed_m_s = motion.speed_m_s
        if self.is_companion:
            return
        if self.closing_m_s is not None and (not motion.measured or self.closing_m_s > speed_m_s + 1):
            speed_m_s = max(self.closing_m_s, 0)
        turn = motion.turn_rad_s * elapsed_s if motion.turning else 0.0
        shift_m = turn * max(self.ahead_m, 0.5)
        self.ahead_m += turn * self.middle_m - speed_m_s * elapsed_s
        self.left_m, self.right_m = self.left_m - shift_m, self.right_m - shift_m

    def see(self, t_s: float, sighting: Sighting, motion: Motion) -> None:
        elapsed_s, self.seen_s, self.missed_in_view = t_s - self.seen_s, t_s, 0
        self._sightings += 1
        self._vote(sighting, elapsed_s)
        needed_s = max(CONFIRM_S[self.kind], CONFIRM_ESTIMATE_S * sighting.estimated)
        self.confirmed |= self._sightings >= 2 + (self.kind in EDGE_KINDS) and t_s - self.born_s >= needed_s
        # The visible rest of a thing whose front is out of view says nothing of how near it is.
        partial = sighting.clipped or (self.kind != sighting.kind and self.kind == "step_up")
        partial |= self.kind == "overhead" and sighting.ahead_m > self.ahead_m + 0.15 and sighting.ahead_m < 2.6
        if (
            partial
            and (self.was_neared(sighting.ahead_m) or (self.kind in EDGE_KINDS and self._sightings > 1))
            and sighting.ahead_m > self.ahead_m
        ):
            return
        self._farthest_m, self.tallest_m = max(self._farthest_m, sighting.ahead_m), max(self.tallest_m, sighting.top_m)
        self.latest, self.measured_s = replace(sighting, points_m=None), t_s
        self._distances_m.add(t_s, sighting.ahead_m)
        self._middles_m.add(t_s, sighting.middle_m)
        slope = self._distances_m.slope(0.25)
        self.closing_m_s = self.closing_m_s if slope is None else -slope
        self.ahead_m += (sighting.ahead_m - self.ahead_m) * (0.4 if sighting.estimated else 0.8)
        self._follow_sideways(sighting, elapsed_s, motion)
        self._judge_pace(elapsed_s, slope, motion)

    def absorb(self, other: "Track") -> None:
        self.ahead_m = min(self.ahead_m, other.ahead_m)
        self.seen_s, self.missed_in_view = (
            max(self.seen_s, other.seen_s),
            min(self.missed_in_view, other.missed_in_view),
        )

    def was_neared(self, ahead_m: float, by_m: float = 0.35) -> bool:
        return self._farthest_m > ahead_m + by_m

    def _follow_sideways(self, sighting: Sighting, elapsed_s: float, motion: Motion) -> None:
        # Smoothing hides the sway. In a turn, it would let a misjudged rate drag the track off its thing.
        blend = min(elapsed_s / (0.08 if motion.turning else 0.25), 1)
        self.left_m += (sighting.left_m - self.left_m) * blend
        self.right_m += (sighting.right_m - self.right_m) * blend
        if self.label in THINGS:
            # Left to lag, someone who is crossing would be told late, and on the side that they came from.
            sway_m = SWAY_M + SWAY_PER_M * self.ahead_m
            least_m, most_m = sorted((sighting.left_m - self.left_m, sighting.right_m - self.right_m))
            shift_m = max(least_m - sway_m, 0) + min(most_m + sway_m, 0)
            self.left_m, self.right_m = self.left_m + shift_m, self.right_m + shift_m

    def _vote(self, sighting: Sighting, elapsed_s: float) -> None:
        settled = self.confirmed and sighting.ahead_m < KIND_SETTLED_WITHIN_M and self.seen_s - self.born_s > 0.6
        if not settled or (self.kind == "overhead" and sighting.bottom_m < 0.9):
            # A step's front looks like an obstacle too, so seeing it as a step counts for more.
            self.kind = self._kinds.cast(sighting.kind, elapsed_s, 2.5 if sighting.kind == "step_up" else 1)
        if sighting.kind == self.kind and not sighting.clipped:
            self._forms.cast(sighting.form, elapsed_s, 3 if sighting.form == "stairs" else 1)
        self.label = self._labels.cast(sighting.label, elapsed_s, 2 if sighting.label else 1)

    def _judge_pace(self, elapsed_s: float, slope: float | None, motion: Motion) -> None:
        if self._companion_at_m is not None:
            nearing = slope is not None and -slope > 0.6
            if self.ahead_m < self._companion_at_m - COMPANION_SLACK_M / (2 if nearing else 1):
                self._companion_at_m, self._keeping_pace_s = None, 0.0
            else:
                self._companion_at_m = max(self._companion_at_m, self.ahead_m - 0.1)
            return
        if self.label == "dog" and self.ahead_m < 1.5 and self.seen_s - self.born_s < 0.5:
            self._companion_at_m = self.ahead_m  # A dog that is first seen at heel is the wearer's own.
        # What fills the corridor is a wall, unless the network knows better.
        could_be = self.kind == "obstacle"
        could_be &= self.right_m - self.left_m < 0.7 or self.label in ("person", "dog")
        keeps_pace = slope is not None and -slope < 0.25 * motion.speed_m_s and motion.walking and motion.measured
        self._keeping_pace_s = self._keeping_pace_s + elapsed_s if could_be and keeps_pace else 0.0
        # What has been neared before must keep pace for longer: the wearer may just be stopping at it.
        if self._keeping_pace_s > (1.2 if self.was_neared(self.ahead_m) else 0.1):
            self._companion_at_m = self.ahead_m
