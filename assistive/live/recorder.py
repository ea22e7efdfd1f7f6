"""Records in the background. It gives way to the warnings, and stops before the disk is full."""

import logging
import os
import queue
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from tqdm import tqdm

from assistive.durable import flush_to_disk
from assistive.errors import InputError
from assistive.frame import Frame
from assistive.live.capture import Capture
from assistive.sources.writer import FolderWriter

KEEP_FREE_BYTES = 500_000_000
WAITING_FRAMES = 30
FLUSH_EVERY_S = 1.0
CAMERA_WAIT_S = 6.0


class Recorder:
    """Each start, and each change of the camera's mode, gets the next numbered folder."""

    def __init__(self, folder: Path) -> None:
        self.problem: str | None = None
        self.folders: list[Path] = []
        self.skipped = 0
        self._folder = folder
        self._frames: queue.Queue[Frame | None] = queue.Queue(WAITING_FRAMES)
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, frame: Frame) -> None:
        """Never waits. A frame that a slow card has no time for is skipped."""
        try:
            self._frames.put_nowait(frame)
        except queue.Full:
            self.skipped += 1
            if self.skipped == 1:
                logging.warning("%s is too slow for every frame; some are not recorded", self._folder)

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()

    def _work(self) -> None:
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
        try:
            self._write_frames()
        except OSError as error:
            self.problem = f"{self._folder}: recording stopped: {error.strerror or error}"
            logging.error(self.problem)
            while self._frames.get():
                pass

    def _write_frames(self) -> None:
        writer, flushed_s = None, 0.0
        with ThreadPoolExecutor(1) as flusher:
            while frame := self._frames.get():
                self._folder.mkdir(parents=True, exist_ok=True)
                if shutil.disk_usage(self._folder).free < KEEP_FREE_BYTES:
                    raise OSError(f"the disk has under {KEEP_FREE_BYTES // 10**6} MB free")
                if writer is None or writer.camera != frame.camera:
                    numbers = [int(path.name) for path in self._folder.iterdir() if path.name.isdecimal()]
                    self.folders.append(self._folder / f"{max(numbers, default=0) + 1:04d}")
                    writer = FolderWriter(self.folders[-1], frame.camera)
                writer.write(frame)
                if frame.t_s - flushed_s > FLUSH_EVERY_S:
                    flushed_s = frame.t_s  # A card that fails to flush fails the next write too, which is told.
                    flusher.map(flush_to_disk, writer.take_changed())
            flusher.map(flush_to_disk, writer.take_changed() if writer else ())


def record(folder: Path, source: Path | None, seconds: float | None) -> list[Path]:
    """Until Ctrl-C, the end of `source` or `seconds`. Returns the recordings."""
    capture, started_s, first_s = Capture(source, loop=False), time.monotonic(), None
    with closing(Recorder(folder)) as recorder, tqdm(unit="frame", disable=None) as bar, suppress(KeyboardInterrupt):
        while not (capture.ended or recorder.problem):
            if frame := capture.newest.frame():
                first_s = first_s or frame.t_s
                if seconds and frame.t_s - first_s > seconds:
                    break
                recorder.add(frame)
                bar.update()
            elif first_s is None and time.monotonic() - started_s > CAMERA_WAIT_S:
                raise InputError("no picture came from a RealSense camera; `assistive doctor` says why")
    capture.close()
    if problem := capture.problem or recorder.problem:
        raise InputError(problem)
    return recorder.folders
