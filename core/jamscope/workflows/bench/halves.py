"""Which of the user's recordings a bench trains on, and which it tests on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from jamscope.contracts.data import Segmenter
from jamscope.io.labelled import LabelledSpan


class Halves(NamedTuple):
    training: list[LabelledSpan]
    test: list[LabelledSpan]


def halves_of(
    spans: Sequence[LabelledSpan],
    segmenter: Segmenter,
    labels: Sequence[str],
    wanted: Callable[[int], int],
    seed: int,
) -> Halves:
    """Of a label with n origins, `wanted(n)` are drawn to train on. All other origins are tested.

    An origin goes to one side whole, because its examples are too alike to test each other.
    """
    with_origins = []
    for span in spans:
        if first := next(span.examples(segmenter), None):
            with_origins.append((span, first.origin))
    rng = np.random.default_rng(seed)
    trained_on: set[str] = set()
    for label in labels:
        origins = list(
            dict.fromkeys(origin for span, origin in with_origins if span.label == label)
        )
        drawn = rng.permutation(len(origins))[: wanted(len(origins))]
        trained_on.update(origins[index] for index in drawn)
    halves = Halves([], [])
    for span, origin in with_origins:
        if origin not in trained_on:
            halves.test.append(span)
        elif span.label in labels:
            halves.training.append(span)
    return halves
