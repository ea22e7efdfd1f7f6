"""The double encoder's losses, numbered as its paper's equations are."""

import torch
from torch import Tensor
from torch.nn import functional

from assistive_models.data.example import VOID
from assistive_models.data.photos import UNKNOWN_INSTANCE

FOCAL_ALPHA, FOCAL_TAU = 0.1, 2
ATTRACT_WITHIN, REPEL_WITHIN = 0.1, 1.0
REGULARISING_WEIGHT = 0.001


def semantic_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Cross-entropy, which is 0 and not undefined when every pixel is void."""
    total = functional.cross_entropy(logits, classes.long(), ignore_index=VOID, reduction="sum")
    return total / (classes != VOID).sum().clamp_min(1)


def centre_loss(logits: Tensor, is_centre: Tensor, known: Tensor) -> Tensor:
    """Equation 2, as a mean over the known pixels."""
    log_right = functional.logsigmoid(torch.where(is_centre, logits, -logits))
    weight = torch.where(is_centre, FOCAL_ALPHA, 1 - FOCAL_ALPHA) * known
    return -(weight * (1 - log_right.exp()) ** FOCAL_TAU * log_right).sum() / known.sum().clamp_min(1)


def embedding_loss(embedding: Tensor, instances: Tensor, at_centre: Tensor) -> Tensor:
    """Equations 3 to 6 for one photo. `embedding` is (D, H, W), and `at_centre` has one pixel of each instance."""
    vectors = embedding.permute(1, 2, 0)
    centres = vectors[at_centre][instances[at_centre].argsort()]
    count = len(centres)
    if not count:
        return 0 * embedding.sum()
    inside = (instances > 0) & (instances != UNKNOWN_INSTANCE)
    _, owner, sizes = instances[inside].unique(return_inverse=True, return_counts=True)
    strays = ((vectors[inside] - centres[owner]).norm(dim=1) - ATTRACT_WITHIN).relu()
    attraction = (strays / sizes[owner]).sum() / count
    others = ~torch.eye(count, dtype=torch.bool, device=centres.device)
    gaps = (centres[:, None] - centres)[others].norm(dim=1)
    repulsion = (REPEL_WITHIN - gaps).relu().sum() / max(len(gaps), 1)
    return attraction + repulsion + REGULARISING_WEIGHT * centres.norm(dim=1).mean()
