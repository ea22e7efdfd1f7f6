import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec

import numpy as np
import pytest

from assistive.network.model import SHIPPED_MODEL
from helpers import COMMAND, ROOT, read_frames

onnx = pytest.importorskip("onnx")
HAS_TENSORRT = find_spec("tensorrt") is not None


def on_gpu(home, *arguments, fake=True, **env):
    env |= {"XDG_DATA_HOME": str(home)} | ({"PYTHONPATH": str(ROOT / "tests/fake_gpu")} if fake else {})
    return subprocess.run([COMMAND, *map(str, arguments)], env=os.environ | env, capture_output=True, text=True)


def replayed(home, walk, out, *options, **env):
    result = on_gpu(home, "replay", walk, "--out", out, "--no-report", "--start", 3.3, *options, **env)
    assert result.returncode == 0, result.stderr
    assert read_frames(out)[-1]["hazards"][0]["kind"] == "obstacle"
    return json.loads((out / "summary.json").read_text())["network"], result.stderr


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    result = on_gpu(folder, "export", PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0 and "Installed" in result.stdout and " torch\n" not in result.stderr, result.stderr[
        -999:
    ]
    return folder


def test_replay_finds_the_engine_and_uses_it_in_every_mode(home, wall_walk, tmp_path):
    assert replayed(home, wall_walk, tmp_path, "--drop", "rgb:3.35-3.6") == ("TensorRT, fp16", "")
    assert {frame["mode"] for frame in read_frames(tmp_path)} == {"rgbd", "depth"}


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"FAKE_TENSORRT_VERSION": "11.4.0"}, "another version of TensorRT"),
        ({"FAKE_GPU_NAME": "Thor"}, "another GPU"),
        ({"FAKE_GPU": "absent"}, "no CUDA GPU"),
        ({"FAKE_GPU": "failing"}, "engine failed"),
    ],
)
def test_a_stale_or_failing_engine_falls_back_and_says_so(home, wall_walk, tmp_path, env, cause):
    network, said = replayed(home, wall_walk, tmp_path, **env)
    assert network.startswith("ONNX Runtime") and cause in said and len(said.splitlines()) == 1


def test_an_engine_of_an_older_shipped_model_a_damaged_one_and_none_are_noticed(home, wall_walk, tmp_path):
    path = shutil.copytree(home, tmp_path / "home") / "assistive/engines/shipped.zip"
    with zipfile.ZipFile(path) as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    with zipfile.ZipFile(path, "w") as bundle:
        for name, data in files.items():
            bundle.writestr(name, data.replace(b'sha256": "', b'sha256": "0') if name == "note.json" else data)
    for cause, harm in (
        ("another model", lambda: path.write_bytes(b"junk")),
        ("damaged", path.unlink),
        ("no TensorRT engine", int),
    ):
        assert cause in replayed(tmp_path / "home", wall_walk, tmp_path / "out")[1]
        harm()


def test_an_engine_that_fails_in_mid_walk_costs_no_frame(home):
    code = """
import os
from assistive.network.segmenter import Segmenter
from helpers import plain_frame
segmenter = Segmenter()
assert segmenter(plain_frame(0)) and segmenter.has_engine
os.environ["FAKE_GPU"] = "failing"
assert segmenter(plain_frame(1)).t_s == 1 and not segmenter.has_engine and segmenter.engine_problem
"""
    env = {"XDG_DATA_HOME": str(home), "PYTHONPATH": f"{ROOT}/tests/fake_gpu:{ROOT}/tests"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | env, check=True)


def test_an_engine_that_disagrees_leaves_the_installed_one_alone(home):
    before = (home / "assistive/engines/shipped.zip").read_bytes()
    result = on_gpu(home, "export", "--precision", "fp32", FAKE_GPU="wrong")
    assert result.returncode == 1 and "nothing was installed" in result.stderr
    assert [path.read_bytes() for path in (home / "assistive/engines").iterdir()] == [before]


def test_int8_is_calibrated_on_a_real_recording(shared_data, tmp_path):
    assert "--calibrate" in on_gpu(tmp_path, "export", "--precision", "int8").stderr
    result = on_gpu(tmp_path, "export", "--precision", "int8", "--calibrate", shared_data / "walks/lab_floor")
    assert result.returncode == 0, result.stderr
    with zipfile.ZipFile(tmp_path / "assistive/engines/shipped.zip") as engines:
        assert max(engines.read(name).count(b"DequantizeLinear_Output") for name in engines.namelist()) > 100


def test_torch2trt_gives_the_same_kind_of_file(wall_walk, tmp_path):
    pytest.importorskip("torch")
    result = on_gpu(tmp_path, "export", "--via", "torch2trt", "--calibrate", wall_walk)
    assert result.returncode == 0, result.stderr
    assert replayed(tmp_path, wall_walk, tmp_path / "out")[0] == "TensorRT, fp16"


@pytest.mark.skipif(HAS_TENSORRT, reason="TensorRT is installed")
def test_without_tensorrt_or_a_gpu_export_says_what_is_missing(tmp_path):
    for result, cause in (
        (on_gpu(tmp_path, "export", fake=False), "TensorRT"),
        (on_gpu(tmp_path, "export", FAKE_GPU="absent"), "GPU"),
    ):
        assert result.returncode == 1 and cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_the_half_graph_keeps_normalisation_and_attention_in_float_and_runs_as_a_model(tmp_path, wall_walk):
    assert on_gpu(tmp_path, "export", "--onnx-only", "--out", tmp_path, fake=False).returncode == 0
    path = tmp_path / f"{SHIPPED_MODEL.stem}-fp16-848x480.onnx"
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    half = {value.name for value in graph.value_info if value.type.tensor_type.elem_type == onnx.TensorProto.FLOAT16}
    in_half = [node.op_type for node in graph.node if node.output[0] in half]
    assert in_half.count("Conv") > 70 and not {"MatMul", "ReduceSum", "LayerNormalization", "Softmax", "Div"} & {
        *in_half
    }
    assert path.name in replayed(tmp_path, wall_walk, tmp_path / "out", "--model", path, fake=False)[0]


@pytest.mark.gpu
@pytest.mark.skipif(not HAS_TENSORRT, reason="needs TensorRT and a GPU")
@pytest.mark.parametrize("precision", ["fp16", "fp32"])
def test_on_a_real_gpu_the_engine_builds_agrees_and_repeats_itself(precision, wall_walk, tmp_path):
    result = on_gpu(tmp_path, "export", "--precision", precision, fake=False)
    assert result.returncode == 0, result.stderr
    runs = [tmp_path / "first", tmp_path / "second"]
    assert {replayed(tmp_path, wall_walk, out, fake=False)[0] for out in runs} == {f"TensorRT, {precision}"}
    assert np.array_equal(*(np.fromfile(out / "audio.wav", np.uint8) for out in runs))
