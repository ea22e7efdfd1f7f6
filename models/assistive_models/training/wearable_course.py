"""How the wearable network is trained: from a teacher's targets where the recipe has one."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from assistive_models.data.pasting import cutouts
from assistive_models.data.paving import paving_example
from assistive_models.data.photos import Photo
from assistive_models.data.pools import labelled_example, photo_pools
from assistive_models.data.wearable_batches import Batch, WearableBatches
from assistive_models.hardware import fast_precision, on_every_core
from assistive_models.labelling.backbone import Backbone
from assistive_models.labelling.targets import label_photos, read_example
from assistive_models.networks.wearable import CONTEXT_CHANNELS, WearableNetwork
from assistive_models.recipe import WearableRecipe
from assistive_models.training.course import Course
from assistive_models.training.wearable_loss import feature_loss, wearable_losses

MOST_PAVING_EXAMPLES = 1000
MOST_CUTOUT_PHOTOS = 2000
ENCODER_SETTLES_AT = 0.93
WEIGHT_LEVELS = 64  # On each side of zero, as in the 8-bit model.


class WearableCourse(Course):
    def __init__(self, network: WearableNetwork, recipe: WearableRecipe, batches: WearableBatches) -> None:
        super().__init__()
        self.network, self._batches, self._whole_encoder = network, batches, recipe.whole_encoder
        self._backbone = Backbone(recipe.teacher.backbone) if recipe.teacher and not recipe.teacher.quick else None
        if self._backbone:
            self.to_teacher = nn.Sequential(
                nn.Linear(CONTEXT_CHANNELS, 512), nn.GELU(), nn.Linear(512, self._backbone.channels)
            )
        # Leaving the first layers and the depthwise filters as they are saves a third of each step on a CPU.
        for name, parameter in network.encoder.named_parameters():
            if name.startswith(("conv_stem", "bn1", "blocks.0")) or (parameter.ndim == 4 and parameter.shape[1] == 1):
                parameter.requires_grad = recipe.whole_encoder

    def train(self, mode: bool = True) -> "WearableCourse":
        """Small batches of mixed modes would spoil the encoder's statistics."""
        super().train(mode)
        self.network.encoder.train(mode and self._whole_encoder)
        return self

    def batch(self, step: int, count: int, rng: np.random.Generator) -> Batch:
        return self._batches(step, count, rng)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        with fast_precision():
            heads = self.network(batch.rgb, batch.depth_m, batch.streams)
        if not self._backbone:
            return wearable_losses(heads, batch)
        # The backbone sees the very same view, so no two steps teach the same features.
        taught = self._backbone.layers(batch.rgb, *heads.context.shape[2:])[-1]
        with fast_precision():
            predicted = self.to_teacher(heads.context.permute(0, 2, 3, 1))
        return wearable_losses(heads, batch) | {"features": feature_loss(predicted.float(), taught)}

    @torch.no_grad()
    def before_update(self, progress: float) -> None:
        """Late in the run the encoder's weights are rounded and fixed, and the rest learns to make up for it."""
        if progress >= ENCODER_SETTLES_AT:
            for weight in (weight for weight in self.network.encoder.parameters() if weight.ndim == 4):
                unit = weight.abs().amax((1, 2, 3), keepdim=True).clamp_min(1e-12) / WEIGHT_LEVELS
                weight.copy_((weight / unit).round() * unit)
                weight.grad = None


def wearable_batches(
    recipe: WearableRecipe, photos: list[Photo], input_size: tuple[int, int], step_count: int, work: Path
) -> WearableBatches:
    if recipe.teacher:
        label_photos(photos, recipe.teacher, work)
    read = partial(read_example, work=work) if recipe.teacher else labelled_example
    with_masks = [photo for photo in photos if photo.annotations and recipe.paste_share]
    with_masks = with_masks[:: len(with_masks) // MOST_CUTOUT_PHOTOS + 1]
    cut_out = on_every_core(lambda photo: cutouts(photo, read(photo)), with_masks, "cutting out things")
    pasted = [cutout for own in cut_out for cutout in own]
    seeds = range(min(step_count, MOST_PAVING_EXAMPLES))
    paving = on_every_core(lambda seed: paving_example(np.random.default_rng(seed)), seeds, "simulating paving")
    return WearableBatches(photo_pools(photos, read, input_size), paving, pasted, recipe, input_size, step_count)
