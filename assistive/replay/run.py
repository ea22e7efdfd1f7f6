"""Runs a recording through the step, and writes what the wearer would have heard."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from assistive.errors import InputError
from assistive.guide import Guide, Network, Step
from assistive.replay.output import prepare_folder
from assistive.replay.overlay import review_picture
from assistive.replay.record import frame_record
from assistive.replay.report import write_report
from assistive.replay.video import ReviewVideo
from assistive.settings import Settings
from assistive.sound.mixer import Mixer
from assistive.sound.signal import RATE_HZ, stereo_wav, to_pcm
from assistive.sources.opening import open_recording
from assistive.sources.recording import Drop, withheld
from assistive.voice.bank import Voice, load_voice

OUTPUTS = ("audio.wav", "frames.jsonl", "summary.json", "review.mp4", "report.html")
CAPTION_S = 2.0
INTERRUPTED = "stopped by Ctrl-C"


@dataclass
class _Tally:
    step_ms: list[float] = field(default_factory=list)
    modes: Counter[str] = field(default_factory=Counter)
    surfaces: Counter[str] = field(default_factory=Counter)
    hazard_frames: Counter[str] = field(default_factory=Counter)
    cues: Counter[str] = field(default_factory=Counter)
    spoken: list[tuple[float, str, str]] = field(default_factory=list)
    last_s: float = 0.0

    def add(self, step: Step, step_ms: float) -> None:
        scene = step.scene
        self.step_ms.append(step_ms)
        self.last_s = scene.t_s
        self.modes[scene.mode] += 1
        self.surfaces[scene.surface or "unsure"] += 1
        self.hazard_frames.update(sorted({hazard.kind for hazard in scene.hazards}))
        self.cues.update(cue.name for cue in step.cues)
        self.spoken += [(scene.t_s, cue.name, cue.text) for cue in step.cues if cue.text]

    def caption(self) -> str:
        return self.spoken[-1][2] if self.spoken and self.last_s - self.spoken[-1][0] < CAPTION_S else ""


class _Soundtrack:
    def __init__(self, stack: ExitStack, path: Path, voice: Voice, video: ReviewVideo | None) -> None:
        self.mixer, self._video = Mixer(voice), video
        self._file = stack.enter_context(stereo_wav(path))
        self.written = 0

    def advance_to(self, t_s: float) -> None:
        if (count := round(t_s * RATE_HZ) - self.written) > 0:
            samples = self.mixer.render(count)
            self._file.writeframes(to_pcm(samples))
            if self._video:
                self._video.add_sound(samples)
            self.written += count


def replay(
    source: Path,
    out: Path,
    settings: Settings,
    network: Network | None,
    drops: Sequence[Drop] = (),
    *,
    report: bool = True,
) -> dict[str, Any]:
    """Returns the summary. Its `error` says why, if the recording was not read to its end."""
    recording, voice = open_recording(source), load_voice(settings.sound.voice)
    earlier = prepare_folder(out, OUTPUTS, source)
    guide, tally, error, period_s = Guide(settings, voice, network), _Tally(), None, recording.camera.period_s
    with ExitStack() as stack:
        video = stack.enter_context(closing(ReviewVideo(out / "review.mp4", period_s))) if report else None
        sound = _Soundtrack(stack, out / "audio.wav", voice, video)
        lines = stack.enter_context((out / "frames.jsonl").open("w", encoding="utf-8"))
        frames = stack.enter_context(closing(recording.frames()))
        expected = None if recording.duration_s is None else round(recording.duration_s / period_s) + 1
        picture = None
        try:
            for frame in tqdm(frames, total=expected, unit="frame", disable=None, leave=False):
                given, started_s = withheld(frame, drops), time.perf_counter()
                step = guide.step(given)
                tally.add(step, 1000 * (time.perf_counter() - started_s))
                sound.advance_to(frame.t_s)
                for cue in step.cues:
                    sound.mixer.play(cue)
                lines.write(json.dumps(frame_record(step)) + "\n")
                if video:
                    picture = review_picture(step, tally.caption(), settings.body)
                    video.add_picture(frame.t_s, picture)
        except InputError as broken:
            error = f"the recording broke after {tally.last_s:.2f} s: {broken}"
        except KeyboardInterrupt:
            error = f"{INTERRUPTED} after {tally.last_s:.2f} s"
        sound.advance_to(tally.last_s + period_s)
        while not sound.mixer.idle:  # The last words are heard to their end, over the last picture.
            if video and picture is not None:
                video.add_picture(sound.written / RATE_HZ, picture)
            sound.advance_to(sound.written / RATE_HZ + 0.05)

    p50, p95 = np.percentile(tally.step_ms or [0], [50, 95]).round(2).tolist()
    summary = {
        "input": source.resolve().name,
        "error": error,
        "frames": len(tally.step_ms),
        "duration_s": round(tally.last_s, 3),
        "step_ms": {"p50": p50, "p95": p95},
        "modes": tally.modes,
        "surfaces": tally.surfaces,
        "hazard_frames": tally.hazard_frames,
        "cues": tally.cues,
        "network": network is not None,
        "drops": [drop._asdict() for drop in drops],
        "settings": settings.model_dump(mode="json"),
        "earlier_results": earlier and str(earlier.relative_to(out)),
    }
    (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
    if report:
        write_report(out / "report.html", summary, tally.spoken)
    return summary
