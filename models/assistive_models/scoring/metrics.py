"""Mean IoU over groups of classes, and panoptic quality."""

from dataclasses import dataclass

import numpy as np


class Confusion:
    """Rows are true groups. Columns are predicted groups, and last a prediction that is in none."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.counts = np.zeros((len(names), len(names) + 1), np.int64)

    def add(self, true: np.ndarray, predicted: np.ndarray) -> None:
        """Group numbers; `len(names)` is unscored in `true`, and no group in `predicted`."""
        scored = true < len(self.names)
        pairs = true[scored].astype(np.intp) * self.counts.shape[1] + predicted[scored]
        self.counts += np.bincount(pairs, minlength=self.counts.size).reshape(self.counts.shape)

    def iou(self) -> dict[str, float]:
        shared, true = np.diag(self.counts), self.counts.sum(1)
        union = true + self.counts.sum(0)[:-1] - shared
        return {name: float(shared[i] / union[i]) for i, name in enumerate(self.names) if true[i]}

    def mean_iou(self) -> float:
        return float(np.mean(list(self.iou().values())))

    def share_called(self, true: str, predicted: str) -> float:
        row = self.counts[self.names.index(true)]
        return float(row[self.names.index(predicted)] / max(row.sum(), 1))


@dataclass
class PanopticQuality:
    """For one class (Kirillov et al. 2019): masks match when their IoU is over a half."""

    matched_iou: float = 0.0
    matched: int = 0
    missed: int = 0
    invented: int = 0

    def add(self, true: list[np.ndarray], predicted: list[np.ndarray], unscored: np.ndarray) -> None:
        """A prediction that lies mostly on `unscored` pixels is neither right nor wrong."""
        matched = 0
        for mask in predicted:
            scored = mask & ~unscored
            iou = max((float((scored & other).sum() / (scored | other).sum()) for other in true), default=0.0)
            if iou > 0.5:
                matched, self.matched_iou = matched + 1, self.matched_iou + iou
            elif scored.sum() > 0.5 * mask.sum():
                self.invented += 1
        self.matched += matched
        self.missed += len(true) - matched

    @property
    def value(self) -> float:
        return self.matched_iou / max(self.matched + (self.missed + self.invented) / 2, 1)
