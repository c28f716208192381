"""The `receivers` scenario. A `FrontEnd` gives the ranges, and a `Tuner` is one receiver."""
