"""A trained network on disk: half-precision weights, with its classes and input size."""

import json
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from assistive.errors import InputError
from assistive_models.networks.wearable import WearableNetwork


@dataclass(frozen=True)
class Checkpoint:
    network: WearableNetwork
    classes: tuple[str, ...]
    input_size: tuple[int, int]

    def save(self, path: Path) -> None:
        weights = {
            name: (value.half() if value.ndim > 1 else value).contiguous().cpu()
            for name, value in self.network.state_dict().items()
        }
        save_file(weights, path, {"about": json.dumps({"classes": self.classes, "input_size": self.input_size})})


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "pt") as file:
            about = json.loads((file.metadata() or {})["about"])
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a checkpoint of this project ({error})") from error
    network = WearableNetwork(len(about["classes"]), pretrained=False)
    network.load_state_dict(load_file(path))
    return Checkpoint(network.eval(), tuple(about["classes"]), tuple(about["input_size"]))
