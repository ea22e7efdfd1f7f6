"""Small pieces that several networks share."""

from torch import Tensor, nn
from torch.nn import functional


def conv_norm_relu(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="bilinear")


def class_outputs(logits: Tensor) -> dict[str, Tensor]:
    """(N, classes, H, W) as the two outputs that every exported model has."""
    last = logits.permute(0, 2, 3, 1)
    # Flat, or ONNX Runtime moves the softmax back across the transpose, where it is ten times slower.
    flat = last.reshape(-1, int(logits.shape[1]))
    return {"shares": flat.softmax(-1).view(last.shape), "class_ids": flat.argmax(-1).int().view(last.shape[:-1])}
