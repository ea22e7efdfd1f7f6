"""From a checkpoint to ONNX, from ONNX to TensorRT engines, and the check of each."""
