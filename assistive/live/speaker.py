"""Plays cues through one PyAudio stream, which is reopened whenever it dies."""

import logging
import os
import threading
import time
import wave
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from assistive.cues.cue import Cue
from assistive.errors import InputError
from assistive.sound.mixer import Mixer
from assistive.sound.signal import RATE_HZ, to_pcm
from assistive.voice.bank import Voice

BLOCK_SAMPLES = RATE_HZ // 100
REAL_TIME_PRIORITY = 4  # Just under the sound server's.
STALLED_AFTER_S = 1.0
STALE_AFTER_S = 0.3
HUNG_AFTER_S = 10.0
# Some headsets sleep on pure silence and then swallow a syllable. This hiss is far below hearing.
KEEP_AWAKE_LEVEL = 2 / 32767


def pyaudio_module() -> Any:
    try:
        import pyaudio
    except ImportError as error:
        raise InputError("live sound needs PyAudio; in the project's folder, run: pip install '.[device]'") from error
    return pyaudio


class Speaker:
    def __init__(self, voice: Voice) -> None:
        self.openings = self.underruns = 0
        self._tried_s = time.monotonic()
        self._pyaudio, self._voice, self._mixer = pyaudio_module(), voice, Mixer(voice)
        self._waiting: deque[tuple[float, Cue]] = deque(maxlen=32)
        self._rng = np.random.default_rng(0)
        self._filled_s = -np.inf
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, daemon=True)
        self._thread.start()

    @property
    def working(self) -> bool:
        return time.monotonic() - self._filled_s < STALLED_AFTER_S

    @property
    def hung(self) -> bool:
        """Neither playing nor looking for an output."""
        return not self.working and time.monotonic() - self._tried_s > HUNG_AFTER_S

    def play(self, cue: Cue) -> None:
        self._waiting.append((time.monotonic(), cue))

    def finish(self) -> None:
        """Waits for what is sounding to end."""
        while self.working and (self._waiting or not self._mixer.idle):
            time.sleep(0.02)
        time.sleep(0.1)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)
        if self.underruns:
            logging.warning("the sound had %d underruns", self.underruns)

    def _fill(self, _recorded: None, count: int, _times: Any, flags: int) -> tuple[bytes, int]:
        if not self.working:
            self.openings += 1
            with suppress(PermissionError):  # The service may; a terminal's user usually may not.
                os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(REAL_TIME_PRIORITY))
        elif flags & self._pyaudio.paOutputUnderflow:
            self.underruns += 1
        self._filled_s = time.monotonic()
        while self._waiting:
            decided_s, cue = self._waiting.popleft()
            if self._filled_s - decided_s < STALE_AFTER_S:
                self._mixer.play(cue)
        hiss = self._rng.uniform(-KEEP_AWAKE_LEVEL, KEEP_AWAKE_LEVEL, (count, 1))
        return to_pcm(self._mixer.render(count) + hiss), self._pyaudio.paContinue

    def _keep_open(self) -> None:
        told = False
        while not self._closing.is_set():
            self._tried_s = time.monotonic()
            try:
                with ExitStack() as stack:
                    audio = self._pyaudio.PyAudio()  # Only a new instance sees new devices.
                    stack.callback(audio.terminate)
                    self._mixer, self._filled_s = Mixer(self._voice), -np.inf
                    stream = audio.open(
                        RATE_HZ, 2, self._pyaudio.paInt16, output=True,
                        frames_per_buffer=BLOCK_SAMPLES, stream_callback=self._fill,
                    )  # fmt: skip
                    stack.callback(stream.close)
                    told, opened_s = False, time.monotonic()
                    while not self._closing.wait(0.1) and stream.is_active():
                        self._tried_s = time.monotonic()
                        if not self.working and time.monotonic() - opened_s > 3 * STALLED_AFTER_S:
                            break
            except OSError as error:
                if not told:
                    logging.error("no sound output (%s); waiting for one", error)
                told = True
            self._filled_s = -np.inf
            self._closing.wait(0.5)


def play_wav(path: Path) -> None:
    with wave.open(str(path)) as file, ExitStack() as stack:
        audio = pyaudio_module().PyAudio()
        stack.callback(audio.terminate)
        try:
            stream = audio.open(RATE_HZ, 2, pyaudio_module().paInt16, output=True)
        except OSError as error:
            raise InputError(f"no sound output was found to play {path}") from error
        while data := file.readframes(RATE_HZ // 10):
            stream.write(data)
        stream.stop_stream()
