"""Mixes cues into stereo. It has no clock: time passes as samples are taken."""

import math
from dataclasses import dataclass

import numpy as np

from assistive.cues.cue import Cue
from assistive.sound.signal import RATE_HZ
from assistive.sound.tones import tone_samples
from assistive.voice.bank import Voice

CEILING = 0.85
KNEE = 0.6
# The corridor spans few degrees, so bearings are widened to be heard.
FULL_SIDE_DEG = 35.0
FAR_EAR_LOSS_DB = 14.0
FAR_EAR_DELAY_S = 0.00065
CUT_SAMPLES = RATE_HZ // 125


@dataclass
class _Sound:
    samples: np.ndarray  # (N, 2), what is left to play
    is_speech: bool


class Mixer:
    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self._sounds: list[_Sound] = []

    @property
    def idle(self) -> bool:
        return not self._sounds

    def play(self, cue: Cue) -> None:
        """The tone starts at the next sample, and the words after it. Only one voice speaks at a time."""
        if cue.words or cue.silences_speech:
            for sound in (sound for sound in self._sounds if sound.is_speech):
                tail = sound.samples[:CUT_SAMPLES]
                sound.samples = tail * np.linspace(1, 0, len(tail), dtype=np.float32)[:, None]
        tone = tone_samples(cue.tone) if cue.tone else np.zeros(0, np.float32)
        if cue.tone:
            self._sounds.append(_Sound(placed(tone * cue.gain, cue.bearing_deg), False))
        if cue.words:
            speech = np.concatenate([np.zeros_like(tone), self._voice.samples(cue.words)])
            self._sounds.append(_Sound(placed(speech * cue.gain, cue.bearing_deg), True))

    def render(self, count: int) -> np.ndarray:
        """The next (count, 2) samples, never beyond CEILING."""
        mix = np.zeros((count, 2), np.float32)
        for sound in self._sounds:
            part, sound.samples = sound.samples[:count], sound.samples[count:]
            mix[: len(part)] += part
        self._sounds = [sound for sound in self._sounds if len(sound.samples)]
        over = np.abs(mix) > KNEE
        room = CEILING - KNEE
        mix[over] = np.sign(mix[over]) * (KNEE + room * np.tanh((np.abs(mix[over]) - KNEE) / room))
        return mix


def placed(samples: np.ndarray, bearing_deg: float) -> np.ndarray:
    """(N, 2): the far ear hears it softer and later."""
    side = math.tanh(abs(bearing_deg) / FULL_SIDE_DEG)
    delay = round(side * FAR_EAR_DELAY_S * RATE_HZ)
    stereo = np.zeros((len(samples) + delay, 2), np.float32)
    near = int(bearing_deg > 0)
    stereo[: len(samples), near] = samples
    stereo[delay:, 1 - near] = samples * 10 ** (-side * FAR_EAR_LOSS_DB / 20)
    return stereo
