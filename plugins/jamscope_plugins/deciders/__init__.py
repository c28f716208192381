"""Deciders: known or unknown. Every score rises with strangeness."""

import jamscope
from jamscope_plugins.deciders.closed import Closed
from jamscope_plugins.deciders.mahalanobis import Mahalanobis


@jamscope.hookimpl
def jamscope_deciders() -> list[type]:
    return [Closed, Mahalanobis]
