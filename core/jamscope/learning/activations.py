"""What a backbone gives for a batch, and what a decider makes of it."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.errors import JamscopeError


@attrs.frozen(eq=False)
class Activations:
    """`embedding` (N, D), and in `heads` the logits (N, classes) of each target.

    `labels` (N,) holds the true label's number; it is −1 except in the sets that deciders learn from.
    """

    embedding: np.ndarray
    heads: dict[str, np.ndarray]
    labels: np.ndarray = attrs.field(default=attrs.Factory(lambda self: np.full(len(self), -1), takes_self=True))

    @property
    def logits(self) -> np.ndarray:
        """(N, known labels): those of `label`, the target that deciders judge."""
        return self.heads["label"]

    @property
    def nearest(self) -> np.ndarray:
        return self.logits.argmax(axis=1)

    def __len__(self) -> int:
        return len(self.embedding)

    def __getitem__(self, rows: Any) -> "Activations":
        return Activations(self.embedding[rows], {k: v[rows] for k, v in self.heads.items()}, self.labels[rows])

    @staticmethod
    def join(parts: Sequence["Activations"]) -> "Activations":
        heads = {target: np.concatenate([part.heads[target] for part in parts]) for target in parts[0].heads}
        embedding = np.concatenate([part.embedding for part in parts])
        return Activations(embedding, heads, np.concatenate([part.labels for part in parts]))


@attrs.frozen(eq=False)
class Decision:
    """For each example: a score (higher is more unknown), whether to reject it, and its likeliest label's number."""

    score: np.ndarray
    unknown: np.ndarray
    nearest: np.ndarray

    def check(self, decider: str, activations: Activations) -> None:
        """A decider's mistake must not pass as a verdict: NaN is never over a threshold."""
        shapes = {np.shape(each) for each in (self.score, self.unknown, self.nearest)}
        labels = np.arange(activations.logits.shape[1])
        if shapes != {(len(activations),)} or not (np.isfinite(self.score) & np.isin(self.nearest, labels)).all():
            raise JamscopeError(
                f"the decider {decider} must give each example a finite score, a flag and a label's number"
            )
