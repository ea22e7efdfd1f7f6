"""What a model says of itself, and what any way of running it must offer."""

from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from pydantic import PositiveInt

from assistive.frame import Lens, Mode
from assistive.yaml_file import Strict

SHIPPED_MODEL = Path(__file__).with_name("wearable.onnx")
SHIPPED_INT8_MODEL = Path(__file__).with_name("wearable-int8.onnx")  # What a CPU runs.
METADATA_KEY = "assistive"

Size = tuple[int, int]  # Width and height.
Arrays = dict[str, np.ndarray]
Grouping = Literal["boxes", "embeddings", "masks"]


class ModelInfo(Strict):
    """Stored in the ONNX file. Only classes of good measured precision are spoken by name."""

    classes: tuple[str, ...]
    things: tuple[str, ...]
    input_size: tuple[PositiveInt, PositiveInt]
    named: tuple[str, ...] = ()
    named_without_colour: tuple[str, ...] = ()
    grouping: Grouping = "boxes"
    modes: tuple[Mode, ...] = ("rgbd", "rgb", "depth")

    def as_metadata(self) -> dict[str, str]:
        return {METADATA_KEY: self.model_dump_json()}


class Backend(Protocol):
    name: str
    info: ModelInfo

    def input_sizes(self, lens: Lens) -> tuple[Size, Size]:
        """Of the colour and the depth that `run` wants for a picture from this lens."""

    def run(self, inputs: Arrays) -> Arrays: ...
