"""A recipe's optimiser and learning rate."""

import math
from collections import defaultdict

import torch
from torch import nn

from assistive.errors import InputError
from assistive_models.recipe import Schedule

ONE_CYCLE_RISE, ONE_CYCLE_START = 0.3, 1 / 25


def new_optimiser(module: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    """Each group's `share` is its part of the learning rate. Biases and norms do not decay."""
    groups, unused = defaultdict(list), set(schedule.part_rates)
    for name, parameter in module.named_parameters():
        part = next((part for part in schedule.part_rates if part in name.split(".")), "")
        unused.discard(part)
        groups[schedule.part_rates.get(part, 1.0), schedule.weight_decay * (parameter.ndim > 1)].append(parameter)
    if unused:
        raise InputError(f"schedule.part_rates: the network has no part called {min(unused)}")
    described = [{"params": group, "share": share, "weight_decay": decay} for (share, decay), group in groups.items()]
    if schedule.optimiser == "sgd":
        return torch.optim.SGD(described, momentum=0.9)
    return torch.optim.AdamW(described, betas=(0.9, 0.99), fused=True)


def learning_rate(schedule: Schedule, step: int, step_count: int) -> float:
    """Steps count from 0."""
    progress = step / step_count
    if schedule.policy == "drops":
        share = 0.1 ** sum(step >= drop for drop in schedule.drops_at_steps)
    elif schedule.policy == "cosine":
        share = 0.005 + 0.995 * math.cos(math.pi / 2 * progress) ** 1.5
    elif progress < ONE_CYCLE_RISE:
        share = 1 - (1 - ONE_CYCLE_START) * math.cos(math.pi / 2 * progress / ONE_CYCLE_RISE) ** 2
    else:
        share = math.cos(math.pi / 2 * (progress - ONE_CYCLE_RISE) / (1 - ONE_CYCLE_RISE)) ** 2
    return schedule.learning_rate * share * min((step + 1) / max(schedule.warm_up_steps, 1), 1)
