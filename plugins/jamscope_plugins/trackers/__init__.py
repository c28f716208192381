"""Trackers: from a verdict for each window to an event for each jammer."""

import jamscope
from jamscope_plugins.trackers.noise_floor import NoiseFloor
from jamscope_plugins.trackers.pull_off.tracker import PullOffs
from jamscope_plugins.trackers.runs import Runs
from jamscope_plugins.trackers.visits.tracker import Visits


@jamscope.hookimpl
def jamscope_trackers() -> list[type]:
    return [Visits, Runs, NoiseFloor, PullOffs]
