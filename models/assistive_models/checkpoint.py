"""A network on disk: half-precision weights, with what it is and what its model will say of itself."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive.network.model import ModelInfo
from assistive.yaml_file import Strict
from assistive_models.networks.double_encoder import DoubleEncoder
from assistive_models.networks.lintention_net import LintentionNet
from assistive_models.networks.wearable import WearableNetwork
from assistive_models.recipe import (
    Classes,
    DoubleEncoderRecipe,
    LintentionRecipe,
    NetworkRecipe,
    Recipe,
)

Network = WearableNetwork | DoubleEncoder | LintentionNet


class About(Strict):
    network: NetworkRecipe
    info: ModelInfo


@dataclass(frozen=True)
class Checkpoint:
    network: Network
    about: About

    def with_info(self, **changes: object) -> "Checkpoint":
        return replace(self, about=About(network=self.about.network, info=self.about.info.model_copy(update=changes)))

    def save(self, path: Path) -> None:
        weights = {
            name: (value.half() if value.ndim > 1 else value).contiguous().cpu()
            for name, value in self.network.state_dict().items()
        }
        with replaced_whole(path) as file:
            file.write(save(weights, {"about": self.about.model_dump_json()}))


def new_checkpoint(recipe: Recipe, classes: Classes, *, pretrained: bool) -> Checkpoint:
    """Untrained, but for any ImageNet encoder."""
    info = ModelInfo(classes=classes.names, things=classes.things, input_size=recipe.input_size)
    if isinstance(recipe.network, DoubleEncoderRecipe):
        info = info.model_copy(update={"grouping": "embeddings"})
    elif isinstance(recipe.network, LintentionRecipe):
        info = info.model_copy(update={"grouping": "masks", "modes": ("rgb",)})
    about = About(network=recipe.network, info=info)
    return Checkpoint(_network(about, pretrained=pretrained), about)


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "pt") as file:
            about = About.model_validate_json((file.metadata() or {})["about"])
        network = _network(about, pretrained=False)
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, KeyError, ValidationError, RuntimeError) as error:
        raise InputError(f"{path}: not a checkpoint of this project ({str(error).splitlines()[0]})") from error
    return Checkpoint(network.eval(), about)


def _network(about: About, *, pretrained: bool) -> Network:
    recipe, class_count, thing_count = about.network, len(about.info.classes), len(about.info.things)
    if isinstance(recipe, DoubleEncoderRecipe):
        return DoubleEncoder(class_count, recipe.fusion)
    if isinstance(recipe, LintentionRecipe):
        network = LintentionNet(class_count - thing_count, thing_count, recipe.branch, recipe.regions_per_photo)
        if pretrained and recipe.backbone_weights:
            network.load_imagenet(recipe.backbone_weights)
        return network
    return WearableNetwork(class_count, pretrained=pretrained)
