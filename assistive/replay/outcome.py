"""What `replay` prints when it is done. A single run has the empty name."""

from collections.abc import Iterator
from pathlib import Path

from assistive.replay.run import Summary


def lines(summaries: dict[str, Summary], out: Path) -> Iterator[str]:
    for name, summary in summaries.items():
        if summary["frames"]:
            yield f"Replayed {summary['input']}: {summary['frames']} frames, {summary['duration_s']:.1f} seconds."
            if expected := summary["expected"]:
                yield f"Found {len(expected['found'])} of {len(expected['found'] + expected['missed'])} listed hazards."
                yield from (f"Warned of, and not on the list: {spell}" for spell in expected["unlisted"])
            if summary["earlier_results"]:
                yield f"Earlier results were moved to {out / name / summary['earlier_results']}"
    if "" not in summaries:
        yield f"Index: {out / 'index.html'}"
        return
    yield f"Sound: {out / 'audio.wav'}"
    if summaries[""]["report"]:
        yield f"Video: {out / 'review.mp4'}\nReport: {out / 'report.html'}"


def problems(summaries: dict[str, Summary]) -> list[str]:
    found = []
    for name, summary in summaries.items():
        missed = [f"missed {spell}" for spell in summary["expected"]["missed"]] if summary["expected"] else []
        found += [f"{name}: " * bool(name) + problem for problem in (summary["error"], *missed) if problem]
    return found
