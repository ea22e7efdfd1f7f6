"""Joins a recording's streams into frames."""

import heapq
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assistive.errors import InputError
from assistive.frame import STREAMS, Camera, Frame, Picture, Stream

MAX_GAP_S = 600.0
MAX_RATE_FPS = 1000
PAIRED_WITHIN_PERIODS = 0.75


@dataclass(frozen=True)
class Recording:
    """`frames` starts at 0 s, and raises InputError where the recording breaks."""

    camera: Camera
    frames: Callable[[], Generator[Frame, None, None]]
    duration_s: float | None


class Shot(NamedTuple):
    """A picture that is read only when its frame is reached."""

    t_s: float
    stream: Stream
    read: Callable[[], np.ndarray]


def usual_period_s(times_s: Sequence[float], source: Path) -> float:
    gaps_s = np.diff(np.unique(times_s))
    period_s = float(np.median(gaps_s)) if len(gaps_s) else 1 / 30
    if not 1 / MAX_RATE_FPS <= period_s <= 5:
        raise InputError(f"{source}: frames are {period_s:g} s apart; times must be in seconds")
    return period_s


def joined(streams: Iterable[Iterable[Shot]], camera: Camera, source: Path) -> Generator[Frame, None, None]:
    """Pairs shots that are close in time. Where every stream is silent, empty frames keep time going."""
    start_s, last_s = None, 0.0
    for group in _groups(heapq.merge(*streams, key=lambda shot: shot.t_s), camera.period_s):
        start_s = group[0].t_s if start_s is None else start_s
        t_s = group[0].t_s - start_s
        if t_s - last_s > MAX_GAP_S:
            raise InputError(f"{source}: no frame for {t_s - last_s:.0f} s; the limit is {MAX_GAP_S:.0f} s")
        while t_s - last_s > 1.75 * camera.period_s:
            last_s += camera.period_s
            yield Frame(last_s, camera)
        pictures = {shot.stream: Picture(shot.t_s - start_s, shot.read()) for shot in group}
        yield Frame(t_s, camera, pictures.get("rgb"), pictures.get("depth"))
        last_s = t_s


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
        if not 0 <= start_s < end_s:
            raise InputError(f"--drop {text}: the end must come after the start")
        return drop


def withheld(frame: Frame, drops: Sequence[Drop]) -> Frame:
    gone = {drop.stream for drop in drops if drop.start_s <= round(frame.t_s, 4) < drop.end_s}
    return replace(frame, rgb=None if "rgb" in gone else frame.rgb, depth=None if "depth" in gone else frame.depth)
