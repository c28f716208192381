"""To and from other libraries: their networks and detectors as components, and ours as ONNX."""
