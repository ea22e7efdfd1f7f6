import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from assistive.classes import CLASSES
from assistive_models.data.dropping import DEPTH_ONLY, RGB_ONLY, AdaptiveDropping
from assistive_models.data.example import VOID
from assistive_models.data.pasting import Cutout
from assistive_models.data.paving import paving_example
from assistive_models.data.photos import class_weights
from assistive_models.data.views import downward_view, render_view
from assistive_models.data.wearable_batches import Batch, WearableBatches
from assistive_models.labelling.teacher import partial_label_loss
from assistive_models.networks.wearable import Heads
from assistive_models.recipe import WearableRecipe
from assistive_models.scoring.metrics import Confusion
from assistive_models.training.wearable_loss import wearable_losses


def test_a_partial_label_accepts_any_class_that_it_allows():
    allowed = torch.from_numpy(class_weights("road sidewalk | terrain", CLASSES))[None, None]
    losses = [
        partial_label_loss(20 * torch.eye(len(CLASSES))[CLASSES.index(n)][None, None], allowed)
        for n in ("road", "sidewalk", "terrain", "sky")
    ]
    assert losses[0] == pytest.approx(0, abs=1e-4) == losses[1] and losses[1] < losses[2] < losses[3]


def test_ideal_heads_have_no_box_loss_and_road_as_sidewalk_costs_more_than_its_opposite():
    rng, recipe = np.random.default_rng(0), WearableRecipe(kind="wearable", paste_share=1, simulated_paving_share=1)
    person = Cutout(np.full((60, 24, 4), 255, np.uint8), CLASSES.index("person"))
    batch = WearableBatches([], [paving_example(rng)], [person], recipe, (96, 64), 1)(1, 4, rng)._replace(
        streams=torch.ones(4, 2)
    )
    assert (batch.instance_weight > 0).any()

    def losses(true, called):
        points = torch.tensor([CLASSES.index(true), 0, 255], dtype=torch.uint8).expand_as(batch.class_points)
        logits = torch.zeros_like(batch.class_shares()).permute(0, 3, 1, 2)
        logits[:, CLASSES.index(true)] = 7
        logits[:, CLASSES.index(called)] = 10
        heads = Heads(logits, logits[:, :1] * 0, batch.edge_distances.permute(0, 3, 1, 2), None)
        return wearable_losses(heads, batch._replace(class_points=points))

    assert losses("road", "road")["embedding"] == pytest.approx(0, abs=1e-5)
    assert sum(losses("road", "sidewalk").values()) > sum(losses("sidewalk", "road").values()) + 1


def test_a_cell_shares_its_classes_among_its_four_points_and_leaves_void_out():
    points = torch.tensor(
        [[[[0, 0, 255], [0, 1, 153]] + [[3, 3, 255]] * 2, [[2, 2, 255], [VOID] * 3] + [[3, 3, 255]] * 2]]
    )
    shares = Batch(*[None] * 3, points.byte(), *[None] * 3).class_shares()
    assert shares[0, 0, :, :4].numpy() == pytest.approx(np.array([[0.4, 0.1, 0.25, 0], [0, 0, 0, 1]]))
    assert shares.sum() == pytest.approx(1.75)


def test_adaptive_dropping_keeps_the_streams_in_balance():
    dropping = AdaptiveDropping(np.random.default_rng(0))
    draws = [dropping.streams(0.5) for _ in range(2000)]
    assert (draws.count(RGB_ONLY), draws.count(DEPTH_ONLY)) == pytest.approx((500, 500), abs=50)


@given(st.integers(0, 1000))
def test_a_downward_view_shows_the_ground_that_was_asked_for(seed):
    ground = np.zeros((360, 480), bool)
    ground[230:, :250] = True
    view = downward_view(ground, np.random.default_rng(seed))
    assert render_view(ground.view(np.uint8), view, (64, 48), smooth=False).mean() > 0.12


def test_the_confusion_on_a_worked_example():
    confusion = Confusion(["road", "sidewalk"])
    confusion.add(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 2, 1, 1, 0]))
    assert confusion.iou() == {"road": 2 / 4, "sidewalk": 2 / 3} and confusion.share_called("road", "sidewalk") == 1 / 4
