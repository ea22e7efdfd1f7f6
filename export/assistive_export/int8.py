"""Rewrites a model in 8-bit integers, as Q/DQ nodes, with ranges measured on real inputs."""

import io
import logging
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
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


def to_tensorrt_int8(model: onnx.ModelProto, inputs: Sequence[Arrays]) -> onnx.ModelProto:
    """As TensorRT wants it: symmetric, on each convolution's input and weights, with biases left in float."""
    options = {
        "ActivationSymmetric": True, "QuantizeBias": False, "AddQDQPairToWeight": True,
        "OpTypesToExcludeOutputQuantization": ["Conv"], "DedicatedQDQPair": True,
    }  # fmt: skip
    nodes = [node for node in trunk(model) if node.op_type == "Conv"]
    return quantised(model, inputs, nodes, quantization.QuantType.QInt8, options)


def quantised(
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
