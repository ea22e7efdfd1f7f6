"""Times each stage of the real step, and other models beside it."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from assistive.errors import InputError
from assistive.frame import Frame, Lens
from assistive.guide import Guide
from assistive.network.onnx_backend import cpu_session
from assistive.network.segmenter import Segmenter
from assistive.settings import Settings
from assistive.voice.bank import load_voice

STEP, NETWORK, REST = "whole step", "network", "geometry, tracks and cues"
PEER_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}


class Stopwatch:
    def __init__(self) -> None:
        self.times_ms: dict[str, list[float]] = defaultdict(list)
        self.peak_bytes = 0

    def timed(self, stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            started_s = time.perf_counter()
            result = work(*arguments)
            self.times_ms[stage].append(1000 * (time.perf_counter() - started_s))
            return result

        return run


def time_walk(frames: Iterable[Frame], segmenter: Segmenter | None, watch: Stopwatch) -> None:
    def network(frame: Frame) -> Any:
        assert segmenter
        inputs = watch.timed("resizing and registration", segmenter.inputs)(frame)
        outputs = watch.timed(NETWORK, segmenter.backend.run)(inputs)
        return watch.timed("grouping", segmenter.grouped)(frame, inputs, outputs)

    guide = Guide(Settings(), load_voice(), segmenter and network)
    for frame in frames:
        started_s = time.thread_time()  # The network runs beside this thread, whose wait for it is not counted.
        watch.timed(STEP, guide.step)(frame)
        watch.times_ms[REST].append(1000 * (time.thread_time() - started_s))
        watch.peak_bytes = max(watch.peak_bytes, psutil.Process().memory_info().rss)


class Peer:
    """Another model's network alone, with our own ONNX Runtime settings. A free size is the camera's."""

    def __init__(self, path: Path, lens: Lens) -> None:
        self._session, self._inputs, rng = cpu_session(path), {}, np.random.default_rng(0)
        for given in self._session.get_inputs():
            half = 2 if given.name == "depth_m" else 1  # As our own models with a free size take it.
            free_sides = iter([-(-side // 32) * 32 // half for side in (lens.height, lens.width)] * 2)
            shape = [
                side if isinstance(side, int) else next(free_sides) if n else 1 for n, side in enumerate(given.shape)
            ]
            if given.type not in PEER_TYPES:
                raise InputError(f"{path}: its input {given.name} is a {given.type}, and not a picture")
            self._inputs[given.name] = (0.5 + rng.random(shape)).astype(PEER_TYPES[given.type])
        try:
            self.run()
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"{path}: it does not run on a picture of {lens.width}x{lens.height}") from error

    def run(self) -> None:
        self._session.run(None, self._inputs)
