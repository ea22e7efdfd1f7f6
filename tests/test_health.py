from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistive.health import HealthMonitor
from helpers import GREY, TWO_METRES, plain_frame

FAILURES = [
    ({"rgb": None}, "depth"), ({"rgb": GREY * 0 + 5}, "depth"), ({"rgb": GREY * 0 + 254}, "depth"),
    ({"depth": None}, "rgb"), ({"depth": TWO_METRES * 0}, "rgb"), ({"depth": TWO_METRES * 0 + 65535}, "rgb"),
    ({"rgb": None, "depth": None}, "none"),
]  # fmt: skip


def judged(frames):
    monitor = HealthMonitor()
    return [monitor.judge(frame) for frame in frames]


def first_s(healths, after_s, test):
    return next(h.frame.t_s for h in healths if h.frame.t_s >= after_s and test(h)) - after_s


@pytest.mark.parametrize("fps", [15, 30, 60])
@pytest.mark.parametrize(("failure", "mode"), FAILURES)
def test_a_failed_stream_changes_the_mode_and_is_told_in_time(failure, mode, fps):
    healths = judged(plain_frame(i / fps, fps=fps, **(failure if 1.5 <= i / fps < 3 else {})) for i in range(4 * fps))
    assert [mode for mode, _ in groupby(h.mode for h in healths)] == ["rgbd", mode, "rgbd"]
    assert first_s(healths, 1.5, lambda h: h.mode == mode) <= 0.15
    assert first_s(healths, 1.5, lambda h: h.told_lost == set(failure)) <= 0.375
    assert first_s(healths, 3.0, lambda h: h.mode == "rgbd") <= 0.15
    assert first_s(healths, 3.0, lambda h: not h.told_lost) <= 0.375


def test_a_repeated_frame_is_frozen_but_a_still_scene_is_not():
    still = [plain_frame(i / 30) for i in range(60)]
    assert {h.mode for h in judged(still)} == {"rgbd"}
    frozen = judged(replace(frame, depth=still[min(i, 30)].depth) for i, frame in enumerate(still))
    assert first_s(frozen, 1.0, lambda h: h.mode == "rgb") <= 0.15


def test_a_stream_that_is_slower_than_the_other_is_not_lost_between_its_frames():
    camera = plain_frame(0).camera.with_periods({"rgb": 1 / 6, "depth": 1 / 30})
    frames = (replace(plain_frame(i / 30, None if i % 5 else GREY), camera=camera) for i in range(60))
    assert {h.mode for h in judged(frames)} == {"rgbd"}


def test_a_dark_first_frame_is_not_announced():
    assert not any(h.told_lost for h in judged(plain_frame(i / 15, GREY * (i > 0), fps=15) for i in range(20)))


@given(on=st.integers(1, 25), off=st.integers(1, 25))
def test_a_flickering_stream_does_not_chatter(on, off):
    healths = judged(plain_frame(i / 30, depth=TWO_METRES if i % (on + off) < on else None) for i in range(300))
    assert len(list(groupby(h.mode for h in healths))) <= 4
    assert len(list(groupby(h.told_lost for h in healths))) <= 4
    assert sum(h.new_depth is not None for h in healths) == sum(i % (on + off) < on for i in range(300))
