import numpy as np
import pytest
import torch

from assistive.network.model import SHIPPED_MODEL
from assistive.network.segmenter import Segmenter
from assistive_export.graphs import save_graph
from assistive_export.onnx_graph import to_onnx
from assistive_models.checkpoint import load_checkpoint
from assistive_models.networks.lintention import Lintention
from helpers import ROOT, walk_toward


@pytest.mark.parametrize("mean_keys", [False, True])
@torch.no_grad()
def test_lintention_agrees_with_its_equations_as_loops(mean_keys):
    torch.manual_seed(0)
    layer, features = Lintention(8, groups=3, mean_keys=mean_keys), torch.randn(1, 8, 3, 4)
    pixels = list(features[0].flatten(1).T)
    queries = [layer.to_queries.weight @ x for x in pixels]
    groups = [(layer.to_groups.weight @ x).softmax(0) for x in pixels]
    keys = [
        sum(g[p] * q for g, q in zip(groups, queries, strict=True)) / (sum(g[p] for g in groups) if mean_keys else 1)
        for p in range(3)
    ]
    for index, (x, query) in enumerate(zip(pixels, queries, strict=True)):
        scores = torch.stack([query @ key / 8**0.5 for key in keys]).softmax(0)
        result = sum(score * (layer.to_values.weight @ key) for score, key in zip(scores, keys, strict=True))
        assert torch.allclose(layer(features)[0].flatten(1)[:, index], layer.norm(x + result), atol=1e-4)


@pytest.fixture(scope="module")
def checkpoint():
    return load_checkpoint(ROOT / "models/wearable.safetensors")


@torch.no_grad()
def test_a_stream_that_is_not_in_use_changes_nothing(checkpoint):
    torch.manual_seed(0)
    rgb, depth_m = torch.randint(256, (2, 1, 64, 96, 3)).byte(), torch.rand(2, 1, 32, 48) * 4

    def logits(colour, depth, streams):
        return checkpoint.network(rgb[colour], depth_m[depth], torch.tensor([streams])).class_logits

    assert torch.equal(logits(0, 0, (1.0, 0.0)), logits(0, 1, (1.0, 0.0)))
    assert torch.equal(logits(0, 0, (0.0, 1.0)), logits(1, 0, (0.0, 1.0)))
    assert not torch.equal(logits(0, 0, (1.0, 1.0)), logits(0, 1, (1.0, 1.0)))


@torch.no_grad()
def test_the_shipped_models_and_a_fresh_export_agree_with_the_checkpoint(checkpoint, segmenter, tmp_path):
    save_graph(to_onnx(checkpoint), tmp_path / "model.onnx")
    frame = next(walk_toward("standing_person", at_m=2).moments(colour=True)).frame
    expected = checkpoint.network.outputs(*map(torch.from_numpy, segmenter.inputs(frame).values()))["shares"][0].numpy()
    for model in (Segmenter(SHIPPED_MODEL), Segmenter(tmp_path / "model.onnx")):
        assert np.abs(model.segment(frame).shares - expected).max() < 2e-3
        assert model.info == segmenter.info == checkpoint.about.info
    assert (segmenter.segment(frame).class_ids == expected.argmax(-1)).mean() > 0.95
