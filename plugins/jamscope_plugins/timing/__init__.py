"""How a signal runs in time: kernels for the inspector `timing`, and for trackers."""
