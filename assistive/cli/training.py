"""Commands that make and score models."""

from pathlib import Path
from typing import Annotated

import typer

from assistive.cli.options import Model
from assistive.errors import InputError

Data = Annotated[Path, typer.Option(help="The folder that holds the recipe's photo sets.")]
Work = Annotated[Path, typer.Option(help="The folder for caches and results. A stopped run resumes from it.")]
DEFAULT_WORK = Path(".cache/training")


def train(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE")],
    data: Data,
    work: Work = DEFAULT_WORK,
    start_from: Annotated[Path | None, typer.Option(help="A checkpoint to fine-tune.")] = None,
) -> None:
    """Train the wearable network, write it as ONNX, and print its scores."""
    _require_training_libraries()
    from assistive_export.model import export_model
    from assistive_models.build import build_checkpoint
    from assistive_models.recipe import read_recipe

    checkpoint = build_checkpoint(read_recipe(recipe), data, work, start_from)
    export_model(checkpoint, read_recipe(recipe), data, work / "wearable.onnx")
    typer.echo(f"Checkpoint: {checkpoint}\nModel: {work / 'wearable.onnx'}\n")
    evaluate(recipe, data, work, work / "wearable.onnx")


def evaluate(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE")],
    data: Data,
    work: Work = DEFAULT_WORK,
    model: Model = None,
) -> None:
    """Score a model on the recipe's held-out photos, beside its teacher if that has been trained."""
    _require_training_libraries()
    from assistive.network.segmenter import Segmenter
    from assistive_models.recipe import read_recipe
    from assistive_models.scoring.report import print_scores

    print_scores(read_recipe(recipe), data, work, Segmenter(model))


def _require_training_libraries() -> None:
    from importlib.util import find_spec

    if missing := [name for name in ("torch", "timm", "transformers", "pycocotools", "onnx") if not find_spec(name)]:
        raise InputError(f"this needs {', '.join(missing)}; in the project's folder, run: pip install '.[train]'")


COMMANDS = (train, evaluate)
