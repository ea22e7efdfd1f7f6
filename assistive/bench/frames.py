"""The frames that are timed. They are held in memory, so that reading them is not."""

import re
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

from assistive.errors import InputError
from assistive.frame import Frame
from assistive.simulation.demo import demo_walk
from assistive.sources.opening import open_recording

SIMULATED_FRAMES = 30


def recorded_frames(source: Path, count: int) -> list[Frame]:
    with closing(open_recording(source).frames()) as frames:
        return list(islice(frames, count))


def simulated_frames(size: str) -> list[Frame]:
    match = re.fullmatch(r"(\d{1,4})[xX](\d{1,4})", size.strip())
    if not match or not all(64 <= int(side) <= 1920 for side in match.groups()):
        raise InputError(f"--size {size}: write it as 848x480, with sides from 64 to 1920")
    walk = demo_walk()
    walk = replace(walk, size=(int(match[1]), int(match[2])), walker=replace(walk.walker, fps=10))
    return [moment.frame for moment in islice(walk.moments(colour=True), SIMULATED_FRAMES)]
