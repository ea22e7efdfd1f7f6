"""A frame in, segments out, on any backend."""

import logging
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from assistive.frame import Frame, Lens
from assistive.network.engines import EngineError, engine_expected
from assistive.network.grouping import Instance, group_by_boxes
from assistive.network.inputs import network_input
from assistive.network.model import SHIPPED_INT8_MODEL, SHIPPED_MODEL, Arrays, Backend, ModelInfo
from assistive.network.onnx_backend import OnnxBackend
from assistive.network.paper_grouping import group_by_embeddings, merge_masks
from assistive.network.tensorrt_backend import installed_backend

GROUPINGS = {"boxes": group_by_boxes, "embeddings": group_by_embeddings, "masks": merge_masks}


@dataclass(frozen=True)
class Segments:
    """A grid of cells over the colour camera's view, seen through `lens`."""

    t_s: float
    lens: Lens
    info: ModelInfo
    saw_colour: bool
    shares: np.ndarray  # (H, W, classes) probabilities
    class_ids: np.ndarray  # (H, W)
    instance_numbers: np.ndarray  # (H, W): 0, or 1 + an index into `instances`
    instances: list[Instance]
    depth_m: np.ndarray  # (H, W), 0 where unknown

    def spoken_name(self, class_id: int) -> str | None:
        name = self.info.classes[class_id]
        return name if name in (self.info.named if self.saw_colour else self.info.named_without_colour) else None

    def class_mask(self, names: tuple[str, ...]) -> np.ndarray:
        """(classes,) bool."""
        return np.array([name in names for name in self.info.classes])


class Segmenter:
    """Runs the model's TensorRT engine where one is installed and works, and ONNX Runtime otherwise."""

    def __init__(self, model_path: Path | None = None, *, use_engine: bool = True) -> None:
        # Loaded even beside an engine, so that a failure in mid-walk costs no frame.
        self._fallback = OnnxBackend(model_path or SHIPPED_INT8_MODEL)
        self.backend: Backend = self._fallback
        self.engine_problem: str | None = None
        self.info = self._fallback.info
        self._is_thing = np.array([name in self.info.things for name in self.info.classes])
        if use_engine and engine_expected(model_path or SHIPPED_MODEL):
            try:
                self.backend = installed_backend(model_path or SHIPPED_MODEL, self.info)
            except EngineError as error:
                self._fall_back(error)

    @property
    def has_engine(self) -> bool:
        return self.backend is not self._fallback

    def __call__(self, frame: Frame) -> Segments | None:
        """None if the model cannot work from the streams that `frame` has."""
        return self.segment(frame) if frame.rgb or "depth" in self.info.modes else None

    def segment(self, frame: Frame) -> Segments:
        inputs = self.inputs(frame)
        try:
            outputs = self.backend.run(inputs)
        except EngineError as error:
            self._fall_back(error)
            return self.segment(frame)
        return self.grouped(frame, inputs, outputs)

    def inputs(self, frame: Frame) -> Arrays:
        return network_input(frame, *self.backend.input_sizes(frame.camera.color))

    def grouped(self, frame: Frame, inputs: Arrays, outputs: Arrays) -> Segments:
        heads = {name: output[0] for name, output in outputs.items()}
        numbers, instances = GROUPINGS[self.info.grouping](heads, self._is_thing)
        size = numbers.shape[::-1]
        return Segments(
            frame.t_s, frame.camera.color.resized(*size), self.info, frame.rgb is not None,
            heads["shares"], heads["class_ids"], numbers, instances,
            cv2.resize(inputs["depth_m"][0], size, interpolation=cv2.INTER_NEAREST),
        )  # fmt: skip

    def _fall_back(self, error: EngineError) -> None:
        logging.warning("%s; using ONNX Runtime on the CPU", error)
        self.backend, self.engine_problem = self._fallback, str(error)
