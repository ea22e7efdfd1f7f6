from dataclasses import replace

import pytest

from assistive.frame import in_mode
from assistive.network.inputs import network_input
from assistive.network.model import SHIPPED_MODEL
from assistive.network.onnx_backend import cpu_session
from assistive.simulation.demo import demo_walk

onnx = pytest.importorskip("onnx")
cpu_graph = pytest.importorskip("assistive_export.cpu_graph")
MODES = ("rgbd", "rgb", "depth")


def inputs(mode, width, height):
    frame = next(iter(replace(demo_walk(), size=(width, height)).moments(colour=True))).frame
    return network_input(in_mode(frame, mode), (width, height), (width // 2, height // 2))


@pytest.fixture(scope="module")
def calibration():
    return [inputs(mode, 256, 192) for mode in MODES]


@pytest.fixture(scope="module")
def rearranged(calibration):
    model = cpu_graph.to_cpu_int8(onnx.load(SHIPPED_MODEL), calibration)
    onnx.checker.check_model(model)
    return model


@pytest.fixture(scope="module")
def quick(rearranged):
    return cpu_session(rearranged.SerializeToString())


@pytest.fixture(scope="module")
def plain(calibration):
    model = onnx.load(SHIPPED_MODEL)
    model = cpu_graph.quantised(model, calibration, cpu_graph.trunk(model), cpu_graph.QuantType.QUInt8, {})
    return cpu_session(model.SerializeToString())


def second_convolutions_input(model, given):
    model = cpu_graph.copied(model)
    name = next(node.input[0] for node in model.graph.node if node.name.endswith("blocks.0.0/conv/Conv"))
    model.graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
    return cpu_session(model.SerializeToString()).run([name], given)[0]


# Past the first layer, any 8-bit graph strays by chance on simulated depth alone.
@pytest.mark.parametrize("size", [(256, 192), (160, 288)])
@pytest.mark.parametrize("mode", MODES)
def test_the_packed_first_layer_gives_what_the_float_one_does(rearranged, mode, size):
    given = inputs(mode, *size)
    ours, exact = (second_convolutions_input(model, given) for model in (rearranged, onnx.load(SHIPPED_MODEL)))
    assert abs(ours - exact).mean() < 0.05 * abs(exact).mean()


@pytest.mark.parametrize("size", [(256, 192), (160, 288)])
@pytest.mark.parametrize("mode", ["rgbd", "rgb"])
def test_the_rearranged_graph_is_as_near_the_float_one_as_a_plain_8_bit_graph_is(quick, plain, mode, size):
    given = inputs(mode, *size)
    [exact] = cpu_session(SHIPPED_MODEL).run(["shares"], given)
    ours, usual = (abs(session.run(["shares"], given)[0] - exact).sum(-1).mean() / 2 for session in (quick, plain))
    assert ours < usual + 0.03


def test_colour_that_is_not_in_use_changes_nothing(quick):
    without = inputs("depth", 256, 192)
    ignored = without | {"rgb": inputs("rgb", 256, 192)["rgb"]}
    assert (quick.run(["shares"], without)[0] == quick.run(["shares"], ignored)[0]).all()
