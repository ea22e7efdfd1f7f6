"""Replays several recordings, each into its own folder, under one index page."""

import itertools
import multiprocessing
import signal
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path

import cv2
from tqdm import tqdm

from assistive.errors import InputError
from assistive.replay.events import Spell
from assistive.replay.folder import prepare_folder
from assistive.replay.interruption import Interruption
from assistive.replay.report import write_index
from assistive.replay.run import INTERRUPTED, Options, Summary, replay


def replay_all(
    sources: Sequence[Path], out: Path, options: Options, expected: Sequence[Sequence[Spell] | None], jobs: int
) -> dict[str, Summary]:
    """By folder name. A recording that cannot be read stops no other."""
    names = _folder_names(sources, out)
    prepare_folder(out, ["index.html"])
    summaries = {name: _failed(f"{source}: {INTERRUPTED}") for name, source in zip(names, sources, strict=True)}
    waiting = list(zip(names, sources, expected, strict=True))
    running: dict[Future[Summary], tuple[str, ProcessPoolExecutor]] = {}
    threads, quiet = max(cv2.getNumberOfCPUs() // min(jobs, len(sources)), 1), replace(options, progress=False)
    with Interruption() as interruption, tqdm(total=len(sources), unit="recording", disable=None, leave=False) as bar:
        while running or (waiting and not interruption.happened):
            while waiting and len(running) < jobs and not interruption.happened:
                name, source, hazards = waiting.pop(0)
                # A process for each, since a damaged file can crash its reader.
                pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker, (threads,))
                running[pool.submit(replay, source, out / name, quiet, hazards)] = name, pool
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name, pool = running.pop(future)
                try:
                    summaries[name] = future.result()
                except (InputError, OSError, BrokenProcessPool) as error:
                    summaries[name] = _failed(str(error))
                pool.shutdown()
                bar.update()
        write_index(out / "index.html", summaries)
    return summaries


def _start_worker(threads: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Until its replay is ready to stop cleanly.
    cv2.setNumThreads(threads)


def _failed(error: str) -> Summary:
    return {"error": error, "frames": 0, "expected": None}


def _folder_names(sources: Sequence[Path], out: Path) -> list[str]:
    names: list[str] = []
    taken = {out / "earlier", out / "index.html", *sources}
    taken = {path.resolve() for path in taken}
    for source in sources:
        stem = source.stem if source.is_file() else source.resolve().name
        choices = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        names.append(next(name for name in choices if (out / name).resolve() not in taken))
        taken.add((out / names[-1]).resolve())
    return names
