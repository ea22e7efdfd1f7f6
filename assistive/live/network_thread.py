"""Runs the network beside geometry, so that a slow, failing or hung one never delays a warning."""

import logging
import math
import threading
from collections.abc import Callable

from assistive.frame import Frame
from assistive.guide import Network
from assistive.network.segmenter import Segments

LOST_AFTER_S = 0.2
BACK_AFTER_S = 1.0  # Of prompt answers, so that a network that is merely slow does not chatter.
START_WITHIN_S = 3.0
FIRST_LOAD_WAIT_S = 1.0
FIRST_RELOAD_S, LONGEST_RELOAD_S = 2.0, 30.0
MOST_THREADS = 4  # A hung thread cannot be stopped, only left behind.


class NetworkThread:
    """`load` is told whether an earlier network failed. It runs in the thread, so a broken model stops no warning."""

    def __init__(self, load: Callable[[bool], Network]) -> None:
        self._load = load
        self._frame: Frame | None = None
        self._segments: Segments | None = None
        self._threads: list[threading.Thread] = []
        self._due_s: float | None = None
        self._late_s = -math.inf
        self._answered, self._reload_after_s = False, FIRST_RELOAD_S
        self._start(after_failure=False)
        # ONNX Runtime holds the interpreter while it loads. Among frames, that would pass for a hang, and a slow
        # computer would be restarted for ever.
        self._loaded.wait(FIRST_LOAD_WAIT_S)

    def newest(self, frame: Frame) -> Segments | None:
        self._frame, due_s = frame, self._due_s
        if due_s is None:
            self._due_s = frame.t_s + (LOST_AFTER_S if self._answered else START_WITHIN_S)
        elif frame.t_s > due_s:
            self._late_s = frame.t_s
            # An engine can take many seconds to load, and that is no failure.
            if frame.t_s > due_s + (self._reload_after_s if self._loaded.is_set() else LONGEST_RELOAD_S):
                self._due_s, self._reload_after_s = frame.t_s, min(2 * self._reload_after_s, LONGEST_RELOAD_S)
                self._start(after_failure=True)
        self._wanted.set()
        return self._segments

    def is_lost(self, t_s: float) -> bool:
        return t_s - self._late_s < BACK_AFTER_S

    def _start(self, *, after_failure: bool) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) < MOST_THREADS:
            self._wanted, self._loaded = threading.Event(), threading.Event()
            self._threads.append(threading.Thread(target=self._work, args=(self._wanted, after_failure), daemon=True))
            self._threads[-1].start()

    def _work(self, wanted: threading.Event, after_failure: bool) -> None:
        """Whatever goes wrong here, depth warnings go on and the wearer is told."""
        try:
            network, failing = self._load(after_failure), False
        except Exception:
            logging.exception("the network did not load")
            return
        finally:
            self._loaded.set()
        while wanted is self._wanted:
            if wanted.wait(1) and self._frame:
                wanted.clear()
                try:
                    self._segments = network(self._frame)
                    self._due_s, self._answered, self._reload_after_s, failing = None, True, FIRST_RELOAD_S, False
                except Exception:
                    if not failing:
                        logging.exception("the network failed")
                    failing = True
