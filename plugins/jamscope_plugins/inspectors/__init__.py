"""Inspectors: fields for a verdict, without the network."""

import jamscope
from jamscope_plugins.inspectors.compression import Compression
from jamscope_plugins.inspectors.crowding import Crowding
from jamscope_plugins.inspectors.library import Library
from jamscope_plugins.inspectors.mixture import Mixture
from jamscope_plugins.inspectors.parts import Parts
from jamscope_plugins.inspectors.pauses import Pauses
from jamscope_plugins.inspectors.reasons import Reasons
from jamscope_plugins.inspectors.timing import TimingInspector


@jamscope.hookimpl
def jamscope_inspectors() -> list[type]:
    return [Parts, Mixture, Library, TimingInspector, Compression, Crowding, Pauses, Reasons]
