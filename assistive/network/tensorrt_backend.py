"""Engines on TensorRT 10 or 11, through pycuda."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from assistive.frame import Lens
from assistive.network.engines import EngineError, Origin, engine_path, model_sha256, read_engines
from assistive.network.model import Arrays, ModelInfo, Size

Result = TypeVar("Result")


class Gpu:
    """The one thread that owns the CUDA context."""

    def __init__(self) -> None:
        try:
            import tensorrt
        except (ImportError, OSError) as error:
            raise EngineError(f"TensorRT does not load ({error}); it comes with JetPack") from error
        try:
            from pycuda import driver
        except ImportError as error:
            raise EngineError(f"pycuda does not load ({error}); install it with: pip install pycuda") from error
        if int(tensorrt.__version__.split(".")[0]) < 10:
            raise EngineError(f"TensorRT {tensorrt.__version__} is too old; version 10 or 11 is needed")
        self.trt: Any = tensorrt
        self.cuda: Any = driver
        self.logger = tensorrt.Logger(tensorrt.Logger.ERROR)
        self._thread = ThreadPoolExecutor(1)
        try:
            self.name, self._context = self._thread.submit(self._open).result()
        except driver.Error as error:
            raise EngineError(f"no CUDA GPU can be used ({error})") from error

    def _open(self) -> tuple[str, Any]:
        self.cuda.init()
        device = self.cuda.Device(0)
        return device.name(), device.retain_primary_context()

    def origin(self, model_path: Path) -> Origin:
        return Origin(model_sha256=model_sha256(model_path), tensorrt=self.trt.__version__, gpu=self.name)

    def call(self, work: Callable[[], Result]) -> Result:
        def in_context() -> Result:
            self._context.push()
            try:
                return work()
            finally:
                self.cuda.Context.pop()  # A context that is left pushed aborts the process at exit.

        try:
            return self._thread.submit(in_context).result()
        except (self.cuda.Error, RuntimeError) as error:
            raise EngineError(f"the GPU failed ({error})") from error


gpu = cache(Gpu)


class _Engine:
    """One plan, with pinned and device buffers that are allocated once."""

    def __init__(self, runtime: Any, plan: bytes) -> None:
        trt, cuda = gpu().trt, gpu().cuda
        self._engine = runtime.deserialize_cuda_engine(plan)
        self._context = self._engine and self._engine.create_execution_context()
        if self._context is None:
            raise EngineError("TensorRT cannot load the engine; run `assistive export`")
        self.inputs: dict[str, tuple[np.ndarray, Any]] = {}
        self._outputs: dict[str, tuple[np.ndarray, Any]] = {}
        for name in map(self._engine.get_tensor_name, range(self._engine.num_io_tensors)):
            shape, dtype = tuple(self._engine.get_tensor_shape(name)), trt.nptype(self._engine.get_tensor_dtype(name))
            host = cuda.pagelocked_empty(shape, dtype)
            device = cuda.mem_alloc(host.nbytes)
            self._context.set_tensor_address(name, int(device))
            is_input = self._engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT
            (self.inputs if is_input else self._outputs)[name] = (host, device)

    def run(self, inputs: Arrays, stream: Any) -> Arrays:
        cuda = gpu().cuda
        for name, (host, device) in self.inputs.items():
            np.copyto(host, inputs[name])
            cuda.memcpy_htod_async(device, host, stream)
        if not self._context.execute_async_v3(stream.handle):
            raise EngineError("the TensorRT engine failed")
        for host, device in self._outputs.values():
            cuda.memcpy_dtoh_async(host, device, stream)
        stream.synchronize()
        outputs = {name: np.array(host) for name, (host, _) in self._outputs.items()}  # They outlive the next run.
        if not math.isfinite(outputs["shares"].sum()):
            raise EngineError("the TensorRT engine gave numbers that are not finite")
        return outputs


class TensorRtBackend:
    """The mode is an input, so one engine serves all three. A picture goes to the engine most like it in shape."""

    def __init__(self, plans: list[bytes], precision: str, info: ModelInfo) -> None:
        self.name, self.info = f"TensorRT, {precision}", info
        gpu().call(lambda: self._load(plans))

    def _load(self, plans: list[bytes]) -> None:
        self._runtime, self._stream = gpu().trt.Runtime(gpu().logger), gpu().cuda.Stream()
        engines = [_Engine(self._runtime, plan) for plan in plans]
        self._engines = {_size(engine.inputs["rgb"][0]): engine for engine in engines}
        for engine in engines:  # The first run is slow, and may be the first to fail.
            engine.run({name: np.ones_like(host) for name, (host, _) in engine.inputs.items()}, self._stream)

    def input_sizes(self, lens: Lens) -> tuple[Size, Size]:
        def unlikeness(size: Size) -> tuple[float, int]:
            return round(abs(math.log(size[0] / size[1] * lens.height / lens.width)), 1), abs(size[0] - lens.width)

        size = min(self._engines, key=unlikeness)
        return size, _size(self._engines[size].inputs["depth_m"][0])

    def run(self, inputs: Arrays) -> Arrays:
        return gpu().call(lambda: self._engines[_size(inputs["rgb"])].run(inputs, self._stream))


def _size(batch: np.ndarray) -> Size:
    return batch.shape[2], batch.shape[1]


def installed_backend(model_path: Path, info: ModelInfo) -> TensorRtBackend:
    note, plans = read_engines(engine_path(model_path), gpu().origin(model_path))
    return TensorRtBackend(plans, note.precision, info)
