"""Scenarios: where examples come from."""

import jamscope
from jamscope_plugins.scenarios.capture import Capture


@jamscope.hookimpl
def jamscope_scenarios() -> list[type]:
    return [Capture]
