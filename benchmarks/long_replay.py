"""Replays one minute and ten minutes of a looped recording folder. Exits non-zero on a missed target."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from assistive.sources.folder import list_streams, open_folder


def looped(recording: Path, out: Path, minutes: float) -> None:
    out.mkdir()
    shutil.copy(recording / "camera.yaml", out)
    period_s = open_folder(recording).camera.period_s
    for stream, listing in list_streams(recording.resolve()).items():
        lines = (f"{n * period_s:.4f} {listing[n % len(listing)][1]}\n" for n in range(round(minutes * 60 / period_s)))
        (out / f"{stream}.txt").write_text("".join(lines))


def replay_cost(recording: Path, minutes: float, *options: str) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        looped(recording, Path(folder, "walk"), minutes)
        command = [str(Path(sys.executable).with_name("assistive")), "replay", f"{folder}/walk", *options]
        started_s = time.monotonic()
        process = subprocess.Popen([*command, "--out", f"{folder}/out"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        took_s, peak_mb = time.monotonic() - started_s, usage.ru_maxrss * 1024 / 1e6
    if status:
        sys.exit("The replay failed.")
    print(f"| {minutes} min | {'no' if options else 'yes'} | {took_s:.0f} s | {peak_mb:.0f} MB |", flush=True)
    return took_s, peak_mb


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    recording = parser.parse_args().recording
    print("| Recording | Report | Time | Peak memory |\n|---|---|---|---|")
    plain_s, _ = replay_cost(recording, 1, "--no-report")
    (short_s, short_mb), (long_s, long_mb) = replay_cost(recording, 1), replay_cost(recording, 10)
    return int(plain_s > 60 or long_s > min(2 * 600, 11 * short_s) or long_mb > 1.1 * short_mb)


if __name__ == "__main__":
    sys.exit(main())
