import os
import queue
import shutil
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pyrealsense2 as rs
import pytest

from assistive.cues.announcer import Announcer
from assistive.errors import InputError
from assistive.live import board, capture
from assistive.live.buttons import Buttons, key_codes
from assistive.live.choices import save_choices, with_choices
from assistive.live.job import Job
from assistive.live.network_thread import NetworkThread
from assistive.live.recorder import Recorder
from assistive.live.seeing import Seer
from assistive.scene.scene import Scene
from assistive.settings import DEFAULT_BUTTONS, Settings, Sound
from assistive.sources.opening import open_recording
from helpers import plain_frame
from realsense_recording import record


def test_capture_waits_for_a_camera_and_sees_a_frozen_stream_age(tmp_path, monkeypatch):
    record(tmp_path / "walk.db3", range(1, 91), [*range(1, 16), *[15] * 75], pace_s=1 / 30)
    devices = [None, rs.context().load_device(str(tmp_path / "walk.db3"))]
    monkeypatch.setattr(capture, "first_camera", lambda: devices.pop(0) if devices else None)
    with closing(capture.Capture(None, loop=False)) as watching:
        frames = (watching.newest.frame() for _ in range(1000))
        frame = next((f for f in frames if f and f.depth and f.depth.pixels[0, 0] > 2060), None)
    assert frame.rgb.pixels[0, 0].tolist() == [200, 100, 15] and frame.rgb.t_s < frame.depth.t_s - 0.5


@pytest.mark.parametrize("failure", ["raises", "hangs"])
def test_a_failing_network_blocks_nothing_is_noticed_and_is_loaded_again(failure):
    def broken(frame):
        if failure == "raises":
            raise RuntimeError("out of memory")
        threading.Event().wait()

    thread = NetworkThread(lambda after_failure: (lambda frame: "segments") if after_failure else broken)
    assert thread.newest(plain_frame(0)) is None and not thread.is_lost(0)
    assert thread.newest(plain_frame(4)) is None and thread.is_lost(4)
    assert any(time.sleep(0.01) or thread.newest(plain_frame(6)) for _ in range(1000))
    assert thread.is_lost(6.5) and not thread.is_lost(7.1)


def test_the_board_is_read_past_absent_sensors_and_a_headsets_battery(tmp_path, monkeypatch):
    def write(folder, **files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(f"{text}\n")

    monkeypatch.setattr(board, "SYS_CLASS", tmp_path)
    trips = {
        "trip_point_0_type": "passive",
        "trip_point_0_temp": 99000,
        "trip_point_1_type": "active",
        "trip_point_1_temp": 85000,
    }
    write("thermal/thermal_zone0", **trips)
    write("thermal/thermal_zone1", temp=-256000, **trips)
    write("thermal/thermal_zone2", temp=92000, **trips)
    write("power_supply/hid-headset", type="Battery", scope="Device", capacity=5)
    assert board.board_troubles() == set() and board.board_troubles(frozenset({"too_hot"})) == {"too_hot"}
    write("power_supply/pack", type="Battery", status="Discharging", capacity=12)
    assert board.board_troubles() == {"low_battery"}


def test_the_recorder_stops_before_the_disk_is_full_and_keeps_what_it_has(tmp_path, monkeypatch):
    free = iter([10**9] * 3 + [10**6])
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=next(free)))
    with closing(Recorder(tmp_path)) as recorder:
        for tick in (0, 1, 1, *range(2, 100)):
            recorder.add(plain_frame(tick / 30))
    assert "MB free" in recorder.problem and len(list(open_recording(tmp_path).frames())) == 2


def test_slow_steps_are_a_trouble_until_they_are_brisk_again():
    seer = Seer(Job())
    slow, brisk = ([seer.scene(plain_frame(time.monotonic() - age_s)).troubles for _ in range(60)] for age_s in (1, -1))
    assert "too_slow" not in slow[0] and "too_slow" in slow[-1] and "too_slow" not in brisk[-1]


def test_without_earphones_the_alarm_repeats_and_the_tick_stops(voice):
    announcer, troubles = Announcer(Settings(), voice), frozenset({"earphones_lost"})
    names = [cue.name for tick in range(400) for cue in announcer.announce(Scene(tick / 10, "rgbd", troubles=troubles))]
    assert names == ["earphones_lost"] * 8


def test_presses_come_from_a_keypad_that_is_plugged_in(monkeypatch):
    evdev = pytest.importorskip("evdev")
    codes, (readable, writable) = evdev.ecodes, os.pipe()

    class Keypad:
        """Stands for the absent hardware."""

        def __init__(self, path):
            self.path = path

        def capabilities(self):
            return {codes.EV_KEY: [codes.KEY_KP5]}

        def fileno(self):
            return readable

        def read(self):
            code, value = os.read(readable, 2)
            return [evdev.InputEvent(0, 0, codes.EV_KEY, code, value)]

    monkeypatch.setattr(evdev, "list_devices", lambda: ["keypad"])
    monkeypatch.setattr(evdev, "InputDevice", Keypad)
    presses = queue.SimpleQueue()
    buttons = Buttons(key_codes(DEFAULT_BUTTONS), presses.put)
    held = [codes.KEY_KP5, 1, codes.KEY_KP5, 2, codes.KEY_KP5, 0]
    os.write(writable, bytes([*held, codes.KEY_A, 1, codes.KEY_NEXTSONG, 1]))
    assert [presses.get(timeout=10), presses.get(timeout=10)] == ["describe", "hush"]
    buttons.close()
    with pytest.raises(InputError, match="KEY_NOPE"):
        key_codes({"KEY_NOPE": "hush"})


def test_choices_survive_a_restart_and_a_half_written_save(tmp_path, voice):
    announcer, path = Announcer(Settings(), voice), tmp_path / "state/choices.yaml"
    for button in ("louder", "style"):
        announcer.press(button)
    save_choices(announcer.sound, path)
    path.with_suffix(".part").write_text("volu")
    assert with_choices(Sound(units="feet"), path) == Sound(units="feet", volume=8, style="beacon")
    path.write_bytes(b"\0\0\0")
    assert with_choices(Sound(), path) == Sound()


def test_frames_wait_for_a_brief_load_and_not_for_a_hung_one():
    loaded = []
    NetworkThread(lambda after_failure: threading.Event().wait(0.1) or loaded.append(True))
    assert loaded
    assert NetworkThread(lambda after_failure: threading.Event().wait()).newest(plain_frame(0)) is None
