"""The wearable network's 8-bit graph for a CPU, arranged so that ONNX Runtime has little to do between convolutions."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.helper import make_node
from onnxruntime.quantization import QuantType

from assistive.network.model import Arrays
from assistive_export.graphs import copied, pruned, set_nodes, trunk
from assistive_export.int8 import quantised
from assistive_models.networks.wearable import PIXEL_DEVIATION, PIXEL_MEAN

# With these, the camera's bytes already are the normalised picture in 8 bits.
BYTE_SCALE, BYTE_ZERO = np.array(1 / PIXEL_DEVIATION, np.float32), np.array(PIXEL_MEAN, np.uint8)
TO_PLANES, TO_PIXELS = [0, 3, 1, 2], [0, 2, 3, 1]


def to_cpu_int8(model: onnx.ModelProto, inputs: Sequence[Arrays]) -> onnx.ModelProto:
    """The whole trunk, so that ONNX Runtime stays in integers from one convolution to the next."""
    nodes, model = trunk(model), copied(model)
    _pack_stem(model)
    options = {"TensorQuantOverrides": {"packed_picture": [{"scale": BYTE_SCALE, "zero_point": BYTE_ZERO}]}}
    model = quantised(pruned(model), inputs, nodes, QuantType.QUInt8, options)
    _fold_constant_factors(model)
    _skip_floats_with_colour(pruned(model))
    model.graph.ClearField("value_info")
    return model


def _store(model: onnx.ModelProto, **arrays: np.ndarray) -> None:
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in arrays.items())


def _pack_stem(model: onnx.ModelProto) -> None:
    """The quick integer kernel takes channels in fours. So four pixels are read as one, and give two of output."""
    nodes, stored = list(model.graph.node), {tensor.name: tensor for tensor in model.graph.initializer}
    index, stem = next((index, node) for index, node in enumerate(nodes) if "conv_stem" in node.name)
    weights, biases = (numpy_helper.to_array(stored[name]) for name in stem.input[1:])
    # Of eight pixels, the first output sees the fourth to sixth, and the second the sixth to eighth.
    wide = np.concatenate([np.pad(weights, ((0, 0), (0, 0), (0, 0), ends)) for ends in ((3, 2), (5, 0))])
    packed = wide.reshape(-1, 3, 3, 2, 4).transpose(0, 4, 1, 2, 3).reshape(-1, 12, 3, 2)
    _store(model, packed_weights=packed, packed_biases=np.tile(biases, 2))
    _store(model, packed_shape=np.array([1, 0, -1, 12]), unpacked_shape=np.array([1, 0, -1, len(biases)]))
    _store(model, byte_scale=BYTE_SCALE, byte_zero=BYTE_ZERO)
    packing = [
        make_node("QuantizeLinear", [stem.input[0], "byte_scale", "byte_zero"], ["planes_of_bytes"]),
        make_node("Transpose", ["planes_of_bytes"], ["picture_bytes"], perm=TO_PIXELS),
        make_node("Reshape", ["picture_bytes", "packed_shape"], ["packed_pixels"]),
        make_node("Transpose", ["packed_pixels"], ["packed_planes"], perm=TO_PLANES),
        make_node("DequantizeLinear", ["packed_planes", "byte_scale", "byte_zero"], ["packed_picture"]),
        make_node(
            "Conv", ["packed_picture", "packed_weights", "packed_biases"], stem.output, stem.name,
            strides=[2, 1], pads=[1, 1, 1, 0],
        ),
    ]  # fmt: skip
    end = next(end for end, node in enumerate(nodes, 1) if stem.output[0] in node.input)  # Past its activation.
    unpacking = [
        make_node("Transpose", ["paired_planes"], ["paired_pixels"], perm=TO_PIXELS),
        make_node("Reshape", ["paired_pixels", "unpacked_shape"], ["single_pixels"]),
        make_node("Transpose", ["single_pixels"], nodes[end - 1].output, perm=TO_PLANES),
    ]
    nodes[end - 1].output[0] = "paired_planes"
    set_nodes(model, [*nodes[:index], *packing, *nodes[index + 1 : end], *unpacking, *nodes[end:]])


def _fold_constant_factors(model: onnx.ModelProto) -> None:
    """Integers times a constant are the same integers with another scale."""
    makers = {name: node for node in model.graph.node for name in node.output}
    stored = {tensor.name: tensor for tensor in model.graph.initializer}

    def before_rounding(node: onnx.NodeProto) -> onnx.NodeProto | None:
        rounding = makers.get(node.input[0]) if node.op_type == "DequantizeLinear" else None
        return makers.get(rounding.input[0]) if rounding else None

    for node in model.graph.node:
        if (product := before_rounding(node)) and product.op_type == "Mul":
            source, factor = makers[product.input[0]], before_rounding(makers[product.input[1]])
            if factor and factor.op_type == "Constant":
                scale = numpy_helper.to_array(stored[source.input[1]]) * numpy_helper.to_array(factor.attribute[0].t)
                node.input[:] = source.input[0], f"{node.output[0]}_scale", source.input[2]
                _store(model, **{node.input[1]: np.asarray(scale)})


def _skip_floats_with_colour(model: onnx.ModelProto) -> None:
    """The work that leads to `picture_bytes` only gives the camera's bytes again, so it is done for depth alone."""
    nodes = list(model.graph.node)
    end = next(end for end, node in enumerate(nodes, 1) if "picture_bytes" in node.output)
    needed = {name for node in nodes[end:] for name in node.input} - {"picture_bytes"}
    shared: list[onnx.NodeProto] = []
    drawing: list[onnx.NodeProto] = []
    for node in reversed(nodes[:end]):
        is_shared = bool(needed.intersection(node.output))
        (shared if is_shared else drawing).insert(0, node)
        needed.update(node.input if is_shared else ())
    drawing[-1].output[0] = "drawn_bytes"

    def branch(steps: list[onnx.NodeProto]) -> onnx.GraphProto:
        result = helper.make_tensor_value_info(steps[-1].output[0], TensorProto.UINT8, [1, None, None, 3])
        return helper.make_graph(steps, result.name, [], [result])

    seeing = [make_node("Identity", ["rgb"], ["seen_bytes"])]
    choosing = [
        make_node("Gather", ["streams", "colour_stream"], ["colour_use"], axis=1),
        make_node("Cast", ["colour_use"], ["has_colour"], to=TensorProto.BOOL),
        make_node("If", ["has_colour"], ["picture_bytes"], then_branch=branch(seeing), else_branch=branch(drawing)),
    ]
    _store(model, colour_stream=np.array(0))
    set_nodes(model, [*shared, *choosing, *nodes[end:]])
