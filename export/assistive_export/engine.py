"""Builds a model's TensorRT engines, and installs them only if they agree with ONNX Runtime."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from assistive.errors import InputError
from assistive.frame import Frame, Lens
from assistive.network.engines import EngineError, EngineNote, engine_path, save_engines
from assistive.network.inputs import network_input
from assistive.network.model import Arrays, Size
from assistive.network.onnx_backend import OnnxBackend, cpu_session
from assistive.network.tensorrt_backend import TensorRtBackend, gpu
from assistive_export.frames import by_mode, sample_frames
from assistive_export.graphs import for_camera, to_fp16
from assistive_export.mixed_precision import to_mixed_int8

CAMERA_SIZES = ((848, 480), (640, 480))  # The two shapes of a RealSense's modes.
LEAST_AGREEMENT = {"fp32": 0.99, "fp16": 0.99, "int8": 0.97}
WORKSPACE_BYTES = 1 << 30
NO_ENGINE_FOR_MASKS = "Mask R-CNN's dynamic shapes bar a TensorRT engine. The model runs on ONNX Runtime."


class Target(NamedTuple):
    """The model as it is for one camera size."""

    camera_size: Size
    rgb_size: Size
    exact: onnx.ModelProto
    inputs_by_mode: dict[str, list[Arrays]]


Builder = Callable[[Target, str], bytes]  # With the precision, to a plan.


def targets(model_path: Path, recordings: Sequence[Path]) -> list[Target]:
    model = OnnxBackend(model_path)
    if model.info.grouping == "masks":
        raise InputError(f"{model_path}: {NO_ENGINE_FOR_MASKS}")
    graph = onnx.load(model_path)
    if any(node.op_type == "QuantizeLinear" for node in graph.graph.node):
        raise InputError(f"{model_path}: this is already an 8-bit model; give the float one")
    frames = by_mode(sample_frames(recordings), model.info)

    def target(camera_size: Size) -> Target:
        rgb_size, depth_size = model.input_sizes(Lens.assumed(*camera_size))

        def inputs(shown: list[Frame]) -> list[Arrays]:
            return [network_input(frame, camera_size, depth_size) for frame in shown]

        exact = for_camera(graph, camera_size, rgb_size, depth_size)
        return Target(camera_size, rgb_size, exact, {mode: inputs(shown) for mode, shown in frames.items()})

    return list(map(target, CAMERA_SIZES))


def graph_in(target: Target, precision: str) -> onnx.ModelProto:
    if precision == "int8":  # Calibrated on every other frame, so that the check also sees others.
        return to_mixed_int8(target.exact, [x for inputs in target.inputs_by_mode.values() for x in inputs[::2]])
    return to_fp16(target.exact) if precision == "fp16" else target.exact


def build_with_parser(target: Target, precision: str) -> bytes:
    graph, trt = graph_in(target, precision).SerializeToString(), gpu().trt

    def build() -> bytes:
        builder = trt.Builder(gpu().logger)
        network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
        parser = trt.OnnxParser(network, gpu().logger)
        if not parser.parse(graph):
            problems = "; ".join(str(parser.get_error(index)) for index in range(parser.num_errors))
            raise EngineError(f"TensorRT cannot read the graph: {problems}")
        config = builder.create_builder_config()
        config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, WORKSPACE_BYTES)
        if (plan := builder.build_serialized_network(network, config)) is None:
            raise EngineError("TensorRT could not build the engine; its own messages say why")
        return bytes(plan)

    return gpu().call(build)


def install_engine(
    model_path: Path, precision: str, recordings: Sequence[Path], build: Builder = build_with_parser
) -> tuple[Path, dict[str, float]]:
    """Returns the engine's file, and each mode's share of pixels on which it agreed with ONNX Runtime."""
    wanted = targets(model_path, recordings)
    plans = [build(target, precision) for target in wanted]
    engines = TensorRtBackend(plans, precision, OnnxBackend(model_path).info)
    agreements = [_agreement(target, engines) for target in wanted]
    worst = {mode: min(agreement[mode] for agreement in agreements) for mode in agreements[0]}
    for mode, share in worst.items():
        if share < LEAST_AGREEMENT[precision]:
            raise EngineError(
                f"the {precision} engine agrees with ONNX Runtime on only {share:.1%} of pixels in the mode {mode}, "
                f"and {LEAST_AGREEMENT[precision]:.0%} is needed; nothing was installed"
            )
    note = EngineNote(origin=gpu().origin(model_path), precision=precision, camera_sizes=list(CAMERA_SIZES))
    save_engines(engine_path(model_path), note, plans)
    return engine_path(model_path), worst


def _agreement(target: Target, engines: TensorRtBackend) -> dict[str, float]:
    exact = cpu_session(target.exact.SerializeToString())
    return {
        mode: float(np.mean([engines.run(x)["class_ids"] == exact.run(["class_ids"], x)[0] for x in inputs]))
        for mode, inputs in target.inputs_by_mode.items()
    }
