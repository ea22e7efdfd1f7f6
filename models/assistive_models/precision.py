"""Where training runs, and in what precision."""

from functools import cache

import torch


@cache
def training_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_precision() -> torch.autocast:
    """bfloat16 where the processor has it; emulated, it is slower than float32."""
    device = training_device().type
    native = torch.cuda.is_bf16_supported() if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, torch.bfloat16, enabled=native)
