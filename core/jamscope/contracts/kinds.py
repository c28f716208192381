"""The kinds of component: which members each must have, and which it may leave out."""

from functools import cache
from typing import Any

import attrs

from jamscope.contracts.backend import Backend
from jamscope.contracts.data import Reader
from jamscope.contracts.pipeline import Inspector
from jamscope.contracts.simulation import Generator, Scenario
from jamscope.contracts.stages import Backbone, Decider, Detector, Tracker, Transform


@attrs.frozen
class Kind:
    """An entry "a or b" in `required` asks for either. `protocol` has the `optional` members."""

    protocol: Any
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def lacking(self, cls: type) -> list[str]:
        """The required members that the class does not have."""
        members = set(dir(cls))
        return [entry for entry in self.required if members.isdisjoint(entry.split(" or "))]


KINDS = {
    "generator": Kind(Generator, ("generate or pattern",)),
    "scenario": Kind(Scenario, ("plan", "segmenter", "writer"), ("taught", "augment", "caveat")),
    "reader": Kind(Reader, ("formats", "accepts", "open"), ("gives",)),
    "detector": Kind(Detector, ("detect",), ("backends",)),
    "transform": Kind(Transform, ("apply",), ("backends",)),
    "backbone": Kind(Backbone, ("fit", "bind"), ("backends",)),
    "decider": Kind(Decider, ("fit", "apply")),
    "inspector": Kind(
        Inspector, ("inspect or bind",), ("stages", "backends", "fit", "study", "bind", "inspect")
    ),
    "tracker": Kind(Tracker, ("start",)),
    "backend": Kind(Backend, ("on",), ("init_thread",)),
}


@cache
def with_defaults(cls: type, kind: Kind) -> type:
    """The class, or a subclass with the protocol's default for each member that it left out."""
    left_out = set(kind.optional) - set(dir(cls))
    if not left_out or kind.lacking(cls):
        return cls
    members = {name: vars(kind.protocol)[name] for name in left_out}
    members |= {"__doc__": cls.__doc__, "__module__": cls.__module__}
    return type(cls.__name__, (cls,), members)
