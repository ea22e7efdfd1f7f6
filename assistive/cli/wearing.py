"""Commands for the wearer and the worn device."""

from pathlib import Path
from typing import Annotated

import typer

from assistive.cli.options import Model, SettingsFile
from assistive.errors import InputError


def run(
    source: Annotated[Path | None, typer.Option(help="A recording to play in place of the camera.")] = None,
    loop: Annotated[bool, typer.Option(help="Play the recording again and again.")] = False,
    record: Annotated[Path | None, typer.Option(help="Also record the camera into this folder.")] = None,
    model: Model = None,
    settings: SettingsFile = None,
) -> None:
    """Be the wearable: camera in, sound out, until stopped."""
    from assistive.live.job import Job
    from assistive.live.notify import is_service
    from assistive.live.wearable import run_wearable

    # In a terminal, a mistake is an error now, and not a fault to be retried for ever.
    if source:
        from assistive.sources.opening import open_recording

        open_recording(source)
    if model and not is_service():
        from assistive.network.onnx_backend import OnnxBackend

        OnnxBackend(model)
    if record and not is_service():
        record.mkdir(parents=True, exist_ok=True)
    run_wearable(settings, Job(source, loop, model, record))


def record(
    out: Annotated[Path, typer.Option(help="The folder. Each recording gets the next number in it.")],
    seconds: Annotated[float | None, typer.Option(min=0.1, help="By default, until Ctrl-C.")] = None,
    source: Annotated[Path | None, typer.Option(help="A recording to play in place of the camera.")] = None,
) -> None:
    """Record the camera for replay, with no warnings."""
    import signal

    from assistive.live import recorder

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for folder in recorder.record(out, source, seconds):
        typer.echo(f"Recorded {folder}")


def sounds(
    out: Annotated[Path | None, typer.Option(help="Write a new WAV file instead of playing.")] = None,
    settings: SettingsFile = None,
) -> None:
    """Play the tutorial: each sound with its meaning."""
    from assistive.settings import read_settings
    from assistive.sound.lesson import play_tutorial, write_tutorial

    sound = read_settings(settings).sound
    if out:
        write_tutorial(sound, out)
        typer.echo(f"Wrote {out}")
    else:
        play_tutorial(sound)


def voice(
    out: Annotated[Path, typer.Option(help="The new phrase bank, a .zip file.")],
    words: Annotated[Path | None, typer.Option(help="A translated or reworded copy of words.yaml.")] = None,
    name: Annotated[str | None, typer.Option(help="A voice of the system's speech engine.")] = None,
    piper: Annotated[Path | None, typer.Option(help="A Piper voice (.onnx) to use instead.")] = None,
    rate: Annotated[int, typer.Option(min=80, max=450, help="Words a minute.")] = 175,
) -> None:
    """Render the phrase bank in another voice, rate or language."""
    from assistive.voice.bank import SHIPPED_WORDS
    from assistive.voice.render import piper_engine, render_voice, system_engine

    if out.exists():
        raise InputError(f"{out}: already exists; choose another --out")
    render_voice(words or SHIPPED_WORDS, piper_engine(piper) if piper else system_engine(name), rate).save(out)
    typer.echo(f"Wrote {out}. Name it as sound.voice in the settings.")


COMMANDS = (run, record, sounds, voice)
