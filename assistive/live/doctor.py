"""Checks each part of a device, and says how to cure what fails."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from assistive.errors import InputError
from assistive.frame import STREAMS
from assistive.live import board, capture
from assistive.live.buttons import key_codes, keypads
from assistive.live.earphones import Earphones
from assistive.live.speaker import Speaker
from assistive.network.segmenter import Segmenter
from assistive.settings import Settings, read_settings
from assistive.sources import realsense
from assistive.voice.bank import load_voice

JETSON_RELEASE = Path("/etc/nv_tegra_release")
WAIT_S = 4.0
REINSTALL = "Run deploy/install again, or scripts/setup all."


class Finding(NamedTuple):
    part: str
    state: str
    cure: str | None = None


def findings(settings_path: Path | None, model: Path | None) -> Iterator[Finding]:
    try:
        settings = read_settings(settings_path)
        load_voice(settings.sound.voice)
        yield Finding("Settings", f"{settings_path or 'The defaults'} can be used.")
    except InputError as error:
        settings = Settings()
        yield Finding("Settings", str(error), "Correct the file. Until then, the defaults are used at boot.")
    checks = {"Camera": _camera(), "Engine": _engine(model), "Sound": _sound(settings), "Buttons": _buttons(settings)}
    for part, check in checks.items():
        try:
            yield from check
        except InputError as error:
            yield Finding(part, str(error), f"{REINSTALL} That restores any missing library.")
    yield from _board()


def _comes_true(condition: Callable[[], object]) -> bool:
    give_up_s = time.monotonic() + WAIT_S
    while not condition() and time.monotonic() < give_up_s:
        time.sleep(0.05)
    return bool(condition())


def _camera() -> Iterator[Finding]:
    try:
        device = capture.first_camera()
    except RuntimeError as error:
        yield Finding("Camera", f"It cannot be opened: {error}.", f"Install its udev rules. {REINSTALL}")
        return
    if not device:
        yield Finding("Camera", "No RealSense is connected.", "Plug it into a USB 3 port with its own cable.")
        return
    info = realsense.sdk().camera_info
    usb = device.get_info(info.usb_type_descriptor) if device.supports(info.usb_type_descriptor) else "of unknown speed"
    yield Finding("USB", f"The link is USB {usb}.", None if usb[0] == "3" else "Replug it briskly, with a USB 3 cable.")
    with closing(capture.Capture(None, loop=False)) as watching:
        _comes_true(lambda: max(map(watching.newest.age_s, STREAMS)) < 1)
        silent = [stream for stream in STREAMS if watching.newest.age_s(stream) >= 1]
    if silent:
        cure = "Stop whatever is using it (sudo systemctl stop assistive), or replug it."
        yield Finding("Camera", watching.problem or f"No pictures come from {' or '.join(silent)}.", cure)
    else:
        yield Finding("Camera", "Colour and depth both give pictures.")


def _engine(model: Path | None) -> Iterator[Finding]:
    segmenter = Segmenter(model)
    if segmenter.engine_problem:
        yield Finding("Engine", f"{segmenter.engine_problem}.", "Run `assistive export` as the user who runs it.")
    elif JETSON_RELEASE.exists() and not segmenter.has_engine:
        yield Finding("Engine", "This Jetson's TensorRT is not in reach.", "Run deploy/install.")
    else:
        yield Finding("Engine", f"The network runs on {segmenter.backend.name}.")


def _sound(settings: Settings) -> Iterator[Finding]:
    with closing(Speaker(load_voice())) as speaker, closing(Earphones(settings.sound.earphones)) as earphones:
        if _comes_true(lambda: speaker.working):
            _comes_true(lambda: earphones.sink or earphones.lost)
        if not speaker.working or earphones.lost:
            cure = "Switch the earphones on. To pair them, run deploy/install --pair ADDRESS."
            yield Finding("Sound", "The earphones are not connected." if earphones.lost else "No output opens.", cure)
        elif earphones.sink and earphones.sink.channel_count < 2 and not settings.sound.mono:
            yield Finding("Sound", f"{earphones.sink.name} is mono.", "Choose its A2DP profile, or set sound.mono.")
        else:
            yield Finding("Sound", f"It plays on {earphones.sink.name if earphones.sink else 'the default output'}.")


def _buttons(settings: Settings) -> Iterator[Finding]:
    names = [device.name for device in keypads(key_codes(settings.buttons), ())]
    cure = "Connect the headset or a keypad, and add the user to the group 'input'."
    yield Finding("Buttons", f"Found {', '.join(names)}.") if names else Finding("Buttons", "None can be read.", cure)


def _board() -> Iterator[Finding]:
    troubles, margin_c, percent = board.board_troubles(), board.heat_margin_c(), board.battery_percent()
    state = "No sensor is reported." if margin_c is None else f"{margin_c:.0f} degrees below the limit."
    yield Finding("Heat", state, "Uncover the vents, or lower the power mode." if "too_hot" in troubles else None)
    if percent is not None:
        yield Finding("Battery", f"{percent:.0f} percent.", "Charge it." if "low_battery" in troubles else None)
