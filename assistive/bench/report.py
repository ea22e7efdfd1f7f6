"""Runs the timings, and words them as tables."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from assistive.bench.timing import NETWORK, STEP, Peer, Stopwatch, time_walk
from assistive.frame import Frame, in_mode
from assistive.network.model import SHIPPED_MODEL
from assistive.network.segmenter import Segmenter

ROUNDS = 3
# A shared machine's speed changes within seconds, so turns are short.
FRAMES_A_TURN, PEER_S_A_TURN = 10, 0.3


def bench_lines(frames: list[Frame], model: Path | None, peers: list[Path]) -> Iterator[str]:
    """The modes take turns, and so do we and each peer, so that a change in the machine's speed falls on both."""
    lens = frames[0].camera.color
    held_bytes = sum(picture.pixels.nbytes for frame in frames for picture in (frame.rgb, frame.depth) if picture)
    yield f"{len(frames)} frames of {lens.width}x{lens.height}, {ROUNDS} times. Times are median, then 95th percentile."
    for segmenter in _segmenters(model):
        walks = {mode: [shown for frame in frames if (shown := in_mode(frame, mode))] for mode in segmenter.info.modes}
        watches = {mode: Stopwatch() for mode, walk in walks.items() if walk}
        for _ in range(ROUNDS):
            for mode, watch in watches.items():
                time_walk(walks[mode], segmenter, watch)
        yield from _table(segmenter.backend.name, {str(mode): watch for mode, watch in watches.items()}, held_bytes)
    watch = Stopwatch()
    for _ in range(ROUNDS):
        time_walk(frames, None, watch)
    yield f"\nWith the network off, the step takes {_spread(watch.times_ms[STEP])}."
    for path in peers:
        yield _against(path, Peer(path, lens), frames, Segmenter(model))


def _segmenters(model: Path | None) -> Iterator[Segmenter]:
    usual = Segmenter(model)
    yield usual
    if usual.has_engine:
        yield Segmenter(model, use_engine=False)
    if model is None:
        yield Segmenter(SHIPPED_MODEL, use_engine=False)


def _spread(times_ms: list[float]) -> str:
    return "{:.1f}, {:.1f} ms".format(*np.percentile(times_ms, [50, 95]))


def _table(backend: str, watches: dict[str, Stopwatch], held_bytes: int) -> Iterator[str]:
    yield f"\n{backend}\n\n| Stage | {' | '.join(watches)} |\n|---{'|---' * len(watches)}|"
    stages = sorted(next(iter(watches.values())).times_ms, key=lambda stage: stage == STEP)
    rows = {stage: [_spread(watch.times_ms[stage]) for watch in watches.values()] for stage in stages}
    rows["frames a second"] = [f"{1000 / np.mean(watch.times_ms[STEP]):.0f}" for watch in watches.values()]
    rows["peak memory, less the frames"] = [f"{(w.peak_bytes - held_bytes) / 1e6:.0f} MB" for w in watches.values()]
    yield from (f"| {name} | {' | '.join(cells)} |" for name, cells in rows.items())


def _against(path: Path, peer: Peer, frames: list[Frame], segmenter: Segmenter) -> str:
    ours, theirs = Stopwatch(), Stopwatch()

    def in_turns() -> Iterator[Frame]:
        for index, frame in enumerate(frame for frame in frames if frame.rgb or "depth" in segmenter.info.modes):
            until_s = time.monotonic() + PEER_S_A_TURN
            while index % FRAMES_A_TURN == 0 and time.monotonic() < until_s:
                theirs.timed(NETWORK, peer.run)()
            yield frame

    for _ in range(ROUNDS):
        time_walk(in_turns(), segmenter, ours)
    ratio = np.median(theirs.times_ms[NETWORK]) / np.median(ours.times_ms[STEP])
    return (
        f"{path.name}, network alone on ONNX Runtime: {_spread(theirs.times_ms[NETWORK])}. "
        f"Our whole step beside it: {_spread(ours.times_ms[STEP])}, {ratio:.1f} times as fast."
    )
