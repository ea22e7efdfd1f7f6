import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from assistive.sound.signal import RATE_HZ


class Ears:
    """A private PulseAudio server with a null sink, and a recorder on that sink."""

    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {
            "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "XDG_STATE_HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder), "PULSE_SERVER": f"unix:{folder}/native",
        }  # fmt: skip
        (folder / ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.start()

    def start(self):
        modules = [
            f"module-native-protocol-unix socket={self.folder}/native",
            "module-null-sink sink_name=ears norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={m}" for m in modules)]
        self._server = subprocess.Popen(command, env=self.env, stderr=subprocess.DEVNULL)
        for _ in range(200):
            if b"ears" in subprocess.run(["pactl", "list", "short", "sinks"], env=self.env, capture_output=True).stdout:
                break
            time.sleep(0.05)
        with (self.folder / "heard.raw").open("wb") as raw:
            options = ["-d", "ears.monitor", "--raw", "--format=s16le", f"--rate={RATE_HZ}", "--latency-msec=20"]
            self._recorder = subprocess.Popen(["parec", *options, "--channels=1"], env=self.env, stdout=raw)
        self._from = 0

    def stop(self):
        for process in (self._recorder, self._server):
            process.kill()
            process.wait()

    def wait_for(self, clip, timeout_s=40):
        """Until the recorded sound holds this clip, later than the last one waited for."""
        give_up_s = time.monotonic() + timeout_s
        while time.monotonic() < give_up_s:
            time.sleep(0.3)
            heard = np.fromfile(self.folder / "heard.raw", "<i2")[self._from :].astype(float)
            if len(heard) > len(clip):
                size = 1 << len(heard).bit_length()
                match = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(clip[::-1], size))[len(clip) : len(heard)]
                energy = np.cumsum(heard**2)
                likeness = np.abs(match) / np.sqrt((energy[len(clip) :] - energy[: -len(clip)] + 1e5) * (clip**2).sum())
                if likeness.max() > 0.6:
                    self._from += int(np.argmax(likeness > 0.6)) + len(clip) // 2
                    return
        pytest.fail("the sound was never heard")


@pytest.fixture
def ears():
    pytest.importorskip("pyaudio")
    if not shutil.which("pulseaudio"):
        pytest.skip("PulseAudio is not installed")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        server = Ears(Path(folder))
        yield server
        server.stop()
