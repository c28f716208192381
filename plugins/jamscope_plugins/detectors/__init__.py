"""Detectors: which signals a window holds, if any."""

import jamscope
from jamscope_plugins.detectors.cfar.detector import CFAR
from jamscope_plugins.detectors.footprint.detector import Footprint
from jamscope_plugins.detectors.presence import Presence


@jamscope.hookimpl
def jamscope_detectors() -> list[type]:
    return [CFAR, Footprint, Presence]
