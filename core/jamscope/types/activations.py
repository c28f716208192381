"""What a backbone gives for a batch, and what a decider makes of it."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.types.dataset import KIND
from jamscope.types.errors import JamscopeError


@attrs.frozen(eq=False)
class Activations:
    """What a network gives: the `embedding` (N, D), and each target's logits in `heads`.

    `labels` (N,) numbers the true labels. It is −1 except in the sets that deciders learn from.
    """

    embedding: np.ndarray
    heads: dict[str, np.ndarray]
    labels: np.ndarray = attrs.Factory(lambda self: np.full(len(self), -1), takes_self=True)

    @property
    def logits(self) -> np.ndarray:
        """(N, known labels): the logits of `label`, the target that deciders judge."""
        return self.heads["label"]

    @property
    def nearest(self) -> np.ndarray:
        """(N,): the number of the likeliest label."""
        return self.logits.argmax(axis=1)

    @property
    def traits(self) -> np.ndarray:
        """(N, T) to compare new types by: the likeness to each `KIND`, or else the embedding.

        The likenesses say more about the waveform, and less about its level or the echo under it.
        """
        if KIND not in self.heads:
            return self.embedding
        logits = self.heads[KIND]
        return logits - logits.mean(axis=1, keepdims=True)

    def __len__(self) -> int:
        return len(self.embedding)

    def __getitem__(self, rows: Any) -> "Activations":
        heads = {target: logits[rows] for target, logits in self.heads.items()}
        return Activations(self.embedding[rows], heads, self.labels[rows])

    @staticmethod
    def join(parts: Sequence["Activations"]) -> "Activations":
        """Puts several end to end, in new arrays."""
        embedding = np.concatenate([part.embedding for part in parts])
        labels = np.concatenate([part.labels for part in parts])
        heads = {
            target: np.concatenate([part.heads[target] for part in parts])
            for target in parts[0].heads
        }
        return Activations(embedding, heads, labels)


@attrs.frozen(eq=False)
class Decision:
    """A decider's answer: each example's score, whether it is unknown, and its likeliest label.

    All three are arrays (N,), and a label is given by its number. A higher score is more unknown.
    """

    score: np.ndarray
    unknown: np.ndarray
    nearest: np.ndarray

    def check(self, decider: str, activations: Activations) -> None:
        """A decider's mistake must not pass as a verdict: NaN is never over a threshold."""
        shapes = {np.shape(array) for array in (self.score, self.unknown, self.nearest)}
        labels = np.arange(activations.logits.shape[1])
        is_valid = (
            shapes == {(len(activations),)}
            and np.isfinite(self.score).all()
            and np.isin(self.nearest, labels).all()
        )
        if not is_valid:
            raise JamscopeError(
                f"the decider {decider} must give each example a finite score, a flag and a "
                "label's number"
            )
