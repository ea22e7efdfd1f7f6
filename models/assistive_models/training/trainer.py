"""The one training loop. It saves its whole state as it goes, and resumes from it exactly."""

import math
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from assistive.durable import replaced_whole
from assistive.errors import InputError
from assistive_models.hardware import PROCESS_COUNT, RANK, training_device
from assistive_models.recipe import Schedule
from assistive_models.training.course import Course
from assistive_models.training.schedule import learning_rate, new_optimiser

MAX_LOADERS = 16


class _Batches(torch.utils.data.Dataset[Any]):
    def __init__(self, course: Course, batch_size: int) -> None:
        if batch_size % PROCESS_COUNT:
            raise InputError(f"schedule.batch_size: {batch_size} cannot be shared among {PROCESS_COUNT} processes")
        self._course, self._count = course, batch_size // PROCESS_COUNT

    def __getitem__(self, step: int) -> Any:
        try:
            return self._course.batch(step, self._count, np.random.default_rng([step, RANK]))
        except InputError as error:
            return error  # Raised in a loader, it would arrive wrapped in a traceback.


def fit(course: Course, schedule: Schedule, step_count: int, work: Path, origin: str) -> None:
    """`origin` says what the run was started from. A saved state of another origin is refused."""
    device, state_path = training_device(), work / "state.pt"
    course.train().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = new_optimiser(course, schedule)
    first_step = _resume(course, optimiser, state_path, origin) if state_path.exists() else 0
    # A dropped stream's encoder is unused in that step.
    shared = nn.parallel.DistributedDataParallel(course, find_unused_parameters=True) if PROCESS_COUNT > 1 else course
    steps = range(first_step, step_count)
    on_gpu = device.type == "cuda"
    cv2.setNumThreads(0)  # Each loader has one core.
    # One core is left to feed the GPU.
    loaders = min(max(cv2.getNumberOfCPUs() // torch.cuda.device_count() - 1, 1), MAX_LOADERS) if on_gpu else 1
    batches = torch.utils.data.DataLoader(
        _Batches(course, schedule.batch_size), None, sampler=steps, num_workers=loaders, pin_memory=on_gpu,
        multiprocessing_context="fork",
    )  # fmt: skip
    progress = tqdm(batches, "training", step_count, initial=first_step, disable=RANK > 0)
    totals: Counter[str] = Counter()
    for step, batch in enumerate(progress, first_step):
        if isinstance(batch, InputError):
            raise batch
        torch.manual_seed(step * PROCESS_COUNT + RANK)
        rate = learning_rate(schedule, step, step_count)
        for group in optimiser.param_groups:
            group["lr"] = rate * group["share"]
        losses = shared(type(batch)(*(tensor.to(device, non_blocking=True) for tensor in batch)))
        torch.stack(list(losses.values())).sum().backward()
        if not nn.utils.clip_grad_norm_(course.parameters(), schedule.max_gradient_norm or math.inf).isfinite():
            raise InputError(f"training diverged at step {step + 1}; lower schedule.learning_rate")
        course.before_update(step / step_count)
        optimiser.step()
        optimiser.zero_grad()
        totals.update({"steps": 1} | {name: loss.item() for name, loss in losses.items()})
        if RANK == 0 and ((step + 1) % schedule.save_every_steps == 0 or step + 1 == step_count):
            state = {"course": course.state_dict(), "optimiser": optimiser.state_dict()}
            with replaced_whole(state_path) as file:
                torch.save(state | {"step": step + 1, "origin": origin}, file)
            count = totals.pop("steps")
            means = {name: total / count for name, total in totals.items()}
            progress.set_postfix(means)
            _plot(work / "curves", step + 1, {f"loss/{name}": mean for name, mean in means.items()} | {"rate": rate})
            totals.clear()


def _resume(course: Course, optimiser: torch.optim.Optimizer, path: Path, origin: str) -> int:
    state = torch.load(path, training_device())
    if state["origin"] != origin:
        raise InputError(f"{path}: saved by another recipe or start; remove it to start again, or choose a new --work")
    course.load_state_dict(state["course"])
    optimiser.load_state_dict(state["optimiser"])
    return state["step"]


def _plot(folder: Path, step: int, values: dict[str, float]) -> None:
    with SummaryWriter(str(folder)) as curves:
        for name, value in values.items():
            curves.add_scalar(name, value, step)
