import os
import queue
import threading
import time

import pyrealsense2 as rs
import pytest

from assistive.cues.announcer import Announcer
from assistive.errors import InputError
from assistive.live.buttons import Buttons, key_codes
from assistive.live.capture import Newest, watch_camera
from assistive.live.choices import save_choices, with_choices
from assistive.live.seeing import NetworkThread
from assistive.settings import DEFAULT_BUTTONS, Settings, Sound
from helpers import plain_frame
from realsense_recording import record


def test_capture_waits_for_a_camera_and_sees_a_frozen_stream_age(tmp_path):
    record(tmp_path / "walk.db3", range(1, 91), [*range(1, 16), *[15] * 75], pace_s=1 / 30)
    devices, newest, stop = [None, rs.context().load_device(str(tmp_path / "walk.db3"))], Newest(), threading.Event()
    thread = threading.Thread(target=watch_camera, args=(newest, stop, lambda: devices.pop(0) if devices else None))
    thread.start()
    frames = (newest.frame() for _ in range(1000))
    frame = next((f for f in frames if f and f.depth and f.depth.pixels[0, 0] > 2060), None)
    stop.set()
    thread.join()
    assert frame.rgb.pixels[0, 0].tolist() == [200, 100, 15] and frame.rgb.t_s < frame.depth.t_s - 0.5


@pytest.mark.parametrize("failure", ["raises", "hangs"])
def test_a_failing_network_blocks_nothing_and_is_noticed(failure):
    mended = threading.Event()

    def network(frame):
        if failure == "raises" and not mended.is_set():
            raise RuntimeError("out of memory")
        return mended.wait() and "segments"

    thread = NetworkThread(network)
    assert thread.newest(plain_frame(0)) is None and thread.is_lost(10)
    mended.set()
    assert any(time.sleep(0.01) or thread.newest(plain_frame(11)) for _ in range(1000))
    assert not thread.is_lost(11)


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
