"""Commands for recordings."""

import math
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
    sources: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Recordings, videos or photos, or a folder of them.")
    ],
    out: Out,
    drop: Annotated[list[str] | None, typer.Option(help="Withhold a stream, as in rgb:1.0-2.5. Repeatable.")] = None,
    start: Annotated[float, typer.Option(min=0, help="Seconds into the recording.")] = 0,
    end: Annotated[float | None, typer.Option(min=0, help="Seconds into the recording.")] = None,
    expect: Annotated[list[Path] | None, typer.Option(help="Your list of hazards; one for each input.")] = None,
    play: Annotated[bool, typer.Option("--play", help="Then play the sound.")] = False,
    jobs: Annotated[int, typer.Option(min=1, max=64, help="How many inputs to replay at once.")] = 1,
    report: Annotated[bool, typer.Option(help="Write the video and the page.")] = True,
    network: Annotated[bool, typer.Option(help="Without it, warnings come from depth alone.")] = True,
    model: Model = None,
    settings: SettingsFile = None,
) -> None:
    """Run recordings, and write what the wearer would hear."""
    from assistive.live.speaker import play_wav, pyaudio_module
    from assistive.replay import batch, outcome, run
    from assistive.replay.expectations import read_expected
    from assistive.settings import read_settings
    from assistive.sources.opening import recordings_in
    from assistive.sources.recording import Drop

    sources, end = [found for source in sources for found in recordings_in(source)], math.inf if end is None else end
    if not start < end:
        raise InputError("--end must come after --start")
    if expect and len(expect) != len(sources):
        raise InputError(f"there are {len(sources)} inputs; give one --expect for each, in the same order")
    if play:
        pyaudio_module()
    drops, expected = (
        list(map(Drop.parse, drop or ())),
        [read_expected(expect[index]) if expect else None for index in range(len(sources))],
    )
    options = run.Options(read_settings(settings), model, network, drops, start, end, report)
    if len(sources) == 1:
        summaries = {"": run.replay(sources[0], out, options, expected[0])}
    else:
        summaries = batch.replay_all(sources, out, options, expected, jobs)
    typer.echo("\n".join(outcome.lines(summaries, out)))
    for name, summary in summaries.items():
        if play and summary["frames"] and run.INTERRUPTED not in (summary["error"] or ""):
            play_wav(out / name / "audio.wav")
    if problems := outcome.problems(summaries):
        raise InputError("\n".join(problems))


def compare(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The --out folder of a replay.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="That of another, of the same recordings.")],
) -> None:
    """List the warnings gained, lost and moved between two replays."""
    from assistive.replay.comparison import comparison_lines

    typer.echo("\n".join(comparison_lines(old, new)))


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
        replay([Path(folder, "simulated walk")], out)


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


COMMANDS = (replay, compare, segment, demo, simulate)
