"""Every tone. Height cannot be heard as a direction through bone, so pitch stands for it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from assistive.sound.signal import BAND_HZ, RATE_HZ, faded

PURE, REED, BELL, BRASS, KNOCK = (1,), (1, 0, 0.45, 0, 0.2), (1, 0.3, 0, 0.25), (1, 0.8, 0.7, 0.5, 0.4), (1, 0.5, 0.3)


@dataclass(frozen=True)
class Tone:
    """Notes of (start Hz, end Hz, seconds), with the strength of each harmonic. 0 Hz is a rest."""

    notes: tuple[tuple[float, float, float], ...]
    harmonics: tuple[float, ...]
    level: float
    decay_s: float = 1.0


def _steady(*pitches_hz: float, note_s: float) -> tuple[tuple[float, float, float], ...]:
    return tuple((hz, hz, note_s) for hz in pitches_hz)


TONES = {
    "obstacle": Tone(_steady(620, note_s=0.08), KNOCK, 0.6, 0.05),
    "overhead": Tone(_steady(2400, 2850, note_s=0.05), PURE, 0.45),
    "drop": Tone(((1300, 420, 0.16),), REED, 0.55),
    "step_up": Tone(((480, 1150, 0.13),), BELL, 0.5),
    "vehicle": Tone(_steady(370, 0, 370, note_s=0.05), BRASS, 0.65),
    "road": Tone(_steady(880, 740, 880, note_s=0.05), REED, 0.45),
    "fault": Tone(_steady(990, 700, 495, note_s=0.07), BRASS, 0.5),
    "recovered": Tone(_steady(523, 659, 784, note_s=0.06), BELL, 0.35),
    "unsure": Tone(_steady(440, 466, 440, 466, note_s=0.04), BELL, 0.35),
    "alive": Tone(_steady(1000, note_s=0.04), PURE, 0.08, 0.02),
    "press": Tone(_steady(1500, note_s=0.04), BELL, 0.25, 0.02),
    "wake": Tone(_steady(400, note_s=0.15), PURE, 0.03),
    "beacon": Tone(_steady(1047, note_s=0.12), BELL, 0.22, 0.05),
    # The soundscape: softer than any hazard, and none of them glides.
    "near_person": Tone(_steady(784, 988, note_s=0.05), PURE, 0.16),
    "near_dog": Tone(_steady(1175, 0, 1175, note_s=0.03), KNOCK, 0.16),
    "near_car": Tone(_steady(330, note_s=0.16), BRASS, 0.16),
    "near_bus": Tone(_steady(330, 392, note_s=0.09), BRASS, 0.16),
    "near_truck": Tone(_steady(392, 330, note_s=0.09), BRASS, 0.16),
    "near_bicycle": Tone(_steady(1760, 1760, note_s=0.06), BELL, 0.14, 0.03),
    "near_motorcycle": Tone(_steady(440, 440, 440, 440, note_s=0.03), BRASS, 0.16),
    "near_seat": Tone(_steady(587, 587, note_s=0.06), PURE, 0.16, 0.04),
    "near_traffic_light": Tone(_steady(1319, 1568, 1319, note_s=0.04), PURE, 0.14),
    "near_pole": Tone(_steady(1397, note_s=0.14), REED, 0.14, 0.04),
    "near_wall": Tone(_steady(349, note_s=0.12), PURE, 0.18),
    "near_building": Tone(_steady(349, note_s=0.2), REED, 0.14),
    "near_door": Tone(_steady(415, 0, 415, note_s=0.04), KNOCK, 0.18, 0.02),
    "near_fence": Tone(_steady(932, 932, 932, note_s=0.035), REED, 0.14, 0.02),
    "near_vegetation": Tone(_steady(1976, 1661, 1865, 1568, note_s=0.03), PURE, 0.1),
    "near_furniture": Tone(_steady(466, note_s=0.1), BELL, 0.16, 0.04),
    "near_road": Tone(_steady(311, 311, note_s=0.1), REED, 0.14),
    "near_crosswalk": Tone(_steady(622, 311, 622, 311, note_s=0.04), REED, 0.14),
    "near_sidewalk": Tone(_steady(698, note_s=0.14), PURE, 0.1),
    "near_floor": Tone(_steady(554, note_s=0.14), PURE, 0.1),
    "near_terrain": Tone(_steady(494, 523, note_s=0.07), PURE, 0.12),
}


@cache
def tone_samples(name: str) -> np.ndarray:
    tone, notes = TONES[name], []
    for start_hz, end_hz, length_s in tone.notes:
        t_s = np.arange(int(length_s * RATE_HZ)) / RATE_HZ
        phase = 2 * np.pi * (start_hz * t_s + (end_hz - start_hz) * t_s**2 / (2 * length_s))
        partials = [
            strength * np.sin(number * phase)
            for number, strength in enumerate(tone.harmonics, 1)
            if number * max(start_hz, end_hz) < BAND_HZ[1]
        ]
        notes.append(faded(np.sum(partials, 0) * np.exp(-t_s / tone.decay_s), 0.005))
    samples = np.concatenate(notes)
    return samples * np.float32(tone.level / np.abs(samples).max())


def tone_duration_s(name: str) -> float:
    return len(tone_samples(name)) / RATE_HZ
