"""The training loop. It saves its whole state as it goes, and resumes from it."""

import math
from collections import Counter, defaultdict
from pathlib import Path

import torch
from torch import nn
from tqdm import tqdm

from assistive_models.data.batches import Batch, Batches
from assistive_models.losses import wearable_losses
from assistive_models.networks.wearable import CONTEXT_CHANNELS, WearableNetwork
from assistive_models.precision import fast_precision, training_device
from assistive_models.recipe import StudentRecipe

SAVE_EVERY_STEPS = 200
# Each part's share of the learning rate, and its steps of warm-up. The pretrained features are
# fragile: at a third of the full rate they are lost within 2000 steps.
RATES = {"encoder": (0.018, 1500), "fusions": (0.15, 200), "rest": (1.0, 100)}


def fit(network: WearableNetwork, batches: Batches, recipe: StudentRecipe, state_path: Path) -> None:
    device = training_device()
    to_teacher = nn.Conv2d(CONTEXT_CHANNELS, CONTEXT_CHANNELS, 1)
    parts = nn.ModuleDict({"network": network, "to_teacher": to_teacher}).train()
    parts.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(parts)
    first_step = 0
    if state_path.exists():
        state = torch.load(state_path, device)
        parts.load_state_dict(state["parts"])
        optimiser.load_state_dict(state["optimiser"])
        first_step = state["step"]

    steps = range(first_step, recipe.steps)
    loader = torch.utils.data.DataLoader(batches, None, sampler=steps, num_workers=1, prefetch_factor=4)
    progress = tqdm(loader, "training", recipe.steps, initial=first_step)
    totals: Counter[str] = Counter()
    for step, loaded in enumerate(progress, first_step + 1):
        batch = Batch(*(tensor.to(device) for tensor in loaded))
        for group in optimiser.param_groups:
            share, warm_up_steps = RATES[group["part"]]
            group["lr"] = recipe.learning_rate * share * min(step / warm_up_steps, _decay(step / recipe.steps))
        with fast_precision():
            heads = network(batch.rgb, batch.depth_m, batch.streams)
            predicted_features = to_teacher(heads.context)
        losses = wearable_losses(heads, predicted_features, batch)
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(parts.parameters(), 5.0, error_if_nonfinite=True, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        totals.update({name: loss.item() for name, loss in losses.items()})
        if step % SAVE_EVERY_STEPS == 0 or step == recipe.steps:
            part = state_path.with_suffix(".part")
            torch.save({"parts": parts.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, part)
            part.replace(state_path)
            progress.set_postfix({name: total / SAVE_EVERY_STEPS for name, total in totals.items()})
            totals.clear()


def _decay(progress: float) -> float:
    return 0.005 + 0.995 * math.cos(math.pi / 2 * progress) ** 1.5


def _optimiser(parts: nn.Module) -> torch.optim.Optimizer:
    groups = defaultdict(list)
    for name, parameter in parts.named_parameters():
        part = next((part for part in RATES if f".{part}." in name), "rest")
        groups[part, 0.05 if parameter.ndim > 1 else 0.0].append(parameter)
    described = [{"params": group, "part": part, "weight_decay": decay} for (part, decay), group in groups.items()]
    return torch.optim.AdamW(described, betas=(0.9, 0.99), fused=True)
