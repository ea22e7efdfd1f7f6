"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Input = Annotated[Path, typer.Argument(metavar="INPUT", help="A .bag or .db3, a video, a photo, or a folder.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Model = Annotated[Path | None, typer.Option(help="An ONNX model to use instead of the shipped one.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A YAML file of settings.")]
