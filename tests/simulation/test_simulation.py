import json

import numpy as np
import pytest

from assistive.simulation.sensor import Sensor
from assistive.sources.opening import open_recording
from helpers import assistive, walk_toward


def test_rendered_ground_lies_where_the_true_pose_says():
    moment = next(walk_toward("open_ground", roll_deg=7).moments(colour=False))
    points_m = moment.truth.pose.to_ground(moment.view.lens.rays() * moment.view.depth_m)
    assert np.abs(points_m[2][moment.view.depth_m > 0]).max() < 1e-3


def test_noise_grows_with_distance_squared():
    def deviation_mm(distance_m):
        depth = Sensor(phantom_chance=0).measure(
            np.full((240, 424), np.float32(distance_m)), 212, np.random.default_rng(0)
        )
        return depth[(depth > 0) & (depth < 65535)].std()

    assert deviation_mm(4) / deviation_mm(2) == pytest.approx(4, rel=0.1)


def test_simulate_writes_the_same_walk_for_a_seed_and_never_over_another(tmp_path):
    options = ("--scenario", "kerb_down", "--seed", 3, "--width", 106)
    for name in "ab":
        assert assistive("simulate", "--out", tmp_path / name, *options).returncode == 0
    first, second = (tmp_path / name / "kerb_down-3" for name in "ab")
    assert (first / "depth/000009.png").read_bytes() == (second / "depth/000009.png").read_bytes()
    truth = [json.loads(line) for line in (first / "truth.jsonl").read_text().splitlines()]
    assert len(truth) == len(list(open_recording(first).frames())) == len(list((first / "labels").iterdir()))
    assert truth[-1]["hazards"][0]["kind"] == "drop"
    assert "already holds" in assistive("simulate", "--out", tmp_path / "a", *options).stderr
