"""The child process: capture, network, geometry and any recording. It sends each scene to the parent."""

import os
import pickle
import signal
import socket
import time
from dataclasses import replace

from assistive.frame import STREAMS, Frame
from assistive.guide import Perceiver
from assistive.live.capture import Capture
from assistive.live.job import ENDED, Job
from assistive.live.network_thread import NetworkThread
from assistive.live.recorder import Recorder
from assistive.network.engines import engine_expected
from assistive.network.model import SHIPPED_MODEL
from assistive.network.segmenter import Segmenter
from assistive.scene.scene import Scene, Trouble

CAPTURE_HUNG_AFTER_S = 25.0
CAMERA_START_S = 3.0
SLOW_STEP_S, BRISK_STEP_S, PACE_SMOOTHING = 0.1, 0.07, 0.05


class Seer:
    def __init__(self, job: Job) -> None:
        self._model = job.model
        self._segmenter: Segmenter | None = None
        self._network = NetworkThread(self._load)
        self._perceiver = Perceiver(job.body, self._network.newest)
        self._recorder = job.record and Recorder(job.record)
        self._step_s, self._too_slow, self._engine_given_up = 0.0, False, False

    def scene(self, frame: Frame) -> Scene:
        scene = self._perceiver.perceive(frame).scene
        self._step_s += PACE_SMOOTHING * (min(time.monotonic() - frame.t_s, 2 * SLOW_STEP_S) - self._step_s)
        self._too_slow = self._step_s > (BRISK_STEP_S if self._too_slow else SLOW_STEP_S)
        if self._recorder:
            self._recorder.add(frame)
        troubles: dict[Trouble, object] = {
            "too_slow": self._too_slow,
            "engine_lost": self._engine_given_up or (self._segmenter and self._segmenter.engine_problem),
            "recording_stopped": self._recorder and self._recorder.problem,
        }
        present = frozenset(name for name, value in troubles.items() if value)
        return replace(scene, network_lost=self._network.is_lost(frame.t_s), troubles=present)

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()

    def _load(self, after_failure: bool) -> Segmenter:
        """After a failure the GPU is left alone, since it may be what hung."""
        self._engine_given_up = after_failure and engine_expected(self._model or SHIPPED_MODEL)
        self._segmenter = Segmenter(self._model, use_engine=not after_failure)
        return self._segmenter


def see(job: Job, parent: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops this process.
    seer, capture, started_s = Seer(job), Capture(job.source, loop=job.loop), time.monotonic()
    try:
        while not capture.ended and time.monotonic() - capture.newest.progress_s < CAPTURE_HUNG_AFTER_S:
            if frame := capture.newest.frame():
                parent.send(pickle.dumps(seer.scene(frame)))
            elif time.monotonic() - started_s > CAMERA_START_S:
                parent.send(pickle.dumps(Scene(time.monotonic(), "none", frozenset(STREAMS))))
        if capture.ended:
            seer.close()
            parent.send(pickle.dumps(capture.problem or ENDED))
    except ConnectionError:
        pass  # The parent has gone.
    os._exit(0)  # A hung camera call would block a normal exit.
