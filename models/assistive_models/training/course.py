"""What a network gives the trainer."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from torch import Tensor, nn


class Course(nn.Module, ABC):
    """Holds the network, and anything else that is trained beside it."""

    @abstractmethod
    def batch(self, step: int, count: int, rng: np.random.Generator) -> Any:
        """A named tuple of tensors that depends on nothing but the arguments, so that a resumed run sees the same."""

    @abstractmethod
    def forward(self, batch: Any) -> dict[str, Tensor]:
        """Losses to be summed, each already weighted."""

    def before_update(self, progress: float) -> None:
        """Called when the gradients are ready, with the share of the run that is done."""
