"""Rewrites a model in 8-bit integers, as Q/DQ nodes, with ranges measured on real inputs."""

import io
import logging
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import quantization

from assistive.network.model import Arrays
from assistive_export.graphs import copied, trunk

RANGE_PERCENTILE = 99.999


class _Reader(quantization.CalibrationDataReader):
    """Read one input at a time, so that memory does not grow with their number."""

    def __init__(self, inputs: Sequence[Arrays]) -> None:
        self._inputs, self._left = inputs, iter(inputs)

    def __len__(self) -> int:
        return len(self._inputs)

    def set_range(self, start_index: int, end_index: int) -> None:
        self._left = iter(self._inputs[start_index:end_index])

    def get_next(self) -> Arrays | None:
        return next(self._left, None)


def to_cpu_int8(model: onnx.ModelProto, inputs: Sequence[Arrays]) -> onnx.ModelProto:
    """The whole trunk, so that ONNX Runtime stays in integers from one convolution to the next."""
    model = _with_four_colours(model)
    return _quantised(model, inputs, trunk(model), quantization.QuantType.QUInt8, {})


def _with_four_colours(model: onnx.ModelProto) -> onnx.ModelProto:
    """ONNX Runtime's quick integer kernel takes channels in fours, so the picture gets an empty fourth."""
    model = copied(model)
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    index, node = next(
        (index, node)
        for index, node in enumerate(model.graph.node)
        if node.op_type == "Conv" and node.input[1] in stored and stored[node.input[1]].dims[1] == 3
    )
    weights = np.pad(numpy_helper.to_array(stored[node.input[1]]), ((0, 0), (0, 1), (0, 0), (0, 0)))
    stored[node.input[1]].CopyFrom(numpy_helper.from_array(weights, node.input[1]))
    model.graph.initializer.append(numpy_helper.from_array(np.array([0, 0, 0, 0, 0, 1, 0, 0]), "fourth_colour"))
    padding = helper.make_node("Pad", [node.input[0], "fourth_colour"], ["four_colours"], "pad_colours")
    node.input[0] = padding.output[0]
    model.graph.node.insert(index, padding)
    return model


def to_tensorrt_int8(model: onnx.ModelProto, inputs: Sequence[Arrays]) -> onnx.ModelProto:
    """As TensorRT wants it: symmetric, on each convolution's input and weights, with biases left in float."""
    options = {
        "ActivationSymmetric": True, "QuantizeBias": False, "AddQDQPairToWeight": True,
        "OpTypesToExcludeOutputQuantization": ["Conv"], "DedicatedQDQPair": True,
    }  # fmt: skip
    nodes = [node for node in trunk(model) if node.op_type == "Conv"]
    return _quantised(model, inputs, nodes, quantization.QuantType.QInt8, options)


def _quantised(
    model: onnx.ModelProto, inputs: Sequence[Arrays], nodes: list[onnx.NodeProto], kind: Any, options: dict[str, Any]
) -> onnx.ModelProto:
    logging.disable(logging.WARNING)  # The quantiser prints advice meant for its own developers.
    try:
        with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
            quantization.quantize_static(
                copied(model), Path(folder, "int8.onnx"), _Reader(inputs), per_channel=True, activation_type=kind,
                op_types_to_quantize=sorted({node.op_type for node in nodes}),
                reduce_range=True,  # 7-bit weights: with 8, sums overflow on x86 processors that lack VNNI.
                nodes_to_quantize=[node.name for node in nodes],
                calibrate_method=quantization.CalibrationMethod.Percentile,
                extra_options=options | {"CalibPercentile": RANGE_PERCENTILE, "CalibStridedMinMax": 1},
            )  # fmt: skip
            return onnx.load(Path(folder, "int8.onnx"))
    finally:
        logging.disable(logging.NOTSET)
