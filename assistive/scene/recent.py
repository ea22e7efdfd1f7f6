"""The last moments of a measurement."""

from collections import deque
from typing import Generic, TypeVar

Choice = TypeVar("Choice")
VOTE_HALF_LIFE_S = 0.3


class Recent:
    def __init__(self, span_s: float) -> None:
        self._span_s = span_s
        self._samples: deque[tuple[float, float]] = deque()

    def add(self, t_s: float, value: float) -> None:
        self._samples.append((t_s, value))
        self.values(t_s)

    def values(self, t_s: float) -> list[float]:
        while self._samples and t_s - self._samples[0][0] > self._span_s:
            self._samples.popleft()
        return [value for _, value in self._samples]

    def mean(self, t_s: float, least_count: int = 1) -> float | None:
        values = self.values(t_s)
        return sum(values) / len(values) if len(values) >= least_count else None

    def spread(self, t_s: float) -> float:
        """From least to greatest, past a few strays."""
        values = sorted(self.values(t_s)) or [0.0]
        return values[-1 - len(values) // 8] - values[len(values) // 8]

    def slope(self, least_span_s: float) -> float | None:
        """The median rate of change across half the samples, which a few wild ones do not move."""
        samples = list(self._samples)
        if len(samples) < 3 or samples[-1][0] - samples[0][0] < least_span_s:
            return None
        pairs = zip(samples, samples[(len(samples) + 1) // 2 :], strict=False)
        rates = sorted((v1 - v0) / max(t1 - t0, 1e-3) for (t0, v0), (t1, v1) in pairs)
        return (rates[len(rates) // 2] + rates[(len(rates) - 1) // 2]) / 2


class Votes(Generic[Choice]):
    """The choice that has been made most often lately."""

    def __init__(self) -> None:
        self._weights: dict[Choice, float] = {}

    def __bool__(self) -> bool:
        return bool(self._weights)

    def cast(self, choice: Choice, elapsed_s: float, weight: float = 1.0) -> Choice:
        fade = 0.5 ** (elapsed_s / VOTE_HALF_LIFE_S)
        self._weights = {earlier: old * fade for earlier, old in self._weights.items()}
        self._weights[choice] = self._weights.get(choice, 0) + weight
        return self.winner()

    def winner(self) -> Choice:
        return max(self._weights, key=self._weights.__getitem__)
