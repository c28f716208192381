"""Pulse lists: simulated from a population of emitter types, or cut from a table."""

import itertools
import math
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import (
    JamscopeError,
    PulseList,
    PulseTable,
    Recording,
    SignalType,
    Split,
    Unfit,
    Verdict,
    setting,
    track,
)
from jamscope_plugins.scenarios.emitter import Emitter
from jamscope_plugins.scenarios.label_table import SHIPPED, LabelTable
from jamscope_plugins.scenarios.population import Population, pairs_of
from jamscope_plugins.scenarios.variation import variations

SHORTEST, LONGEST = 32, 2048  # pulses in a list, and in a window of a longer one
AT_ONCE = 1 << 15  # pulses that one function of a plan makes
FEWEST_VARIED = 6000  # however small a library is, this is enough to train on and to calibrate
OTHERS = 200  # lists of a type that is not a label
MODULATIONS = ("rf_modulation", "pri_modulation")


@attrs.frozen(kw_only=True)
class Emitters(Population):
    """Lists of `pulses` from `types` emitter types, of which `unseen` are for testing only.

    `population` seeds the types, and `division` the choice of the unseen. `train`, `fit` and `test` count
    lists of each type. `calibration` and `support` count further types, with one list each. With
    `copies`, the backbone learns from that many variations of each list, and not from the list itself.
    """

    name = "emitters"
    takes = PulseTable
    table: str | None = None
    types: int = setting(2258, at_least=2, at_most=1_000_000)
    unseen: int = setting(223, at_least=0)
    population: int = setting(0, at_least=0)
    division: int = setting(0, at_least=0)
    pulses: int = setting(128, at_least=SHORTEST, at_most=LONGEST)
    train_pulses: int | None = setting(None, at_least=SHORTEST, at_most=LONGEST)
    missing: float = setting(0.0, at_least=0, at_most=0.5)
    train: int = setting(14, at_least=1)
    fit: int = setting(2, at_least=0)
    test: int = setting(4, at_least=1)
    calibration: int = setting(1000, at_least=1, at_most=1_000_000)
    support: int = setting(0, at_least=0, at_most=1_000_000)
    copies: int = setting(0, at_least=0, at_most=1000)

    def __attrs_post_init__(self) -> None:
        if self.unseen >= self.types:
            raise ValueError(f"unseen, {self.unseen}, must be fewer than types")

    def taught(self, known: Sequence[SignalType]) -> list[SignalType]:
        modulations = tuple(part for each in known for part in each.parts)
        return [SignalType(label, modulations) for label in self._table().labels]

    def caveat(self) -> str | None:
        return None if self.table else "The labels T1 to T8 come from an invented table, and name no real technique."

    def plan(
        self, split: Split, types: Sequence[SignalType], seed: int, count: int | None = None
    ) -> list[Callable[[], list[PulseList]]]:
        table, wanted = self._table(), []
        if labelled := [each for each in types if each.name in table.labels]:
            emitters = self._emitters(split, labelled[0], table, seed)
            wanted += self._share_out(split, emitters, [each.name for each in labelled], seed, count)
        for signal in (each for each in types if each.name not in table.labels):
            others = self.emitters(f"{signal.name}-", count or OTHERS, pairs_of(signal, table), table, seed)
            wanted += [(attrs.evolve(each, label=each.tags["usual_label"] or signal.name), 1) for each in others]
        pulses = self.pulses if split in ("test", "bench", "export") else self.train_pulses or self.pulses
        step = AT_ONCE // pulses
        return [
            partial(self._lists, emitter, min(step, lists - done), pulses, (seed, split, done))
            for emitter, lists in wanted
            for done in range(0, lists, step)
        ]

    def vary(self, split: Split, examples: Iterable[Any], seed: int) -> Iterable[PulseList]:
        if not self.copies or not (lists := list(examples)):
            return [] if self.copies else examples
        copies = max(self.copies, math.ceil(FEWEST_VARIED / len(lists))) if split == "train" else 1
        rng = np.random.default_rng([seed, zlib.crc32(split.encode())])
        return track(variations(lists, copies, rng), f"varying the {split} set", copies * len(lists))

    def marks(self, example: Any, verdict: Verdict) -> dict[str, bool]:
        """The ceiling is the share of unseen types' lists that follow the table: no method can know the rest."""
        truth, group = example.targets, example.tags.get("group")
        named = {name: verdict[name] == truth[name] for name in MODULATIONS if name in truth and verdict[name]}
        if group is None:
            return named
        named |= {"accuracy": verdict.label == truth["label"], "matched": verdict.matched_type is not None}
        if group == "unseen":
            named["ceiling"] = truth["label"] == example.tags["usual_label"]
        return {f"{group}_types_{name}": holds for name, holds in named.items()}

    def check(self, recording: Recording) -> None:
        if not isinstance(recording, PulseTable):
            raise Unfit(f"{recording.name} does not hold pulse lists, which this model needs")
        if short := [at for at, each in enumerate(recording.lists) if len(each) < SHORTEST]:
            first, others = recording.lists[short[0]], f" ({len(short)} lists are too short)" * (len(short) > 1)
            raise JamscopeError(
                f"{recording.name}, row {recording.rows[short[0]]}: the list {first.id} is too short, with "
                f"{len(first)} pulses where {SHORTEST} are needed: record more, or take it out{others}"
            )

    def cut(self, recording: Recording, span: range | None = None) -> Iterator[PulseList]:
        assert isinstance(recording, PulseTable)
        for whole in recording.lists if span is None else recording.within(span):
            if len(whole) <= LONGEST:
                yield whole
                continue
            edges = np.linspace(0, len(whole), math.ceil(len(whole) / LONGEST) + 1).astype(int).tolist()
            for start, end in itertools.pairwise(edges):
                yield attrs.evolve(whole, values=whole.values[:, start:end], start=start)

    def demonstrate(self, types: Sequence[SignalType], seed: int, folder: Path) -> Path:
        """Three lists of each type."""
        path = folder / "demo.csv"
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            for index, each in enumerate(each for make in self.plan("export", types, seed, 3) for each in make()):
                each.write(Path(scratch), index)
            return next(Path(scratch).iterdir()).replace(path)

    def _emitters(self, split: Split, signal: SignalType, table: LabelTable, seed: int) -> list[Emitter]:
        if split in ("calibration", "support"):
            count = getattr(self, split)
            fresh = self.emitters(split, count, pairs_of(signal, table), table, seed) if count else ()
            return [attrs.evolve(each, label=None) if split == "support" else each for each in fresh]
        every = list(self.emitters("E", self.types, pairs_of(signal, table), table, self.population))
        if gap := next((each for each in every if each.label is None), None):
            kinds = f"{gap.rf.modulation.name} RF with {gap.pri.modulation.name} PRI"
            raise JamscopeError(f"{self.table} has no label for {kinds} at {gap.pri.centre:.0f} µs: add a rule")
        unseen = np.random.default_rng(self.division).permutation(self.types) < self.unseen
        return [
            attrs.evolve(each, tags={**each.tags, "group": "unseen" if apart else "seen"})
            for each, apart in zip(every, unseen, strict=True)
            if not (apart and split in ("train", "fit"))
        ]

    def _share_out(
        self, split: Split, emitters: list[Emitter], labels: list[str], seed: int, count: int | None
    ) -> list[tuple[Emitter, int]]:
        """How many lists each emitter gives: the split's number, or its share of `count` for its label."""
        if count is None:
            lists = 1 if split in ("calibration", "support") else getattr(self, split, self.test)
            return [(each, lists) for each in emitters if each.label in (None, *labels)]
        rng, shares = np.random.default_rng([seed, zlib.crc32(split.encode())]), Counter[int]()
        for label in labels:
            if own := [at for at, each in enumerate(emitters) if each.label == label]:
                shares.update(np.resize(rng.permutation(own), count).tolist())
        return [(emitters[at], lists) for at, lists in shares.items()]

    def _lists(self, emitter: Emitter, count: int, pulses: int, place: tuple[int, str, int]) -> list[PulseList]:
        seed, split, first = place
        names = [zlib.crc32(name.encode()) for name in (split, emitter.tags["type"])]
        return emitter.lists(count, pulses, self.missing, np.random.default_rng([seed, *names, first]))

    def _table(self) -> LabelTable:
        return LabelTable.read(Path(self.table or SHIPPED))
