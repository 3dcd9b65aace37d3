"""The backends that run the networks: ONNX Runtime on a CPU, and torch on a GPU or in training."""
