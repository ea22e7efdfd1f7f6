"""Input scaling shared by every ImageNet-pretrained network."""

import torch
from torch import Tensor

MEAN = (123.7, 116.3, 103.5)
DEVIATION = (58.4, 57.1, 57.4)


def normalise_rgb(rgb: Tensor) -> Tensor:
    """(N, H, W, 3) uint8 to (N, 3, H, W) float."""
    mean, deviation = (torch.tensor(values, device=rgb.device).view(3, 1, 1) for values in (MEAN, DEVIATION))
    return (rgb.float().permute(0, 3, 1, 2) - mean) / deviation
