"""Features with their targets, ready to learn from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

HIDDEN = "_"  # how the name of a target begins that is learnt, and is no key of a verdict
Vocabulary = dict[str, list[str]]  # each target's classes, in the order of its logits


@attrs.frozen(eq=False)
class Dataset:
    """`features` (N, ...), and for each target the wanted probabilities (N, classes): zeros where it is not known."""

    features: np.ndarray
    targets: dict[str, np.ndarray]

    @property
    def labels(self) -> np.ndarray:
        return self.targets["label"].argmax(axis=1)

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: Any) -> "Dataset":
        return Dataset(self.features[rows], {name: wanted[rows] for name, wanted in self.targets.items()})

    @staticmethod
    def encode(features: np.ndarray, targets: Sequence[Mapping[str, str]], vocabulary: Vocabulary) -> "Dataset":
        """A sum `a+b` that is not a class of its own is wanted as half `a` and half `b`."""
        wanted = {name: np.zeros((len(targets), len(classes)), np.float32) for name, classes in vocabulary.items()}
        for row, example in enumerate(targets):
            for name, value in example.items():
                parts = [value] if value in vocabulary[name] else value.split("+")
                for part in parts:
                    wanted[name][row, vocabulary[name].index(part)] += 1 / len(parts)
        return Dataset(features, wanted)


def vocabulary_of(targets: Iterable[Mapping[str, str]]) -> Vocabulary:
    """The classes of every target but `label`."""
    seen: dict[str, set[str]] = {}
    for example in targets:
        for name, value in example.items():
            seen.setdefault(name, set()).add(value)
    return {name: sorted(classes) for name, classes in seen.items() if name != "label"}
