"""Renders a wording file into a phrase bank. This never runs while the wearer walks."""

import io
import shutil
import subprocess
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np
from tqdm import tqdm

from assistive.cues.phrasebook import longest_clips_s
from assistive.errors import InputError
from assistive.sound.signal import RATE_HZ, band_limited, faded
from assistive.voice.bank import SHIPPED_WORDS, Voice, read_words

SPEECH_RMS = 0.16
MOST_HURRY = 1.6
Engine = Callable[[str, float], tuple[np.ndarray, int]]  # Text and words a minute, to samples and their rate.


def render_voice(words_path: Path, engine: Engine, words_a_minute: float) -> Voice:
    texts, known = read_words(words_path), read_words(SHIPPED_WORDS)
    if wrong := sorted(texts.keys() ^ known.keys()):
        raise InputError(f"{words_path}: these keys are missing or unknown: {', '.join(wrong)}")
    clips, longest_s = {}, longest_clips_s(texts)
    for word, text in tqdm(texts.items(), unit="word", disable=None, leave=False):
        for hurry in np.arange(1, MOST_HURRY + 0.01, 0.05):  # Long words are hurried to fit their phrase.
            clips[word] = prepared(text, *engine(text, words_a_minute * hurry))
            if len(clips[word]) <= longest_s[word] * RATE_HZ:
                break
    return Voice(texts, clips)


def prepared(text: str, samples: np.ndarray, rate_hz: int) -> np.ndarray:
    """Band-limited, trimmed and levelled. Consonants are lifted, since they carry a word through traffic."""
    if not len(samples) or not samples.any():
        raise InputError(f"the speech engine gave no sound for {text!r}")
    clip = band_limited(np.pad(samples.astype(float), rate_hz // 10), rate_hz, treble_lift=0.7)
    loudness = np.sqrt(np.convolve(clip**2, np.hanning(240), "same"))
    clip /= np.sqrt(np.maximum(loudness, 0.03 * loudness.max()))
    start, end = np.flatnonzero(loudness > 0.025 * loudness.max())[[0, -1]]
    clip = clip[max(start - RATE_HZ // 100, 0) : end + RATE_HZ // 100]
    clip = 0.62 * np.tanh(clip * SPEECH_RMS / clip.std() / 0.62)
    return faded(clip, 0.006)


def system_engine(voice_name: str | None) -> Engine:
    """Runs the espeak-ng program: through pyttsx3, a busy machine loses a word now and then."""
    if not shutil.which("espeak-ng"):
        raise InputError("no speech engine; install espeak-ng")

    def speak(text: str, words_a_minute: float) -> tuple[np.ndarray, int]:
        command = ["espeak-ng", "--stdin", "--stdout", "-b1", f"-s{words_a_minute:.0f}", "-v", voice_name or "en"]
        result = subprocess.run(command, input=f"{text}\n".encode(), capture_output=True)
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip()
            raise InputError(f"espeak-ng, voice {command[-1]}: {cause} (`espeak-ng --voices` lists the voices)")
        with wave.open(io.BytesIO(result.stdout)) as file:
            return np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate()

    return speak


def piper_engine(model_path: Path) -> Engine:
    try:
        from piper import PiperVoice, SynthesisConfig
    except ImportError as error:
        raise InputError("a Piper voice needs the package piper-tts") from error
    if not model_path.is_file():
        raise InputError(f"{model_path}: no such Piper voice")
    voice = PiperVoice.load(model_path)

    def speak(text: str, words_a_minute: float) -> tuple[np.ndarray, int]:
        # With no noise, the same words always give the same bank.
        config = SynthesisConfig(length_scale=175 / words_a_minute, noise_scale=0.0, noise_w_scale=0.0)
        chunks = list(voice.synthesize(text.rstrip(".") + ".", config))
        return np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate

    return speak
