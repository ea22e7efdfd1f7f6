import json
import shutil
from itertools import groupby

import av
import cv2
import numpy as np
import pytest

from assistive.classes import CLASSES
from helpers import assistive, read_frames, read_wav


def replayed(source, out, *options):
    result = assistive("replay", source, "--out", out, *options)
    assert result.returncode == 0 and not result.stderr, result.stderr
    return read_frames(out)


def test_replay_writes_every_output_and_the_same_again_without_losing_the_first(wall_walk, tmp_path):
    frames = replayed(wall_walk, tmp_path)
    assert len(frames) == 60 and frames[-1]["hazards"][0]["distance_m"] == pytest.approx(6.5 - 1.3 * 59 / 15, abs=0.15)
    samples, rate_hz = read_wav(tmp_path / "audio.wav")
    warned_s = next(frame["t"] for frame in frames for cue in frame["cues"] if cue["name"] == "obstacle")
    assert np.abs(samples[int(warned_s * rate_hz) :][: rate_hz // 50]).max() > 0.1 and np.abs(samples).max() < 0.9
    assert json.loads((tmp_path / "summary.json").read_text())["step_ms"].keys() == {"p50", "p95"}
    with av.open(str(tmp_path / "review.mp4")) as video:
        assert video.streams.video[0].frames >= 60
        assert max(np.abs(frame.to_ndarray()).max() for frame in video.decode(audio=0)) > 0.1
    assert wall_walk.name in (tmp_path / "report.html").read_text("utf-8")

    replayed(wall_walk, tmp_path, "--no-report")
    assert not (tmp_path / "review.mp4").exists()
    for name in ("frames.jsonl", "audio.wav"):
        assert (tmp_path / name).read_bytes() == (tmp_path / "earlier/1" / name).read_bytes()


def check_drop(frames, stream, mode):
    changes = [(mode, next(group)["t"]) for mode, group in groupby(frames, lambda frame: frame["mode"])][-2:]
    assert [mode for mode, _ in changes] == [mode, "rgbd"]
    assert 1.5 <= changes[0][1] <= 1.65 and 3 <= changes[1][1] <= 3.15
    told = [(cue["name"], frame["t"]) for frame in frames for cue in frame["cues"] if cue["name"].startswith(stream)]
    assert [name for name, _ in told] == [f"{stream}_lost", f"{stream}_back"]
    assert told[0][1] <= 1.875 and told[1][1] <= 3.375


@pytest.mark.parametrize(("stream", "mode"), [("rgb", "depth"), ("depth", "rgb")])
def test_a_dropped_stream_switches_is_announced_and_recovers(wall_walk, tmp_path, stream, mode):
    check_drop(replayed(wall_walk, tmp_path, "--no-report", "--drop", f"{stream}:1.5-3.0"), stream, mode)


@pytest.mark.parametrize(("stream", "mode"), [("rgb", "depth"), ("depth", "rgb")])
def test_the_same_on_a_real_walk(shared_data, tmp_path, stream, mode):
    frames = replayed(shared_data / "walks/lab_floor", tmp_path, "--no-report", "--drop", f"{stream}:1.5-3.0")
    check_drop(frames, stream, mode)


def test_a_cut_recording_gives_what_can_be_read_and_says_where_it_broke(wall_walk, tmp_path):
    walk = shutil.copytree(wall_walk, tmp_path / "<b>walk")
    (walk / "depth/000030.png").write_bytes((walk / "depth/000030.png").read_bytes()[:200])
    result = assistive("replay", walk, "--out", tmp_path / "out")
    assert result.returncode == 1 and "000030.png" in result.stderr and "1.93 s" in result.stderr
    assert len(result.stderr.splitlines()) == 1 and len(read_frames(tmp_path / "out")) == 30
    assert "<b>" not in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["walks/d435_wall.bag", "walks/lab_floor", "walks/tum_desk", "stills/wet_skate_park"])
def test_real_level_ground_has_no_steps_and_no_road_warning(shared_data, tmp_path, name):
    frames = replayed(shared_data / name, tmp_path, "--no-report")
    assert {hazard["kind"] for frame in frames for hazard in frame["hazards"]} == {"obstacle"}


def test_the_office_walk_warns_of_its_wall(shared_data, tmp_path):
    frames = replayed(shared_data / "walks/office_depth_only", tmp_path, "--no-report")
    assert all(frame["hazards"] for frame in frames[-40:]) and frames[-1]["hazards"][0]["distance_m"] < 0.6
    assert not {hazard["kind"] for frame in frames for hazard in frame["hazards"]} & {"drop", "step_up"}
    assert [cue["name"] for frame in frames for cue in frame["cues"]].count("rgb_lost") == 1


@pytest.mark.parametrize("name", ["walks/pavement_1.mp4", "walks/pavement_2.mp4", "stills/gmrpd_2"])
def test_real_pavements_are_sidewalk_and_quiet(shared_data, tmp_path, name):
    frames = replayed(shared_data / name, tmp_path, "--no-report")
    assert np.mean([frame["surface"] == "sidewalk" for frame in frames]) >= 0.9
    assert sum(cue["name"] == "surface" for frame in frames for cue in frame["cues"]) <= 1
    samples, rate_hz = read_wav(tmp_path / "audio.wav")
    after_start = np.abs(samples[3 * rate_hz :]).max(1)
    sounding = [block.max() > 0.003 for block in np.array_split(after_start, len(after_start) // 320 + 1) if len(block)]
    assert sum(sounding) <= 0.15 * len(sounding)


@pytest.mark.parametrize("mode", ["rgbd", "rgb", "depth"])
def test_segment_writes_coco_panoptic(wall_walk, tmp_path, mode):
    assert assistive("segment", wall_walk, "--out", tmp_path, "--mode", mode).returncode == 0
    coco = json.loads((tmp_path / "panoptic.json").read_text())
    assert tuple(category["name"] for category in coco["categories"]) == CLASSES and len(coco["images"]) == 60
    annotation = coco["annotations"][7]
    ids = cv2.imread(str(tmp_path / "panoptic/000007.png")).astype(int) @ [65536, 256, 1]
    assert annotation["file_name"] == "000007.png" and ids.shape == (120, 212)
    areas = {segment["id"]: segment["area"] for segment in annotation["segments_info"]}
    assert areas == {number: (ids == number).sum() for number in np.unique(ids) if number}


def test_segment_keeps_each_photo_its_size_and_goes_on_past_a_bad_one(tmp_path):
    (tmp_path / "photos").mkdir()
    for name, shape in (("a.JPG", (90, 50, 3)), ("c.png", (40, 130, 4))):
        cv2.imwrite(str(tmp_path / "photos" / name), np.full(shape, 128, np.uint8))
    (tmp_path / "photos/b.jpg").write_bytes(b"junk")
    result = assistive("segment", tmp_path / "photos", "--out", tmp_path / "out")
    assert result.returncode == 1 and "b.jpg" in result.stderr
    assert [cv2.imread(str(tmp_path / f"out/panoptic/{stem}.png")).shape[:2] for stem in "ac"] == [(90, 50), (40, 130)]
    assert (
        "needs depth" in assistive("segment", tmp_path / "photos", "--out", tmp_path / "out", "--mode", "rgbd").stderr
    )
