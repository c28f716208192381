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
    One that holds several labels counts for each, and the rarest label chooses first.
    """
    with_origins = []
    for span in spans:
        if first := next(span.examples(segmenter), None):
            with_origins.append((span, first.origin))
    origins_by_label = [
        list(dict.fromkeys(origin for span, origin in with_origins if span.label == label))
        for label in labels
    ]
    rng = np.random.default_rng(seed)
    is_trained_on: dict[str, bool] = {}
    for origins in sorted(filter(None, origins_by_label), key=len):
        lacking = wanted(len(origins)) - sum(is_trained_on.get(name, False) for name in origins)
        free = [origin for origin in origins if origin not in is_trained_on]
        for origin, turn in zip(free, rng.permutation(len(free)), strict=True):
            is_trained_on[origin] = bool(turn < lacking)
    halves = Halves([], [])
    for span, origin in with_origins:
        if not is_trained_on.get(origin):
            halves.test.append(span)
        elif span.label in labels:
            halves.training.append(span)
    return halves
