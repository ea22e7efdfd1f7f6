"""A training recipe, as read from YAML."""

from operator import not_
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from assistive.classes import STUFF, THINGS
from assistive.yaml_file import Strict, read_yaml

MAX_CLASSES = 254
Fraction = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=64, le=2048, multiple_of=32)]
FusionName = Literal["residual_excite", "excite", "squeeze_excite", "cbam", "addition"]
BranchName = Literal["panoptic_fpn", "pyconv", "verconv", "verconv_sep", "lintention"]


class Classes(Strict):
    stuff: tuple[str, ...] = STUFF
    things: tuple[str, ...] = THINGS

    @property
    def names(self) -> tuple[str, ...]:
        return self.stuff + self.things

    @model_validator(mode="after")
    def _usable(self) -> "Classes":
        if not self.things or not len(set(self.names)) == len(self.names) <= MAX_CLASSES:
            raise ValueError(f"there must be a thing, no name twice, and at most {MAX_CLASSES} classes")
        return self


class PhotoSet(Strict):
    """One folder of photos, and what its labels mean in the recipe's classes."""

    share: PositiveFloat = 1
    labels: dict[str, str] = Field(default_factory=dict)
    other_labels: str | None = None
    unlabelled: str | None = None
    depth_scale_m: PositiveFloat | None = None
    downward_share: Fraction = 0
    paints_over_things: bool = False
    all_things_labelled: bool = False
    focal_over_width: PositiveFloat | None = None


class TeacherRecipe(Strict):
    """`quick` is for a CPU: the models see smaller pictures, and the backbone's features are not taught."""

    backbone: str
    detector: str
    outliner: str = "facebook/sam-vit-base"
    epochs: PositiveInt
    quick: bool = Field(default=False, exclude_if=not_)  # Unwritten, it leaves a saved run's origin as it was.


class WearableRecipe(Strict):
    """Most steps see crops. The run ends on whole frames, as the wearable sees them."""

    kind: Literal["wearable"]
    teacher: TeacherRecipe | None = None
    whole_encoder: bool = False
    crop_size: tuple[Side, Side] = (288, 224)
    whole_frame_share: Fraction = 0.06
    paste_share: Fraction = 0.3
    refloor_share: Fraction = 0.35
    simulated_depth_share: Fraction = 0.4
    simulated_paving_share: NonNegativeFloat = 0


class PaperRecipe(Strict):
    zoom_range: tuple[PositiveFloat, PositiveFloat] = (0.8, 1.4)
    flip_share: Fraction = 0.5


class DoubleEncoderRecipe(PaperRecipe):
    kind: Literal["double_encoder"]
    fusion: FusionName = "residual_excite"
    drop_share: Fraction = 0


class LintentionRecipe(PaperRecipe):
    kind: Literal["lintention_net"]
    branch: BranchName = "lintention"
    backbone_weights: str | None = "resnet50.tv_in1k"
    regions_per_photo: PositiveInt = 512


NetworkRecipe = Annotated[WearableRecipe | DoubleEncoderRecipe | LintentionRecipe, Field(discriminator="kind")]


class Schedule(Strict):
    """`batch_size` is for all processes together. `part_rates` scales the rate of the modules of those names."""

    steps: PositiveInt | None = None
    epochs: PositiveInt | None = None
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    optimiser: Literal["adamw", "sgd"] = "adamw"
    weight_decay: NonNegativeFloat = 0.05
    policy: Literal["cosine", "one_cycle", "drops"] = "cosine"
    drops_at_steps: tuple[PositiveInt, ...] = ()
    warm_up_steps: NonNegativeInt = 0
    max_gradient_norm: PositiveFloat | None = None
    part_rates: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    save_every_steps: PositiveInt = 200

    @model_validator(mode="after")
    def _one_length(self) -> "Schedule":
        if (self.steps is None) == (self.epochs is None):
            raise ValueError("give either steps or epochs")
        return self

    def step_count(self, photo_count: int) -> int:
        return self.steps or -(-(self.epochs or 0) * photo_count // self.batch_size)


class Recipe(Strict):
    """`classes: data` takes the categories of the first set."""

    network: NetworkRecipe
    input_size: tuple[Side, Side]
    classes: Classes | Literal["data"] = Classes()
    schedule: Schedule
    sets: dict[str, PhotoSet] = Field(min_length=1)

    @model_validator(mode="after")
    def _wearable_classes(self) -> "Recipe":
        if isinstance(self.network, WearableRecipe) and self.classes != Classes():
            raise ValueError("the wearable network has the product's classes; map each set's labels to them")
        return self


def read_recipe(path: Path) -> Recipe:
    return read_yaml(path, Recipe)
