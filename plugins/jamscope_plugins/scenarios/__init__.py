"""Scenarios: where examples come from."""

import jamscope
from jamscope_plugins.scenarios.any_receiver import Receivers
from jamscope_plugins.scenarios.capture import Capture
from jamscope_plugins.scenarios.emitters import Emitters
from jamscope_plugins.scenarios.radars.scenario import Radars


@jamscope.hookimpl
def jamscope_scenarios() -> list[type]:
    return [Capture, Radars, Receivers, Emitters]
