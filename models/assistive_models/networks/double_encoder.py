"""The RGB-D panoptic network of Sodano et al. 2023: two encoders, fused at each stride, and three decoders."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from assistive_models.networks.fusion import FUSIONS
from assistive_models.networks.layers import class_outputs, conv_norm_relu
from assistive_models.networks.normalise import normalise_rgb

STAGE_CHANNELS = (64, 64, 128, 256, 512)  # At strides 2 to 32.
RESNET_34_BLOCKS = (3, 4, 6, 3)
DECODER_CHANNELS = (512, 256, 128)
POOLING_BINS = (1, 2, 4, 8)
EMBEDDING_CHANNELS = 32
DEPTH_MEAN_M, DEPTH_DEVIATION_M, FARTHEST_M = 2.5, 1.5, 20.0


class PaperHeads(NamedTuple):
    """Each is (N, channels, H, W)."""

    class_logits: Tensor
    centre_logits: Tensor
    embedding: Tensor


class NonBottleneck1d(nn.Module):
    """A residual block whose two 3x3 convolutions are each a 3x1 and a 1x3."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(*_factored(inputs, outputs, stride), nn.ReLU(), *_factored(outputs, outputs, 1))
        self.skip = nn.Identity() if stride == 1 else conv_norm_relu(inputs, outputs, 1, stride)[:2]
        nn.init.zeros_(self.body[-1].get_parameter("weight"))  # Each block starts as its skip.

    def forward(self, features: Tensor) -> Tensor:
        return (self.body(features) + self.skip(features)).relu()


def _factored(inputs: int, outputs: int, stride: int) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, (3, 1), (stride, 1), (1, 0)), nn.ReLU(),
        nn.Conv2d(outputs, outputs, (1, 3), (1, stride), (0, 1), bias=False), nn.BatchNorm2d(outputs),
    ]  # fmt: skip


def _encoder(inputs: int) -> nn.ModuleList:
    stages = [conv_norm_relu(inputs, STAGE_CHANNELS[0], 7, 2)]
    for before, channels, count in zip(STAGE_CHANNELS, STAGE_CHANNELS[1:], RESNET_34_BLOCKS, strict=False):
        pooled = [nn.MaxPool2d(3, 2, 1)] * (before == channels)
        first = NonBottleneck1d(before, channels, 1 if pooled else 2)
        stages.append(nn.Sequential(*pooled, first, *(NonBottleneck1d(channels, channels) for _ in range(count - 1))))
    return nn.ModuleList(stages)


class PyramidPooling(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.narrow = nn.ModuleList(nn.Conv2d(channels, channels // len(POOLING_BINS), 1) for _ in POOLING_BINS)
        self.join = conv_norm_relu(2 * channels, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        height, width = map(int, features.shape[2:])
        levels = [features]
        for bins, narrow in zip(POOLING_BINS, self.narrow, strict=True):
            rows, columns = (torch.tensor(_averaging(side, bins)).to(features) for side in (height, width))
            pooled = narrow(rows.T @ features @ columns).relu()
            levels.append(functional.interpolate(pooled, (height, width), mode="bilinear"))
        return self.join(torch.cat(levels, 1))


def _averaging(side: int, bins: int) -> np.ndarray:
    """Adaptive average pooling as a (side, bins) matrix. ONNX has no operator for uneven bins."""
    cells, edges = np.arange(side)[:, None], np.arange(bins + 1) * side / bins
    inside = (cells >= np.floor(edges[:-1])) & (cells < np.ceil(edges[1:]))
    return inside / inside.sum(0)


def _learned_upsampling(channels: int) -> nn.Sequential:
    """Nearest neighbour and a depthwise convolution that starts as a bilinear filter."""
    smooth = nn.Conv2d(channels, channels, 3, padding=1, groups=channels, bias=False)
    taps = torch.tensor([0.25, 0.5, 0.25])
    smooth.weight.data[:] = taps.outer(taps)
    return nn.Sequential(nn.Upsample(scale_factor=2.0), smooth)


class Decoder(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.stages, self.skips = nn.ModuleList(), nn.ModuleList()
        befores = (STAGE_CHANNELS[-1], *DECODER_CHANNELS)
        for before, channels, skip in zip(befores, DECODER_CHANNELS, STAGE_CHANNELS[-2::-1], strict=False):
            blocks = (NonBottleneck1d(channels, channels) for _ in range(3))
            self.stages.append(nn.Sequential(conv_norm_relu(before, channels), *blocks, _learned_upsampling(channels)))
            self.skips.append(conv_norm_relu(skip, channels, 1))
        self.last = nn.Conv2d(DECODER_CHANNELS[-1], outputs, 3, padding=1)
        self.enlarge = nn.Sequential(_learned_upsampling(outputs), _learned_upsampling(outputs))

    def forward(self, features: Tensor, skips: list[Tensor]) -> Tensor:
        for stage, project, skip in zip(self.stages, self.skips, skips, strict=True):
            features = stage(features) + project(skip)
        return self.enlarge(self.last(features)).float()


class DoubleEncoder(nn.Module):
    def __init__(self, class_count: int, fusion: str) -> None:
        super().__init__()
        self.rgb_encoder, self.depth_encoder = _encoder(3), _encoder(1)
        self.fusions = nn.ModuleList(FUSIONS[fusion](channels) for channels in STAGE_CHANNELS)
        self.pooling = PyramidPooling(STAGE_CHANNELS[-1])
        self.decoders = nn.ModuleList(Decoder(outputs) for outputs in (class_count, 1, EMBEDDING_CHANNELS))

    def forward(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> PaperHeads:
        """An encoder whose stream no sample has is not run. A traced graph runs both and zeroes the absent one."""
        use_rgb, use_depth = (streams[:, index].view(-1, 1, 1, 1) for index in (0, 1))
        runs_rgb, runs_depth = (torch.jit.is_tracing() or bool(use.any()) for use in (use_rgb, use_depth))
        depth = ((depth_m.clamp(max=FARTHEST_M) - DEPTH_MEAN_M) / DEPTH_DEVIATION_M * (depth_m > 0))[:, None]
        merged, stages = normalise_rgb(rgb), []
        for rgb_stage, depth_stage, fusion in zip(self.rgb_encoder, self.depth_encoder, self.fusions, strict=True):
            if runs_depth:
                depth = depth_stage(depth) * use_depth
            colour = rgb_stage(merged) * use_rgb if runs_rgb else torch.zeros_like(depth)
            merged = fusion(colour, depth if runs_depth else torch.zeros_like(colour))
            stages.append(merged)
        context = self.pooling(merged)
        return PaperHeads(*(decoder(context, stages[3:0:-1]) for decoder in self.decoders))

    def outputs(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> dict[str, Tensor]:
        """At half size, which keeps grouping and the scene quick."""
        classes, centre, embedding = (functional.avg_pool2d(head, 2) for head in self(rgb, depth_m, streams))
        return class_outputs(classes) | {"centre": centre[:, 0].sigmoid(), "embedding": embedding.permute(0, 2, 3, 1)}
