"""A model on ONNX Runtime, on the CPU."""

from pathlib import Path

import cv2
import onnxruntime
from pydantic import ValidationError

from assistive.errors import InputError
from assistive.frame import Lens
from assistive.network.inputs import fitted_size
from assistive.network.model import METADATA_KEY, Arrays, ModelInfo, Size


def cpu_session(model: Path | bytes) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(cv2.getNumThreads(), 4)  # It honours a container's limit, and --jobs.
    # Threads that spin on after the network would take a core from geometry and sound.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4
    if isinstance(model, Path) and not model.is_file():
        raise InputError(f"{model}: no such model file")
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise InputError(f"{model if isinstance(model, Path) else 'the graph'}: not a readable ONNX model") from error


class OnnxBackend:
    def __init__(self, path: Path) -> None:
        self.name = f"ONNX Runtime, {path.name}"
        self._session = cpu_session(path)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self._inputs = {given.name: given.shape for given in self._session.get_inputs()}
        try:
            self.info = ModelInfo.model_validate_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (KeyError, ValidationError) as error:
            raise InputError(f"{path}: the model does not carry its class list and input size") from error

    def input_sizes(self, lens: Lens) -> tuple[Size, Size]:
        """A graph's fixed shapes are kept. With free ones, depth is half the size of colour."""
        width, height = self._fixed_size("rgb") or fitted_size(lens, self.info.input_size)
        return (width, height), self._fixed_size("depth_m") or (width // 2, height // 2)

    def _fixed_size(self, name: str) -> Size | None:
        height, width = self._inputs.get(name, [None] * 3)[1:3]
        return (width, height) if isinstance(width, int) and isinstance(height, int) else None

    def run(self, inputs: Arrays) -> Arrays:
        outputs = self._session.run(self._outputs, {name: inputs[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))
