"""Writes a checkpoint as the ONNX model that the wearable runs."""

import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from assistive.network.segmenter import METADATA_KEY, ModelInfo
from assistive_models.networks.wearable import WearableNetwork

OPSET = 17


class _Graph(nn.Module):
    def __init__(self, network: WearableNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        heads = self.network(rgb, depth_m, streams)
        return (
            heads.class_logits.permute(0, 2, 3, 1).softmax(-1),
            heads.centre_logits[:, 0].sigmoid(),
            heads.edge_distances.permute(0, 2, 3, 1),
        )


def write_onnx(network: WearableNetwork, info: ModelInfo, path: Path) -> None:
    """Height and width stay free, so that wide and portrait pictures keep their shape."""
    width, height = info.input_size
    example = (torch.zeros(1, height, width, 3).byte(), torch.ones(1, height // 2, width // 2), torch.ones(1, 2))
    part = path.with_suffix(".part")
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but it writes opset 17 and no source paths into the file.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            _Graph(network).cpu().eval(), example, part, opset_version=OPSET, dynamo=False,
            input_names=["rgb", "depth_m", "streams"], output_names=["shares", "centre", "embedding"],
            dynamic_axes={"rgb": {1: "height", 2: "width"}, "depth_m": {1: "half_height", 2: "half_width"}},
        )  # fmt: skip
    model = onnx.load_model_from_string(part.read_bytes())
    onnx.helper.set_model_props(model, {METADATA_KEY: info.model_dump_json()})
    part.write_bytes(model.SerializeToString())
    part.replace(path)
