"""Writes a checkpoint as the ONNX model that the wearable runs."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from assistive_models.checkpoint import Checkpoint, Network
from assistive_models.networks.wearable import WearableNetwork

OPSET = 17
INPUT_NAMES = ["rgb", "depth_m", "streams"]


class Outputs(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.outputs(rgb, depth_m, streams).values())


@torch.no_grad()
def to_onnx(checkpoint: Checkpoint) -> onnx.ModelProto:
    """The wearable network's height and width stay free, so that wide and portrait pictures keep their shape."""
    network, (width, height) = checkpoint.network.cpu().eval(), checkpoint.about.info.input_size
    free = isinstance(network, WearableNetwork)
    depth_m = torch.ones(1, height // 2, width // 2) if free else torch.ones(1, height, width)
    rgb = torch.randint(256, (1, height, width, 3), generator=torch.Generator().manual_seed(0)).byte()
    example, file = (rgb, depth_m, torch.ones(1, 2)), io.BytesIO()
    axes = {"rgb": {1: "height", 2: "width"}, "depth_m": {1: "half_height", 2: "half_width"}}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it writes opset 17 and no source paths into the file.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            Outputs(network).eval(), example, file, opset_version=OPSET, dynamo=False,  # type: ignore[arg-type]
            input_names=INPUT_NAMES, output_names=list(network.outputs(*example)), dynamic_axes=axes if free else None,
        )  # fmt: skip
    model = onnx.load_model_from_string(file.getvalue())
    onnx.helper.set_model_props(model, checkpoint.about.info.as_metadata())
    return model
