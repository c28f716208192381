"""The map of the system. Each hook takes no arguments and returns component classes.

file ─ reader ─────────┐
                       ├─ detector ─ transforms ─ backbone ─ decider ─ trackers ─ outputs
generators ─ scenario ─┘  └── on a backend, between inspectors ───┘
"""
# mypy: disable-error-code="empty-body"

import pluggy

from jamscope.contracts.backend import Backend
from jamscope.contracts.data import Reader
from jamscope.contracts.pipeline import Inspector
from jamscope.contracts.simulation import Generator, Modulation, Scenario
from jamscope.contracts.stages import Backbone, Decider, Detector, Tracker, Transform

hookspec = pluggy.HookspecMarker("jamscope")
hookimpl = pluggy.HookimplMarker("jamscope")


@hookspec
def jamscope_generators() -> list[type[Generator | Modulation]]:
    """Each makes one clean waveform, or one pattern that serves for RF or PRI."""


@hookspec
def jamscope_scenarios() -> list[type[Scenario]]:
    """Each draws labelled examples from generators."""


@hookspec
def jamscope_readers() -> list[type[Reader]]:
    """Each opens a kind of file as a recording."""


@hookspec
def jamscope_detectors() -> list[type[Detector]]:
    """Each finds the signals in an example, or says that it is clear."""


@hookspec
def jamscope_transforms() -> list[type[Transform]]:
    """Each turns a batch of signals into features."""


@hookspec
def jamscope_backbones() -> list[type[Backbone]]:
    """Each learns, and gives an embedding and logits for each target."""


@hookspec
def jamscope_deciders() -> list[type[Decider]]:
    """Each says known or unknown from a backbone's activations."""


@hookspec
def jamscope_inspectors() -> list[type[Inspector]]:
    """Each adds fields to verdicts, before the backbone or after the decider."""


@hookspec
def jamscope_trackers() -> list[type[Tracker]]:
    """Each takes a recording's verdicts in order, and gives events."""


@hookspec
def jamscope_backends() -> list[type[Backend]]:
    """Each runs kernels and networks on a CPU or a GPU."""
