"""Matches each frame's sightings to tracks, and remembers what has left the view."""

import itertools

from assistive.geometry.ground import SAME_LEVEL_M
from assistive.geometry.sighting import Sighting
from assistive.geometry.survey import Survey
from assistive.scene.motion import Motion
from assistive.scene.track import EDGE_KINDS, Track

PASSED_AT_M = 0.05
UNREACHED_M = 0.3
FORGET_IN_VIEW_S = 0.35
REMEMBER_S = {"obstacle": 8.0, "overhead": 30.0, "drop": 120.0, "step_up": 120.0, "road": 0.6}
REMEMBER_WITHIN_M = 5.5
ADRIFT_S = 1.5
FASTEST_CLOSING_M_S = 12.0


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._numbers = itertools.count(1)
        self._t_s: float | None = None

    def update(self, t_s: float, sightings: list[Sighting], survey: Survey | None, motion: Motion) -> None:
        """Without a `survey`, nothing that depth found can be shown to be gone."""
        first_frame = self._t_s is None
        elapsed_s, self._t_s = t_s - (t_s if self._t_s is None else self._t_s), t_s
        for track in self.tracks:
            track.advance(elapsed_s, motion)
        pairs = sorted(
            (cost, track_index, index)
            for track_index, track in enumerate(self.tracks)
            for index, sighting in enumerate(sightings)
            if (cost := _mismatch(track, sighting, t_s)) < 1
        )
        unseen, unclaimed = dict(enumerate(self.tracks)), dict(enumerate(sightings))
        for _, track_index, index in pairs:
            if track_index in unseen and index in unclaimed:
                unseen.pop(track_index).see(t_s, unclaimed.pop(index), motion)
        forgotten = [track for track in unseen.values() if not _remembered(track, t_s, survey, motion)]
        for pair in itertools.combinations([track for track in self.tracks if track not in forgotten], 2):
            if _are_one(*pair, t_s) and pair[0] not in forgotten:
                pair[0].absorb(pair[1])
                forgotten.append(pair[1])
        self.tracks = [t for t in self.tracks if t not in forgotten and _still_ahead(t, survey)]
        for sighting in unclaimed.values():
            if not sighting.carried and not any(_is_rest_of(track, sighting) for track in self.tracks):
                self.tracks.append(Track(next(self._numbers), t_s, sighting, motion))
                # With no earlier frame to check against, waiting would leave a single picture unjudged.
                self.tracks[-1].confirmed = first_frame

    def edge_m(self) -> float | None:
        return min((t.ahead_m for t in self.tracks if t.kind in EDGE_KINDS and t.confirmed), default=None)

    def closing_speeds_m_s(self, t_s: float) -> tuple[float | None, float | None]:
        """How fast an edge in view is nearing, and how fast a thing is that nears at a walking pace."""
        timed = [t for t in self.tracks if t_s - t.measured_s < 0.15 and t.ahead_m < 3.5 and t_s - t.born_s > 0.4]
        edges = (t.closing_m_s for t in timed if t.kind in EDGE_KINDS and t.form != "void")
        things = (t.closing_m_s for t in timed if 0.6 < (t.closing_m_s or 0) < 1.9 and not t.latest.estimated)
        return next(edges, None), next(things, None)


def _family(kind: str) -> str:
    return kind if kind in ("drop", "road") else "standing"


def _could_be_carried(track: Track) -> bool:
    """A glimpse of a low thing or of the dog can look like the cane. A thing that was walked up to cannot."""
    return track.confirmed and (track.latest.top_m <= 0.3 or not track.was_neared(track.ahead_m))


def _mismatch(track: Track, sighting: Sighting, t_s: float) -> float:
    """Under 1 where the sighting could be of this track."""
    if _family(track.kind) != _family(sighting.kind) or (sighting.carried and not _could_be_carried(track)):
        return 1.0
    nearer_m = track.ahead_m - sighting.ahead_m
    if track.glimpsed_at_heel:  # It may be the dog, which has kept pace while out of view.
        nearer_m = min(nearer_m, track.latest.ahead_m - sighting.ahead_m, key=abs)
    slack_m = 0.3 + (0.2 if sighting.estimated or track.latest.estimated else 0.05) * sighting.ahead_m
    if nearer_m > 0 and track.closing_m_s is None and sighting.ahead_m > 3 and sighting.top_m - sighting.bottom_m > 0.5:
        slack_m += FASTEST_CLOSING_M_S * min(t_s - track.seen_s, 0.1)
    aside_m = max(sighting.left_m - track.right_m, track.left_m - sighting.right_m, 0)
    differences = 0.2 * (track.kind != sighting.kind) + 0.1 * min(abs(sighting.middle_m - track.middle_m), 1)
    if track.ahead_m < 2 and sighting.top_m - 0.3 > track.latest.top_m < 0.45 and track.kind == "obstacle":
        return 1.0  # A dog's head, say, passing over a remembered box.
    return abs(nearer_m) / slack_m + aside_m / (0.25 + 0.05 * sighting.ahead_m) + differences


def _are_one(older: Track, newer: Track, t_s: float) -> bool:
    """A thing that was seen in pieces for a while, or a flight whose steps were taken one by one."""
    if not older.confirmed or older.kind != newer.kind or older.is_companion or newer.is_companion:
        return False
    apart_m = abs(older.ahead_m - newer.ahead_m)
    if older.kind in (*EDGE_KINDS, "road"):
        return newer.confirmed and apart_m < 0.7
    touching = min(older.right_m, newer.right_m) > max(older.left_m, newer.left_m)
    return touching and apart_m < 0.15 and min(older.seen_s, newer.seen_s) < t_s == max(older.seen_s, newer.seen_s)


def _is_rest_of(track: Track, sighting: Sighting) -> bool:
    """Higher stairs, or the lower level past an edge, seen after the edge itself has left the view."""
    if track.vehicle and abs(sighting.ahead_m - track.ahead_m) < 1:
        return sighting.kind == "obstacle"
    if not track.confirmed or 0.5 < sighting.ahead_m < track.ahead_m - 0.3 or sighting.ahead_m < track.ahead_m - 0.7:
        return False
    if track.kind == "drop" and sighting.kind == "road":
        return sighting.clipped
    if track.kind == "drop":
        return sighting.kind == "drop" and sighting.ahead_m < max(track.ahead_m + 1, 2.0) + sighting.clipped
    rising = track.form == "stairs" and track.kind == "step_up"
    return rising and _family(sighting.kind) == "standing" and sighting.label not in ("person", "dog")


def _remembered(track: Track, t_s: float, survey: Survey | None, motion: Motion) -> bool:
    unseen_s = t_s - track.seen_s
    if track.latest.estimated or track.latest.beside or track.kind == "road":
        return unseen_s < (REMEMBER_S["road"] if track.confirmed else 0.15)
    if survey and (not track.confirmed or _shown_gone(track, survey)):
        track.missed_in_view += 1
    if not track.confirmed:
        return unseen_s < 0.2 and track.missed_in_view <= (track.kind in EDGE_KINDS)
    if track.is_companion:
        return unseen_s < ADRIFT_S
    brief = track.measured_s - track.born_s < 0.2 or track.latest.ahead_m > REMEMBER_WITHIN_M
    if brief or track.missed_in_view >= 3:
        return unseen_s < FORGET_IN_VIEW_S
    # With no speed to go by, a thing that may long have been passed is let go, unless it could be
    # what has blinded the depth.
    adrift = track.kind == "obstacle" and not motion.measured and (track.closing_m_s or 0) < 0.3
    adrift &= not _is_blinded(survey)
    return unseen_s < (ADRIFT_S if adrift else REMEMBER_S[track.kind])


def _is_blinded(survey: Survey | None) -> bool:
    """As depth is by a thing too close to measure."""
    return survey is None or bool(survey.known.mean() < 0.35)


def _shown_gone(track: Track, survey: Survey) -> bool:
    """Whether the place where it should be is in view, with nothing there."""
    if track.form == "stairs" and track.kind == "step_up" and track.ahead_m < survey.nearest_ground_m + 1.2:
        return False
    if track.kind == "drop" and survey.falls_away(track.middle_m, track.ahead_m):
        return False  # A cane can hide enough of an edge for it not to be sighted.
    low = track.kind in EDGE_KINDS or track.latest.top_m < 0.45
    if low:
        in_view = survey.ground.firm and track.ahead_m > survey.nearest_ground_m + 0.7
        return in_view or (abs(track.middle_m) > 0.9 and track.ahead_m > survey.nearest_ground_m)
    pose, latest = survey.ground.pose, track.latest
    on_axis_m = pose.height_m + track.ahead_m * float(pose.up[2])
    height_m = min(max(on_axis_m, latest.bottom_m + 0.03), latest.top_m - 0.03)
    return survey.sees_through((track.middle_m, track.ahead_m, height_m)) or (
        track.ahead_m > 4 and track.kind == "obstacle"
    )


def _still_ahead(track: Track, survey: Survey | None) -> bool:
    if survey and track.kind in EDGE_KINDS and track.confirmed and track.ahead_m < UNREACHED_M:
        # While the level in view differs from the one underfoot, the edge between them is still to come.
        rise_m = survey.ground.offset_m * (1 if track.kind == "step_up" else -1)
        # With no ground in view, nothing shows that a drop has been stepped off.
        unproven = track.kind == "drop" and survey.ground.state != "seen"
        if (rise_m > SAME_LEVEL_M and track.form != "stairs") or unproven:
            track.ahead_m = UNREACHED_M
    if track.kind == "obstacle" and track.latest.ahead_m < 1 and track.tallest_m > 0.9 and _is_blinded(survey):
        track.ahead_m = max(track.ahead_m, min(UNREACHED_M, track.latest.ahead_m))
    return track.ahead_m > PASSED_AT_M and min(abs(track.left_m), abs(track.right_m)) < 8
