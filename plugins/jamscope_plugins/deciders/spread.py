"""The unit in which deciders measure an embedding."""

import numpy as np

from jamscope.plugin import Activations


def within_labels(known: Activations) -> np.ndarray:
    """(D,): each value's RMS deviation from its label's mean. One that hardly varies gets a floor."""
    variances = [known.embedding[known.labels == label].var(axis=0, dtype=np.float64) for label in set(known.labels)]
    deviation = np.sqrt(np.mean(variances, axis=0))
    return deviation + 0.01 * np.median(deviation) + 1e-9
