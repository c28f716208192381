"""The experiments of the open-set paper: `python -m benchmarks.open_set`."""
