"""The five semantic branches that Mao et al. 2021 compare. Each sums an FPN's four levels at stride 4."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from assistive_models.networks.fusion import SqueezeExcite
from assistive_models.networks.lintention import Lintention

FPN_CHANNELS, CHANNELS = 256, 128
FPN_STRIDES = (4, 8, 16, 32)
KERNELS_AND_GROUPS = ((3, 1), (5, 4), (7, 8), (9, 16))
# How a pyramid's outputs are shared among its levels, at each stride. A coarse map has no use for wide kernels.
LEVEL_CHANNELS = {32: (64, 64), 16: (32, 32, 64), 8: (32, 32, 32, 32), 4: (32, 32, 32, 32)}
PYRAMIDAL = ("pyconv", "verconv", "verconv_sep")


class PyramidalConvolution(nn.Module):
    """PyConv. VerConv gates the levels together, and VerConvSep gates each on its own."""

    def __init__(self, inputs: int, stride: int, form: str) -> None:
        super().__init__()
        self.levels = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, channels, kernel, padding=kernel // 2, groups=groups, bias=False),
                SqueezeExcite(channels) if form == "verconv_sep" else nn.Identity(),
            )
            for channels, (kernel, groups) in zip(LEVEL_CHANNELS[stride], KERNELS_AND_GROUPS, strict=False)
        )
        self.gate = SqueezeExcite(CHANNELS) if form == "verconv" else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return self.gate(torch.cat([level(features) for level in self.levels], 1))


def _normed(layer: nn.Module) -> list[nn.Module]:
    return [layer, nn.GroupNorm(32, CHANNELS), nn.ReLU()]


def _path(form: str, first_stride: int) -> nn.Sequential:
    attends = form == "lintention" and first_stride == 32
    layers = _normed(nn.Conv2d(FPN_CHANNELS, CHANNELS, 1, bias=False)) if attends else []
    for stride in [stride for stride in (32, 16, 8) if stride <= first_stride] or [4]:
        inputs = CHANNELS if layers else FPN_CHANNELS
        if attends:
            layers += [Lintention(CHANNELS, mean_keys=False), nn.ReLU()]
        elif form in PYRAMIDAL:
            layers += _normed(PyramidalConvolution(inputs, stride, form))
        else:
            layers += _normed(nn.Conv2d(inputs, CHANNELS, 3, padding=1, bias=False))
        layers += [nn.Upsample(scale_factor=2.0, mode="bilinear")] * (stride > 4)
    return nn.Sequential(*layers)


class SemanticBranch(nn.Module):
    def __init__(self, form: str, outputs: int) -> None:
        super().__init__()
        self.paths = nn.ModuleList(_path(form, stride) for stride in FPN_STRIDES)
        self.classify = nn.Conv2d(CHANNELS, outputs, 1)
        # The result is the same either way round. The authors' pyramidal branches take the dearer way,
        # and Table II counts it.
        self._enlarges_first = form in PYRAMIDAL

    def forward(self, levels: list[Tensor]) -> Tensor:
        """Logits at the picture's size."""
        first, *rest = (path(level) for path, level in zip(self.paths, levels, strict=True))
        summed = sum(rest, first)
        return self.classify(_enlarged(summed)) if self._enlarges_first else _enlarged(self.classify(summed))


def _enlarged(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=4.0, mode="bilinear")
