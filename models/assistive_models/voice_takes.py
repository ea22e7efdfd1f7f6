"""Builds the shipped phrase bank: python -m assistive_models.voice_takes PIPER_VOICE.onnx BANK.zip [KEY ...]

A neural voice slurs some single words. Each is therefore said many times, and the take that a speech
recogniser follows best in noise is kept. The benchmark listens with a different recogniser. Words that an
existing BANK already has are kept, except that each KEY competes with many more takes.
"""

import re
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

from assistive.cues.phrasebook import DIRECTIONS, longest_clips_s
from assistive.sound.signal import RATE_HZ, band_limited
from assistive.voice.bank import SHIPPED_WORDS, Voice, read_bank, read_words
from assistive.voice.render import prepared
from assistive_models.hardware import fast_precision

JUDGE = "facebook/wav2vec2-base-960h"
SNR_DB = 10
TAKES, FINALISTS = 24, 5
JUDGES_SPELLING = {"metre": "meter", "colour": "color", "recognised": "recognized"}


def in_noise(speech: np.ndarray, rng: np.random.Generator, margin_s: float = 0.5) -> np.ndarray:
    """Adds pink noise in the same band, as traffic is, with a margin of it on each side."""
    padded = np.pad(speech, int(margin_s * RATE_HZ))
    noise = band_limited(rng.standard_normal(len(padded)), treble_lift=-0.5)
    return band_limited(padded) + noise * speech.std() / noise.std() / 10 ** (SNR_DB / 20)


class Judge:
    def __init__(self) -> None:
        self._tokenizer = Wav2Vec2Processor.from_pretrained(JUDGE).tokenizer
        self._model = Wav2Vec2ForCTC.from_pretrained(JUDGE).eval()

    @torch.inference_mode()
    def doubt(self, clip: np.ndarray, text: str, seed: int) -> float:
        """Minus the log of the chance that the clip, in noise, says the text."""
        heard = in_noise(clip, np.random.default_rng(seed), 0.15)
        with fast_precision():
            logits = self._model(torch.tensor(heard / heard.std()).float()[None]).logits[0]
        spelled = " ".join(re.findall(r"[a-z']+", text.lower()))
        for ours, theirs in JUDGES_SPELLING.items():
            spelled = spelled.replace(ours, theirs)
        letters = torch.tensor([*self._tokenizer(spelled.upper()).input_ids, self._tokenizer.word_delimiter_token_id])
        log_chances = logits.float().log_softmax(-1)
        lengths = torch.tensor(len(logits)), torch.tensor(len(letters))
        return float(torch.nn.functional.ctc_loss(log_chances, letters, *lengths, reduction="sum"))


def best_takes(model_path: Path, kept: Voice, retake: list[str]) -> Voice:
    from piper import PiperVoice, SynthesisConfig

    speaker, judge, texts = PiperVoice.load(model_path), Judge(), read_words(SHIPPED_WORDS)
    rng, longest_s = np.random.default_rng(0), longest_clips_s(texts)

    def takes(word: str) -> Iterator[np.ndarray]:
        slowness = 1.3
        while True:
            config = SynthesisConfig(length_scale=slowness, noise_scale=rng.uniform(0.2, 0.7), noise_w_scale=0.6)
            chunk = next(iter(speaker.synthesize(texts[word].rstrip(".") + rng.choice([",", ".", "!", ";"]), config)))
            clip = prepared(texts[word], chunk.audio_float_array, chunk.sample_rate)
            if len(clip) <= longest_s[word] * RATE_HZ:
                slowness = min(slowness * 1.03, 1.45)
                yield clip
            else:
                slowness *= 0.94

    same = [word for word, text in texts.items() if kept.texts.get(word) == text]
    clips = {word: kept.clips[word] for word in same if kept.duration_s([word]) <= longest_s[word]}

    def doubt(word: str, seeds: range, clip: np.ndarray) -> float:
        """A direction is judged after a name, where its first sound is easily lost."""
        phrases = [(name, word) if word in DIRECTIONS else (word,) for name in ("car", "wall", "fence", "truck")]
        voice = Voice(texts, clips | {word: clip})
        return sum(judge.doubt(voice.samples(phrases[s % 4]), voice.text(phrases[s % 4]), s) for s in seeds)

    for word in tqdm([word for word in texts if word not in clips or word in retake]):
        ranked = sorted(islice(takes(word), TAKES * (2 if word in retake else 1)), key=partial(doubt, word, range(1)))
        finalists = ranked[:FINALISTS] + ([clips[word]] if word in clips else [])
        clips[word] = min(finalists, key=partial(doubt, word, range(1, 5)))
    return Voice(texts, {word: clips[word] for word in texts})


if __name__ == "__main__":
    model, bank = map(Path, sys.argv[1:3])
    best_takes(model, read_bank(bank) if bank.exists() else Voice({}, {}), sys.argv[3:]).save(bank)
