"""Runs a recording through the step, and writes what the wearer would have heard."""

import json
import math
import time
from array import array
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from assistive.errors import InputError
from assistive.guide import Guide, Step
from assistive.network.segmenter import Segmenter
from assistive.replay.events import Spell, read_events
from assistive.replay.expectations import score
from assistive.replay.folder import prepare_folder
from assistive.replay.interruption import Interruption
from assistive.replay.outputs import Outputs
from assistive.replay.report import write_report
from assistive.settings import Settings
from assistive.sources.opening import open_recording
from assistive.sources.recording import Drop, Recording, withheld
from assistive.voice.bank import load_voice

FILE_NAMES = ("audio.wav", "frames.jsonl", "summary.json", "review.mp4", "report.html")
INTERRUPTED = "stopped by Ctrl-C"
Summary = dict[str, Any]


@dataclass(frozen=True)
class Options:
    settings: Settings = field(default_factory=Settings)
    model: Path | None = None
    network: bool = True
    drops: Sequence[Drop] = ()
    start_s: float = 0.0
    end_s: float = math.inf
    report: bool = True
    progress: bool = True


class _Tally:
    def __init__(self) -> None:
        self.step_ms = array("f")
        self.counts: dict[str, Counter[str]] = {
            name: Counter() for name in ("modes", "surfaces", "hazard_frames", "cues")
        }
        self.last_s = 0.0

    def add(self, step: Step, step_ms: float) -> None:
        scene, self.last_s = step.scene, step.scene.t_s
        self.step_ms.append(step_ms)
        self.counts["modes"][scene.mode] += 1
        self.counts["surfaces"][scene.surface or "unsure"] += 1
        self.counts["hazard_frames"].update(sorted({hazard.kind for hazard in scene.hazards}))
        self.counts["cues"].update(cue.name for cue in step.cues)


def replay(source: Path, out: Path, options: Options, expected: Sequence[Spell] | None = None) -> Summary:
    """The summary's `error` says why, if the recording was not read to its end."""
    recording, segmenter = open_recording(source), Segmenter(options.model) if options.network else None
    if recording.duration_s is not None and options.start_s > recording.duration_s:
        raise InputError(f"{source}: --start is after its end, at {recording.duration_s:.1f} s")
    voice = load_voice(options.settings.sound.voice)
    earlier, tally = prepare_folder(out, FILE_NAMES, source), _Tally()
    with Interruption() as interruption:
        with closing(
            Outputs(out, voice, options.settings.body, recording.camera.period_s, video=options.report)
        ) as outputs:
            error = _play(recording, Guide(options.settings, voice, segmenter), outputs, tally, options, interruption)
        events = read_events(out)
        p50, p95 = (round(float(ms), 2) for ms in np.percentile(tally.step_ms or [0], [50, 95]))
        summary = {
            "input": source.resolve().name,
            "error": error,
            "frames": len(tally.step_ms),
            "start_s": events.start_s,
            "duration_s": round(events.end_s - events.start_s, 3),
            "step_ms": {"p50": p50, "p95": p95},
            **tally.counts,
            "warnings": Counter(spell.kind for spell in events.warnings),
            "expected": None if expected is None else score(expected, events.warnings, options.start_s, options.end_s),
            "network": segmenter and segmenter.backend.name,
            "drops": [drop._asdict() for drop in options.drops],
            "report": options.report,
            "settings": options.settings.model_dump(mode="json"),
            "earlier_results": earlier and str(earlier.relative_to(out)),
        }
        (out / "summary.json").write_text(json.dumps(summary, indent=2) + "\n")
        if options.report:
            write_report(out / "report.html", summary, events)
    return summary


def _play(
    recording: Recording, guide: Guide, outputs: Outputs, tally: _Tally, options: Options, interruption: Interruption
) -> str | None:
    length_s = min(recording.duration_s or math.inf, options.end_s) - options.start_s
    total = round(length_s / recording.camera.period_s) + 1 if math.isfinite(length_s) else None
    with ExitStack() as stack:
        frames = stack.enter_context(closing(recording.frames(options.start_s, options.end_s)))
        hidden = None if options.progress else True
        try:
            for frame in stack.enter_context(tqdm(frames, total=total, unit="frame", disable=hidden, leave=False)):
                given, started_s = withheld(frame, options.drops), time.perf_counter()
                step = guide.step(given)
                tally.add(step, 1000 * (time.perf_counter() - started_s))
                outputs.add(step)
                if interruption.happened:
                    return f"{INTERRUPTED} after {tally.last_s:.2f} s"
        except InputError as broken:
            return f"the recording broke after {tally.last_s:.2f} s: {broken}"
    return None if tally.step_ms else f"{recording.source}: it has no frame between --start and --end"
