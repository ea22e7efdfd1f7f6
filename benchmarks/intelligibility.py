"""A stand-in for listeners: Whisper transcribes every phrase, band-limited and in noise at 10 dB SNR.

Needs the train extra. Exits non-zero if under 95% of the key words are heard, or a phrase is too long.
"""

import argparse
import re
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from assistive.cues.phrasebook import longest_phrase_s, spoken_phrases
from assistive.sound.signal import RATE_HZ
from assistive.voice.bank import load_voice
from assistive_models.voice_takes import in_noise

NOT_KEY = {"a", "at", "the", "is", "for", "to", "of", "i", "or", "are", "your", "has"}
# Spellings of the same sound.
SAME = {
    "1": "one", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "9": "nine", "10": "ten",
    "11": "eleven", "12": "twelve", "15": "fifteen", "meter": "metre", "color": "colour", "recognized": "recognised",
    "write": "right", "rode": "road", "stares": "stairs", "too": "two",
}  # fmt: skip


def spelled(text: str) -> list[str]:
    words = re.findall(r"[a-z]+|\d+", text.lower().replace("meters", "metres"))
    return [SAME.get(word, word) for word in words]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voice", type=Path, help="a phrase bank; by default the shipped one")
    parser.add_argument("--listener", default="openai/whisper-small")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth phrase, for a quick look")
    parser.add_argument("--seed", type=int, default=1, help="of the noise; 0 was used to choose the words")
    options = parser.parse_args()
    voice, rng = load_voice(options.voice), np.random.default_rng(options.seed)
    processor = WhisperProcessor.from_pretrained(options.listener)
    listener = WhisperForConditionalGeneration.from_pretrained(options.listener).eval()
    phrases, heard_count, key_count = spoken_phrases()[:: options.every], 0, 0
    for words in phrases:
        given = processor(in_noise(voice.samples(words), rng), sampling_rate=RATE_HZ, return_tensors="pt")
        with torch.inference_mode(), torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            tokens = listener.generate(given.input_features, language="en", task="transcribe", max_new_tokens=14)
        transcript = processor.decode(tokens[0], skip_special_tokens=True)
        heard = spelled(transcript)
        # "Side walk" and "dropoff" are spelling, not hearing.
        heard += [first + second for first, second in pairwise(heard)]
        said = spelled(voice.text(words))
        joined = {w for pair in pairwise(said) if "".join(pair) in heard for w in pair}
        keys = [word for word in said if word not in NOT_KEY]
        missed = [word for word in keys if word not in heard and word not in joined]
        heard_count, key_count = heard_count + len(keys) - len(missed), key_count + len(keys)
        if missed:
            print(f"said {voice.text(words)!r}, heard {transcript.strip()!r}", flush=True)
    longest_s = longest_phrase_s(voice)
    print(f"{len(phrases)} phrases: {heard_count} of {key_count} key words heard, {heard_count / key_count:.1%}.")
    print(f"The longest phrase lasts {longest_s:.2f} s.")
    return int(heard_count < 0.95 * key_count or longest_s > 1.5)


if __name__ == "__main__":
    sys.exit(main())
