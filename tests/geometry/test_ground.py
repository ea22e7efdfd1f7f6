from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistive.geometry.pose import Pose
from assistive.guide import Perceiver
from assistive.settings import Body
from assistive.simulation.scenarios import FLAT, Scenario
from assistive.simulation.world import Box
from helpers import kinds, scenes, walk_toward


@settings(max_examples=15)
@given(height_m=st.floats(0.5, 1.9), pitch_deg=st.floats(8, 32), roll_deg=st.floats(-12, 12))
def test_the_pose_is_found_and_followed_through_the_sway(height_m, pitch_deg, roll_deg):
    walk = walk_toward("things_beside", longest_s=0.7, camera_height_m=height_m, pitch_deg=pitch_deg, roll_deg=roll_deg)
    for truth, scene in scenes(walk):
        pose = scene.ground.pose
        assert pose.height_m == pytest.approx(truth.pose.height_m, abs=0.07)
        assert (pose.pitch_deg, pose.roll_deg) == pytest.approx((truth.pose.pitch_deg, truth.pose.roll_deg), abs=3)


@pytest.mark.parametrize("name", ["wall", "platform_edge", "stairs_down", "kerb_down", "kerb_up", "table"])
def test_other_surfaces_never_become_the_ground(name):
    table = Scenario("obstacle", [FLAT, Box.spanning("other", (-1.5, 1.5), (3, 5.5), (0.7, 0.75))])
    for truth, scene in scenes(walk_toward(table if name == "table" else name, at_m=3, pitch_deg=22)):
        assert scene.ground.pose.height_m == pytest.approx(truth.pose.height_m, abs=0.08)


def test_with_no_floor_the_ground_is_unknown_and_near_things_still_warn():
    truth, scene = next(scenes(walk_toward("wall", at_m=1.2, pitch_deg=0, seed=4)))
    assert scene.ground.state == "unknown" and kinds(scene) == {"obstacle"}
    assert scene.hazards[0].distance_m == pytest.approx(truth.distance_m, abs=0.15)


def test_an_imu_gives_the_tilt_when_no_floor_does():
    frame = next(walk_toward("wall", at_m=0.6, pitch_deg=25, sway=0).moments(colour=False)).frame
    scene = Perceiver(Body(), None).perceive(replace(frame, up=Pose.from_angles(1, 25).up)).scene
    assert scene.ground.pose.pitch_deg == pytest.approx(25)
    assert scene.hazards[0].distance_m == pytest.approx(0.6, abs=0.05)
