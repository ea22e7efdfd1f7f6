"""The page that goes with the review video. It needs no network."""

import json
from html import escape
from pathlib import Path
from typing import Any

PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Replay of {name}</title>
<style>body{{font:1rem/1.5 sans-serif;max-width:50rem;margin:auto;padding:1rem}}video{{width:100%}}
th,td{{text-align:left;padding:.2rem .8rem}}pre{{white-space:pre-wrap}}</style></head>
<body><main><h1>Replay of {name}</h1>{problem}
<video src="review.mp4" controls></video>
<h2>What was said</h2>
<table><tr><th scope="col">Seconds</th><th scope="col">Cue</th><th scope="col">Words</th></tr>
{rows}</table>
<h2>Summary and settings</h2><pre>{summary}</pre></main>
<script>for (const button of document.querySelectorAll("button"))
button.onclick = () => {{
const video = document.querySelector("video"); video.currentTime = button.value; video.play() }}
</script></body></html>
"""


def write_report(path: Path, summary: dict[str, Any], spoken: list[tuple[float, str, str]]) -> None:
    rows = "\n".join(
        f'<tr><td><button value="{t_s:.2f}">Play from {t_s:.1f}</button></td>'
        f"<td>{name}</td><td>{escape(text)}</td></tr>"
        for t_s, name, text in spoken
    )
    problem = f"<p><strong>Incomplete: {escape(summary['error'])}</strong></p>" if summary["error"] else ""
    text = escape(json.dumps(summary, indent=2, ensure_ascii=False))
    page = PAGE.format(name=escape(summary["input"]), problem=problem, rows=rows, summary=text)
    path.write_text(page, "utf-8", errors="replace")
