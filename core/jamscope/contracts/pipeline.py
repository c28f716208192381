"""A pipeline, and the inspectors, which may learn from the whole of one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol

import attrs

from jamscope.contracts.batch import Batch
from jamscope.contracts.data import Example, Segmenter
from jamscope.contracts.simulation import Scenario, SignalType
from jamscope.contracts.stages import Backbone, Decider, Detector, Tracker, Transform
from jamscope.types.activations import Activations
from jamscope.types.arrays import Arrays
from jamscope.types.verdict import Verdict

Stage = Literal["before", "after"]  # before the backbone, or after the decider


class Inspector(Protocol):
    """Adds fields to verdicts, at one of its `stages`.

    Every inspector has one life cycle, and defines only the steps that it needs. Training calls
    `fit` and then `study`, and the model stores the arrays from both. Opening the model calls
    `bind` with those arrays, and each batch goes to the result's `inspect`.
    """

    name: str
    stages: tuple[Stage, ...] = ("before", "after")
    backends: tuple[str, ...] = ()

    def fit(self, batches: Iterable[Batch]) -> Arrays:
        """Learns from the labelled examples, before the backbone does."""
        return {}

    def study(self, model: TrainedModel, count: int | None = None) -> Arrays:
        """Learns from the trained model, on `count` examples a type that it simulates for itself.

        This step is left out for a model that learnt from recordings.
        """
        return {}

    def bind(self, state: Arrays) -> Inspector:
        """The inspector, ready to inspect with what it has learnt."""
        return self

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> Sequence[Mapping[str, Any]]:
        """Fields to add to each verdict. A `label` given before the backbone skips the network."""
        return [{} for _ in verdicts]


class TrainedModel(Protocol):
    """As much of a model as an inspector may study."""

    @property
    def pipeline(self) -> Pipeline: ...

    @property
    def seed(self) -> int: ...

    @property
    def fitting(self) -> Activations:
        """Those of known examples, with their labels."""

    def judge(self, examples: Iterable[Example]) -> Iterator[Verdict]: ...


@attrs.frozen(kw_only=True)
class Pipeline:
    """The components that an example passes through, and the types that it is about."""

    name: str
    scenario: Scenario
    known: tuple[SignalType, ...] = ()
    unknown: tuple[SignalType, ...] = ()
    detector: Detector | None = None  # without one, the whole example is one signal
    before: tuple[Inspector, ...] = ()
    transforms: tuple[Transform, ...]
    backbone: Backbone
    decider: Decider
    after: tuple[Inspector, ...] = ()
    trackers: tuple[Tracker, ...] = ()

    @property
    def taught(self) -> tuple[SignalType, ...]:
        """A type for each label that training on simulation teaches."""
        return tuple(self.scenario.taught(self.known))

    @property
    def segmenter(self) -> Segmenter:
        return self.scenario.segmenter

    def find(self, kind: str, name: str) -> list[Any]:
        """Its components of this kind and name."""
        generators = [part for signal in self.known + self.unknown for part in signal.parts]
        by_kind: dict[str, Sequence[Any]] = {
            "generator": generators,
            "scenario": [self.scenario],
            "detector": [self.detector] if self.detector else [],
            "transform": self.transforms,
            "backbone": [self.backbone],
            "decider": [self.decider],
            "inspector": self.before + self.after,
            "tracker": self.trackers,
        }
        return [component for component in by_kind.get(kind, ()) if component.name == name]
