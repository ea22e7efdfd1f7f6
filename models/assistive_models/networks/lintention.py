"""Lintention: attention between pixels and a few semantic groups, linear in the number of pixels."""

from torch import Tensor, nn


class Lintention(nn.Module):
    """The paper sums each key over all pixels. With `mean_keys` it is a weighted mean instead,
    so that a network trained on crops behaves the same on whole frames.
    """

    def __init__(self, channels: int, groups: int = 16, *, mean_keys: bool) -> None:
        super().__init__()
        self.to_queries = nn.Linear(channels, channels, bias=False)
        self.to_groups = nn.Linear(channels, groups, bias=False)
        self.to_values = nn.Linear(channels, channels, bias=False)
        self.norm = nn.LayerNorm(channels)
        self.mean_keys = mean_keys
        self.scale = channels**-0.5

    def forward(self, features: Tensor) -> Tensor:
        """(N, C, H, W) to the same shape."""
        pixels = features.flatten(2).transpose(1, 2)
        queries = self.to_queries(pixels)
        membership = self.to_groups(pixels).softmax(-1).transpose(1, 2)
        if self.mean_keys:
            membership = membership / (membership.sum(-1, keepdim=True) + 1e-4)
        keys = membership @ queries
        scores = (queries @ keys.transpose(1, 2) * self.scale).softmax(-1)
        return self.norm(pixels + scores @ self.to_values(keys)).transpose(1, 2).reshape(features.shape)
