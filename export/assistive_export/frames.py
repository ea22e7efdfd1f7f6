"""Frames on which an engine is calibrated and checked."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from assistive.errors import InputError
from assistive.frame import Frame, in_mode
from assistive.network.model import ModelInfo
from assistive.simulation.demo import demo_walk
from assistive.sources.opening import open_recording

FRAMES = 16


def sample_frames(recordings: Sequence[Path]) -> list[Frame]:
    """Spread evenly over the recordings, or over a simulated walk if there are none."""
    if not recordings:
        walk = demo_walk()
        sparse = replace(walk, walker=replace(walk.walker, fps=1))
        return [moment.frame for moment in sparse.moments(colour=True)]
    return [frame for path in recordings for frame in _spread(path, -(-FRAMES // len(recordings)))]


def _spread(path: Path, count: int) -> Iterator[Frame]:
    recording, next_s = open_recording(path), 0.0
    with closing(recording.frames()) as frames:
        for frame in frames:
            if frame.t_s >= next_s and (frame.rgb or frame.depth):
                next_s += (recording.duration_s or count) / count
                yield frame


def by_mode(frames: list[Frame], info: ModelInfo) -> dict[str, list[Frame]]:
    modes = {mode: [shown for frame in frames if (shown := in_mode(frame, mode))] for mode in info.modes}
    if missing := [mode for mode, shown in modes.items() if not shown]:
        raise InputError(f"the recordings have no frame for the mode {missing[0]}; give one with colour and depth")
    return {str(mode): shown for mode, shown in modes.items()}
