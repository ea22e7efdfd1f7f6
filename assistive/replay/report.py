"""The pages that go with replays. They need no network and no server."""

from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

import jinja2

from assistive.geometry.sighting import Kind
from assistive.replay.events import Events, Spell

CAPTION_S = 2.0
STREAM_WORDS = {"rgb": "No colour", "depth": "No depth"}


def _clock(t_s: float) -> str:
    return f"{int(t_s // 3600):02d}:{int(t_s // 60 % 60):02d}:{int(t_s * 1000) % 60_000 / 1000:06.3f}"


def _write_page(path: Path, template: str, **values: Any) -> None:
    loader = jinja2.PackageLoader("assistive.replay", "pages")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    path.write_text(pages.get_template(template).render(values), "utf-8", errors="replace")


def write_report(path: Path, summary: dict[str, Any], events: Events) -> None:
    rows = [(spell, "Warning", _warning_words(spell)) for spell in events.warnings]
    rows += [(spell, "Stream", STREAM_WORDS[spell.kind]) for spell in events.losses]
    rows += [(spell, "Said", spell.label or "") for spell in events.phrases]
    lanes = {_title(kind): [spell for spell in events.warnings if spell.kind == kind] for kind in get_args(Kind)}
    lanes |= {"Speech": events.phrases}
    lanes |= {words: [spell for spell in events.losses if spell.kind == s] for s, words in STREAM_WORDS.items()}
    _write_page(
        path, "report.html", summary=summary, rows=sorted(rows, key=lambda row: row[0].start_s),
        lanes={name: spells for name, spells in lanes.items() if spells}, start_s=events.start_s,
        length_s=max(events.end_s - events.start_s, 0.1), captions=quote(_captions(events), errors="replace"),
    )  # fmt: skip


def write_index(path: Path, summaries: dict[str, dict[str, Any]]) -> None:
    """By the name of each run's folder."""
    runs = [(name, quote(name, errors="surrogateescape"), summary) for name, summary in summaries.items()]
    _write_page(path, "index.html", runs=runs)


def _title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def _warning_words(spell: Spell) -> str:
    return f"{_title(spell.kind)}{f' ({spell.label})' if spell.label else ''}, first at {spell.first_distance_m:.1f} m"


def _captions(events: Events) -> str:
    """WebVTT. A caption lasts until the next one, or for two seconds."""
    starts_s = [phrase.start_s - events.start_s for phrase in events.phrases]
    blocks = ["WEBVTT"]
    for phrase, start_s, next_s in zip(events.phrases, starts_s, [*starts_s[1:], 1e9], strict=False):
        text = " ".join((phrase.label or "").split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        blocks.append(f"{_clock(start_s)} --> {_clock(min(next_s, start_s + CAPTION_S))}\n{text}")
    return "\n\n".join(blocks) + "\n"
