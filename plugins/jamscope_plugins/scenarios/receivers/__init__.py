"""Simulated receivers: a `FrontEnd` gives the ranges, and a `Tuner` is one receiver."""
