"""Commands that make and score models."""

import json
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from assistive.cli.options import Model, Out, require_extra

RecipeFile = Annotated[Path, typer.Argument(metavar="RECIPE", help="A YAML file; see models/recipes.")]
Data = Annotated[Path, typer.Option(help="The folder that holds the recipe's photo sets.")]
Work = Annotated[Path, typer.Option(help="The folder for caches and results. A stopped run resumes from it.")]
DEFAULT_WORK = Path(".cache/training")


class PublicSet(str, Enum):
    scannet = "scannet"
    hypersim = "hypersim"
    sanpo = "sanpo"


def train(
    recipe: RecipeFile,
    data: Data,
    work: Work = DEFAULT_WORK,
    start_from: Annotated[Path | None, typer.Option(help="A checkpoint to fine-tune.")] = None,
) -> None:
    """Train a network, write it as ONNX, and score it."""
    require_extra("train")
    from assistive_export.trained import write_trained
    from assistive_models.recipe import read_recipe
    from assistive_models.training.build import train_checkpoint

    described = read_recipe(recipe)
    if checkpoint := train_checkpoint(described, data, work, start_from):
        paths = write_trained(checkpoint, described, data, work)
        if any((data / name / "val").is_dir() for name in described.sets):
            evaluate(recipe, data, work, paths[-1], work / "scores.json")
        else:
            typer.echo("No set has val/ photos, so the model is not scored and will call every thing 'obstacle'.")
        typer.echo(f"\nCheckpoint: {paths[0]}\nModel: {paths[1]}")
        if len(paths) > 2:
            typer.echo(f"Faster on a CPU: {paths[2]}")


def evaluate(
    recipe: RecipeFile,
    data: Data,
    work: Annotated[Path, typer.Option(help="A training folder, whose teacher is scored too.")] = DEFAULT_WORK,
    model: Model = None,
    json_file: Annotated[Path | None, typer.Option("--json", help="Also write the scores to this file.")] = None,
    split: Annotated[str, typer.Option(help="The folder of each set to score on.")] = "val",
) -> None:
    """Score a model on a recipe's photos: PQ, SQ, RQ and IoU for each class and mode."""
    require_extra("train")
    from assistive.durable import replaced_whole
    from assistive.network.segmenter import Segmenter
    from assistive_models.recipe import read_recipe
    from assistive_models.scoring.report import score_model, table_lines

    scores = score_model(read_recipe(recipe), data, split, Segmenter(model), work)
    typer.echo("\n".join(table_lines(scores)))
    if json_file:
        with replaced_whole(json_file) as file:
            file.write(json.dumps(scores, indent=2).encode())


def convert(
    kind: Annotated[PublicSet, typer.Argument(metavar="KIND", help="scannet, hypersim or sanpo.")],
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The folder of scenes or sessions.")],
    held_out: Annotated[Path, typer.Option(help="A text file that names the scenes for val/, one a line.")],
    out: Out,
    every: Annotated[int, typer.Option(min=1, help="Keep only every Nth frame.")] = 1,
) -> None:
    """Turn a public data set into a photo set for training."""
    require_extra("train")
    from assistive_models.converters.sources import SOURCES
    from assistive_models.converters.writer import convert

    counts = convert(SOURCES[kind.value], folder, held_out, out, every)
    typer.echo(f"Wrote {counts['train']} training and {counts['val']} held-out photos to {out}")


COMMANDS = (train, evaluate, convert)
