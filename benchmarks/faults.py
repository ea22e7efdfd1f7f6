"""Breaks the live wearable again and again, and judges it by its recorded sound. Exits non-zero on a missed target.

The camera is the RealSense SDK's software device at 848x480, and the earphones are a PulseAudio null sink.
"""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from subprocess import Popen

import numpy as np

from assistive.sound.tones import tone_samples

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from ears import Ears
from rigged_run import perception_pid, running, save_views

TOLD_WITHIN_S, WARNED_WITHIN_S = 0.375, 0.06
SOUND_WITHIN_S, READY_WITHIN_S, STOPPED_WITHIN_S = 2.0, 5.0, 2.0
FILE_FAULTS = ("colour_frozen", "depth_frozen", "camera_gone", "network_raises", "network_hangs")
FAULT, RECOVERED = tone_samples("fault"), tone_samples("recovered")


def settle(ears: Ears) -> float:
    time.sleep(0.5 + random.random() / 10)  # Off the beat of the frames.
    ears.skip_to_now()
    return time.monotonic()


def file_fault(ears: Ears, name: str) -> tuple[float, float]:
    """Seconds until it is told, and from its end until the recovery is."""
    start_s = settle(ears)
    (ears.folder / name).touch()
    told_s = ears.wait_for(FAULT, 10) - start_s
    (ears.folder / name).unlink()
    ended_s = time.monotonic()
    return told_s, ears.wait_for(RECOVERED, 20) - ended_s


def signal_fault(ears: Ears, process: Popen, number: int) -> tuple[float, float]:
    child, start_s = perception_pid(process), settle(ears)
    os.kill(child, number)
    return ears.wait_for(FAULT, 10) - start_s, ears.wait_for(RECOVERED, 20) - start_s


def server_fault(ears: Ears) -> tuple[float, float]:
    """Nothing can be told while there is no sound."""
    settle(ears)
    ears.stop()
    ears.start()
    ended_s = time.monotonic()
    return 0.0, ears.wait_for(RECOVERED, 20) - ended_s


def warning_delay_s(ears: Ears) -> float:
    settle(ears)
    (ears.folder / "obstacle").touch()
    heard_s = ears.wait_for(tone_samples("obstacle"), 10)
    (ears.folder / "obstacle").unlink()
    time.sleep(0.6)
    return heard_s - float((ears.folder / "warning_frame_s").read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20)
    trials, passed = parser.parse_args().trials, True
    with tempfile.TemporaryDirectory() as folder:
        ears = Ears(Path(folder))
        try:
            save_views(ears.folder)
            start_s = time.monotonic()
            with running(ears, "run") as process:
                sound_s, ready_s = (ears.wait_for(tone) - start_s for tone in (tone_samples("press"), RECOVERED))
                delays_s = [warning_delay_s(ears) for _ in range(2 * trials)]
                faults: dict[str, Callable[[], tuple[float, float]]] = {
                    **{name.replace("_", " "): partial(file_fault, ears, name) for name in FILE_FAULTS},
                    "perception killed": partial(signal_fault, ears, process, signal.SIGKILL),
                    "perception hung": partial(signal_fault, ears, process, signal.SIGSTOP),
                    "sound server killed": partial(server_fault, ears),
                }
                rounds = [[trial() for trial in faults.values()] for _ in range(trials)]
                stop_s = time.monotonic()
            stop_s = time.monotonic() - stop_s
        finally:
            ears.stop()
    print("| Fault | Told, median | Told, worst | Recovered, worst |\n|---|---|---|---|")
    for name, (told_s, back_s) in zip(faults, np.transpose(rounds, (1, 2, 0)), strict=True):
        print(f"| {name} | {1000 * np.median(told_s):.0f} ms | {1000 * told_s.max():.0f} ms | {back_s.max():.1f} s |")
        passed &= told_s.max() <= TOLD_WITHIN_S
    median_s, slow_s = np.percentile(delays_s, [50, 95])
    print(f"\nFrame to warning: median {1000 * median_s:.0f} ms, 95th percentile {1000 * slow_s:.0f} ms.")
    print(f"First sound {sound_s:.1f} s, ready {ready_s:.1f} s, stop {stop_s:.2f} s with status {process.returncode}.")
    prompt = sound_s <= SOUND_WITHIN_S and ready_s <= READY_WITHIN_S and stop_s <= STOPPED_WITHIN_S
    return int(not (passed and prompt and slow_s <= WARNED_WITHIN_S and process.returncode == 0))


if __name__ == "__main__":
    sys.exit(main())
