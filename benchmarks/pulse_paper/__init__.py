"""The experiments of the pulse-list paper: `python -m benchmarks.pulse_paper`."""
