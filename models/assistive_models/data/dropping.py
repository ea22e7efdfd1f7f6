"""The double-encoder paper's adaptive dropping of a stream."""

import numpy as np

BOTH, RGB_ONLY, DEPTH_ONLY = (1.0, 1.0), (1.0, 0.0), (0.0, 1.0)


class AdaptiveDropping:
    """The stream that has been dropped more often is the less likely to be dropped next."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._rgb_drops = self._depth_drops = 1

    def streams(self, drop_probability: float) -> tuple[float, float]:
        if self._rng.random() >= drop_probability:
            return BOTH
        if self._rng.random() < self._depth_drops / (self._rgb_drops + self._depth_drops):
            self._rgb_drops += 1
            return DEPTH_ONLY
        self._depth_drops += 1
        return RGB_ONLY
