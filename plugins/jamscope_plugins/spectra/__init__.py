"""Spectral estimates that the `stft` transform and the `presence` detector share."""
