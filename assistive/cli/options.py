"""Arguments and checks that several commands share."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from assistive.errors import InputError

Input = Annotated[Path, typer.Argument(metavar="INPUT", help="A .bag, .db3 or .mcap, a video, a photo, or a folder.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Model = Annotated[Path | None, typer.Option(help="An ONNX model to use instead of the shipped one.")]
SettingsFile = Annotated[Path | None, typer.Option("--settings", help="A YAML file of settings.")]

EXTRAS = {
    "export": ("onnx",),
    "train": ("torch", "torchvision", "timm", "transformers", "pycocotools", "onnx", "tensorboard", "h5py"),
}


def require_extra(extra: str) -> None:
    if missing := [name for name in EXTRAS[extra] if not find_spec(name)]:
        raise InputError(f"this needs {', '.join(missing)}; in the project's folder, run: pip install '.[{extra}]'")
