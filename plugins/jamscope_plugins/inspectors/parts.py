"""Which two known types make up an unknown window, if any do."""

import itertools
import json
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import (
    ECHO,
    UNKNOWN,
    Activations,
    Arrays,
    Batch,
    Example,
    Inspector,
    Signal,
    SignalType,
    TrainedModel,
    Verdict,
    Window,
    draw,
    setting,
)
from jamscope_plugins.generators.deception import Deception
from jamscope_plugins.generators.radar_stand_in import RadarStandIn
from jamscope_plugins.inspectors.envelopes import fit_envelopes
from jamscope_plugins.inspectors.pair_classifier import PairClassifier, features_of, fit_classifier
from jamscope_plugins.radar_labels import PULL_OFFS
from jamscope_plugins.timing.echoes import measured, most_within

MIN_SUMS_PER_PAIR = 4  # so that even the least `effort` gives every class a few examples
DEVIATION_GUARD = 1e-6  # keeps a constant feature from being divided by zero
FARTHEST_PULL = 2  # pulse widths: further than a pull-off goes in a window, and under an interval

Pair = tuple[SignalType, SignalType]


@attrs.frozen
class Parts(Inspector):
    """Names the two known types inside an unknown window.

    It simulates `effort` sums for each training example.
    """

    name = "parts"
    stages = ("after",)
    effort: float = setting(0.75, above=0, at_most=100)

    def study(self, model: TrainedModel, count: int | None = None) -> Arrays:
        """Learns from `count` sums of each pair, or from as many as `effort` gives.

        The state holds the classifier's layers, the features' `scale` (mean and deviation), the
        pairs' envelopes, and in `names` the JSON of each class's two types, with null for the last.
        """
        seed = model.seed
        types = model.pipeline.taught
        pairs = _pairs_of(types)
        if not pairs:
            return {}
        sums_per_pair = count or self._sums_per_pair(model, len(pairs), seed)
        activations, labels = _training_set(model, pairs, sums_per_pair, seed)

        features = features_of(activations, len(types))
        mean = features.mean(axis=0)
        deviation = features.std(axis=0) + DEVIATION_GUARD
        standardised = (features - mean) / deviation

        # A pair whose sums never reached the network gets no class.
        seen_labels, classes = np.unique(labels, return_inverse=True)
        label_names = [*([first.name, second.name] for first, second in pairs), None]
        class_names = [label_names[label] for label in seen_labels]

        is_sum = labels < len(pairs)
        embedding = standardised[:, : activations.embedding.shape[1]]
        return {
            **fit_classifier(standardised, classes, seed),
            **fit_envelopes(embedding[is_sum], classes[is_sum]),
            "scale": np.array([mean, deviation]),
            "names": np.frombuffer(json.dumps(class_names).encode(), np.uint8),
        }

    def bind(self, state: Arrays) -> "PartsFinder":
        """It finds no parts for a model that was trained on recordings, or that has no pair."""
        return PartsFinder(self.name, PairClassifier.from_state(state) if state else None)

    def _sums_per_pair(self, model: TrainedModel, pair_count: int, seed: int) -> int:
        pipeline = model.pipeline
        training_size = len(pipeline.scenario.plan("train", pipeline.taught, seed))
        return max(round(self.effort * training_size / pair_count), MIN_SUMS_PER_PAIR)


@attrs.frozen(eq=False)
class PartsFinder(Inspector):
    """Adds `parts` to the verdicts on unknown windows that are sums."""

    name: str
    classifier: PairClassifier | None

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [self._fields(*judged) for judged in zip(batch.examples, verdicts, strict=False)]

    def _fields(self, example: Example, verdict: Verdict) -> dict[str, Any]:
        if self.classifier is None or verdict.label != UNKNOWN or not verdict.activations:
            return {}
        pair = self.classifier.find_pair(verdict.activations)
        if pair is None:
            return {}
        masking, other = sorted(pair, key=lambda name: name in PULL_OFFS)
        may_be_echo = other in PULL_OFFS and (masking, ECHO) in self.classifier.pairs
        if may_be_echo and _is_one_return(example, verdict.signals[0]):
            return {"parts": (masking, ECHO)}
        return {"parts": pair}


def _is_one_return(example: Example, signal: Signal) -> bool:
    """Noise hides a pull-off's second return from the backbone, but not from a matched filter."""
    if not isinstance(example, Window) or signal.span is None:
        return False
    timing = measured(example, attrs.evolve(signal, nearest=ECHO)).timing
    if timing is None or timing.returns is None:
        return False
    return most_within(timing.returns, FARTHEST_PULL * len(signal.span) / example.rate) == 1


def _pairs_of(types: Sequence[SignalType]) -> list[Pair]:
    """Two jamming types, or an echo that burns through one that does not copy the radar's pulse."""
    jamming = [signal for signal in types if signal.name != ECHO]
    echoes = [signal for signal in types if signal.name == ECHO]
    masking = [signal for signal in jamming if not isinstance(signal.parts[0], Deception)]
    return [*itertools.combinations(jamming, 2), *itertools.product(masking, echoes)]


def _training_set(
    model: TrainedModel, pairs: list[Pair], sums_per_pair: int, seed: int
) -> tuple[Activations, np.ndarray]:
    """Activations (N), and labels (N,) that are a pair's index, or len(pairs) for no pair."""
    no_pair = len(pairs)
    # The mix is empirical: half as many outliers as sums, and two pairs' worth of single types.
    outlier_count = max(sums_per_pair * len(pairs) // 2, sums_per_pair)
    max_singles = 2 * sums_per_pair

    outliers = SignalType(RadarStandIn.name, (RadarStandIn(),))
    wanted = [(first + second, sums_per_pair) for first, second in pairs]
    wanted.append((outliers, outlier_count))
    plan: list[Callable[[], Sequence[Example]]] = []
    planned_labels = []
    for label, (signal, count) in enumerate(wanted):
        plan += model.pipeline.scenario.plan("fit", [signal], seed, count)
        planned_labels += [label] * count

    activations = []
    labels = []
    verdicts = model.judge(draw(plan, "simulating sums"))
    for verdict, label in zip(verdicts, planned_labels, strict=True):
        if verdict.activations:  # a window that is found clear never reaches the network
            activations.append(verdict.activations)
            labels.append(label)

    # A known type by itself has no parts either.
    stride = len(model.fitting) // max_singles + 1
    singles = model.fitting[::stride]
    activations.append(singles)
    labels += [no_pair] * len(singles)
    return Activations.join(activations), np.array(labels)
