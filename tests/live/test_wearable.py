import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from assistive.simulation.saving import save_walk
from assistive.sound.tones import tone_samples
from helpers import COMMAND, walk_toward


@contextmanager
def running(ears, *options, **env):
    process = subprocess.Popen([COMMAND, *map(str, options)], env=ears.env | env, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(20)


def perception_pid(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return next(int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes())


@pytest.fixture(scope="module")
def clear_walk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walks") / "clear"
    save_walk(walk_toward("open_ground", fps=15, longest_s=2.15), folder)
    return folder


def test_a_recording_is_heard_live_and_then_the_run_ends(ears, wall_walk):
    with running(ears, "run", "--source", wall_walk) as process:
        ears.wait_for(tone_samples("obstacle"))
        assert process.wait(30) == 0


def test_a_dead_or_hung_child_and_a_dead_sound_server_are_survived(ears, voice, clear_walk):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(ears.folder / "notify"))
        systemd.settimeout(30)
        with running(
            ears, "run", "--source", clear_walk, "--loop", NOTIFY_SOCKET=str(ears.folder / "notify")
        ) as process:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            ears.wait_for(voice.clips["ready"])
            for number in (signal.SIGKILL, signal.SIGSTOP):
                os.kill(perception_pid(process), number)
                ears.wait_for(tone_samples("fault"))
                ears.wait_for(voice.clips["camera_back"])
            ears.stop()
            ears.start()
            ears.wait_for(tone_samples("recovered"))
            child = perception_pid(process)
    assert process.returncode == 0 and not Path(f"/proc/{child}").exists()


def test_with_no_camera_it_says_so_again_and_again(ears, voice):
    with running(ears, "run") as process:
        ears.wait_for(voice.clips["camera_lost"])
        ears.wait_for(voice.clips["camera_lost"])
        assert process.poll() is None


def test_bad_settings_are_an_error_in_a_terminal_and_the_defaults_at_boot(ears, voice, clear_walk):
    (ears.folder / "settings.yaml").write_text("sound: {volum: 3}")
    options = ("run", "--source", clear_walk, "--loop", "--settings", ears.folder / "settings.yaml")
    with running(ears, *options) as process:
        assert process.wait(30) == 1
    with running(ears, *options, NOTIFY_SOCKET=str(ears.folder / "notify")):
        ears.wait_for(voice.clips["settings_ignored"])


def test_the_tutorial_plays_live(ears, voice):
    with running(ears, "sounds"):
        ears.wait_for(voice.clips["lesson_cane"])
