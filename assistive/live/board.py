"""The computer's heat and battery, from Linux's /sys/class."""

import math
import threading
from pathlib import Path

from assistive.scene.scene import Trouble

SYS_CLASS = Path("/sys/class")
SLOWING_TRIPS = ("passive", "hot", "critical")
LEAST_SLOWING_TRIP_C = 80  # Lower ones only warn of a hot case.
HOT_WITHIN_C, COOL_BEYOND_C = 5, 10
LOW_PERCENT, CHARGED_PERCENT = 15, 20
READ_EVERY_S = 2.0


def _text(path: Path) -> str:
    """Absent sensors fail to read, each in its own way."""
    try:
        return path.read_bytes().decode().strip()
    except (OSError, AttributeError, TypeError):
        return ""


def _number(path: Path) -> float:
    return float(_text(path) or math.nan)


def heat_margin_c() -> float | None:
    """How far the hottest part is below the heat at which the board slows or stops it."""
    margins_c = []
    for trip in SYS_CLASS.glob("thermal/thermal_zone*/trip_point_*_type"):
        limit_c = _number(trip.with_name(trip.name.replace("_type", "_temp"))) / 1000
        now_c = _number(trip.with_name("temp")) / 1000
        if _text(trip) in SLOWING_TRIPS and limit_c >= LEAST_SLOWING_TRIP_C and now_c > -100:
            margins_c.append(limit_c - now_c)
    return min(margins_c, default=None)


def battery_percent() -> float | None:
    """Of the computer's own batteries, while they are not charging."""
    percents = [
        _number(supply / "capacity")
        for supply in SYS_CLASS.glob("power_supply/*")
        if _text(supply / "type") == "Battery"
        and _text(supply / "scope") != "Device"
        and _text(supply / "status") not in ("Charging", "Full")
    ]
    return max((percent for percent in percents if percent >= 0), default=None)


def board_troubles(before: frozenset[Trouble] = frozenset()) -> frozenset[Trouble]:
    margin_c, percent, troubles = heat_margin_c(), battery_percent(), set[Trouble]()
    if margin_c is not None and margin_c <= (COOL_BEYOND_C if "too_hot" in before else HOT_WITHIN_C):
        troubles.add("too_hot")
    if percent is not None and percent <= (CHARGED_PERCENT if "low_battery" in before else LOW_PERCENT):
        troubles.add("low_battery")
    return frozenset(troubles)


class BoardWatch:
    """In its own thread, since a sensor can be slow to answer."""

    def __init__(self) -> None:
        self.troubles = frozenset[Trouble]()
        self._closing = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _watch(self) -> None:
        while not self._closing.wait(READ_EVERY_S):
            self.troubles = board_troubles(self.troubles)
