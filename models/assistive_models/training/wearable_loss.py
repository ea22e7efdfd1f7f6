"""The wearable network's loss."""

import torch
from torch import Tensor
from torch.nn import functional

from assistive.classes import CLASSES, ROADWAY
from assistive_models.data.wearable_batches import Batch
from assistive_models.networks.wearable import Heads

CLASS_WEIGHTS = {"sidewalk": 1.7, "pole": 2.0, "door": 1.5, "fence": 1.5, "floor": 1.3, "bicycle": 1.5}
FEATURE_WEIGHT = 2.0
ROAD_AS_SIDEWALK_COST = 1.1  # With it, that error costs more than its opposite, despite the weight of sidewalk.


def wearable_losses(heads: Heads, batch: Batch) -> dict[str, Tensor]:
    """Terms to be summed, each already weighted."""
    log_shares = heads.class_logits.permute(0, 2, 3, 1).log_softmax(-1)
    shares, truth = log_shares.exp(), batch.class_shares()
    labelled = truth.sum(-1, keepdim=True)
    labelled_count = labelled.sum().clamp_min(1)
    weights = torch.tensor([CLASS_WEIGHTS.get(name, 1.0) for name in CLASSES], device=truth.device)
    roadway = truth[..., [CLASSES.index(name) for name in ROADWAY]].sum(-1) * batch.streams[:, :1, None]
    not_sidewalk = (1 - shares[..., CLASSES.index("sidewalk")]).clamp_min(1e-4)
    return {
        "class": -((truth * log_shares).sum((0, 1, 2)) * weights).sum() / labelled_count,
        "overlap": 0.7 * _overlap_loss(shares * labelled, truth),
        "road_as_sidewalk": -ROAD_AS_SIDEWALK_COST * (roadway * not_sidewalk.log()).sum() / labelled_count,
        "single_stream": _single_stream_loss(log_shares, batch.taught_by),
        **_instance_losses(heads, batch),
    }


def feature_loss(predicted: Tensor, taught: Tensor) -> Tensor:
    """Both are (N, h, w, C). What all patches have in common is left out, as it teaches nothing."""
    return FEATURE_WEIGHT * (1 - functional.cosine_similarity(predicted, taught - taught.mean((0, 1, 2)), -1)).mean()


def _overlap_loss(shares: Tensor, truth: Tensor) -> Tensor:
    """One minus the Dice score, over the classes in the batch. It keeps small classes from being ignored."""
    area = truth.sum((0, 1, 2))
    dice = 2 * (shares * truth).sum((0, 1, 2)) / (shares.sum((0, 1, 2)) + area + 1)
    presence = (area / 200).clamp(max=1)
    return ((1 - dice) * presence).sum() / presence.sum().clamp_min(1)


def _single_stream_loss(log_shares: Tensor, taught_by: Tensor) -> Tensor:
    """A view with one stream learns from the output for the same view with both."""
    pupils = taught_by != torch.arange(len(taught_by), device=taught_by.device)
    lesson = log_shares.detach()[taught_by[pupils]]
    divergence = functional.kl_div(log_shares[pupils], lesson, reduction="sum", log_target=True)
    return divergence / log_shares[..., 0].numel()


def _instance_losses(heads: Heads, batch: Batch) -> dict[str, Tensor]:
    inside = batch.instance_weight > 0
    weight = batch.instance_weight[inside]
    total = weight.sum().clamp_min(20)
    predicted, true = heads.edge_distances.permute(0, 2, 3, 1)[inside], batch.edge_distances[inside]
    shared, hull = _area(torch.minimum(predicted, true)), _area(torch.maximum(predicted, true))
    union = _area(predicted) + _area(true) - shared
    overlap = shared / union
    centredness = (torch.minimum(true[:, :2], true[:, 2:]) / torch.maximum(true[:, :2], true[:, 2:])).prod(1).sqrt()
    # A centre's score also says how good its box is, so the best box of an instance wins the grouping.
    score = centredness.sqrt() * overlap.detach()
    centre = functional.binary_cross_entropy_with_logits(
        heads.centre_logits[:, 0][inside], score, weight, reduction="sum"
    )
    on_stuff = functional.softplus(heads.centre_logits[:, 0]) * (batch.instance_weight == 0)
    return {
        "embedding": 1.5 * ((2 - overlap - union / hull) * weight * (0.5 + centredness)).sum() / total,
        "centre": centre / total + on_stuff.mean(),
    }


def _area(edge_distances: Tensor) -> Tensor:
    return (edge_distances[:, :2] + edge_distances[:, 2:]).prod(1)
