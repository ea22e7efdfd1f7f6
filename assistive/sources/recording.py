"""Joins a recording's streams into frames."""

import heapq
import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Frame, Picture, Stream

MAX_GAP_S = 600.0
MAX_RATE_FPS = 1000
PAIRED_WITHIN_PERIODS = 0.75


class Shot(NamedTuple):
    """A picture that is read only when its frame is reached."""

    t_s: float
    stream: Stream
    read: Callable[[], np.ndarray]
    up: np.ndarray | None = None


@dataclass(frozen=True)
class Recording:
    """`streams` starts each stream's shots afresh. `cut_off` says what is known to be lost after the last."""

    source: Path
    camera: Camera
    duration_s: float | None
    streams: Callable[[], list[Iterator[Shot]]]
    cut_off: str | None = None

    def frames(self, start_s: float = 0, end_s: float = math.inf) -> Generator[Frame, None, None]:
        """Times count from the recording's start. Raises InputError where it breaks."""
        streams, first_s = self.streams(), None
        try:
            for t_s, group in self._moments(heapq.merge(*streams, key=lambda shot: shot.t_s)):
                first_s = group[0].t_s if first_s is None else first_s
                if round(t_s, 4) > end_s:
                    return
                if round(t_s, 4) >= start_s:
                    pictures = {shot.stream: Picture(shot.t_s - first_s, shot.read()) for shot in group}
                    up = group[-1].up if group else None
                    yield Frame(t_s, self.camera, pictures.get("rgb"), pictures.get("depth"), up)
        finally:
            for stream in streams:
                if isinstance(stream, Generator):
                    stream.close()
        if self.cut_off:
            raise InputError(f"{self.source}: it is cut off: {self.cut_off}")

    def _moments(self, shots: Iterator[Shot]) -> Iterator[tuple[float, list[Shot]]]:
        """Pairs shots that are close in time. Where every stream is silent, empty moments keep time going."""
        first_s, last_s, period_s = None, 0.0, self.camera.period_s
        for group in _groups(shots, period_s):
            first_s = group[0].t_s if first_s is None else first_s
            t_s = group[0].t_s - first_s
            if t_s - last_s > MAX_GAP_S:
                raise InputError(f"{self.source}: no frame for {t_s - last_s:.0f} s; the limit is {MAX_GAP_S:.0f} s")
            while t_s - last_s > 1.75 * period_s:
                last_s += period_s
                yield last_s, []
            yield t_s, group
            last_s = t_s


def usual_period_s(times_s: Sequence[float], source: Path) -> float:
    gaps_s = np.diff(np.unique(times_s))
    period_s = float(np.median(gaps_s)) if len(gaps_s) else 1 / 30
    if not 1 / MAX_RATE_FPS <= period_s <= 5:
        raise InputError(f"{source}: frames are {period_s:g} s apart; times must be in seconds")
    return period_s


def _groups(shots: Iterator[Shot], period_s: float) -> Iterator[list[Shot]]:
    group: list[Shot] = []
    newest_s = dict.fromkeys(STREAMS, -np.inf)
    try:
        for shot in shots:
            if shot.t_s <= newest_s[shot.stream]:  # A frozen stream repeats its last timestamp.
                continue
            newest_s[shot.stream] = shot.t_s
            if group and (
                any(other.stream == shot.stream for other in group)
                or shot.t_s - group[0].t_s > PAIRED_WITHIN_PERIODS * period_s
            ):
                yield group
                group = []
            group.append(shot)
    except InputError:
        if group:
            yield group
        raise
    if group:
        yield group


class Drop(NamedTuple):
    """A spell in which a stream is withheld."""

    stream: Stream
    start_s: float
    end_s: float

    @staticmethod
    def parse(text: str) -> "Drop":
        name, _, span = text.partition(":")
        try:
            start_s, end_s = map(float, span.split("-"))
            drop = Drop(STREAMS[STREAMS.index(name.strip().lower())], start_s, end_s)
        except ValueError:
            raise InputError(f"--drop {text}: write it as rgb:1.0-2.5 or depth:1.0-2.5") from None
        if not 0 <= start_s < end_s < math.inf:
            raise InputError(f"--drop {text}: the end must come after the start")
        return drop


def withheld(frame: Frame, drops: Sequence[Drop]) -> Frame:
    gone = {drop.stream for drop in drops if drop.start_s <= round(frame.t_s, 4) < drop.end_s}
    return replace(frame, rgb=None if "rgb" in gone else frame.rgb, depth=None if "depth" in gone else frame.depth)
