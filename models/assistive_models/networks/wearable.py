"""The wearable network: one set of weights for colour with depth, colour alone and depth alone."""

from typing import NamedTuple

import timm
import torch
from timm.layers import BatchNormAct2d
from torch import Tensor, nn
from torch.nn import functional

from assistive_models.networks.fusion import EXCITE_WEIGHT, ResidualExcite
from assistive_models.networks.layers import class_outputs, conv_norm_relu, doubled
from assistive_models.networks.lintention import Lintention

ENCODER = "mobilenetv4_conv_small.e2400_r224_in1k"
STAGE_CHANNELS = (32, 64, 96, 128)
CONTEXT_CHANNELS = 96
OUTPUT_STRIDE = 4
# ImageNet's, but one for all three colours: scaling each by its own would take a fifth of the network's time.
PIXEL_MEAN, PIXEL_DEVIATION = 114.5, 57.6


class Heads(NamedTuple):
    """Each is (N, channels, H/4, W/4), except `context`, which is at stride 16."""

    class_logits: Tensor
    centre_logits: Tensor
    # A pixel's embedding is its instance's box, as cells to the left, top, right and bottom edges.
    edge_distances: Tensor
    context: Tensor


class StridedDepthwise(nn.Conv2d):
    """Stays in float32: on a CPU its bfloat16 backward pass is ten times slower."""

    def forward(self, features: Tensor) -> Tensor:
        if features.dtype == torch.float32 or features.is_cuda:
            return super().forward(features)
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float()).to(features.dtype)


def depth_features(depth_m: Tensor) -> Tensor:
    """(N, H, W) metres, 0 where unknown, to (N, 4, H, W): known, log depth and its two slopes.

    The slopes show how a surface faces, whatever its distance.
    """
    known = (depth_m > 0).float()[:, None]
    log_depth = depth_m.clamp(0.1, 20.0).log()[:, None] * known
    across = (log_depth[..., 2:] - log_depth[..., :-2]) * known[..., 2:] * known[..., :-2]
    down = (log_depth[..., 2:, :] - log_depth[..., :-2, :]) * known[..., 2:, :] * known[..., :-2, :]
    across, down = functional.pad(across, (1, 1, 0, 0)), functional.pad(down, (0, 0, 1, 1))
    return torch.cat([known, log_depth - known, 2 * (across * 20).tanh(), 2 * (down * 20).tanh()], 1)


def _limit_peaks(encoder: nn.Module) -> None:
    """A few of the pretrained activations are a hundred times the rest, which 8 bits cannot hold."""
    for module in encoder.modules():
        if isinstance(module, BatchNormAct2d) and isinstance(module.act, nn.ReLU):
            module.act = nn.Hardtanh(0, 24, inplace=True)
    encoder.act1 = nn.Hardtanh(0, 6, inplace=True)
    encoder.get_submodule("blocks.2.5.pw_proj.bn").act = nn.Hardtanh(-40, 40)


class WearableNetwork(nn.Module):
    def __init__(self, class_count: int, *, pretrained: bool) -> None:
        super().__init__()
        self.encoder = timm.create_model(ENCODER, pretrained=pretrained, features_only=True)
        _limit_peaks(self.encoder)
        conv = conv_norm_relu
        self.depth_stages = nn.ModuleList([
            nn.Sequential(conv(4, 16, stride=2), conv(16, 32)),
            nn.Sequential(conv(32, 32, stride=2), conv(32, 64)),
            nn.Sequential(conv(64, 48, stride=2), conv(48, 96)),
            nn.Sequential(conv(96, 48, stride=2), conv(48, 128)),
        ])  # fmt: skip
        self.fusions = nn.ModuleList(ResidualExcite(channels) for channels in STAGE_CHANNELS)
        wide = CONTEXT_CHANNELS
        self.at_32 = nn.Sequential(conv(960, wide, 1), Lintention(wide, mean_keys=True), conv(wide, wide))
        self.skip_16 = conv(96, wide, 1)
        self.at_16 = nn.Sequential(Lintention(wide, mean_keys=True), conv(wide, wide))
        self.narrow_16, self.skip_8, self.at_8 = conv(wide, 64, 1), conv(64, 64, 1), conv(64, 64)
        self.narrow_8, self.skip_4, self.at_4 = conv(64, 16, 1), conv(32, 16, 1), conv(16, 32)
        self.instances_16 = nn.Sequential(conv(wide, 64), conv(64, 64, 5, groups=64), conv(64, 64, 1))
        self.instances_8 = nn.Sequential(conv(64, 48), nn.Conv2d(48, 5, 1))
        self.classes_8 = nn.Conv2d(64, class_count, 1)
        self.sharpen = nn.Conv2d(32, class_count + 5, 1)
        for module in self.modules():
            if isinstance(module, nn.Conv2d) and module.groups > 1 and module.stride[0] > 1:
                module.__class__ = StridedDepthwise
        for name, parameter in self.depth_stages.named_parameters():
            if name.endswith("1.1.weight"):  # Untrained depth must not drown the pretrained colour features.
                nn.init.constant_(parameter, 0.15)

    def forward(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> Heads:
        """`rgb` (N, H, W, 3) uint8; `depth_m` (N, H/2, W/2); `streams` (N, 2): 1 if colour, depth is in use."""
        at_4, at_8, at_16, at_32 = self._encode(rgb, depth_m, streams)
        context = self.at_16(doubled(self.at_32(at_32)) + self.skip_16(at_16))
        middle = self.at_8(doubled(self.narrow_16(context)) + self.skip_8(at_8))
        fine = self.at_4(doubled(self.narrow_8(middle)) + self.skip_4(at_4))
        instances = self.instances_8(doubled(self.instances_16(context)) + middle)
        # Kept apart, each stays in the layout in which ONNX Runtime enlarges it quickly.
        weights, biases = ((values[:-5], values[-5:]) for values in self.sharpen.parameters())
        classes, instances = (
            (doubled(coarse) + functional.conv2d(fine, weight, bias)).float()
            for coarse, weight, bias in zip((self.classes_8(middle), instances), weights, biases, strict=True)
        )
        return Heads(classes, instances[:, :1], (instances[:, 1:] + 2).clamp(max=6).exp(), context)

    def outputs(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> dict[str, Tensor]:
        heads = self(rgb, depth_m, streams)
        centre, embedding = heads.centre_logits[:, 0].sigmoid(), heads.edge_distances.permute(0, 2, 3, 1)
        return class_outputs(heads.class_logits) | {"centre": centre, "embedding": embedding}

    def _encode(self, rgb: Tensor, depth_m: Tensor, streams: Tensor) -> list[Tensor]:
        """Without colour, the pretrained encoder is shown the depth's shading instead."""
        encoder = self.encoder
        use_rgb, use_depth = (streams[:, index].view(-1, 1, 1, 1) for index in (0, 1))
        depth = depth_features(depth_m).contiguous(memory_format=torch.channels_last)
        gain = use_rgb / PIXEL_DEVIATION
        offset = functional.interpolate(depth[:, 1:] * (1 - use_rgb) - PIXEL_MEAN * gain, scale_factor=2.0)
        merged = encoder.act1(encoder.bn1(encoder.conv_stem(rgb.float().permute(0, 3, 1, 2) * gain + offset)))
        stages = []
        for block, depth_stage, fusion in zip(encoder.blocks[:-1], self.depth_stages, self.fusions, strict=True):
            depth = depth_stage(depth)
            # An even gate scales colour by 1 + λ/2, which the next pretrained block does not expect.
            merged = fusion(block(merged), depth * use_depth.to(depth.dtype)) * (1 / (1 + EXCITE_WEIGHT / 2))
            stages.append(merged)
        return [*stages[:-1], encoder.blocks[-1](merged)]
