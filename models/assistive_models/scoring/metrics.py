"""Mean IoU over groups of classes, and panoptic quality."""

from dataclasses import dataclass

import numpy as np


def joint_counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How many pixels have each pair of values."""
    pairs = rows.ravel().astype(np.intp) * shape[1] + columns.ravel()
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


class Confusion:
    """Rows are true groups. Columns are predicted groups, and last a prediction that is in none."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.counts = np.zeros((len(names), len(names) + 1), np.int64)

    def add(self, true: np.ndarray, predicted: np.ndarray) -> None:
        """Group numbers; `len(names)` is unscored in `true`, and no group in `predicted`."""
        scored = true < len(self.names)
        self.counts += joint_counts(true[scored], predicted[scored], self.counts.shape)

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

    def add(
        self, shared: np.ndarray, true_areas: np.ndarray, areas: np.ndarray, void: np.ndarray, crowd: np.ndarray
    ) -> None:
        """Pixel counts of one photo: `shared` is (true, predicted), and the last three are for each prediction.

        A prediction that lies mostly on void or a crowd is neither right nor wrong.
        """
        iou = shared / np.maximum(true_areas[:, None] + areas - void - shared, 1)
        matches = iou > 0.5
        self.matched_iou += float(iou[matches].sum())
        self.matched += int(matches.sum())
        self.missed += len(true_areas) - int(matches.sum())
        self.invented += int((~matches.any(0) & (void + crowd <= areas / 2)).sum())

    @property
    def segmentation(self) -> float:
        return self.matched_iou / max(self.matched, 1)

    @property
    def recognition(self) -> float:
        return self.matched / max(self.matched + (self.missed + self.invented) / 2, 1)

    @property
    def value(self) -> float:
        return self.segmentation * self.recognition
