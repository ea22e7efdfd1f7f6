"""A training recipe, as read from YAML."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from assistive.yaml_file import Strict, read_yaml

Fraction = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(gt=0, multiple_of=32)]


class PhotoSet(Strict):
    """One folder of photos, and what its labels mean in our classes."""

    share: PositiveFloat
    unlabelled: str
    labels: dict[str, str] = Field(default_factory=dict)
    other_labels: str | None = None
    downward_share: Fraction = 0
    paints_over_things: bool = False
    all_things_labelled: bool = False
    focal_over_width: PositiveFloat | None = None


class TeacherRecipe(Strict):
    backbone: str
    detector: str
    epochs: PositiveInt


class StudentRecipe(Strict):
    """Sizes are (width, height) in multiples of 32. The run ends on whole frames, as the wearable sees them."""

    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    input_size: tuple[Side, Side]
    crop_size: tuple[Side, Side]
    whole_frame_share: Fraction
    paste_share: Fraction
    refloor_share: Fraction
    simulated_depth_share: Fraction
    simulated_paving_share: PositiveFloat


class Recipe(Strict):
    sets: dict[str, PhotoSet]
    teacher: TeacherRecipe
    student: StudentRecipe


def read_recipe(path: Path) -> Recipe:
    return read_yaml(path, Recipe)
