import numpy as np
import pytest

from assistive.simulation.scenarios import CLEAR, FLAT, HAZARDS, Scenario
from assistive.simulation.scoring import score_walk
from assistive.simulation.world import Box
from helpers import kinds, scenes, walk_toward


def world_m(moment):
    view = moment.view
    return np.tensordot(view.camera_axes, view.lens.rays(), 1) * view.depth_m + view.position_m[:, None, None]


@pytest.mark.parametrize("name", [make.__name__ for make in HAZARDS])
def test_each_hazard_is_warned_of_early_rightly_and_to_the_end(name):
    score = score_walk(walk_toward(name, fps=15, cane=True))
    assert score.warned_at_m >= 2.6 and score.held and not score.wrong_kinds
    assert np.median(score.distance_errors_m) < 0.15


@pytest.mark.parametrize("name", [make.__name__ for make in CLEAR])
def test_clear_walks_are_silent_even_with_a_dog(name):
    assert score_walk(walk_toward(name, fps=15, dog=True, pitch_deg=20)).false_alarms == 0


@pytest.mark.parametrize(
    ("name", "form"), [("kerb_up", "kerb"), ("stairs_up", "stairs"), ("kerb_down", "kerb"), ("stairs_down", "stairs")]
)
def test_a_kerb_is_told_from_stairs(name, form):
    *_, (_, scene) = scenes(walk_toward(name, fps=15, pitch_deg=24))
    assert [hazard.form for hazard in scene.hazards] == [form]


def test_a_platform_edge_is_never_called_stairs_or_a_kerb():
    walk = walk_toward("platform_edge", fps=15, pitch_deg=24)
    assert {hazard.form for _, scene in scenes(walk) for hazard in scene.hazards} == {None}


def test_bearing_is_to_the_part_in_the_corridor():
    wall = Scenario("obstacle", [FLAT, Box.spanning("wall", (0.1, 5), (2, 2.2), (0, 2))])
    _, scene = next(scenes(walk_toward(wall, sway=0)))
    assert scene.hazards[0].bearing_deg == pytest.approx(np.degrees(np.arctan(0.25 / 2)), abs=1.5)


@pytest.mark.parametrize("reads_as", [0, 65535, 12000])
def test_a_shiny_patch_is_not_a_drop(reads_as):
    def shine(depth, moment):
        x, y, _ = world_m(moment)
        depth[(np.abs(x) < 0.7) & (np.abs(y - 4) < 0.4)] = reads_as

    assert not any(scene.hazards for _, scene in scenes(walk_toward("open_ground", longest_s=3, fps=15), shine))


def test_an_open_manhole_is_a_drop():
    spans = [((-9, 9), (-9, 4)), ((-9, 9), (4.7, 40)), ((-9, -0.35), (4, 4.7)), ((0.35, 9), (4, 4.7))]
    hole = Scenario("drop", [Box.spanning("sidewalk", x, y, (-3, 0)) for x, y in spans])
    score = score_walk(walk_toward(hole, at_m=4, fps=15))
    assert score.warned_at_m > 2.6 and score.held


def test_glare_over_the_corridor_is_never_clear():
    def glare(depth, moment):
        depth[:, 70:142] = 0

    for _, scene in scenes(walk_toward("open_ground", longest_s=0.5), glare):
        assert scene.cannot_see and not scene.hazards and scene.free_path_deg is None


def test_a_phantom_in_one_frame_is_ignored():
    def phantom(depth, moment):
        if round(moment.frame.t_s * 15) % 4 == 3:
            depth[40:80, 90:120] = 1500

    assert not any(scene.hazards for _, scene in scenes(walk_toward("open_ground", longest_s=2, fps=15), phantom))


def test_a_thing_too_close_to_measure_keeps_its_warning():
    def too_close(depth, moment):
        depth[depth < 800] = 0

    walk = walk_toward("wall", at_m=3, stop_s=(2.2, 99), longest_s=5, fps=15)
    assert all(kinds(scene) == {"obstacle"} for _, scene in scenes(walk, too_close))
