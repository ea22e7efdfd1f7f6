"""Stands for torch2trt on the absent GPU. With `use_onnx`, the real one also traces the module to ONNX."""

import io
from types import SimpleNamespace

import onnx
import tensorrt
import torch

from assistive_export.graphs import _constants_folded


def torch2trt(module, inputs, *, input_names, output_names, fp16_mode, max_workspace_size, use_onnx, onnx_opset):
    assert use_onnx and all(tensor.dtype == torch.float32 for tensor in inputs)
    file, names = io.BytesIO(), {"input_names": input_names, "output_names": output_names}
    torch.onnx.export(module, tuple(inputs), file, opset_version=onnx_opset, dynamo=False, **names)
    plan = tensorrt.__version__.encode() + _constants_folded(onnx.load_from_string(file.getvalue())).SerializeToString()
    return SimpleNamespace(engine=SimpleNamespace(serialize=lambda: plan))
