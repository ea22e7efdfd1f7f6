import json
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np

from assistive.frame import Camera, Frame, Lens, Picture
from assistive.guide import Perceiver
from assistive.settings import Body
from assistive.simulation.scenarios import SCENARIOS
from assistive.simulation.walk import Walk, Walker

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("assistive"))
LENS = Lens.assumed(64, 48)
GREY = np.full((48, 64, 3), 120, np.uint8)
TWO_METRES = np.full((48, 64), 2000, np.uint16)


def assistive(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240)


def read_frames(out):
    return [json.loads(line) for line in (out / "frames.jsonl").read_text().splitlines()]


def read_wav(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth()) == (2, 2)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2").reshape(-1, 2) / 32768, file.getframerate()


def plain_frame(t_s, rgb=GREY, depth=TWO_METRES, fps=30):
    pictures = (None if pixels is None else Picture(t_s, pixels) for pixels in (rgb, depth))
    return Frame(t_s, Camera(LENS, LENS, period_s=1 / fps), *pictures)


def walk_toward(scenario, at_m=5.0, longest_s=6, seed=1, **walker):
    if isinstance(scenario, str):
        scenario = SCENARIOS[scenario](np.random.default_rng(seed), at_m)
    return Walk(scenario, at_m, Walker(**walker), seed, (212, 120), longest_s)


def scenes(walk, change=None, network=None, colour=False):
    """Each frame's truth and scene. `change` may edit the depth in place."""
    perceiver, current = Perceiver(Body(), network and (lambda frame: network(frame, current.view))), None
    for current in walk.moments(colour=colour):
        if change:
            change(current.frame.depth.pixels, current)
        yield current.truth, perceiver.perceive(current.frame).scene


def kinds(scene):
    return {hazard.kind for hazard in scene.hazards}
