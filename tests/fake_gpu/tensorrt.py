"""Stands for TensorRT on the absent GPU, and runs its graphs on ONNX Runtime.

It has only names that the real bindings of both 10.3 and 11 have; a test checks that. Its parser refuses what
onnx-tensorrt's list of operators rules out.
"""

import enum
import os

import numpy as np
import onnx
import onnxruntime
from pycuda import driver as _cuda

__version__ = os.environ.get("FAKE_TENSORRT_VERSION", "10.3.0")
_OPERATORS = (
    "Add ArgMax AveragePool BatchNormalization Cast Clip Concat Conv DequantizeLinear Div Exp Gemm Greater "
    "LayerNormalization Log MatMul MaxPool Mul Pad QuantizeLinear ReduceMax ReduceMean ReduceSum Relu Reshape Resize "
    "Sigmoid Slice Softmax Split Sub Tanh Transpose Unsqueeze Squeeze Gather"
)
_TYPES = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8, "tensor(int32)": np.int32}

NetworkDefinitionCreationFlag = enum.IntEnum("NetworkDefinitionCreationFlag", {"STRONGLY_TYPED": 1})
MemoryPoolType = enum.Enum("MemoryPoolType", "WORKSPACE")
TensorIOMode = enum.Enum("TensorIOMode", "INPUT OUTPUT")


def nptype(dtype):
    return _TYPES[dtype]


class Logger:
    ERROR = 1

    def __init__(self, severity):
        assert severity == Logger.ERROR


def _problems(model):
    onnx.checker.check_model(onnx.shape_inference.infer_shapes(model, strict_mode=True))
    stored = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    bytes_in = {given.name for given in model.graph.input if given.type.tensor_type.elem_type == onnx.TensorProto.UINT8}
    for given in (*model.graph.input, *model.graph.output):
        if not all(side.dim_value for side in given.type.tensor_type.shape.dim):
            yield f"{given.name} has a dynamic shape"
    for node in model.graph.node:
        if node.domain or node.op_type not in _OPERATORS.split():
            yield f"no importer for {node.op_type}"
        if bytes_in.intersection(node.input) and node.op_type != "Cast":
            yield f"uint8 goes into {node.op_type}"
        if node.op_type.endswith("Linear") and (stored[node.input[2]].dtype != np.int8 or stored[node.input[2]].any()):
            yield "a zero point is not an int8 zero"


class INetworkDefinition:
    _model = None


class OnnxParser:
    def __init__(self, network, logger):
        self._network, self._errors = network, []

    def parse(self, data):
        self._network._model = onnx.load_model_from_string(data)
        self._errors = list(_problems(self._network._model))
        return not self._errors

    @property
    def num_errors(self):
        return len(self._errors)

    def get_error(self, index):
        return self._errors[index]


class IBuilderConfig:
    def set_memory_pool_limit(self, pool, size):
        assert pool is MemoryPoolType.WORKSPACE and size > 0


class Builder:
    def __init__(self, logger):
        _cuda._in_context()

    def create_network(self, flags):
        assert flags == 1 << NetworkDefinitionCreationFlag.STRONGLY_TYPED
        return INetworkDefinition()

    def create_builder_config(self):
        return IBuilderConfig()

    def build_serialized_network(self, network, config):
        return memoryview(__version__.encode() + network._model.SerializeToString())


class IExecutionContext:
    def __init__(self, session):
        self._session, self._addresses = session, {}

    def set_tensor_address(self, name, address):
        self._addresses[name] = _cuda._memory[address]

    def execute_async_v3(self, stream_handle):
        _cuda._in_context()
        _cuda._memory[stream_handle]._work.append(self._run)
        return os.environ.get("FAKE_GPU") != "failing"

    def _run(self):
        def view(tensor):
            return self._addresses[tensor.name].view(nptype(tensor.type)).reshape(tensor.shape)

        results = self._session.run(None, {tensor.name: view(tensor) for tensor in self._session.get_inputs()})
        for tensor, result in zip(self._session.get_outputs(), results, strict=True):
            view(tensor)[:] = 0 if os.environ.get("FAKE_GPU") == "wrong" else result


class ICudaEngine:
    def __init__(self, graph):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        self._session = onnxruntime.InferenceSession(graph, options)
        self._tensors = {tensor.name: tensor for tensor in (*self._session.get_inputs(), *self._session.get_outputs())}

    @property
    def num_io_tensors(self):
        return len(self._tensors)

    def get_tensor_name(self, index):
        return list(self._tensors)[index]

    def get_tensor_shape(self, name):
        return self._tensors[name].shape

    def get_tensor_dtype(self, name):
        return self._tensors[name].type

    def get_tensor_mode(self, name):
        return TensorIOMode.INPUT if name in [t.name for t in self._session.get_inputs()] else TensorIOMode.OUTPUT

    def create_execution_context(self):
        return IExecutionContext(self._session)


class Runtime:
    def __init__(self, logger):
        _cuda._in_context()

    def deserialize_cuda_engine(self, plan):
        version = __version__.encode()
        return ICudaEngine(plan.removeprefix(version)) if plan.startswith(version) else None
