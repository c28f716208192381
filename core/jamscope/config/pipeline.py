"""A pipeline: the components that an example passes through, and the types that it is about."""

from collections.abc import Sequence
from typing import Any

import attrs

from jamscope.errors import JamscopeError
from jamscope.protocols import (
    Backbone,
    Decider,
    Generator,
    Inspector,
    Learner,
    Modulation,
    Scenario,
    Student,
    Transform,
)

CLEAR, UNKNOWN = "clear", "unknown"


@attrs.frozen
class SignalType:
    """What can be simulated: one generator, a sum `a+b` of several, or none for noise alone."""

    name: str
    parts: tuple[Generator | Modulation, ...]

    def __add__(self, other: "SignalType") -> "SignalType":
        return SignalType(f"{self.name}+{other.name}", self.parts + other.parts)


@attrs.frozen
class Absent:
    """Stands for a generator that is not loaded: a model recognises without those that trained it."""

    name: str
    table: dict[str, Any]
    problem: str

    def generate(self, *_: object) -> Any:
        raise JamscopeError(self.problem)

    pattern = generate


@attrs.frozen(kw_only=True)
class Pipeline:
    name: str
    scenario: Scenario
    known: tuple[SignalType, ...] = ()
    unknown: tuple[SignalType, ...] = ()
    transforms: tuple[Transform, ...]
    before: tuple[Inspector | Learner, ...] = ()
    backbone: Backbone
    decider: Decider
    after: tuple[Inspector | Learner | Student, ...] = ()

    @property
    def taught(self) -> tuple[SignalType, ...]:
        """A type for each label that training on simulation teaches."""
        return tuple(self.scenario.taught(self.known))

    def table(self) -> dict[str, Any]:
        """The pipeline as engine.toml would give it, with every default filled in."""
        return {key: _table(value) for key, value in attrs.asdict(self, recurse=False).items() if key != "name"}


def _table(value: Any) -> Any:
    if isinstance(value, Sequence):
        return [_table(each) for each in value]
    if isinstance(value, SignalType):
        return _table(value.parts[0]) if len(value.parts) == 1 else value.name
    if isinstance(value, Absent):
        return {"use": value.name, **value.table}
    return {"use": value.name, **attrs.asdict(value, filter=lambda field, _: field.init)}
