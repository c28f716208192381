"""Trackers: from a verdict for each window to an event for each jammer."""

import jamscope
from jamscope_plugins.trackers.noise_floor import NoiseFloor
from jamscope_plugins.trackers.runs import Runs


@jamscope.hookimpl
def jamscope_trackers() -> list[type]:
    return [Runs, NoiseFloor]
