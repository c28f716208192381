"""Deciders: known or unknown. Every score rises with strangeness."""

import jamscope
from jamscope_plugins.deciders.closed import Closed
from jamscope_plugins.deciders.confidence import Confidence
from jamscope_plugins.deciders.energy import Energy
from jamscope_plugins.deciders.knn import KNN
from jamscope_plugins.deciders.mahalanobis import Mahalanobis
from jamscope_plugins.deciders.openmax import OpenMax


@jamscope.hookimpl
def jamscope_deciders() -> list[type]:
    return [Closed, Confidence, OpenMax, Mahalanobis, KNN, Energy]
