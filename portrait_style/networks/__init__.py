"""Every network in torch, and the way from torch to ONNX and back. `architecture` alone is free of torch."""
