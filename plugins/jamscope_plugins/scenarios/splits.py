"""How many windows of each type a split has, and the seed of each."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import attrs
import numpy as np

from jamscope.plugin import CLEAR, Plan, Scenario, SigMFWriter, SignalType, Split, Window, setting
from jamscope_plugins.generators.draws import named_rng

NOISE = SignalType(CLEAR, ())
LEARNING_SPLITS = ("train", "fit", "calibration")
Maker = Callable[[], list[Window]]


@attrs.frozen
class SeededWindows(Scenario):
    """The splits' sizes are per type. `sums` of two types and `test_clear` of noise come on top."""

    writer = SigMFWriter()
    train: int = setting(1000, at_least=1)
    sums: int = setting(0, at_least=0)
    fit: int = setting(200, at_least=0)
    calibration: int = setting(200, at_least=1)
    test: int = setting(200, at_least=1)
    test_clear: int = setting(0, at_least=0)

    @abstractmethod
    def simulate(
        self, signal: SignalType, rng: np.random.Generator, noise: np.random.Generator
    ) -> Window:
        """`rng` draws the signal, and `noise` the noise and the receiver."""

    @abstractmethod
    def demo(self, types: Sequence[SignalType], seed: int) -> list[Window]:
        """One recording, in which the types take turns."""

    @abstractmethod
    def _plan_learning(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int
    ) -> Plan:
        """One of the splits that a model learns from."""

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Plan:
        if split == "support":
            return []
        if split == "demo":
            return [partial(self.demo, types, seed)]
        sizes = {"train": self.train, "fit": self.fit, "calibration": self.calibration}
        count = sizes.get(split, self.test) if count is None else count
        if split in LEARNING_SPLITS:
            return self._plan_learning(split, types, seed, count)
        plan = self._plan_types(split, types, seed, count)
        if split == "test":
            plan += self._plan_types(split, [NOISE], seed, self.test_clear * count // self.test)
        return plan

    def _plan_types(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int
    ) -> list[Maker]:
        return [
            partial(self._seeded, seed, split, signal, index)
            for signal in types
            for index in range(count)
        ]

    def _seeded(self, seed: int, split: str, signal: SignalType, index: int) -> list[Window]:
        return [self.simulate(signal, *example_rng(seed, split, signal, index).spawn(2))]


def example_rng(seed: int, split: str, signal: SignalType, index: int) -> np.random.Generator:
    """Each example has numbers of its own, whichever others are made."""
    return named_rng(seed, split, signal.name, index)
