"""Loops a recording through the live wearable, watching its memory and its sound. Exits non-zero on a missed target."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from ears import Ears

MOST_MB, MOST_GROWTH_MB = 500, 5
SAMPLES = 120


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording")
    parser.add_argument("--minutes", type=float, default=30)
    options, used_mb = parser.parse_args(), []
    command = [str(Path(sys.executable).with_name("assistive")), "run", "--loop", "--source", options.recording]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        ears = Ears(Path(folder))
        wearable = psutil.Popen(command, env=ears.env, stdout=subprocess.DEVNULL, stderr=log)
        try:
            for _ in range(SAMPLES):
                time.sleep(options.minutes * 60 / SAMPLES)
                used_mb.append(sum(process.memory_info().rss for process in (wearable, *wearable.children())) / 1e6)
        finally:
            wearable.terminate()
            wearable.wait()
            ears.stop()
        log.seek(0)
        said = log.read().decode()
    underruns = sum(map(int, re.findall(r"had (\d+) underruns", said)))
    early_mb, late_mb = np.median(used_mb[SAMPLES // 6 : SAMPLES // 3]), np.median(used_mb[-SAMPLES // 6 :])
    print(f"{options.minutes:g} minutes: {underruns} underruns, {said.count('restarting')} restarts.")
    print(f"Memory of all processes: {early_mb:.0f} MB early, {late_mb:.0f} MB late, {max(used_mb):.0f} MB at most.")
    return int(underruns > 0 or "restarting" in said or max(used_mb) > MOST_MB or late_mb - early_mb > MOST_GROWTH_MB)


if __name__ == "__main__":
    sys.exit(main())
