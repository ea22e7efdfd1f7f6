"""Frozen DINOv2, whose features both the teacher and the wearable network learn from."""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from assistive_models.hardware import fast_precision, training_device
from assistive_models.networks.normalise import normalise_rgb

PATCH_PX = 14


class Backbone:
    """Not a torch module, so that it stays out of its owner's saved state."""

    def __init__(self, name: str) -> None:
        self._name = name

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel

        return AutoModel.from_pretrained(self._name).eval().to(training_device())

    @property
    def channels(self) -> int:
        return self._model.config.hidden_size

    @torch.no_grad()
    def layers(self, rgb: Tensor, rows: int, columns: int) -> list[Tensor]:
        """From (N, H, W, 3) uint8, the middle and last layers, each normalised and (N, rows, columns, C)."""
        size = (rows * PATCH_PX, columns * PATCH_PX)
        pixels = functional.interpolate(normalise_rgb(rgb.to(training_device())), size, mode="bilinear")
        with fast_precision():
            output = self._model(pixels, output_hidden_states=True)
        layers = (output.hidden_states[len(output.hidden_states) // 2], output.last_hidden_state)
        return [functional.layer_norm(x[:, 1:].float(), x.shape[-1:]).unflatten(1, (rows, columns)) for x in layers]
