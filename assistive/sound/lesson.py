"""The tutorial on its own, played or written to a file."""

import time
from contextlib import closing
from pathlib import Path

from assistive.cues.announcer import as_heard
from assistive.cues.tutorial import tutorial
from assistive.errors import InputError
from assistive.live.speaker import Speaker
from assistive.settings import Sound
from assistive.sound.mixer import Mixer
from assistive.sound.signal import RATE_HZ, stereo_wav, to_pcm
from assistive.voice.bank import load_voice

WAIT_FOR_OUTPUT_S = 3.0


def write_tutorial(sound: Sound, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists; choose another --out")
    voice = load_voice(sound.voice)
    mixer = Mixer(voice)
    path.parent.mkdir(parents=True, exist_ok=True)
    with stereo_wav(path) as file:
        for cue, length_s in tutorial(voice):
            mixer.play(as_heard(cue, sound.volume, mono=sound.mono))
            file.writeframes(to_pcm(mixer.render(round(length_s * RATE_HZ))))


def play_tutorial(sound: Sound) -> None:
    voice = load_voice(sound.voice)
    with closing(Speaker(voice)) as speaker:
        for cue, length_s in tutorial(voice):
            give_up_s = time.monotonic() + WAIT_FOR_OUTPUT_S
            while not speaker.working:
                if time.monotonic() > give_up_s:
                    raise InputError("no sound output was found; connect earphones, or use --out to write a file")
                time.sleep(0.05)
            speaker.play(as_heard(cue, sound.volume, mono=sound.mono))
            if cue.text:
                print(cue.text, flush=True)
            time.sleep(length_s)
