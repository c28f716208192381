"""The kinds of component: which members each must have, and which it may leave out."""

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
        """The required members that the class does not have. A protocol's stubs do not count."""
        classes = [base for base in cls.__mro__ if base is not self.protocol]
        members = {name for base in classes for name in vars(base)}
        return [entry for entry in self.required if members.isdisjoint(entry.split(" or "))]

    def add_defaults(self, cls: type) -> None:
        """Gives the class the protocol's default for each member that it left out."""
        if not self.lacking(cls):
            for name in set(self.optional) - set(dir(cls)):
                setattr(cls, name, vars(self.protocol)[name])


KINDS = {
    "generator": Kind(Generator, ("generate or pattern",)),
    "scenario": Kind(
        Scenario, ("plan", "segmenter", "writer"), ("taught", "augment", "live_demo", "caveat")
    ),
    "reader": Kind(Reader, ("formats", "accepts", "open"), ("gives", "ignores")),
    "detector": Kind(Detector, ("detect",), ("backends",)),
    "transform": Kind(Transform, ("apply",), ("backends", "fits_half")),
    "backbone": Kind(Backbone, ("fit", "bind"), ("backends",)),
    "decider": Kind(Decider, ("fit", "apply")),
    "inspector": Kind(
        Inspector, ("inspect or bind",), ("stages", "backends", "fit", "study", "bind", "inspect")
    ),
    "tracker": Kind(Tracker, ("start",)),
    "backend": Kind(Backend, ("on",), ("trains", "init_thread", "kernel", "variances")),
}
