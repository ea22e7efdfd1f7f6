"""Keeps the child process running, and speaks for it when it is silent."""

import logging
import multiprocessing
import pickle
import select
import socket
import time
from dataclasses import replace

from assistive.errors import InputError
from assistive.frame import STREAMS
from assistive.live.job import ENDED, Job
from assistive.scene.scene import Scene

SILENT_AFTER_S = 0.25
KILL_AFTER_S = 1.5
START_WITHIN_S = 5.0
KILL_UNSTARTED_AFTER_S = 30.0
RESTART_SPACING_S = 1.0


class Supervisor:
    def __init__(self, job: Job) -> None:
        self.ended = False
        self._job = job
        self._start()
        self._quiet_until_s = self._started_s + START_WITHIN_S

    def next_scene(self, timeout_s: float) -> Scene | None:
        """The newest scene, stamped now. While the child is silent, a scene with both streams lost."""
        scene = None
        while select.select([self._socket], [], [], 0 if scene else timeout_s)[0]:
            data = self._socket.recv(1 << 20)
            if not data:
                time.sleep(0 if scene else timeout_s)
                break
            message = pickle.loads(data)
            if isinstance(message, Scene):
                scene = message
            else:
                self._hear(message)
        now_s = time.monotonic()
        if scene and now_s - scene.t_s < SILENT_AFTER_S:
            self._quiet_until_s, self._kill_at_s = now_s + SILENT_AFTER_S, now_s + KILL_AFTER_S
            return replace(scene, t_s=now_s)
        if self.ended:
            return None
        dead = not self._child.is_alive()
        if now_s > self._kill_at_s or (dead and now_s - self._started_s > RESTART_SPACING_S):
            logging.warning("perception %s; restarting it", "stopped" if dead else "hung")
            self.close()
            self._start()
        return Scene(now_s, "none", frozenset(STREAMS)) if now_s > self._quiet_until_s else None

    def close(self) -> None:
        self._child.kill()
        self._child.join(0.02)  # A process stuck in a driver may never die, and sound must go on.
        self._socket.close()

    def _hear(self, message: str) -> None:
        if message == ENDED:
            self.ended = True
        elif self._job.source:
            raise InputError(message)
        else:
            logging.error(message)

    def _start(self) -> None:
        # Whole packets: a child that is stopped in mid-message cannot block the reader.
        self._socket, childs_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._child = multiprocessing.get_context("spawn").Process(
            target=self._job.run, args=(childs_end,), daemon=True
        )
        self._child.start()
        childs_end.close()
        self._started_s = time.monotonic()
        self._kill_at_s = self._started_s + KILL_UNSTARTED_AFTER_S
