"""The child process: capture, network and geometry. It sends each scene to the parent."""

import logging
import os
import pickle
import signal
import socket
import threading
import time
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from assistive.errors import InputError
from assistive.frame import STREAMS, Frame
from assistive.guide import Network, Perceiver
from assistive.live.capture import Newest, play_recording, watch_camera
from assistive.network.segmenter import Segmenter, Segments
from assistive.scene.scene import Scene
from assistive.settings import Body

NETWORK_LOST_AFTER_S = 0.25
NETWORK_START_S = 3.0
CAPTURE_HUNG_AFTER_S = 25.0
CAMERA_START_S = 3.0
ENDED = "ended"


@dataclass(frozen=True)
class Job:
    body: Body
    source: Path | None
    loop: bool
    model: Path | None


class NetworkThread:
    """Gives the newest segments at once, so a slow, failing or hung network never delays a warning."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._frame: Frame | None = None
        self._segments: Segments | None = None
        self._wanted = threading.Event()
        self._unanswered_since_s: float | None = None
        threading.Thread(target=self._work, daemon=True).start()

    def newest(self, frame: Frame) -> Segments | None:
        self._frame = frame
        if self._unanswered_since_s is None:
            self._unanswered_since_s = frame.t_s + NETWORK_START_S * (self._segments is None)
        self._wanted.set()
        return self._segments

    def is_lost(self, t_s: float) -> bool:
        since_s = self._unanswered_since_s
        return since_s is not None and t_s - since_s > NETWORK_LOST_AFTER_S

    def _work(self) -> None:
        failing = False
        while self._wanted.wait():
            self._wanted.clear()
            assert self._frame
            try:
                self._segments = self._network(self._frame)
                self._unanswered_since_s, failing = None, False
            except Exception:  # Whatever it is, depth warnings go on and the wearer is told.
                if not failing:
                    logging.exception("the network failed")
                failing = True


def see(job: Job, parent: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops this process.
    newest, outcome = Newest(), []

    def capture() -> None:
        try:
            if job.source:
                play_recording(job.source, newest, loop=job.loop)
                outcome.append(ENDED)
            else:
                watch_camera(newest, threading.Event())
        except InputError as error:
            outcome.append(str(error))

    segmenter = cache(partial(Segmenter, job.model))  # Loaded in its thread: a broken model stops no warning.
    network = NetworkThread(lambda frame: segmenter().segment(frame))
    threading.Thread(target=capture, daemon=True).start()
    perceiver, started_s = Perceiver(job.body, network.newest), time.monotonic()
    try:
        while not outcome and time.monotonic() - newest.progress_s < CAPTURE_HUNG_AFTER_S:
            if frame := newest.frame():
                scene = replace(perceiver.perceive(frame).scene, network_lost=network.is_lost(frame.t_s))
                parent.send(pickle.dumps(scene))
            elif time.monotonic() - started_s > CAMERA_START_S:
                parent.send(pickle.dumps(Scene(time.monotonic(), "none", frozenset(STREAMS))))
        for message in outcome:
            parent.send(pickle.dumps(message))
    except ConnectionError:
        pass  # The parent has gone.
    os._exit(0)  # A hung camera call would block a normal exit.
