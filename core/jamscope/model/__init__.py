"""A trained model: inference, the calibration of deciders, and the store."""
