"""What a new type would look like from other radars and receivers, and at other levels.

Its few examples often come from one radar. But the things that vary within the known types vary
within a new one too (Hariharan and Girshick, 2017), so their variation can be lent to it.
"""

import attrs
import numpy as np

from jamscope.model.gates import backbone_logits
from jamscope.model.whitening import within_class_residuals
from jamscope.types.activations import Activations
from jamscope.types.dataset import KIND


def with_varied_copies(
    new: Activations, known: Activations, rng: np.random.Generator
) -> Activations:
    """Each example, then a copy that is as far from it as a known one is from its label's mean.

    A copy follows its original, so that the folds of a cross-validation keep the two together.
    """
    doubled = new[np.repeat(np.arange(len(new)), 2)]
    lenders = rng.integers(len(known), size=len(new))

    def varied(own: np.ndarray, of_known: np.ndarray) -> np.ndarray:
        values = own.copy()
        values[1::2] += within_class_residuals(of_known, known.labels)[lenders]
        return values

    heads = dict(doubled.heads)
    if KIND in heads:
        heads[KIND] = varied(heads[KIND], known.heads[KIND])
    return attrs.evolve(doubled, embedding=varied(doubled.embedding, known.embedding), heads=heads)


def originals(stored: Activations) -> np.ndarray:
    """(N,): each row's own number, or that of its original, whose logits a copy keeps."""
    logits = backbone_logits(stored)
    is_copy = (logits[1:] == logits[:-1]).all(axis=1) & (stored.labels[1:] == stored.labels[:-1])
    rows = np.arange(len(stored))
    return np.maximum.accumulate(np.where([False, *is_copy], 0, rows))
