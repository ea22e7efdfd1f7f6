"""The network on ONNX Runtime: a frame in, segments out."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from pydantic import PositiveInt, ValidationError

from assistive.errors import InputError
from assistive.frame import Frame, Lens
from assistive.network.grouping import Instance, group_instances
from assistive.network.inputs import fitted_size, network_input
from assistive.yaml_file import Strict

SHIPPED_MODEL = Path(__file__).with_name("wearable.onnx")
METADATA_KEY = "assistive"


class ModelInfo(Strict):
    """Stored in the ONNX file. Only classes of good measured precision are spoken by name."""

    classes: tuple[str, ...]
    things: tuple[str, ...]
    input_size: tuple[PositiveInt, PositiveInt]
    named: tuple[str, ...]
    named_without_colour: tuple[str, ...]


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
    def __init__(self, model_path: Path | None = None) -> None:
        self._path = model_path or SHIPPED_MODEL
        if not self._path.is_file():
            raise InputError(f"{self._path}: no such model file")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cv2.getNumberOfCPUs(), 4)  # It honours a container's limit.
        # Threads that spin on after the network would take a core from geometry and sound.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(self._path, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise InputError(f"{self._path}: not a readable ONNX model") from error
        try:
            self.info = ModelInfo.model_validate_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (KeyError, ValidationError) as error:
            raise InputError(f"{self._path}: the model does not carry its class list and input size") from error
        self._is_thing = np.array([name in self.info.things for name in self.info.classes])

    def segment(self, frame: Frame) -> Segments:
        """Uses the streams that `frame` has."""
        given = network_input(frame, fitted_size(frame.camera.color, self.info.input_size))
        outputs = self._session.run(["shares", "centre", "embedding"], vars(given))
        shares, centre, embedding = (output[0] for output in outputs)
        class_ids = shares.argmax(-1)
        numbers, instances = group_instances(shares, self._is_thing[class_ids], centre, embedding)
        rows, columns = class_ids.shape
        stride = given.depth_m.shape[1] // rows
        return Segments(
            frame.t_s, frame.camera.color.resized(columns, rows), self.info, frame.rgb is not None,
            shares, class_ids, numbers, instances, given.depth_m[0, ::stride, ::stride],
        )  # fmt: skip
