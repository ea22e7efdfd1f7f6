import subprocess
import sys

import numpy as np
import pytest

from helpers import assistive, read_frames, read_wav


def test_the_wearable_never_imports_torch_and_help_imports_no_arrays():
    code = (
        "import sys, assistive.cli; assert 'numpy' not in sys.modules;"
        "import assistive.replay.run, assistive.live.wearable; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("command", ["replay", "segment"])
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing", None, "no such file"),
        ("folder", "folder", "no photos"),
        ("empty.mp4", b"", "empty"),
        ("junk.mp4", b"junk" * 500, "not a readable video"),
        ("junk.png", b"\x89PNG\r\n\x1a\n" + b"junk" * 50, "not a readable picture"),
        ("junk.bag", b"junk" * 500, "not a readable RealSense"),
        ("junk.db3", b"junk" * 500, "not a readable RealSense"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(tmp_path, command, name, content, cause):
    if content == "folder":
        (tmp_path / name).mkdir()
    elif content is not None:
        (tmp_path / name).write_bytes(content)
    result = assistive(command, tmp_path / name, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    assert name in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"), [("sound: {volum: 3}", "sound.volum"), ("body: {range_m: 40}", "body.range_m"), ("a: [", "YAML")]
)
def test_bad_settings_name_the_key(tmp_path, wall_walk, text, cause):
    (tmp_path / "settings.yaml").write_text(text)
    result = assistive("replay", wall_walk, "--out", tmp_path / "out", "--settings", tmp_path / "settings.yaml")
    assert result.returncode == 1 and cause in result.stderr


def test_the_demo_warns_of_its_three_hazards_and_says_where_its_output_is(tmp_path):
    result = assistive("demo", "--out", tmp_path)
    assert str(tmp_path / "audio.wav") in result.stdout and str(tmp_path / "review.mp4") in result.stdout
    spoken = [cue["name"] for frame in read_frames(tmp_path) for cue in frame["cues"] if cue["text"]]
    hazards = [name for name in spoken if name in ("overhead", "obstacle", "drop", "step_up", "vehicle")]
    assert list(dict.fromkeys(hazards)) == ["overhead", "obstacle", "drop"]


def test_the_tutorial_is_written_and_never_over_a_file(tmp_path):
    assert assistive("sounds", "--out", tmp_path / "lesson.wav").returncode == 0
    samples, rate_hz = read_wav(tmp_path / "lesson.wav")
    assert len(samples) > 30 * rate_hz and 0.2 < np.abs(samples).max() < 0.9
    assert "already exists" in assistive("sounds", "--out", tmp_path / "lesson.wav").stderr
