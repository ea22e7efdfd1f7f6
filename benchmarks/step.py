"""Times the step, from arrays in memory to cues, on frames of a simulated walk or of a recording."""

import argparse
import itertools
import os
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the command line does.

import numpy as np

from assistive.frame import Frame
from assistive.guide import Guide, Network
from assistive.network.segmenter import Segmenter
from assistive.settings import Settings
from assistive.simulation.walk import seeded_walk
from assistive.sources.opening import open_recording
from assistive.voice.bank import load_voice

FRAMES, REPEATS = 90, 3


def print_row(name: str, frames: list[Frame], network: Network | None) -> None:
    times_ms = []
    for _ in range(REPEATS):
        guide = Guide(Settings(), load_voice(), network)
        for frame in frames:
            started_s = time.perf_counter()
            guide.step(frame)
            times_ms.append(1000 * (time.perf_counter() - started_s))
    median_ms, slow_ms = np.percentile(times_ms, [50, 95])
    print(f"| {name} | {median_ms:.1f} ms | {slow_ms:.1f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, nargs="?", help="an RGB-D recording")
    parser.add_argument("--scenario", default="things_beside")
    parser.add_argument("--width", type=int, default=848)
    options = parser.parse_args()
    if options.recording:
        frames = list(itertools.islice(open_recording(options.recording).frames(), FRAMES))
    else:
        moments = seeded_walk(options.scenario, 9000, options.width).moments(colour=True)
        frames = [moment.frame for moment in itertools.islice(moments, FRAMES)]
    network = Segmenter().segment
    print("| Step | Median | 95th percentile |\n|---|---|---|")
    print_row("Colour and depth", frames, network)
    print_row("Colour only", [replace(frame, depth=None) for frame in frames], network)
    print_row("Depth only", [replace(frame, rgb=None) for frame in frames], network)
    print_row("Geometry and tracking, no network", frames, None)


if __name__ == "__main__":
    main()
