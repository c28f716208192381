"""Training: data sets, the gradient loop, activations and calibration."""
