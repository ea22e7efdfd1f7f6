"""Misses and false alarms on simulated walks, with the network off. Exits non-zero on a missed target."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np

from assistive.simulation.scenarios import CLEAR, HAZARDS
from assistive.simulation.scoring import WalkScore, score_walk
from assistive.simulation.walk import seeded_walk


def run(name: str, seed: int, width: int, colour: bool) -> WalkScore:
    cv2.setNumThreads(0)
    return score_walk(seeded_walk(name, seed, width), colour=colour)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=20000, help="seeds under 10000 are for tuning")
    parser.add_argument("--walks", type=int, default=20, help="for each scenario")
    parser.add_argument("--width", type=int, default=424, help="of the depth picture, in pixels")
    parser.add_argument("--colour", action="store_true", help="also give colour, from which motion is measured")
    parser.add_argument("--only", nargs="*", help="scenario names")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.walks)
    names = [make.__name__ for make in HAZARDS + CLEAR if not options.only or make.__name__ in options.only]
    with ProcessPoolExecutor(options.jobs) as pool:
        jobs = {n: [pool.submit(run, n, seed, options.width, options.colour) for seed in seeds] for n in names}
        scores = {name: [job.result() for job in started] for name, started in jobs.items()}

    print("| Hazard | In time | Held | Wrong kind | Median warning | Least warning | Median error | Failed seeds |")
    print("|---|---|---|---|---|---|---|---|")
    passes: dict[bool, list[bool]] = {True: [], False: []}
    errors_m: list[float] = []
    for name in (make.__name__ for make in HAZARDS if make.__name__ in scores):
        kerb, walks = name.startswith("kerb"), scores[name]
        warned_m = np.array([walk.warned_at_m for walk in walks])
        in_time = warned_m >= (2.0 if kerb else 2.6)
        passed = [bool(ok) and w.held and not w.wrong_kinds for ok, w in zip(in_time, walks, strict=True)]
        passes[kerb] += passed
        own_errors_m = [error_m for walk in walks for error_m in walk.distance_errors_m]
        errors_m += own_errors_m
        failed = [seed for seed, ok in zip(seeds, passed, strict=True) if not ok]
        print(
            f"| {name} | {in_time.sum()}/{len(walks)} | {sum(w.held for w in walks)} "
            f"| {sum(bool(w.wrong_kinds) for w in walks)} | {np.median(warned_m):.1f} m | {warned_m.min():.1f} m "
            f"| {np.median(own_errors_m or [np.nan]):.2f} m | {failed} |"
        )
    print("\n| Clear walk | Minutes | False alarms | Failed seeds |\n|---|---|---|---|")
    alarms, minutes = 0, 0.0
    for name in (make.__name__ for make in CLEAR if make.__name__ in scores):
        own_alarms, own_minutes = sum(w.false_alarms for w in scores[name]), sum(w.scored_s for w in scores[name]) / 60
        alarms, minutes = alarms + own_alarms, minutes + own_minutes
        failed = [seed for seed, walk in zip(seeds, scores[name], strict=True) if walk.false_alarms]
        print(f"| {name} | {own_minutes:.1f} | {own_alarms} | {failed} |")

    others, kerbs = (float(np.mean(passes[kerb] or [True])) for kerb in (False, True))
    error_m, rate = float(np.median(errors_m or [0])), alarms / max(minutes, 1e-9)
    print(f"\nIn time, held and of the right kind: {others:.1%} (target 99%); kerbs {kerbs:.1%} (target 95%).")
    print(f"Median distance error {error_m:.2f} m (target 0.15). False alarms a minute {rate:.2f} (target 0.2).")
    return int(others < 0.99 or kerbs < 0.95 or error_m > 0.15 or rate >= 0.2)


if __name__ == "__main__":
    sys.exit(main())
