from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest

from assistive.classes import CLASSES, THINGS
from assistive.cues.phrases import hazard_words
from assistive.guide import Perceiver
from assistive.network.grouping import Instance
from assistive.network.segmenter import ModelInfo, Segments
from assistive.settings import Body, Sound
from assistive.simulation.scenarios import FLAT, Scenario
from assistive.simulation.scoring import score_walk
from assistive.simulation.walk import seeded_walk
from assistive.simulation.world import Box
from helpers import kinds, scenes, walk_toward

INFO = ModelInfo(classes=CLASSES, things=THINGS, input_size=(384, 288), named=CLASSES, named_without_colour=())


def true_segments(frame, view):
    """The simulator's own labels, so that these tests judge the scene and not the weights."""
    class_ids, depth_m = (
        cv2.resize(x, (106, 60), interpolation=cv2.INTER_NEAREST) for x in (view.class_ids(), view.depth_m)
    )
    things = [class_id for class_id in np.unique(class_ids) if CLASSES[class_id] in THINGS]
    numbers = sum(((class_ids == c) * n for n, c in enumerate(things, 1)), np.zeros_like(class_ids))
    return Segments(
        frame.t_s, view.lens.resized(106, 60), INFO, True, np.eye(len(CLASSES), dtype=np.float32)[class_ids],
        class_ids, numbers, [Instance(int(c), 0.9) for c in things], depth_m * bool(frame.depth),
    )  # fmt: skip


def named_scenes(walk):
    return list(scenes(walk, network=true_segments, colour=True))


def sidewalk_then_road(x_m, y_m):
    return [Box.spanning("road", (-20, 20), (-20, 60), (-1, -0.005)), Box.spanning("sidewalk", x_m, y_m, (-1, 0))]


@pytest.mark.parametrize("colour", [False, True])
def test_walking_and_standing_are_told_apart(colour):
    seen = list(scenes(walk_toward("things_beside", stop_s=(2.5, 4.5), longest_s=6.5, fps=15), colour=colour))
    speeds = {round(scene.t_s, 1): scene.motion.speed_m_s for _, scene in seen}
    assert speeds[1.6] == pytest.approx(1.3, abs=0.3) and speeds[4.0] < 0.2 and speeds[6.2] > 0.9


def test_a_turn_is_measured():
    turning = [scene for _, scene in scenes(walk_toward("things_beside", turn_deg=-35, longest_s=0.9), colour=True)]
    assert np.degrees(turning[-1].motion.turn_rad_s) == pytest.approx(35, abs=10)


@pytest.mark.parametrize("name", ["kerb_down", "kerb_up", "box", "overhead"])
def test_a_hazard_out_of_view_is_remembered_while_the_wearer_stands_before_it(name):
    *_, (truth, scene) = scenes(walk_toward(name, at_m=4, stop_s=(2.7, 99), longest_s=9, fps=15))
    assert kinds(scene) == {truth.kind}
    assert scene.hazards[0].distance_m == pytest.approx(truth.distance_m, abs=0.5)


@pytest.mark.parametrize(
    ("name", "seed"), [("platform_edge", 9005), ("pole", 9010), ("overhead", 9005)], ids=["cane", "false turn", "dog"]
)
def test_the_wearers_own_aid_neither_ends_a_warning_nor_adds_one(name, seed):
    score = score_walk(seeded_walk(name, seed, 424))
    assert score.warned_at_m > 2.6 and score.held and not score.wrong_kinds


def test_a_kerb_is_forgotten_once_it_is_passed():
    walk = walk_toward("kerb_down", at_m=3.5, fps=15, longest_s=5)
    *_, (_, scene) = scenes(replace(walk, scenario=replace(walk.scenario, kind=None)))
    assert not scene.hazards


def test_a_pole_beyond_the_dog_still_warns_and_keeps_its_identity():
    seen = [
        scene for truth, scene in scenes(walk_toward("pole", dog=True, pitch_deg=22)) if 1.5 < truth.distance_m < 3.3
    ]
    assert len({hazard.track for scene in seen for hazard in scene.hazards}) == 1
    assert seen[-1].hazards[0].contact_s == pytest.approx(1.5 / 1.3, abs=0.25)


def test_a_person_ahead_who_stops_becomes_a_hazard():
    walk, perceiver = walk_toward("person_ahead", longest_s=2, seed=3), Perceiver(Body(), None)
    keeping_pace = [perceiver.perceive(moment.frame).scene for moment in walk.moments(colour=False)]
    stopped = replace(walk, scenario=replace(walk.scenario, movers=[(box, 0) for box, _ in walk.scenario.movers]))
    for moment in replace(stopped, longest_s=0.6).moments(colour=False):
        t_s = moment.frame.t_s + 2
        scene = perceiver.perceive(replace(moment.frame, t_s=t_s, depth=replace(moment.frame.depth, t_s=t_s))).scene
    assert not keeping_pace[-1].hazards and kinds(scene) == {"obstacle"}


def test_a_parked_car_is_a_named_obstacle_and_an_oncoming_one_a_vehicle():
    parked = Scenario("obstacle", [FLAT, Box.spanning("car", (-0.8, 0.9), (5, 9), (0.2, 1.4))])
    for walk, kind in ((walk_toward(parked, fps=15), "obstacle"), (walk_toward("oncoming_vehicle"), "vehicle")):
        assert {(h.kind, h.label) for _, scene in named_scenes(walk) for h in scene.hazards} == {(kind, "car")}


def test_a_person_beside_the_path_is_placed_but_is_no_hazard():
    beside = Scenario(None, [FLAT, Box.spanning("person", (-1.7, -1.3), (3, 3.3), (0, 1.7))])
    _, scene = named_scenes(walk_toward(beside, longest_s=0.1, sway=0, speed_m_s=0.01))[-1]
    assert not scene.hazards and scene.things[0].label == "person"
    assert (scene.things[0].distance_m, scene.things[0].bearing_deg) == pytest.approx((3.3, -27), rel=0.1)


def test_the_road_is_warned_of_where_a_flush_sidewalk_ends():
    seen = named_scenes(walk_toward(Scenario("road", sidewalk_then_road((-9, 9), (-9, 5))), fps=15, pitch_deg=22))
    assert seen[0][1].surface == "sidewalk" and seen[-1][1].surface == "road"
    for truth, scene in seen:
        if 0.5 < truth.distance_m < 3.2:
            assert kinds(scene) == {"road"} and scene.hazards[0].distance_m == pytest.approx(truth.distance_m, abs=0.4)


def test_the_free_path_goes_round_a_thing_on_the_side_away_from_the_road():
    boxes = [*sidewalk_then_road((-9, 0.5), (-9, 40)), Box.spanning("other", (-0.2, 0.2), (2.5, 2.9), (0, 1))]
    assert named_scenes(walk_toward(Scenario(None, boxes), longest_s=0.2))[-1][1].free_path_deg < -8
    boxes.append(Box.spanning("wall", (-5, -0.2), (1.7, 2.9), (0, 2)))
    assert named_scenes(walk_toward(Scenario(None, boxes), longest_s=0.2))[-1][1].free_path_deg is None


def test_with_colour_alone_distance_is_estimated_from_the_last_known_pose():
    def lose_depth(depth, moment):
        depth *= moment.frame.t_s < 0.7

    walk = walk_toward("standing_person", at_m=6, camera_height_m=1.1, pitch_deg=10, longest_s=2.8, fps=15)
    *_, (truth, scene) = scenes(walk, lose_depth, true_segments, colour=True)
    assert scene.mode == "rgb" and [(h.label, h.estimated) for h in scene.hazards] == [("person", True)]
    assert scene.hazards[0].distance_m == pytest.approx(truth.distance_m, rel=0.2)


@dataclass
class Crossing:
    """A wearer who stands, and someone who walks across until they are straight ahead."""

    right_m_s: float

    def moments(self, colour):
        for t_s in np.linspace(0, 0.8, 25).tolist():
            right_m = self.right_m_s * (t_s - 0.8)
            person = Box.spanning("person", (right_m - 0.25, right_m + 0.25), (2, 2.3), (0, 1.7))
            walk = walk_toward(Scenario(None, [FLAT, person]), pitch_deg=15, sway=0, speed_m_s=0.01)
            moment = next(walk.moments(colour=colour))
            frame = replace(moment.frame, t_s=t_s, rgb=replace(moment.frame.rgb, t_s=t_s), depth=None)
            yield replace(moment, frame=frame, truth=right_m)


@pytest.mark.parametrize("right_m_s", [-1.8, 1.8])
def test_someone_crossing_is_warned_of_in_time_and_placed_where_they_are(right_m_s):
    seen = named_scenes(Crossing(right_m_s))
    assert all(bool(scene.hazards) == (abs(right_m) < 0.5) for right_m, scene in seen if not 0.35 < abs(right_m) < 0.8)
    assert hazard_words(seen[-1][1].hazards[0], Sound(), THINGS) == ("person", "ahead")


def test_a_human_guide_half_a_step_ahead_is_no_obstacle():
    guide = Scenario(None, [FLAT], movers=[(Box.spanning("person", (-0.6, -0.12), (0.5, 0.8), (0, 1.75)), np.nan)])
    assert not any(scene.hazards for _, scene in scenes(walk_toward(guide, longest_s=4, fps=15)) if scene.t_s > 1)


def test_a_post_that_the_network_calls_a_person_is_not_named():
    post = Scenario("obstacle", [FLAT, Box.spanning("person", (0, 0.08), (2.5, 2.58), (0, 1.2))])
    assert {h.label for _, scene in named_scenes(walk_toward(post, longest_s=0.5)) for h in scene.hazards} == {None}
