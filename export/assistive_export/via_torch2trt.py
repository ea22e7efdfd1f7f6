"""A second builder, for owners of JetPack 6 who have torch2trt. It starts from the checkpoint."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from assistive.network.model import Size
from assistive.network.tensorrt_backend import gpu
from assistive_export.engine import WORKSPACE_BYTES, Target
from assistive_export.onnx_graph import INPUT_NAMES, OPSET, Outputs
from assistive_models.checkpoint import Network, load_checkpoint
from assistive_models.hardware import training_device


class _Resizing(Outputs):
    def __init__(self, network: Network, rgb_size: Size) -> None:
        super().__init__(network)
        self._shape = rgb_size[::-1]

    def forward(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> tuple[Tensor, ...]:
        small = functional.interpolate(rgb.permute(0, 3, 1, 2), self._shape, mode="bilinear")
        return super().forward(small.permute(0, 2, 3, 1), depth_m, streams)


def build_with_torch2trt(checkpoint_path: Path, target: Target, precision: str) -> bytes:
    from torch2trt import torch2trt

    def build() -> bytes:
        module = _Resizing(load_checkpoint(checkpoint_path).network, target.rgb_size).eval().to(training_device())
        example = next(iter(target.inputs_by_mode.values()))[0]
        inputs = [torch.from_numpy(example[name]).float().to(training_device()) for name in INPUT_NAMES]
        built = torch2trt(
            module, inputs, input_names=INPUT_NAMES, output_names=[output.name for output in target.exact.graph.output],
            fp16_mode=precision == "fp16", max_workspace_size=WORKSPACE_BYTES, use_onnx=True, onnx_opset=OPSET,
        )  # fmt: skip
        return bytes(built.engine.serialize())

    return gpu().call(build)
