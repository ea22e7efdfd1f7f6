import json
import shutil
import signal
import subprocess
import sys
import time

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistive.errors import InputError
from assistive.replay.comparison import comparison_lines
from assistive.replay.events import Spell
from assistive.replay.expectations import read_expected
from helpers import COMMAND, ROOT, assistive, read_frames, read_wav


def test_a_time_range_keeps_the_recordings_times_and_scores_only_what_is_in_it(wall_walk, tmp_path):
    (tmp_path / "list.txt").write_text("3-3.5 obstacle\n0-1 drop\n")
    options = ("replay", wall_walk, "--out", tmp_path, "--no-report", "--expect", tmp_path / "list.txt")
    result = assistive(*options, "--start", 2, "--end", 3.4)
    frames, (samples, rate_hz) = read_frames(tmp_path), read_wav(tmp_path / "audio.wav")
    assert result.returncode == 0 and "Found 1 of 1" in result.stdout
    assert (frames[0]["t"], frames[-1]["t"]) == (2, 3.4) and 1.4 < len(samples) / rate_hz < 3
    result = assistive(*options, "--no-network")
    assert result.returncode == 1 and "missed drop from 0.00 to 1.00 s" in result.stderr
    assert "after its end" in assistive(*options, "--start", 9).stderr


@pytest.mark.parametrize(
    "text",
    [
        "62.5-65 step_up",
        "\ufeff# kerb\r\n\r\n62.5\t65\tStep up\r\n",
        'start;end;kind\n"62.5";65;step-up;\n;;',
        "1:02.5 to 1:05 step_up # kerb",
    ],
)
def test_a_list_of_hazards_is_read_as_people_type_it(tmp_path, text):
    (tmp_path / "list.txt").write_text(text)
    assert read_expected(tmp_path / "list.txt") == [Spell("step_up", 62.5, 65)]


@pytest.mark.parametrize(
    ("line", "cause"), [("1,5-2 drop", "expected a line"), ("1-2 kerb", "not one of"), ("3-2 drop", "ends before")]
)
def test_a_doubtful_line_is_refused_by_its_number(tmp_path, line, cause):
    (tmp_path / "list.txt").write_text(f"0-1 drop\n{line}")
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_expected(tmp_path / "list.txt")


def test_a_days_folder_gets_an_index_and_one_bad_file_stops_no_other(wall_walk, tmp_path):
    day = tmp_path / "day"
    for name in ("walk", "<i>#1"):
        shutil.copytree(wall_walk, day / name)
    (day / "walk.mp4").write_bytes(b"junk")
    (day / "notes.txt").write_text("stray")
    result = assistive("replay", day, "--out", tmp_path / "out", "--jobs", 2, "--end", 0.5)
    assert result.returncode == 1 and result.stderr.startswith("assistive: walk-2: ")
    assert read_frames(tmp_path / "out/walk") == read_frames(tmp_path / "out/<i>#1")
    page = (tmp_path / "out/index.html").read_text()
    assert "./%3Ci%3E%231/report.html" in page and "<i>" not in page and "not a readable video" in page
    assert assistive("compare", tmp_path / "out", tmp_path / "out").stdout.count("0 gained, 0 lost, 0 moved") == 2


def written_run(folder, spells):
    folder.mkdir(exist_ok=True)
    with (folder / "frames.jsonl").open("w") as lines:
        for tick in range(200):
            hazards = [
                {"kind": kind, "label": None, "distance_m": 2} for kind, start, end in spells if start <= tick <= end
            ]
            print(json.dumps({"t": tick / 10, "mode": "rgbd", "hazards": hazards, "cues": []}), file=lines)
    return folder


def test_a_comparison_lists_what_was_gained_lost_and_moved(tmp_path):
    old = written_run(tmp_path / "old", [("drop", 10, 30), ("obstacle", 50, 60), ("overhead", 100, 120)])
    new = written_run(tmp_path / "new", [("drop", 15, 30), ("obstacle", 150, 160), ("overhead", 101, 120)])
    assert list(comparison_lines(old, new)) == [
        "Gained: obstacle from 15.00 to 16.00 s",
        "Lost: obstacle from 5.00 to 6.00 s",
        "Moved: drop from 1.00 to 3.00 s now starts 0.50 s later",
        "1 gained, 1 lost, 1 moved, 1 the same.",
    ]


def test_folders_of_runs_compare_by_name_beside_a_single_run(tmp_path):
    old, new = written_run(tmp_path / "old", []), tmp_path / "new"
    new.mkdir()
    written_run(old / "park", [("drop", 10, 30)])
    written_run(new / "park", [])
    assert list(comparison_lines(old, new))[:2] == ["park:", "  Lost: drop from 1.00 to 3.00 s"]


@given(st.lists(st.tuples(st.sampled_from(["drop", "road"]), st.integers(0, 199), st.integers(0, 199)), max_size=8))
def test_a_run_differs_in_nothing_from_itself(tmp_path_factory, spells):
    run = written_run(tmp_path_factory.getbasetemp() / "same", spells)
    assert next(comparison_lines(run, run)).startswith("0 gained, 0 lost, 0 moved")


def test_ctrl_c_leaves_output_that_opens(wall_walk, tmp_path):
    walk = shutil.copytree(wall_walk, tmp_path / "long")
    for stream, suffix in (("rgb", "jpg"), ("depth", "png")):
        (walk / f"{stream}.txt").write_text("".join(f"{n / 15} {stream}/{n % 60:06d}.{suffix}\n" for n in range(9000)))
    process, lines = (
        subprocess.Popen([COMMAND, "replay", walk, "--out", tmp_path], stderr=subprocess.PIPE),
        tmp_path / "frames.jsonl",
    )
    while process.poll() is None and not (lines.exists() and lines.stat().st_size):
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert b"Ctrl-C" in process.communicate(timeout=60)[1] and process.returncode == 1
    assert json.loads((tmp_path / "summary.json").read_text())["frames"] == len(read_frames(tmp_path)) < 9000
    with av.open(str(tmp_path / "review.mp4")) as video:
        assert video.streams.video[0].frames >= len(read_frames(tmp_path))
    assert "Incomplete" in (tmp_path / "report.html").read_text() and len(read_wav(tmp_path / "audio.wav")[0])


def test_a_list_torn_by_a_power_cut_gives_every_whole_line(wall_walk, tmp_path):
    with (shutil.copytree(wall_walk, tmp_path / "walk") / "depth.txt").open("ab") as listing:
        listing.write(b"4.0\0\0\0\0")
    result = assistive("replay", tmp_path / "walk", "--out", tmp_path, "--no-report", "--no-network")
    assert result.returncode == 1 and "line 61" in result.stderr and len(read_frames(tmp_path)) == 60


def test_the_python_example_prints_the_warning(wall_walk):
    printed = subprocess.check_output([sys.executable, ROOT / "examples/print_warnings.py", wall_walk], text=True)
    assert "'ready'" in printed and "ahead'; obstacle at 3." in printed


def test_bench_times_each_stage_mode_and_backend_beside_a_peer(wall_walk):
    result = assistive("bench", wall_walk, "--frames", 10, "--peer", ROOT / "assistive/network/wearable.onnx")
    assert result.stdout.count("| Stage | rgbd | rgb | depth |") == result.stdout.count("| whole step |") == 2
    assert "times as fast" in result.stdout, result.stderr
