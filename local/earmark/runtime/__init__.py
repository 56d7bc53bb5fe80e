"""Running exported networks on ONNX Runtime: graphs without weights, int8, and sessions."""
