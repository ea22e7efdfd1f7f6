"""Commands for recordings."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from assistive.cli.options import Input, Model, Out, SettingsFile
from assistive.errors import InputError


class SegmentMode(str, Enum):
    rgbd = "rgbd"
    rgb = "rgb"
    depth = "depth"


def replay(
    source: Input,
    out: Out,
    drop: Annotated[list[str] | None, typer.Option(help="Withhold a stream, as in rgb:1.0-2.5. Repeatable.")] = None,
    report: Annotated[bool, typer.Option(help="Write the video and the page.")] = True,
    network: Annotated[bool, typer.Option(help="Without it, warnings come from depth alone.")] = True,
    model: Model = None,
    settings: SettingsFile = None,
) -> None:
    """Run a recording, and write what the wearer would hear."""
    from assistive.network.segmenter import Segmenter
    from assistive.replay.run import replay
    from assistive.settings import read_settings
    from assistive.sources.recording import Drop

    drops, segment = [Drop.parse(text) for text in drop or ()], Segmenter(model).segment if network else None
    summary = replay(source, out, read_settings(settings), segment, drops, report=report)
    typer.echo(f"Replayed {summary['frames']} frames, {summary['duration_s']:.1f} seconds.\nSound: {out / 'audio.wav'}")
    if report:
        typer.echo(f"Video: {out / 'review.mp4'}\nReport: {out / 'report.html'}")
    if summary["earlier_results"]:
        typer.echo(f"Earlier results were moved to {out / summary['earlier_results']}")
    if summary["error"]:
        raise InputError(summary["error"])


def segment(
    source: Input,
    out: Out,
    mode: Annotated[SegmentMode | None, typer.Option(help="By default, every stream that there is.")] = None,
    model: Model = None,
) -> None:
    """Segment each photo on its own, in COCO panoptic format."""
    from assistive.network.segmenter import Segmenter
    from assistive.replay.segment import segment_photos

    count, problems = segment_photos(source, out, Segmenter(model), mode.value if mode else None)
    if count:
        typer.echo(f"Segmented {count} photos into {out / 'panoptic.json'}")
    if problems:
        raise InputError("\n".join(problems))


def demo(out: Out = Path("out/demo")) -> None:
    """Simulate a short walk and replay it."""
    from tempfile import TemporaryDirectory

    from assistive.simulation.demo import demo_walk
    from assistive.simulation.saving import save_walk

    with TemporaryDirectory() as folder:
        save_walk(demo_walk(), Path(folder, "simulated walk"))
        replay(Path(folder, "simulated walk"), out)


def simulate(
    out: Out,
    scenario: Annotated[list[str] | None, typer.Option(help="Such as kerb_down. Repeatable; by default, all.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The first walk's seed.")] = 0,
    walks: Annotated[int, typer.Option(min=1, max=1000, help="How many of each scenario.")] = 1,
    width: Annotated[int, typer.Option(min=106, max=1280, help="Of the pictures, in pixels.")] = 848,
) -> None:
    """Write seeded walks with exact truth, as recording folders."""
    from assistive.simulation.saving import save_walk
    from assistive.simulation.scenarios import SCENARIOS
    from assistive.simulation.walk import seeded_walk

    if unknown := sorted(set(scenario or ()) - SCENARIOS.keys()):
        raise InputError(f"no scenario is called {unknown[0]}; choose from {', '.join(SCENARIOS)}")
    for name in dict.fromkeys(scenario or SCENARIOS):
        for number in range(seed, seed + walks):
            save_walk(seeded_walk(name, number, width), out / f"{name}-{number}")
            typer.echo(out / f"{name}-{number}")


COMMANDS = (replay, segment, demo, simulate)
