"""Reads headset buttons and keypads through evdev. They may come and go."""

import logging
import select
import threading
import time
from collections.abc import Callable, Collection, Iterator
from typing import Any

from assistive.errors import InputError
from assistive.settings import Button

RESCAN_S = 2.0
KEY_DOWN = 1


def _evdev() -> Any:
    try:
        import evdev
    except ImportError as error:
        raise InputError("buttons need evdev; in the project's folder, run: pip install '.[device]'") from error
    return evdev


def key_codes(keys: dict[str, Button]) -> dict[int, Button]:
    codes = _evdev().ecodes.ecodes
    if unknown := sorted(keys.keys() - codes.keys()):
        raise InputError(f"buttons: {unknown[0]} is not the name of a key")
    return {codes[name]: action for name, action in keys.items()}


def keypads(actions: dict[int, Button], known_paths: Collection[str]) -> Iterator[Any]:
    """Opens each other device that has any of these keys."""
    evdev = _evdev()
    for path in set(evdev.list_devices()).difference(known_paths):
        try:
            device = evdev.InputDevice(path)
            if actions.keys() & set(device.capabilities().get(evdev.ecodes.EV_KEY, ())):
                yield device
            else:
                device.close()
        except OSError as error:
            logging.debug("%s cannot be opened: %s", path, error)


class Buttons:
    def __init__(self, actions: dict[int, Button], on_press: Callable[[Button], None]) -> None:
        self._evdev, self._actions, self._on_press = _evdev(), actions, on_press
        self._devices: dict[str, Any] = {}
        self._closing = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _listen(self) -> None:
        scanned_s = -RESCAN_S
        while not self._closing.is_set():
            if time.monotonic() - scanned_s >= RESCAN_S:
                scanned_s = time.monotonic()
                self._devices |= {device.path: device for device in keypads(self._actions, self._devices)}
            for device in select.select(list(self._devices.values()), [], [], 0.5)[0]:
                self._read(device)

    def _read(self, device: Any) -> None:
        try:
            for event in device.read():
                if event.type == self._evdev.ecodes.EV_KEY and event.value == KEY_DOWN and event.code in self._actions:
                    self._on_press(self._actions[event.code])
        except OSError:  # Unplugged; a later scan finds it again.
            self._devices.pop(device.path).close()
