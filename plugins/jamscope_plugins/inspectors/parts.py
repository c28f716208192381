"""Which two known types make up an unknown window, if any do.

A small network reads the backbone's activations. It has a class for each pair, and one for all else, which it learns
from random waveforms: a distance to the pairs' examples alone takes over half of the new types for sums.
That distance must agree too, because a network is sure of itself far from all that it has seen.
"""

import itertools
import json
import warnings
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import UNKNOWN, Activations, Arrays, Batch, Model, SignalType, Verdict, draw, setting
from jamscope_plugins.inspectors.envelopes import Envelopes, fit_envelopes
from jamscope_plugins.inspectors.strangers import Stranger

WIDTHS = (256, 128)


@attrs.frozen
class Parts:
    """Names the two known types inside an unknown window. It simulates `effort` sums for each training example."""

    name = "parts"
    effort: float = setting(0.75, above=0, at_most=100)

    def study(self, model: Model, count: int | None = None) -> Arrays:
        from sklearn.neural_network import MLPClassifier

        scenario, types, seed = model.pipeline.scenario, model.pipeline.taught, model.config.engine.seed
        pairs = list(itertools.combinations(types, 2))
        each = count or max(round(self.effort * len(scenario.plan("train", types, seed)) / len(pairs)), 4)
        wanted = [(one + other, each) for one, other in pairs]
        wanted.append((SignalType(Stranger.name, (Stranger(),)), max(each * len(pairs) // 2, each)))
        plan = [make for signal, size in wanted for make in scenario.plan("fit", [signal], seed, size)]
        numbers = np.repeat(np.arange(len(wanted)), [size for _, size in wanted])
        judged = zip(model.judge(draw(plan, "simulating sums")), numbers, strict=True)
        heard, labels = zip(*((v.activations, at) for v, at in judged if v.activations), strict=True)
        single = model.fitting[:: len(model.fitting) // (2 * each) + 1]  # a known type by itself has no parts either
        x, y = _features(Activations.join([*heard, single]), len(types)), [*labels, *[len(pairs)] * len(single)]
        mean, deviation = x.mean(axis=0), x.std(axis=0) + 1e-6
        with warnings.catch_warnings(action="ignore"):  # that it stops before it has converged, as is meant
            network = MLPClassifier(WIDTHS, alpha=0.1, max_iter=40, random_state=seed).fit((x - mean) / deviation, y)
        names = [
            [[one.name, other.name] for one, other in pairs][at] if at < len(pairs) else None for at in network.classes_
        ]
        layers = zip(network.coefs_, network.intercepts_, strict=True)
        memory = {f"layer{depth}": np.vstack(layer).astype(np.float32) for depth, layer in enumerate(layers)}
        classes, z = np.searchsorted(network.classes_, y), ((x - mean) / deviation)[:, : -len(types)]
        memory |= fit_envelopes(z[classes < len(names) - 1], classes[classes < len(names) - 1])
        return memory | {"scale": np.array([mean, deviation]), "names": np.frombuffer(json.dumps(names).encode(), "u1")}

    def bind(self, memory: Arrays) -> "Finder":
        if not memory:
            return Finder(self.name, memory, [], None)
        return Finder(self.name, memory, json.loads(memory["names"].tobytes()), Envelopes(memory))


@attrs.define
class Finder:
    name: str
    memory: Arrays
    names: list[list[str] | None]
    envelopes: Envelopes | None

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [
            self._parts(each.activations) if self.names and each.label == UNKNOWN and each.activations else {}
            for each in verdicts
        ]

    def _parts(self, activations: Activations) -> dict[str, Any]:
        mean, deviation = self.memory["scale"]
        x = z = (_features(activations, len(mean) - activations.embedding.shape[1])[0] - mean) / deviation
        for depth in range(len(WIDTHS) + 1):
            layer = self.memory[f"layer{depth}"]
            x = (np.maximum(x, 0) if depth else x) @ layer[:-1] + layer[-1]
        *sums, neither = x if len(x) > 1 else (0, x[0])  # two classes have one logit
        found = self.names[best := int(np.argmax(sums))]
        inside = self.envelopes and self.envelopes.excess(z[: activations.embedding.shape[1]], best) <= 0
        return {"parts": tuple(found)} if found and inside and sums[best] > neither else {}


def _features(activations: Activations, labels: int) -> np.ndarray:
    logits = activations.logits[:, :labels]  # any others were enrolled later
    return np.hstack([activations.embedding, logits - logits.mean(axis=1, keepdims=True)])
