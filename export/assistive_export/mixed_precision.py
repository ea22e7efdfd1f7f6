"""The graph for an INT8 engine: 8 bits in every convolution that bears them, and half precision in the rest.

A few layers of a pretrained encoder do most of the damage, and with them no engine would pass its check.
"""

from bisect import bisect_left
from collections.abc import Collection, Sequence

import numpy as np
import onnx
from tqdm import tqdm

from assistive.network.model import Arrays
from assistive.network.onnx_backend import cpu_session
from assistive_export.graphs import copied, pruned, to_fp16, trunk
from assistive_export.int8 import to_tensorrt_int8

AGREEMENT_WANTED = 0.982  # Above the engine's check, which also sees other frames.
RANKING_FRAMES = 3


def to_mixed_int8(model: onnx.ModelProto, inputs: Sequence[Arrays]) -> onnx.ModelProto:
    quantised = to_tensorrt_int8(model, inputs)
    few = inputs[len(inputs) // (2 * RANKING_FRAMES) :: -(-len(inputs) // RANKING_FRAMES)]
    exact_shares, exact_ids = _run(model, "shares", few), _run(model, "class_ids", inputs)

    def damage(name: str) -> float:
        return float(np.abs(_run(_kept_in(quantised, {name}), "shares", few) - exact_shares).mean())

    def disagrees(count: int) -> bool:
        class_ids = _run(_kept_in(quantised, ranked[:count]), "class_ids", inputs)
        return bool((class_ids == exact_ids).mean() < AGREEMENT_WANTED)

    names = [node.name for node in trunk(model) if node.op_type == "Conv"]
    damages = {name: damage(name) for name in tqdm(names, "trying each layer in 8 bits", disable=None, leave=False)}
    ranked = sorted(names, key=damages.__getitem__)
    return to_fp16(_kept_in(quantised, ranked[: bisect_left(range(1, len(ranked) + 1), True, key=disagrees)]))


def _run(model: onnx.ModelProto, output: str, inputs: Sequence[Arrays]) -> np.ndarray:
    session = cpu_session(model.SerializeToString())
    return np.stack([session.run([output], given)[0] for given in inputs])


def _kept_in(quantised: onnx.ModelProto, names: Collection[str]) -> onnx.ModelProto:
    """Only the named nodes read rounded values."""
    model = copied(quantised)
    sources = {node.output[0]: node.input[0] for node in model.graph.node if node.op_type == "QuantizeLinear"}
    exact = {node.output[0]: sources[node.input[0]] for node in model.graph.node if node.op_type == "DequantizeLinear"}
    for node in model.graph.node:
        if node.name not in names:
            node.input[:] = [exact.get(name, name) for name in node.input]
    return pruned(model)
