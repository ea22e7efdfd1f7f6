"""ResidualExcite, which merges depth features into the colour encoder, and the rivals in its paper."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

EXCITE_WEIGHT = 1.5


def _excitation(channels: int) -> nn.Sequential:
    hidden = max(channels // 16, 8)
    gate = nn.Conv2d(hidden, channels, 1)
    for parameter in gate.parameters():  # An even gate leaves pretrained features as they were.
        nn.init.zeros_(parameter)
    return nn.Sequential(nn.Conv2d(channels, hidden, 1), nn.ReLU(), gate, nn.Sigmoid())


class ResidualExcite(nn.Module):
    """rgb + λ (E(rgb) rgb + E(depth) depth). A stream whose features are zero adds nothing."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.excite_rgb = _excitation(channels)
        self.excite_depth = _excitation(channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return rgb + EXCITE_WEIGHT * (self.excite_rgb(rgb) * rgb + self.excite_depth(depth) * depth)


class Excite(ResidualExcite):
    """Without the residual path."""

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.excite_rgb(rgb) * rgb + self.excite_depth(depth) * depth


class SqueezeExcite(nn.Module):
    """One gate a channel, from the whole picture."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = _excitation(channels)

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features.mean((2, 3), keepdim=True))


class Cbam(nn.Module):
    """A gate for each channel, and then one for each pixel (Woo et al. 2018)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.by_channel = _excitation(channels)[:-1]
        self.by_pixel = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        mean, peak = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        features = features * (self.by_channel(mean) + self.by_channel(peak)).sigmoid()
        summary = torch.cat([features.mean(1, keepdim=True), features.amax(1, keepdim=True)], 1)
        return features * self.by_pixel(summary).sigmoid()


class GatedSum(nn.Module):
    def __init__(self, gate: Callable[[int], nn.Module], channels: int) -> None:
        super().__init__()
        self.rgb, self.depth = gate(channels), gate(channels)

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        return self.rgb(rgb) + self.depth(depth)


FUSIONS: dict[str, Callable[[int], nn.Module]] = {
    "residual_excite": ResidualExcite,
    "excite": Excite,
    "squeeze_excite": partial(GatedSum, SqueezeExcite),
    "cbam": partial(GatedSum, Cbam),
    "addition": partial(GatedSum, nn.Identity),
}
