"""The map of the system. Each hook takes no arguments and returns component classes.

file ── reader ─────────────┐
                            ├─ examples ─ transforms ─ backbone ─ decider ─ verdicts ─ events
generators ── scenario ─────┘             └── run on a backend ─┘
"""
# mypy: disable-error-code="empty-body"

import pluggy

from jamscope import protocols

hookspec = pluggy.HookspecMarker("jamscope")
hookimpl = pluggy.HookimplMarker("jamscope")


@hookspec
def jamscope_generators() -> list[type[protocols.Generator | protocols.Modulation]]:
    """Each makes one clean waveform, or one pattern that serves for RF or PRI."""


@hookspec
def jamscope_scenarios() -> list[type[protocols.Scenario]]:
    """Each draws labelled examples from generators, and cuts recordings into examples."""


@hookspec
def jamscope_readers() -> list[type[protocols.Reader]]:
    """Each opens a kind of file as a recording, streamed."""


@hookspec
def jamscope_transforms() -> list[type[protocols.Transform]]:
    """Each turns a batch of examples into features."""


@hookspec
def jamscope_backbones() -> list[type[protocols.Backbone]]:
    """Each learns, and gives an embedding and logits for each target."""


@hookspec
def jamscope_deciders() -> list[type[protocols.Decider]]:
    """Each says known or unknown from a backbone's activations."""


@hookspec
def jamscope_inspectors() -> list[type[protocols.Inspector | protocols.Learner | protocols.Student]]:
    """Each adds fields to verdicts, before the backbone or after the decider."""


@hookspec
def jamscope_backends() -> list[type[protocols.Backend]]:
    """Each runs kernels and networks on a CPU or GPU."""
