"""How each paper's network is trained."""

import numpy as np
import torch
from torch import Tensor
from torchvision.ops import masks_to_boxes

from assistive_models.data.example import VOID
from assistive_models.data.paper_batches import PaperBatch, PaperBatches
from assistive_models.data.photos import UNKNOWN_INSTANCE
from assistive_models.hardware import fast_precision
from assistive_models.networks.double_encoder import DoubleEncoder
from assistive_models.networks.lintention_net import LintentionNet
from assistive_models.training.course import Course
from assistive_models.training.paper_losses import centre_loss, embedding_loss, semantic_loss

CENTRE_WEIGHT, EMBEDDING_WEIGHT = 0.1, 10.0  # Equation 7.
STUFF_WEIGHT = 0.5  # Panoptic FPN's.


class _PaperCourse(Course):
    def __init__(self, network: DoubleEncoder | LintentionNet, batches: PaperBatches, stuff_count: int) -> None:
        super().__init__()
        self.network, self._batches, self._stuff_count = network, batches, stuff_count

    def batch(self, step: int, count: int, rng: np.random.Generator) -> PaperBatch:
        return self._batches(step, count, rng)


class DoubleEncoderCourse(_PaperCourse):
    def forward(self, batch: PaperBatch) -> dict[str, Tensor]:
        with fast_precision():
            heads = self.network(batch.rgb, batch.depth_m, batch.streams)
        known = batch.instances != UNKNOWN_INSTANCE
        by_photo = list(map(embedding_loss, heads.embedding, batch.instances, batch.centres == 2))
        return {
            "class": semantic_loss(heads.class_logits, batch.classes),
            "centre": CENTRE_WEIGHT * centre_loss(heads.centre_logits[:, 0], batch.centres > 0, known),
            "embedding": EMBEDDING_WEIGHT * torch.stack(by_photo).mean(),
        }


class LintentionCourse(_PaperCourse):
    def forward(self, batch: PaperBatch) -> dict[str, Tensor]:
        truth = list(map(self._regions, batch.classes, batch.instances, batch.centres == 2))
        with fast_precision():
            logits, _, losses = self.network(batch.rgb, truth)
        stuff = torch.where(batch.classes == VOID, VOID, batch.classes.clamp(max=self._stuff_count))
        named = {name.removeprefix("loss_"): loss.float() for name, loss in losses.items()}
        return named | {"stuff": STUFF_WEIGHT * semantic_loss(logits, stuff)}

    def _regions(self, classes: Tensor, instances: Tensor, at_centre: Tensor) -> dict[str, Tensor]:
        masks = instances == instances[at_centre][:, None, None]
        boxes = masks_to_boxes(masks) + torch.tensor([0, 0, 1, 1], device=masks.device)
        return {"boxes": boxes, "labels": classes[at_centre].long() - self._stuff_count + 1, "masks": masks.byte()}
