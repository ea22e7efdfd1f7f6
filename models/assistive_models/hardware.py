"""Where training runs: on which device, in what precision, and in how many processes."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from typing import TypeVar

import cv2
import torch
from torch import distributed
from tqdm.contrib.concurrent import thread_map

Item = TypeVar("Item")
Result = TypeVar("Result")

# As torchrun sets them.
RANK, PROCESS_COUNT = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))


@cache
def training_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cuda", torch.cuda.current_device())


def fast_precision() -> torch.autocast:
    """bfloat16 where the processor has it; emulated, it is slower than float32."""
    device = training_device().type
    native = torch.cuda.is_bf16_supported(False) if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device, torch.bfloat16, enabled=native)


def on_every_core(work: Callable[[Item], Result], items: Sequence[Item], title: str) -> list[Result]:
    """For work that is mostly in numpy or OpenCV, which let other threads run."""
    return thread_map(work, items, desc=title, max_workers=cv2.getNumberOfCPUs())


@contextmanager
def process_group() -> Iterator[None]:
    if PROCESS_COUNT > 1:  # The others wait while the first labels the photos, which can take hours.
        distributed.init_process_group("nccl" if training_device().type == "cuda" else "gloo", timeout=timedelta(2))
    try:
        yield
    finally:
        if PROCESS_COUNT > 1:
            distributed.destroy_process_group()


@contextmanager
def first_process_first() -> Iterator[None]:
    """For work that fills a cache, which the other processes then find full."""
    if RANK > 0:
        distributed.barrier()
    yield
    if RANK == 0 and PROCESS_COUNT > 1:
        distributed.barrier()
