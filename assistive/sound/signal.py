"""Sample arithmetic shared by tones and speech."""

import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

RATE_HZ = 16_000  # Bone conduction carries little above 4 kHz.
BAND_HZ = (300, 4000)


def faded(samples: np.ndarray, fade_s: float) -> np.ndarray:
    """Eases both ends, so that neither clicks."""
    count = min(int(fade_s * RATE_HZ), len(samples) // 2)
    ramp = np.sin(np.linspace(0, np.pi / 2, count)) ** 2
    return (samples * np.r_[ramp, np.ones(len(samples) - 2 * count), ramp[::-1]]).astype(np.float32)


def band_limited(samples: np.ndarray, rate_hz: int = RATE_HZ, treble_lift: float = 0.0) -> np.ndarray:
    """Keeps BAND_HZ, and resamples to RATE_HZ."""
    low, high = BAND_HZ
    hz = np.fft.rfftfreq(len(samples), 1 / rate_hz)
    gain = (
        np.interp(hz, [low - 40, low + 40, high - 150, high + 50], [0, 1, 1, 0])
        * (np.maximum(hz, 1) / 1000) ** treble_lift
    )
    return np.fft.irfft(np.fft.rfft(samples) * gain, round(len(samples) * RATE_HZ / rate_hz))


def to_pcm(samples: np.ndarray) -> bytes:
    return np.rint(samples * 32767).astype("<i2").tobytes()


@contextmanager
def stereo_wav(path: Path) -> Iterator[wave.Wave_write]:
    with path.open("wb") as raw, wave.open(raw, "wb") as file:
        file.setparams((2, 2, RATE_HZ, 0, "NONE", ""))
        yield file
