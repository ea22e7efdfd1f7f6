"""`assistive`, with the SDK's software device as its camera, and faults that are switched by files.

While a file of one of the names in FAULTS is in the folder $RIG, that fault is present. The perception
process imports this module too, and so is rigged in the same way.
"""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

FAULTS = ("colour_frozen", "depth_frozen", "camera_gone", "network_raises", "network_hangs", "obstacle")
SIZE = (848, 480)


@contextmanager
def running(ears, *options, **env):
    """Where it is allowed, the run goes before other tests, which would otherwise starve it of its cores."""
    process = subprocess.Popen(
        ["nice", "-n", "-15", sys.executable, __file__, *map(str, options)],
        env=ears.env | {"RIG": str(ears.folder)} | env,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.terminate()
        process.wait(20)


def perception_pid(process):
    import psutil

    children = [child for child in psutil.Process(process.pid).children() if child.status() != psutil.STATUS_ZOMBIE]
    return next(child.pid for child in children if "spawn_main" in " ".join(child.cmdline()))


def has(fault):
    return Path(os.environ["RIG"], fault).exists()


def save_views(folder):
    """A wearer who stands still, before open ground and before a pole."""
    import numpy as np

    from assistive.simulation.scenarios import SCENARIOS
    from assistive.simulation.walk import Walk, Walker

    for name in ("open_ground", "pole"):
        walk = Walk(SCENARIOS[name](np.random.default_rng(1), 2.5), 2.5, Walker(), 1, SIZE)
        frame = next(walk.moments(colour=True)).frame
        np.savez(folder / name, rgb=frame.rgb.pixels, depth=frame.depth.pixels, focal=frame.camera.depth.fx)


@cache
def software_camera():
    import numpy as np

    from realsense_recording import SoftwareCamera

    views = [dict(np.load(Path(os.environ["RIG"], f"{name}.npz"))) for name in ("open_ground", "pole")]
    camera = SoftwareCamera({"depth": "z16", "color": "rgb8"}, SIZE, float(views[0]["focal"]), 0.001)

    def feed():
        numbers, due_s = {"depth": 0, "color": 0}, time.monotonic()
        while True:
            view = views[has("obstacle")]
            for name, pixels, fault in (
                ("color", view["rgb"], "colour_frozen"),
                ("depth", view["depth"], "depth_frozen"),
            ):
                numbers[name] += not has(fault)  # A frozen stream repeats its frame number.
                if not has("camera_gone"):
                    camera.send(name, pixels, numbers[name], due_s)
            due_s = max(due_s + 1 / 30, time.monotonic())
            time.sleep(max(due_s - time.monotonic(), 0))

    threading.Thread(target=feed, daemon=True).start()
    return camera.device


def rig_perception():
    from assistive.guide import Perceiver
    from assistive.live import capture
    from assistive.network.onnx_backend import OnnxBackend

    run, perceive, warning = OnnxBackend.run, Perceiver.perceive, [False]

    def faulty_run(self, inputs):
        if has("network_raises"):
            raise RuntimeError("out of memory")
        if has("network_hangs"):
            threading.Event().wait()
        return run(self, inputs)

    def noting_perceive(self, frame):
        step = perceive(self, frame)
        if step.scene.hazards and not warning[0] and frame.depth:
            Path(os.environ["RIG"], "warning_frame_s").write_text(str(frame.depth.t_s))
        warning[0] = bool(step.scene.hazards)
        return step

    OnnxBackend.run, Perceiver.perceive = faulty_run, noting_perceive
    if has("pole.npz"):
        capture.first_camera = lambda: None if has("camera_gone") else software_camera()


if __name__ == "__mp_main__" or (__name__ == "__main__" and sys.argv[1] in ("record", "doctor")):
    rig_perception()
if __name__ == "__main__":
    from assistive.cli import main
    from assistive.live import board

    board.SYS_CLASS = Path(os.environ["RIG"], "sys")
    main()
