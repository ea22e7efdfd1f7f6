"""The command line. Each command imports what it needs, so that help is instant."""

import sys

import typer

from assistive.cli import building, field_testing, training, wearing
from assistive.errors import InputError

app = typer.Typer(
    help="A wearable that tells blind pedestrians what is in their way.",
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False,
)  # fmt: skip
for command in (*wearing.COMMANDS, *field_testing.COMMANDS, *building.COMMANDS, *training.COMMANDS):
    app.command()(command)


def main() -> None:
    import os

    # A broken picture is reported once, in our own words.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # The matrices are small, and idle BLAS threads would spin on the network's cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app()
    except InputError as error:
        sys.exit(f"assistive: {error}")
    except OSError as error:
        sys.exit(f"assistive: {error.filename}: {error.strerror}" if error.filename else f"assistive: {error}")
