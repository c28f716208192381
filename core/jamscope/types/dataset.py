"""Features with their targets, ready to learn from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

HIDDEN = "_"  # begins the name of a target that is learnt, but is no key of a verdict
KIND = HIDDEN + "kind"  # a finer target than the label, with a class for each kind of outlier too
Vocabulary = dict[str, list[str]]  # each target's classes, in the order of its logits


@attrs.frozen(eq=False)
class Dataset:
    """Examples to learn from: `features` (N, ...), and each target's probabilities (N, classes).

    Those are all zeros for an example whose class is not known.
    """

    features: np.ndarray
    targets: dict[str, np.ndarray]

    @property
    def labels(self) -> np.ndarray:
        """(N,): the number of each example's label."""
        return self.targets["label"].argmax(axis=1)

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: Any) -> "Dataset":
        targets = {name: wanted[rows] for name, wanted in self.targets.items()}
        return Dataset(self.features[rows], targets)

    @staticmethod
    def encode(
        features: np.ndarray, targets: Sequence[Mapping[str, str]], vocabulary: Vocabulary
    ) -> "Dataset":
        """A sum `a+b` that is not a class of its own is wanted as half `a` and half `b`."""
        wanted = {
            name: np.zeros((len(targets), len(classes)), np.float32)
            for name, classes in vocabulary.items()
        }
        for row, example_targets in enumerate(targets):
            for name, value in example_targets.items():
                classes = vocabulary[name]
                parts = [value] if value in classes else value.split("+")
                for part in parts:
                    wanted[name][row, classes.index(part)] += 1 / len(parts)
        return Dataset(features, wanted)


def vocabulary_of(targets: Iterable[Mapping[str, str]]) -> Vocabulary:
    """The classes of every target but `label`."""
    seen: dict[str, set[str]] = {}
    for example_targets in targets:
        for name, value in example_targets.items():
            seen.setdefault(name, set()).add(value)
    return {name: sorted(classes) for name, classes in seen.items() if name != "label"}
