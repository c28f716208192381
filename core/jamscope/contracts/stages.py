"""The stages that an example passes through, in order.

All but trackers see each example alone, and may be called by several threads at once. Where a
protocol has `backends`, that names those that the component runs on; it is empty for any.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.contracts.batch import Batch
from jamscope.types.activations import Activations, Decision
from jamscope.types.arrays import Array, Arrays
from jamscope.types.dataset import Dataset
from jamscope.types.event import Event
from jamscope.types.signal import Detection
from jamscope.types.timeline import Timeline
from jamscope.types.verdict import Verdict

Network = Callable[[Array], Activations]  # a trained backbone, as a function of features
DeciderState = dict[str, Any]  # it is never stored, so it may hold more than arrays


class Detector(Protocol):
    """Tells a receiver's background from the signals on it."""

    name: str
    backends: tuple[str, ...] = ()

    def detect(self, batch: Batch) -> Sequence[Detection]:
        """One for each of `batch.examples`. An example without signals skips the network."""


class Transform(Protocol):
    """Turns examples into the features that a backbone sees."""

    name: str
    backends: tuple[str, ...] = ()
    fits_half: bool = False  # whether training may keep its features as float16, to save room

    def apply(self, batch: Batch) -> Array:
        """Features (examples, channels, ...). Those of several transforms are joined by channel.

        An example is in the batch once for each of its signals, and `batch.signals` says which.
        """


class Backbone(Protocol):
    """A network: it learns from features, and gives an embedding and logits."""

    name: str
    backends: tuple[str, ...] = ()

    def fit(
        self, train: Dataset, validation: Dataset | None, backend: Backend, rng: np.random.Generator
    ) -> Arrays:
        """Trains the network, and returns its weights."""

    def bind(self, weights: Arrays, backend: Backend) -> Network:
        """The trained network, as a function from features to their `Activations`."""


class Decider(Protocol):
    """Tells known examples from unknown ones, by their activations."""

    name: str

    def fit(self, fitting: Activations, calibration: Activations) -> DeciderState:
        """Learns from two disjoint sets of known examples."""

    def apply(self, state: DeciderState, activations: Activations) -> Decision:
        """Judges these examples, with the `state` that `fit` returned."""


class Tracks(Protocol):
    """A tracker's state over one recording. It forgets an event once it has handed it on."""

    def update(self, verdict: Verdict) -> Iterable[Event]:
        """Takes the next verdict, and gives the events that have now ended.

        A monitor may have skipped windows before it. Measure an absence by `verdict.examined`.
        """

    def ongoing(self) -> Iterable[Event]:
        """The events that have surely begun, and not ended. A live stream announces them.

        A monitor stores each as it grows, and knows it again by its `start`, or else its `track`.
        """

    def finish(self) -> Iterable[Event]:
        """No verdict follows: gives the events that are still open."""


class Tracker(Protocol):
    """Joins a recording's verdicts into events."""

    name: str

    def start(self, timeline: Timeline) -> Tracks:
        """Fresh state. It is called for each recording, and again after each retune."""
