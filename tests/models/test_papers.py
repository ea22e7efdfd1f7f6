import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from assistive.network.paper_grouping import group_by_embeddings, merge_masks
from assistive_models.data.paper_batches import centre_targets
from assistive_models.networks.double_encoder import DoubleEncoder, _averaging
from assistive_models.networks.fusion import FUSIONS, ResidualExcite
from assistive_models.networks.semantic_branch import SemanticBranch
from assistive_models.training.paper_losses import centre_loss, embedding_loss, semantic_loss


@torch.no_grad()
def test_residual_excite_agrees_with_equation_1_as_loops():
    torch.manual_seed(0)
    fusion, (rgb, depth) = ResidualExcite(16), torch.randn(2, 1, 16, 2, 3)
    for parameter in fusion.parameters():
        parameter.normal_()

    def excited(layers, x):
        hidden = (layers[0].weight[..., 0, 0] @ x + layers[0].bias).relu()
        return (layers[2].weight[..., 0, 0] @ hidden + layers[2].bias).sigmoid() * x

    for y, x in np.ndindex(2, 3):
        colour, distance = rgb[0, :, y, x], depth[0, :, y, x]
        expected = colour + 1.5 * (excited(fusion.excite_rgb, colour) + excited(fusion.excite_depth, distance))
        assert torch.allclose(fusion(rgb, depth)[0, :, y, x], expected, atol=1e-5)


@pytest.mark.parametrize("name", FUSIONS)
def test_each_fusion_passes_one_stream_alone_and_makes_nothing_of_none(name):
    fusion, features = FUSIONS[name](16), torch.rand(1, 16, 4, 4) + 1
    assert (fusion(0 * features, features) > 0).all() and (fusion(features, 0 * features) > 0).all()
    assert not fusion(0 * features, 0 * features).any()


def test_the_semantic_and_centre_losses_agree_with_their_equations_as_loops():
    torch.manual_seed(0)
    logits, classes = torch.randn(1, 3, 2, 4), torch.tensor([[[0, 1, 2, 255], [2, 2, 0, 1]]])
    known = [(y, x) for y, x in np.ndindex(2, 4) if classes[0, y, x] != 255]
    entropy = [-logits[0, :, y, x].softmax(0)[classes[0, y, x]].log() for y, x in known]
    assert semantic_loss(logits, classes) == pytest.approx(np.mean(entropy), rel=1e-5)
    chances = [(float(logits[0, 0, y, x].sigmoid()), classes[0, y, x] == 2) for y, x in known]
    focal = [-0.1 * (1 - p) ** 2 * math.log(p) if hit else -0.9 * p**2 * math.log(1 - p) for p, hit in chances]
    assert centre_loss(logits[:, 0], classes == 2, classes != 255) == pytest.approx(np.mean(focal), rel=1e-5)


def test_the_embedding_loss_agrees_with_equations_3_to_6_as_loops():
    torch.manual_seed(0)
    instances = torch.tensor([[7, 7, 7, 0, 2], [255, 4, 4, 2, 2]])
    centres, embedding = {7: (0, 1), 2: (1, 4), 4: (1, 1)}, 0.3 * torch.randn(5, 2, 5)
    at_centre = torch.zeros(2, 5, dtype=torch.bool)
    at_centre[tuple(zip(*centres.values(), strict=True))] = True
    vector = {number: embedding[:, y, x] for number, (y, x) in centres.items()}
    pixels = {k: [embedding[:, y, x] for y, x in np.ndindex(2, 5) if instances[y, x] == k] for k in centres}
    attraction = np.mean([np.mean([max((vector[k] - e).norm() - 0.1, 0) for e in pixels[k]]) for k in centres])
    repulsion = np.mean([max(1 - (a - b).norm(), 0) for a, b in itertools.permutations(vector.values(), 2)])
    expected = attraction + repulsion + 0.001 * np.mean([e.norm() for e in vector.values()])
    assert repulsion > 0 and embedding_loss(embedding, instances, at_centre) == pytest.approx(expected, rel=1e-5)


def test_the_centre_of_a_hollow_thing_is_inside_it():
    ring = np.ones((40, 40), np.uint8)
    ring[8:32, 8:] = 0
    centres = centre_targets(ring)
    assert (centres == 2).sum() == 1 and ring[centres > 0].all()


@given(st.lists(st.tuples(st.integers(2, 9), st.integers(1, 2)), min_size=1, max_size=8))
def test_ideal_heads_group_back_into_the_true_instances(things):
    true = np.zeros((12, 80), np.uint8)
    row = np.repeat(np.arange(1, len(things) + 1), [width for width, _ in things])
    true[2:10, : len(row)] = row
    class_ids = np.array([0, *(class_id for _, class_id in things)])[true]
    heads = {"class_ids": class_ids, "centre": centre_targets(true) * 0.3 + 0.3, "embedding": np.eye(9)[true]}
    numbers, instances = group_by_embeddings(heads, np.array([False, True, True]))
    assert len(set(zip(true.ravel(), numbers.ravel(), strict=True))) == len(things) + 1 == len(instances) + 1
    assert (np.array([0, *(instance.class_id for instance in instances)])[numbers] == class_ids).all()


def test_the_merge_lays_sure_instances_over_stuff_and_drops_hidden_and_unsure_ones():
    heads = {
        "class_ids": np.zeros((10, 20), np.int32), "shares": np.eye(3)[np.zeros((10, 20), int)],
        "boxes": np.array([[0.1, 0, 0.5, 1], [0, 0, 0.5, 1], [0.4, 0, 0.8, 1], [0.8, 0, 1, 1]]),
        "scores": np.array([0.8, 0.9, 0.7, 0.4]), "labels": np.array([0, 0, 1, 1]),
        "masks": np.ones((4, 28, 28), np.float32),
    }  # fmt: skip
    numbers, instances = merge_masks(heads, np.array([False, True, True]))
    assert [(instance.class_id, instance.score) for instance in instances] == [(1, 0.9), (2, 0.7)]
    assert numbers[5].tolist() == heads["class_ids"][5].tolist() == [1] * 10 + [2] * 6 + [0] * 4


@pytest.mark.parametrize(("streams", "absent"), [((1.0, 0.0), "depth_encoder"), ((0.0, 1.0), "rgb_encoder")])
def test_an_absent_streams_encoder_neither_runs_nor_gets_a_gradient(streams, absent, monkeypatch):
    torch.manual_seed(0)
    network, ran = DoubleEncoder(3, "residual_excite").eval(), []
    getattr(network, absent)[0].register_forward_hook(lambda *_: ran.append(absent))
    inputs = (torch.randint(256, (1, 64, 64, 3)).byte(), torch.rand(1, 64, 64) * 4, torch.tensor([streams]))
    logits = network(*inputs).class_logits
    logits.sum().backward()
    learning = {name.split(".")[0] for name, parameter in network.named_parameters() if parameter.grad is not None}
    assert not ran and len(learning & {"rgb_encoder", "depth_encoder"} - {absent}) == 1 and absent not in learning
    monkeypatch.setattr(torch.jit, "is_tracing", lambda: True)  # The exported graph runs both, to the same result.
    assert torch.allclose(network(*inputs).class_logits, logits, atol=1e-5) and ran


@given(st.integers(1, 40), st.sampled_from([1, 2, 4, 8]))
def test_pooling_by_a_matrix_is_adaptive_average_pooling(side, bins):
    values = torch.arange(side, dtype=torch.float64)[None] ** 2
    assert np.allclose(values.numpy() @ _averaging(side, bins), torch.nn.AdaptiveAvgPool1d(bins)(values))


@pytest.mark.parametrize(
    ("form", "millions"),
    [("panoptic_fpn", 1.6), ("pyconv", 1.2), ("verconv", 1.3), ("verconv_sep", 1.3), ("lintention", 1.2)],
)
def test_each_branch_has_the_papers_size_and_labels_every_pixel(form, millions):
    branch = SemanticBranch(form, 54)
    assert sum(parameter.numel() for parameter in branch.parameters()) / 1e6 == pytest.approx(millions, abs=0.06)
    assert branch([torch.randn(1, 256, 16 >> n, 24 >> n) for n in range(4)]).shape == (1, 54, 64, 96)
