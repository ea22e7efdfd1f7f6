"""ResidualExcite, which merges depth features into the colour encoder."""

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
