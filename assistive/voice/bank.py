"""A phrase bank: every word of a wording file, rendered ahead of time. It is a zip of WAV files."""

import io
import json
import wave
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import RootModel

from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive.sound.signal import RATE_HZ, to_pcm
from assistive.yaml_file import read_yaml

SHIPPED_WORDS = Path(__file__).with_name("words.yaml")
SHIPPED_BANK = Path(__file__).with_name("english.zip")
PAUSE_SAMPLES = int(0.05 * RATE_HZ)
MAX_BANK_BYTES = 50_000_000


@dataclass(frozen=True)
class Voice:
    texts: dict[str, str]
    clips: dict[str, np.ndarray]

    def text(self, words: Sequence[str]) -> str:
        return (" " if words[1:] == ("ahead",) else ", ").join(self.texts[word] for word in words)

    def duration_s(self, words: Sequence[str]) -> float:
        return (sum(len(self.clips[word]) for word in words) + PAUSE_SAMPLES * (len(words) - 1)) / RATE_HZ

    def samples(self, words: Sequence[str]) -> np.ndarray:
        pause = np.zeros(PAUSE_SAMPLES, np.float32)
        return np.concatenate([part for word in words for part in (pause, self.clips[word])][1:])

    def save(self, path: Path) -> None:
        with replaced_whole(path) as whole, zipfile.ZipFile(whole, "w") as bank:
            bank.writestr(zipfile.ZipInfo("words.json"), json.dumps(self.texts, indent=0))
            for word, clip in self.clips.items():
                data = io.BytesIO()
                with wave.open(data, "wb") as file:
                    file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
                    file.writeframes(to_pcm(clip))
                bank.writestr(zipfile.ZipInfo(f"{word}.wav"), data.getvalue(), zipfile.ZIP_DEFLATED)


def read_words(path: Path) -> dict[str, str]:
    return read_yaml(path, RootModel[dict[str, str]]).root


def load_voice(path: Path | None = None) -> Voice:
    """Words that a user's bank lacks, being newer than it, are said by the shipped voice."""
    shipped = read_bank(SHIPPED_BANK)
    own = read_bank(path) if path else shipped
    return Voice(shipped.texts | own.texts, shipped.clips | own.clips)


def read_bank(path: Path) -> Voice:
    try:
        with zipfile.ZipFile(path) as bank:
            if sum(entry.file_size for entry in bank.infolist()) > MAX_BANK_BYTES:
                raise InputError(f"{path}: the phrase bank is over {MAX_BANK_BYTES // 10**6} MB")
            texts = json.loads(bank.read("words.json"))
            return Voice(texts, {word: _read_clip(bank.read(f"{word}.wav")) for word in texts})
    except (OSError, EOFError, zipfile.BadZipFile, KeyError, ValueError, wave.Error) as error:
        raise InputError(f"{path}: not a phrase bank made by `assistive voice` ({error})") from error


def _read_clip(data: bytes) -> np.ndarray:
    with wave.open(io.BytesIO(data)) as file:
        if file.getparams()[:3] != (1, 2, RATE_HZ):
            raise ValueError(f"a clip is not 16-bit mono at {RATE_HZ} Hz")
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / np.float32(32767)
