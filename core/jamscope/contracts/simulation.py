"""How labelled examples are made."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Protocol, runtime_checkable

import attrs
import numpy as np

from jamscope.contracts.data import Example, Recording, Segmenter, Writer
from jamscope.types.errors import JamscopeError
from jamscope.types.scene import Scene

# Each split has seeds of its own. Examples of `support` have no label, and teach only the other
# targets. Those of `demo` make one recording, end to end, in which the types take turns.
Split = Literal["train", "support", "fit", "calibration", "test", "bench", "export", "demo"]
Plan = Sequence[Callable[[], Sequence[Example]]]  # functions that each make a few examples


@runtime_checkable
class Generator(Protocol):
    """A jamming type."""

    name: str

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        """One complex value for each of `scene.time`, at any level, without noise."""


@runtime_checkable
class Modulation(Protocol):
    """The generator of pulse lists."""

    name: str

    def pattern(
        self, pulse: np.ndarray, design: np.random.Generator, chance: np.random.Generator
    ) -> np.ndarray:
        """A value in [−1, 1] for each of the pulse numbers (lists, pulses).

        `design` draws the same for every list of one emitter, and `chance` draws afresh.
        """


@attrs.frozen
class MissingGenerator:
    """Stands for one that is not loaded: a model recognises without those that trained it."""

    name: str
    settings: dict[str, Any]
    problem: str

    def generate(self, *_: object) -> Any:
        raise JamscopeError(self.problem)

    pattern = generate


@attrs.frozen
class SignalType:
    """What can be simulated: one generator, a sum `a+b` of several, or none for noise alone."""

    name: str
    parts: tuple[Generator | Modulation, ...]

    def __add__(self, other: "SignalType") -> "SignalType":
        return SignalType(f"{self.name}+{other.name}", self.parts + other.parts)


class Scenario(Protocol):
    """Makes the examples that a pipeline learns from and is tested on."""

    name: str

    @property
    def segmenter(self) -> Segmenter:
        """What cuts recordings into examples of the size that this scenario simulates."""

    @property
    def writer(self) -> Writer:
        """What saves its kind of example."""

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Plan:
        """The split's examples: `count` of each type, or as many as its settings say."""

    def taught(self, known: Sequence[SignalType]) -> Sequence[SignalType]:
        """The labelled types that it makes of a pipeline's `known` generators."""
        return known

    def augment(self, split: Split, examples: Iterable[Any], seed: int) -> Iterable[Example]:
        """What the backbone learns from, given simulated or recorded examples."""
        return examples

    def live_demo(self, seed: int) -> Recording | None:
        """Some seconds at one site, with visitors, for `demo --live` to play in a loop."""
        return None

    def caveat(self) -> str | None:
        """What people must be told whenever they are shown the labels that it simulates."""
        return None
