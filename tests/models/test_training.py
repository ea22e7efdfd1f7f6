import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from assistive.classes import CLASSES
from assistive_models import trainer
from assistive_models.data.batches import Batches, Pool
from assistive_models.data.dropping import DEPTH_ONLY, RGB_ONLY, AdaptiveDropping
from assistive_models.data.paving import paving_example
from assistive_models.data.photos import TRAINING_SPLITS, class_weights, find_photos
from assistive_models.data.views import downward_view, render_view
from assistive_models.labelling.teacher import partial_label_loss
from assistive_models.losses import wearable_losses
from assistive_models.networks.wearable import Heads, WearableNetwork
from assistive_models.recipe import read_recipe
from assistive_models.scoring.metrics import Confusion, PanopticQuality
from helpers import ROOT

RECIPE = read_recipe(ROOT / "models/recipes/wearable.yaml")
TINY = RECIPE.student.model_copy(
    update={"steps": 4, "batch_size": 4, "input_size": (96, 64), "crop_size": (64, 64), "paste_share": 1}
)


@pytest.fixture(scope="module")
def batches():
    paving = [paving_example(np.random.default_rng(seed)) for seed in range(3)]
    person = (np.full((60, 24, 4), 255, np.uint8), CLASSES.index("person"))
    return Batches([Pool(paving, 5, 0.3)], paving, [person], TINY)


def test_a_partial_label_accepts_any_class_that_it_allows():
    allowed = torch.from_numpy(class_weights("road sidewalk | terrain"))[None, None]
    losses = [
        partial_label_loss(20 * torch.eye(len(CLASSES))[CLASSES.index(n)][None, None], allowed)
        for n in ("road", "sidewalk", "terrain", "sky")
    ]
    assert losses[0] == pytest.approx(0, abs=1e-4) == losses[1] and losses[1] < losses[2] < losses[3]


def test_ideal_heads_have_no_box_loss_and_road_as_sidewalk_costs_more_than_its_opposite(batches):
    batch = batches[0]._replace(streams=torch.ones(4, 2))
    assert (batch.instance_weight > 0).any()

    def losses(true, called):
        shares = torch.zeros_like(batch.class_shares)
        shares[..., CLASSES.index(true)] = 1
        logits = torch.zeros_like(shares).permute(0, 3, 1, 2)
        logits[:, CLASSES.index(true)] = 7
        logits[:, CLASSES.index(called)] = 10
        heads = Heads(logits, logits[:, :1] * 0, batch.edge_distances.permute(0, 3, 1, 2), None)
        return wearable_losses(heads, batch.teacher_features.permute(0, 3, 1, 2), batch._replace(class_shares=shares))

    assert losses("road", "road")["embedding"] == pytest.approx(0, abs=1e-5)
    assert sum(losses("road", "sidewalk").values()) > sum(losses("sidewalk", "road").values()) + 1


def test_a_stopped_run_resumes_to_the_same_weights(batches, tmp_path, monkeypatch):
    class Stopping:
        def __getitem__(self, step):
            if step == 2:
                raise OSError("power cut")
            return batches[step]

    def trained(data, name):
        torch.manual_seed(0)
        network = WearableNetwork(len(CLASSES), pretrained=False)
        trainer.fit(network, data, TINY, tmp_path / name)
        return network.classes_8.weight

    monkeypatch.setattr(trainer, "SAVE_EVERY_STEPS", 2)
    with pytest.raises(OSError, match="power cut"):
        trained(Stopping(), "stopped.pt")
    assert torch.allclose(trained(batches, "stopped.pt"), trained(batches, "whole.pt"), atol=1e-6)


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


def test_the_metrics_on_a_worked_example():
    confusion = Confusion(["road", "sidewalk"])
    confusion.add(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 2, 1, 1, 0]))
    assert confusion.iou() == {"road": 2 / 4, "sidewalk": 2 / 3} and confusion.share_called("road", "sidewalk") == 1 / 4

    def span(start, end):
        return (np.arange(40) >= start) & (np.arange(40) < end)

    quality = PanopticQuality()
    quality.add([span(0, 10), span(10, 20)], [span(0, 8), span(20, 25), span(30, 40)], unscored=span(30, 40))
    assert quality.value == pytest.approx(0.8 / 2)


def test_training_never_reads_the_held_out_photos(shared_data):
    photos = find_photos(shared_data / "photos", RECIPE.sets, TRAINING_SPLITS)
    assert {photo.set_name for photo in photos} == RECIPE.sets.keys()
    assert not any("val" in photo.path.parts[-3:] for photo in photos)
