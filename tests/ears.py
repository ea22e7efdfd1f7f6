"""A private PulseAudio server with null sinks, and a recorder whose samples have times."""

import os
import subprocess
import threading
import time

import numpy as np

from assistive.sound.signal import RATE_HZ


class Ears:
    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {
            "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder), "XDG_STATE_HOME": str(folder),
            "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder), "PULSE_SERVER": f"unix:{folder}/native",
        }  # fmt: skip
        (folder / ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self._recorder = None
        self.start()

    def start(self):
        socket = f"--load=module-native-protocol-unix socket={self.folder}/native"
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--enable-memfd=no", socket]
        self._server = subprocess.Popen([*command, "--disable-shm"], env=self.env, stderr=subprocess.DEVNULL)
        for _ in range(400):
            if self.plug_in("ears"):
                break
            time.sleep(0.05)
        self.listen_to("ears")

    def pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self.env, capture_output=True, text=True).stdout.strip()

    def plug_in(self, name):
        """Returns the number by which `pactl unload-module` takes it out again."""
        return self.pactl("load-module", "module-null-sink", f"sink_name={name}", f"rate={RATE_HZ}", "norewinds=1")

    def listen_to(self, name):
        self._stop(self._recorder)
        options = ["--raw", "--format=s16le", f"--rate={RATE_HZ}", "--channels=1", "--latency-msec=5"]
        self._recorder = subprocess.Popen(
            ["parec", "-d", f"{name}.monitor", *options], env=self.env, stdout=subprocess.PIPE
        )
        self._heard, self._arrivals, self._from = bytearray(), [], 0
        threading.Thread(target=self._record, args=(self._recorder, self._heard, self._arrivals), daemon=True).start()

    def stop(self):
        self._stop(self._recorder)
        self._stop(self._server)

    def skip_to_now(self):
        self._from = len(self._heard) // 2

    def find(self, clip):
        """When the clip's first sample arrived, if it has been heard since the last one that was found."""
        heard = np.frombuffer(self._heard[2 * self._from : len(self._heard) // 2 * 2], "<i2").astype(float)
        if len(heard) < len(clip) + RATE_HZ // 50:
            return None
        size = 1 << len(heard).bit_length()
        match = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(clip[::-1], size))[len(clip) : len(heard)]
        energy = np.cumsum(heard**2)
        likeness = np.abs(match) / np.sqrt((energy[len(clip) :] - energy[: -len(clip)] + 1e5) * (clip**2).sum())
        if likeness[: -RATE_HZ // 100].max() <= 0.6:
            self._from += max(len(likeness) - RATE_HZ // 10, 0)
            return None
        near = int(np.argmax(likeness > 0.6))
        start = self._from + near + int(likeness[near : near + RATE_HZ // 20].argmax()) + 1
        self._from = start + len(clip) // 2
        return next(t_s for count, t_s in self._arrivals if count > 2 * start)

    def wait_for(self, clip, timeout_s=60):
        give_up_s = time.monotonic() + timeout_s
        while (heard_s := self.find(clip)) is None:
            if time.monotonic() > give_up_s:
                raise TimeoutError("the sound was never heard")
            time.sleep(0.1)
        return heard_s

    @staticmethod
    def _record(recorder, heard, arrivals):
        with recorder.stdout:
            while data := recorder.stdout.read1():
                arrivals.append((len(heard) + len(data), time.monotonic()))
                heard += data

    @staticmethod
    def _stop(process):
        if process:
            process.kill()
            process.wait()
