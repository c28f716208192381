"""Pulse lists, simulated from a population of emitter types."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.plugin import (
    JamscopeError,
    ListSplitting,
    Plan,
    PulseList,
    PulseTableWriter,
    SignalType,
    Split,
    setting,
    track,
)
from jamscope_plugins.generators.draws import named_rng
from jamscope_plugins.scenarios.emitter import Emitter
from jamscope_plugins.scenarios.label_table import SHIPPED_TABLE, LabelTable
from jamscope_plugins.scenarios.population import Population, pairs_of
from jamscope_plugins.scenarios.reception import Reception
from jamscope_plugins.scenarios.variation import variations

# Pulses in a list. Fewer show no modulation, and a longer list is cut, to bound time and memory.
SHORTEST, LONGEST = 32, 2048
PULSES_AT_ONCE = 1 << 15  # that one function of a plan makes, which bounds its memory
FEWEST_VARIATIONS = 6000  # however small a library is, this is enough to train on and to calibrate
OTHER_LISTS = 200  # of a type that is not a label, unless a count is given
DEMO_LISTS = 3  # of each type


class Quota(NamedTuple):
    emitter: Emitter
    lists: int


@attrs.frozen(kw_only=True)
class Emitters(Population):
    """Lists of `pulses` from `types` emitter types, of which `unseen` are for testing only.

    `population` seeds the types, and `division` the choice of the unseen. `train`, `fit` and `test`
    count lists of each type. `calibration`, `support` and `familiar` count further types, with one
    list each, of which the share `varied` have wider ranges. With `copies`, the backbone learns
    from that many variations of each list, and not from the list itself.

    Each list has the shares `missing` and `spurious`, or with `as_received` random faults.
    """

    name = "emitters"
    segmenter = ListSplitting(SHORTEST, LONGEST)
    writer = PulseTableWriter()
    table: str | None = None
    types: int = setting(2258, at_least=2, at_most=1_000_000)
    unseen: int = setting(223, at_least=0)
    population: int = setting(0, at_least=0)
    division: int = setting(0, at_least=0)
    pulses: int = setting(128, at_least=SHORTEST, at_most=LONGEST)
    train_pulses: int | None = setting(None, at_least=SHORTEST, at_most=LONGEST)
    missing: float = setting(0.0, at_least=0, at_most=0.5)
    spurious: float = setting(0.0, at_least=0, at_most=0.5)
    train: int = setting(14, at_least=1)
    fit: int = setting(2, at_least=0)
    test: int = setting(4, at_least=1)
    calibration: int = setting(1000, at_least=1, at_most=1_000_000)
    support: int = setting(0, at_least=0, at_most=1_000_000)
    familiar: int = setting(0, at_least=0, at_most=1_000_000)
    varied: float = setting(0.0, at_least=0, at_most=1)
    copies: int = setting(0, at_least=0, at_most=1000)

    def __attrs_post_init__(self) -> None:
        if self.unseen >= self.types:
            raise ValueError(f"unseen, {self.unseen}, must be fewer than types")

    @cached_property
    def label_table(self) -> LabelTable:
        return LabelTable.read(Path(self.table or SHIPPED_TABLE))

    def taught(self, known: Sequence[SignalType]) -> list[SignalType]:
        modulations = tuple(part for signal in known for part in signal.parts)
        return [SignalType(label, modulations) for label in self.label_table.labels]

    def caveat(self) -> str | None:
        if self.table:
            return None
        return "The labels T1 to T8 come from an invented table, and name no real technique."

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> Plan:
        if split == "demo":
            return self.plan("export", types, seed, DEMO_LISTS)
        labels = self.label_table.labels
        quotas = []
        if labelled := [signal for signal in types if signal.name in labels]:
            emitters = self._labelled_emitters(split, labelled[0], seed)
            quotas += self._quotas(
                split, emitters, [signal.name for signal in labelled], seed, count
            )
        for signal in types:
            if signal.name not in labels:
                quotas += self._other_quotas(signal, seed, count or OTHER_LISTS)
        is_for_testing = split in ("test", "bench", "export")
        pulses = self.pulses if is_for_testing else self.train_pulses or self.pulses
        step = PULSES_AT_ONCE // pulses
        return [
            partial(self._lists, emitter, range(lists)[first : first + step], pulses, split, seed)
            for emitter, lists in quotas
            for first in range(0, lists, step)
        ]

    def augment(
        self, split: Split, examples: Iterable[PulseList], seed: int
    ) -> Iterable[PulseList]:
        if not self.copies:
            return examples
        lists = list(examples)
        if not lists:
            return lists
        copies = 1
        if split == "train":
            copies = max(self.copies, math.ceil(FEWEST_VARIATIONS / len(lists)))
        varied = variations(lists, copies, named_rng(seed, split))
        return track(varied, f"varying the {split} set", copies * len(lists))

    def draw_types(
        self, group: str, count: int, signal: SignalType, seed: int, varied: float = 0.0
    ) -> list[Emitter]:
        if not count:
            return []
        pairs = pairs_of(signal, self.label_table)
        return list(self.emitters(group, count, pairs, self.label_table, seed, varied))

    def _labelled_emitters(self, split: Split, signal: SignalType, seed: int) -> list[Emitter]:
        if split == "calibration":
            return self.draw_types(split, self.calibration, signal, seed, self.varied)
        if split == "support":
            fresh = self.draw_types(split, self.support, signal, seed, self.varied)
            return [attrs.evolve(emitter, label=None) for emitter in fresh]
        population = self.draw_types("E", self.types, signal, self.population)
        unseen_flags = np.random.default_rng(self.division).permutation(self.types) < self.unseen
        emitters = []
        for emitter, is_unseen in zip(population, unseen_flags, strict=True):
            if emitter.label is None:
                raise JamscopeError(
                    f"{self.table} has no label for {emitter.rf.modulation.name} RF with "
                    f"{emitter.pri.modulation.name} PRI at {emitter.pri.centre:.0f} µs: add a rule"
                )
            if not (is_unseen and split in ("train", "fit")):
                tags = {**emitter.tags, "group": "unseen" if is_unseen else "seen"}
                emitters.append(attrs.evolve(emitter, tags=tags))
        if split == "fit":
            emitters += self.draw_types("familiar", self.familiar, signal, seed, self.varied)
        return emitters

    def _quotas(
        self, split: Split, emitters: list[Emitter], labels: list[str], seed: int, count: int | None
    ) -> list[Quota]:
        """Each emitter gives the split's number of lists, or its share of `count` for its label."""
        if count is None:
            sizes = {"train": self.train, "fit": self.fit}
            wanted = [emitter for emitter in emitters if emitter.label in (None, *labels)]
            size = sizes.get(split, self.test)
            return [Quota(emitter, size if "group" in emitter.tags else 1) for emitter in wanted]
        rng = named_rng(seed, split)
        shares = Counter[int]()
        for label in labels:
            if own := [index for index, emitter in enumerate(emitters) if emitter.label == label]:
                shares.update(np.resize(rng.permutation(own), count).tolist())
        return [Quota(emitters[index], lists) for index, lists in shares.items()]

    def _other_quotas(self, signal: SignalType, seed: int, count: int) -> list[Quota]:
        """One list from each of so many new types. They have the table's label, if it has one."""
        quotas = []
        for emitter in self.draw_types(f"{signal.name}-", count, signal, seed):
            label = emitter.tags["usual_label"] or signal.name
            quotas.append(Quota(attrs.evolve(emitter, label=label), lists=1))
        return quotas

    def _lists(
        self, emitter: Emitter, numbers: range, pulses: int, split: str, seed: int
    ) -> list[PulseList]:
        rng = named_rng(seed, split, emitter.tags["type"], numbers.start)
        sent = emitter.lists(len(numbers), pulses, rng)
        return [self._reception(rng).hear(pulse_list, rng) for pulse_list in sent]

    def _reception(self, rng: np.random.Generator) -> Reception:
        if self.as_received:
            return Reception.draw(rng)
        return Reception(self.spurious, self.missing)
