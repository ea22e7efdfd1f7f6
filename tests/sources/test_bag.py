import numpy as np
import pytest

from assistive.errors import InputError
from assistive.sources.opening import open_recording
from assistive.sources.realsense import Gravity
from realsense_recording import SoftwareCamera, record


def test_every_frame_arrives_when_one_stream_freezes_and_then_ends(tmp_path):
    record(tmp_path / "walk.db3", range(1, 61), [*range(1, 21), *[20] * 10])
    recording = open_recording(tmp_path / "walk.db3")
    frames = list(recording.frames())
    assert [int(frame.depth.pixels[0, 0]) - 2000 for frame in frames] == list(range(1, 61))
    assert [frame.rgb.pixels[0, 0].tolist() for frame in frames if frame.rgb] == [[200, 100, n] for n in range(1, 21)]
    assert frames[-1].t_s == pytest.approx(59 / 30, abs=1e-3)
    assert recording.camera.depth_scale_m == pytest.approx(0.0005)
    assert (recording.camera.depth.fx, recording.camera.color.fx) == (50, 51)


def test_stopping_early_does_not_hang(tmp_path):
    record(tmp_path / "walk.db3", range(1, 41), range(1, 41))
    frames = open_recording(tmp_path / "walk.db3").frames()
    assert next(frames).t_s == 0
    frames.close()


def test_a_real_bag_gives_its_three_pictures(shared_data):
    frames = list(open_recording(shared_data / "walks/d435_wall.bag").frames())
    assert [(bool(frame.rgb), bool(frame.depth)) for frame in frames] == [(True, True), (False, True)]


def test_gravity_is_smoothed_and_goes_stale():
    gravity = Gravity()
    for tick in range(200):
        gravity.add(tick / 60, np.array([0, -9.8, 2 * np.sin(tick / 60 * 4 * np.pi)]))
    assert gravity.up(200 / 60) == pytest.approx([0, -1, 0], abs=0.04)
    assert gravity.up(10) is None


def test_yuyv_colour_beside_infrared_and_no_depth(tmp_path):
    yuyv = np.tile(np.array([[82, 90], [82, 240]], np.uint8), (48, 32, 1))  # Red.
    pictures = {"color": [(n, yuyv) for n in (1, 2, 3)], "infrared": [(n, yuyv[..., 0].copy()) for n in (1, 2, 3)]}
    SoftwareCamera({"color": "yuyv", "infrared": "y8"}).record(tmp_path / "walk.db3", pictures)
    frames = list(open_recording(tmp_path / "walk.db3").frames())
    assert len(frames) == 3 and frames[0].camera.streams == ("rgb",)
    assert frames[0].rgb.pixels[0, 0].tolist() == pytest.approx([255, 0, 0], abs=3)


def test_a_real_bag_that_is_cut_off_gives_its_first_pictures(shared_data, tmp_path):
    whole, frames = shared_data / "walks/d435_wall.bag", []
    (tmp_path / "cut.bag").write_bytes(whole.read_bytes()[:-100_000])
    with pytest.raises(InputError, match="cut off"):
        frames.extend(open_recording(tmp_path / "cut.bag").frames())
    assert np.array_equal(frames[0].depth.pixels, next(open_recording(whole).frames()).depth.pixels)
