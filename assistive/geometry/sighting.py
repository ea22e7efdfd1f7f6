"""One frame's evidence of one thing."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["obstacle", "overhead", "drop", "step_up", "vehicle", "road"]
Form = Literal["kerb", "stairs", "void"]


@dataclass(frozen=True)
class Sighting:
    """In ground axes. Where part of it is in the corridor, the figures are of that part."""

    kind: Kind
    ahead_m: float
    left_m: float
    right_m: float
    bottom_m: float = 0.0
    top_m: float = 0.0
    form: Form | None = None
    label: str | None = None
    # Its nearest part is out of view, so it may be nearer than `ahead_m`.
    clipped: bool = False
    # Its distance comes from colour alone.
    estimated: bool = False
    # The network found it outside the corridor that depth searches.
    beside: bool = False
    # It has the size and place of the wearer's own cane or hand.
    carried: bool = False
    points_m: np.ndarray | None = None  # (3, N), a few, for naming it

    @property
    def middle_m(self) -> float:
        return (self.left_m + self.right_m) / 2
