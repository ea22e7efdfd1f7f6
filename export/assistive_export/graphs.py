"""Edits of an ONNX graph that TensorRT needs: fixed shapes, resizing and half precision."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from assistive.durable import replaced_whole
from assistive.network.model import Size

TRUNK_OPERATORS = {"Conv", "Relu", "Clip", "Add", "Mul", "Sigmoid", "Resize", "MaxPool"}


def save_graph(model: onnx.ModelProto, path: Path) -> None:
    with replaced_whole(path) as file:
        file.write(model.SerializeToString())


def copied(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.ModelProto.FromString(model.SerializeToString())


def trunk(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    """The convolutions and what joins them, which bear low precision.

    Normalisation before them, attention between them, and the last convolutions with all after them do not.
    What is already in 8 bits is left out.
    """
    before_a_convolution: set[str] = set()
    for node in reversed(model.graph.node):
        if node.op_type == "Conv" or (node.op_type != "Shape" and before_a_convolution.intersection(node.output)):
            before_a_convolution.update(node.input)
    nodes, made = [], set[str]()
    rounded = {node.output[0] for node in model.graph.node if node.op_type == "DequantizeLinear"}
    for node in model.graph.node:
        joined = node.op_type == "Conv" or (node.op_type in TRUNK_OPERATORS and made.intersection(node.input))
        if joined and node.output[0] in before_a_convolution and not rounded.intersection(node.input):
            nodes.append(node)
            made.update(node.output)
    return nodes


def for_camera(model: onnx.ModelProto, camera_size: Size, rgb_size: Size, depth_size: Size) -> onnx.ModelProto:
    """Every shape fixed. Colour comes in at the camera's size, and the graph brings it to the network's."""
    model = copied(model)
    for given in model.graph.input:
        if size := {"rgb": camera_size, "depth_m": depth_size}.get(given.name):
            height, width = given.type.tensor_type.shape.dim[1:3]
            width.dim_value, height.dim_value = size
    for node in model.graph.node:
        node.input[:] = ["rgb_resized" if name == "rgb" else name for name in node.input]
    model.graph.initializer.append(numpy_helper.from_array(np.array([1, 3, *rgb_size[::-1]], np.int64), "rgb_shape"))
    resizing = [
        helper.make_node("Cast", ["rgb"], ["rgb_float"], "cast_rgb", to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["rgb_float"], ["rgb_planes"], "split_rgb", perm=[0, 3, 1, 2]),
        helper.make_node("Resize", ["rgb_planes", "", "", "rgb_shape"], ["small_planes"], "resize_rgb", mode="linear"),
        helper.make_node("Transpose", ["small_planes"], ["rgb_resized"], "join_rgb", perm=[0, 2, 3, 1]),
    ]
    set_nodes(model, [*resizing, *model.graph.node])
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    return _constants_folded(model)


def _constants_folded(model: onnx.ModelProto) -> onnx.ModelProto:
    with TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # Standard operators.
        options.optimized_model_filepath, options.log_severity_level = f"{folder}/folded.onnx", 4
        # TensorRT takes uint8 only straight into a Cast, and the optimiser would transpose it first.
        onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=["TransposeOptimizer"]
        )
        folded = onnx.load(options.optimized_model_filepath)
    folded.ClearField("opset_import")
    folded.opset_import.extend(model.opset_import)
    folded.graph.ClearField("value_info")
    return folded


def to_fp16(model: onnx.ModelProto) -> onnx.ModelProto:
    """The trunk in half precision. TensorRT 11 takes each operator's precision from the graph."""
    model = copied(model)
    model.graph.ClearField("value_info")
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    in_trunk = {node.output[0] for node in trunk(model)}
    nodes, recast = [], set()

    def as_type(name: str, half: bool) -> str:
        if not name or (name in in_trunk) == half:
            return name
        new_name = f"{name}_{'half' if half else 'float'}"
        if new_name not in recast and name in stored:
            values = numpy_helper.to_array(stored[name]).astype(np.float16)
            model.graph.initializer.append(numpy_helper.from_array(values, new_name))
        elif new_name not in recast:
            to = TensorProto.FLOAT16 if half else TensorProto.FLOAT
            nodes.append(helper.make_node("Cast", [name], [new_name], f"cast_{new_name}", to=to))
        recast.add(new_name)
        return new_name

    for node in model.graph.node:
        count = 1 if node.op_type == "Resize" else len(node.input)  # Its scales are always float.
        node.input[:count] = [as_type(name, node.output[0] in in_trunk) for name in node.input[:count]]
        nodes.append(node)
    set_nodes(model, nodes)
    return pruned(model)


def pruned(model: onnx.ModelProto) -> onnx.ModelProto:
    """Removes, in place, what no output depends on."""
    used, nodes = {output.name for output in model.graph.output}, []
    for node in reversed(model.graph.node):
        if used.intersection(node.output):
            nodes.append(node)
            used.update(node.input)
    set_nodes(model, nodes[::-1])
    for tensor in [tensor for tensor in model.graph.initializer if tensor.name not in used]:
        model.graph.initializer.remove(tensor)
    return model


def set_nodes(model: onnx.ModelProto, nodes: list[onnx.NodeProto]) -> None:
    graph = onnx.GraphProto(node=nodes)
    model.graph.ClearField("node")
    model.graph.node.extend(graph.node)
