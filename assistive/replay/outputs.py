"""Writes each step to `frames.jsonl`, `audio.wav` and the review video."""

import json
import math
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from assistive.guide import Step
from assistive.replay.frame_line import frame_record
from assistive.replay.overlay import review_picture
from assistive.replay.report import CAPTION_S
from assistive.replay.video import ReviewVideo
from assistive.settings import Body
from assistive.sound.mixer import Mixer
from assistive.sound.signal import RATE_HZ, stereo_wav, to_pcm
from assistive.voice.bank import Voice


class Outputs:
    """Sound and video start at the first step."""

    def __init__(self, out: Path, voice: Voice, body: Body, period_s: float, *, video: bool) -> None:
        self._files = ExitStack()
        self._video = self._files.enter_context(closing(ReviewVideo(out / "review.mp4", period_s))) if video else None
        self._audio = self._files.enter_context(stereo_wav(out / "audio.wav"))
        self._lines = self._files.enter_context((out / "frames.jsonl").open("w", encoding="utf-8"))
        self._mixer, self._body, self._period_s = Mixer(voice), body, period_s
        self._first_s, self._sample_count = math.inf, 0
        self._caption, self._caption_s = "", 0.0
        self._picture: np.ndarray | None = None

    def add(self, step: Step) -> None:
        self._first_s = min(self._first_s, step.scene.t_s)
        t_s = step.scene.t_s - self._first_s
        self._sound_until(t_s)
        for cue in step.cues:
            self._mixer.play(cue)
            if cue.text:
                self._caption, self._caption_s = cue.text, t_s
        self._lines.write(json.dumps(frame_record(step)) + "\n")
        if self._video:
            self._picture = review_picture(step, self._caption * (t_s - self._caption_s < CAPTION_S), self._body)
            self._video.add_picture(t_s, self._picture)

    def close(self) -> None:
        with self._files:
            self._sound_until(self._sample_count / RATE_HZ + self._period_s)
            while not self._mixer.idle:  # The last words are heard to their end, over the last picture.
                if self._video and self._picture is not None:
                    self._video.add_picture(self._sample_count / RATE_HZ, self._picture)
                self._sound_until(self._sample_count / RATE_HZ + 0.05)

    def _sound_until(self, t_s: float) -> None:
        if (count := round(t_s * RATE_HZ) - self._sample_count) > 0:
            samples = self._mixer.render(count)
            self._audio.writeframes(to_pcm(samples))
            if self._video:
                self._video.add_sound(samples)
            self._sample_count += count
