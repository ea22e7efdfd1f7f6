import json
import shutil
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from assistive.errors import InputError
from assistive_models.recipe import Schedule, read_recipe
from assistive_models.training.build import train_checkpoint
from assistive_models.training.schedule import learning_rate
from assistive_models.training.wearable_course import WearableCourse
from helpers import COMMAND, ROOT, assistive, read_frames
from tiny_recipes import DOUBLE_ENCODER, LINTENTION, WEARABLE, saved, tiny_recipe

SHIPPED = ROOT / "models/wearable.safetensors"


def test_a_stopped_run_resumes_to_the_same_weights_and_another_recipe_is_refused(photo_root, tmp_path, monkeypatch):
    def trained(work, recipe=tiny_recipe(WEARABLE, steps=4)):  # noqa: B008
        return train_checkpoint(recipe, photo_root, tmp_path / work, SHIPPED).network.state_dict()

    def cut_power(self, progress):
        if progress == 0.75:
            raise OSError("power cut")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="power cut"):
        patch.setattr(WearableCourse, "before_update", cut_power)
        trained("stopped")
    resumed, whole = trained("stopped"), trained("whole")
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)
    assert not torch.equal(whole["classes_8.bias"], load_file(SHIPPED)["classes_8.bias"])
    assert list((tmp_path / "whole/curves").glob("events.*"))
    with pytest.raises(InputError, match="another recipe"):
        trained("whole", tiny_recipe(WEARABLE | {"paste_share": 1}))


def test_two_processes_resume_to_the_same_weights(photo_root, tmp_path):
    shutil.copytree(photo_root / "tiny/train", tmp_path / "tiny/train")

    def trained(work, steps):
        schedule = {"steps": steps, "batch_size": 4, "learning_rate": 1e-3, "policy": "drops"}
        no_paving = {"refloor_share": 0, "simulated_paving_share": 0}  # Its pool grows with a tiny run's length.
        recipe = saved(tiny_recipe(WEARABLE | no_paving, schedule=schedule), tmp_path / "recipe.yaml")
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
        options = ["--data", tmp_path, "--work", tmp_path / work, "--start-from", SHIPPED]
        local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        subprocess.run([*torchrun, *local, COMMAND, "train", recipe, *options], check=True, timeout=280)
        return load_file(tmp_path / work / "model.safetensors")

    first, resumed, whole = trained("stopped", 2), trained("stopped", 4), trained("whole", 4)
    assert all(torch.allclose(resumed[name], whole[name], atol=1e-6) for name in whole)
    assert not torch.equal(first["classes_8.bias"], whole["classes_8.bias"])


@pytest.mark.parametrize(("network", "modes"), [(DOUBLE_ENCODER, ["rgbd", "rgb", "depth"]), (LINTENTION, ["rgb"])])
def test_a_papers_network_trains_exports_scores_and_replays(network, modes, photo_root, wall_walk, tmp_path):
    recipe = saved(tiny_recipe(network, classes="data"), tmp_path / "recipe.yaml")
    result = assistive("train", recipe, "--data", photo_root, "--work", tmp_path)
    assert result.returncode == 0, result.stderr
    assert list(json.loads((tmp_path / "scores.json").read_text())["sets"]["tiny"]) == modes
    model, out = ("--model", tmp_path / "model.onnx"), ("--out", tmp_path / "out")
    assert (
        assistive("replay", wall_walk, *model, *out, "--no-report", "--end", 0.6, "--drop", "rgb:0.3-9").returncode == 0
    )
    assert {frame["mode"] for frame in read_frames(tmp_path / "out")} == {"rgbd", "depth"}
    exported = assistive("export", tmp_path / "model.onnx", "--onnx-only", *out)
    assert ("bar a TensorRT engine" if network is LINTENTION else "model-fp16-848x480.onnx") in exported.stdout


def test_the_recipes_keep_their_papers_schedules():
    recipes = {path.stem: read_recipe(path) for path in (ROOT / "models/recipes").glob("*.yaml")}
    drops, cycle = recipes["lintention-coco"].schedule, recipes["double-encoder-scannet"].schedule
    rates = [learning_rate(drops, step, drops.steps) for step in (499, 1000, 360_000, 480_000)]
    assert rates == pytest.approx([0.005, 0.01, 0.001, 0.0001])
    assert cycle.step_count(photo_count=320) == 2000
    assert [learning_rate(cycle, step, 2000) for step in (0, 600, 2000)] == pytest.approx([0.00016, 0.004, 0])
    with pytest.raises(ValueError, match="either steps or epochs"):
        Schedule(batch_size=1, learning_rate=1)
