"""Our semantic branches beside the Lintention paper's Table II, and how Lintention's cost grows.

Exits non-zero unless each branch is within 3% of the paper's multiply-adds and 0.1 M of its parameters.
"""

import sys

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from assistive_models.networks.lintention import Lintention
from assistive_models.networks.semantic_branch import CHANNELS, FPN_CHANNELS, FPN_STRIDES, SemanticBranch

HEIGHT, WIDTH, OUTPUTS = 960, 1280, 54
TABLE_II = {
    "panoptic_fpn": (1.6, 36.98), "pyconv": (1.2, 35.36), "verconv": (1.3, 35.36), "verconv_sep": (1.3, 35.36),
    "lintention": (1.2, 33.28),
}  # fmt: skip


def giga_multiply_adds(module: nn.Module, *inputs: object) -> float:
    with FlopCounterMode(display=False) as counter:
        module(*inputs)
    return counter.get_total_flops() / 2e9


def main() -> int:
    passed = True
    with torch.device("meta"):
        print("| Branch | Parameters | The paper's | Multiply-adds | The paper's |\n|---|---|---|---|---|")
        levels = [torch.empty(1, FPN_CHANNELS, HEIGHT // stride, WIDTH // stride) for stride in FPN_STRIDES]
        for form, (their_millions, their_giga) in TABLE_II.items():
            branch = SemanticBranch(form, OUTPUTS)
            millions, giga = sum(p.numel() for p in branch.parameters()) / 1e6, giga_multiply_adds(branch, levels)
            passed &= abs(millions - their_millions) <= 0.1 and abs(giga / their_giga - 1) <= 0.03
            print(f"| {form} | {millions:.2f} M | {their_millions} M | {giga:.2f} G | {their_giga} G |")
        print("\n| Pixels | Lintention | Self-attention |\n|---|---|---|")
        for side in (32, 64, 128, 256):
            ours = giga_multiply_adds(Lintention(CHANNELS, mean_keys=False), torch.empty(1, CHANNELS, side, side))
            pixels = torch.empty(side**2, 1, CHANNELS)
            theirs = giga_multiply_adds(nn.MultiheadAttention(CHANNELS, 1), pixels, pixels, pixels)
            print(f"| {side**2} | {ours:.3f} G | {theirs:.2f} G |")
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
