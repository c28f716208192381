"""The signal processing that detectors, transforms and trackers share."""
