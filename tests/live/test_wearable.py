import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rigged_run
from assistive.sound.tones import tone_samples
from helpers import assistive, read_frames
from rigged_run import perception_pid, running


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    rigged_run.save_views(folder)
    return folder


@pytest.fixture
def camera(ears, views):
    """Plugs in the software camera, and gives the folder of its faults."""
    return shutil.copytree(views, ears.folder, dirs_exist_ok=True)


def test_a_recording_is_heard_live_and_then_the_run_ends(ears, wall_walk):
    with running(ears, "run", "--source", wall_walk) as process:
        ears.wait_for(tone_samples("obstacle"))
        assert process.wait(30) == 0


def test_a_dead_or_hung_child_and_a_dead_sound_server_are_survived(ears, voice, camera):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(ears.folder / "notify"))
        systemd.settimeout(30)
        with running(ears, "run", NOTIFY_SOCKET=str(ears.folder / "notify")) as process:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            ears.wait_for(tone_samples("recovered"))
            for number in (signal.SIGKILL, signal.SIGSTOP):
                os.kill(perception_pid(process), number)
                ears.wait_for(tone_samples("fault"))
                ears.wait_for(tone_samples("recovered"))
            ears.stop()
            ears.start()
            ears.wait_for(tone_samples("recovered"))
            child = perception_pid(process)
    assert process.returncode == 0 and not Path(f"/proc/{child}").exists()


def test_a_frozen_stream_and_a_hung_network_are_told_and_depth_still_warns(ears, voice, camera):
    with running(ears, "run"):
        ears.wait_for(tone_samples("recovered"))
        (camera / "colour_frozen").touch()
        ears.wait_for(voice.clips["rgb_lost"])
        (camera / "colour_frozen").unlink()
        ears.wait_for(tone_samples("recovered"))
        (camera / "network_hangs").touch()
        ears.wait_for(tone_samples("fault"))
        (camera / "obstacle").touch()
        ears.wait_for(tone_samples("obstacle"))
        (camera / "network_hangs").unlink()
        ears.wait_for(voice.clips["network_back"])


def test_with_no_camera_it_says_so_again_and_again(ears, voice):
    with running(ears, "run") as process:
        ears.wait_for(voice.clips["camera_lost"])
        ears.wait_for(voice.clips["camera_lost"])
        assert process.poll() is None


def test_lost_earphones_are_told_on_another_output_and_taken_back(ears, voice, camera):
    earphones = ears.plug_in("bluez_sink.bone")
    ears.listen_to("bluez_sink.bone")
    with running(ears, "run"):
        ears.wait_for(tone_samples("recovered"))
        ears.listen_to("ears")
        ears.pactl("unload-module", earphones)
        ears.wait_for(voice.clips["earphones_lost"])
        ears.wait_for(voice.clips["earphones_lost"])
        ears.plug_in("bluez_sink.bone")
        ears.listen_to("bluez_sink.bone")
        (camera / "obstacle").touch()
        ears.wait_for(tone_samples("obstacle"))


def test_heat_and_a_missing_engine_are_told(ears, voice, camera):
    zone = camera / "sys/thermal/thermal_zone0"
    zone.mkdir(parents=True)
    for name, text in {"temp": "97000", "trip_point_0_type": "passive", "trip_point_0_temp": "99000"}.items():
        (zone / name).write_text(text)
    with running(ears, "run", PYTHONPATH=str(Path(__file__).parents[1] / "fake_gpu")):
        ears.wait_for(voice.clips["engine_lost"])
        ears.wait_for(voice.clips["too_hot"], 90)
        (zone / "temp").write_text("60000")
        ears.wait_for(voice.clips["cool_again"])


def test_bad_settings_are_an_error_in_a_terminal_and_the_defaults_at_boot(ears, voice, camera):
    (ears.folder / "settings.yaml").write_text("sound: {volum: 3}")
    options = ("run", "--settings", ears.folder / "settings.yaml")
    with running(ears, *options) as process:
        assert process.wait(30) == 1
    with running(ears, *options, NOTIFY_SOCKET=str(ears.folder / "notify")):
        ears.wait_for(voice.clips["settings_ignored"])


def test_the_tutorial_and_a_replay_play_live(ears, voice, wall_walk, tmp_path):
    with running(ears, "sounds"):
        ears.wait_for(voice.clips["lesson_cane"])
    with running(ears, "replay", wall_walk, "--out", tmp_path, "--no-report", "--start", 3, "--play") as process:
        ears.wait_for(tone_samples("obstacle"))
        assert process.wait(30) == 0


def test_a_recording_made_while_running_survives_a_kill(ears, camera, tmp_path):
    (camera / "obstacle").touch()
    listing = tmp_path / "walks/0001/depth.txt"
    with running(ears, "run", "--record", tmp_path / "walks") as process:
        for _ in range(600):
            if not (listing.exists() and len(listing.read_text().splitlines()) > 10):
                time.sleep(0.1)
        child = perception_pid(process)
        process.kill()
        os.kill(child, signal.SIGKILL)
    assert assistive("replay", tmp_path / "walks", "--out", tmp_path / "out", "--no-report").returncode == 0
    assert read_frames(tmp_path / "out")[-1]["hazards"][0]["distance_m"] == pytest.approx(2.5, abs=0.1)


def rigged(ears, *options):
    command = [sys.executable, rigged_run.__file__, *map(str, options)]
    return subprocess.run(command, env=ears.env | {"RIG": str(ears.folder)}, capture_output=True, text=True, timeout=90)


def test_record_numbers_its_recordings_and_says_when_there_is_no_camera(ears, camera, tmp_path):
    for name in ("0001", "0002"):
        assert name in rigged(ears, "record", "--out", tmp_path, "--seconds", 0.5).stdout
    assert (tmp_path / "0002/rgb/000002.jpg").exists()
    (camera / "camera_gone").touch()
    assert "no picture came" in rigged(ears, "record", "--out", tmp_path).stderr


def test_the_doctor_passes_what_works_and_gives_a_cure_for_the_rest(ears, camera):
    result = rigged(ears, "doctor")
    assert all(f"{part}: ok" in result.stdout for part in ("Settings", "Camera", "USB", "Engine", "Sound", "Heat"))
    (camera / "camera_gone").touch()
    (camera / "settings.yaml").write_text("sound: {earphones: bone}")
    result = rigged(ears, "doctor", "--settings", camera / "settings.yaml")
    assert result.returncode == 1 and "Camera: FAILED" in result.stdout and "Sound: FAILED" in result.stdout
    assert result.stdout.count("FAILED") == result.stdout.count("Cure:")
