"""A trained network put to other labels, without a change to its weights.

A linear head on the network's embedding gives the new logits. The new embedding describes an
example by what the network knows: the direction of its traits, and the square roots of its
probabilities of being each kind. A few examples of a label lie close together there, where in
the network's own embedding they leave most directions unmeasured.
"""

from collections.abc import Callable

import numpy as np
from array_api_compat import array_namespace

from jamscope.contracts.stages import Network
from jamscope.model.head import fit_head
from jamscope.model.whitening import fit_directions
from jamscope.types.activations import Activations
from jamscope.types.arrays import Array, Arrays
from jamscope.types.dataset import KIND

# Softens the probabilities, so that the kinds in second and third place count too. It is empirical.
TEMPERATURE = 1.5
TINY = 1e-30  # keeps a logarithm and a quotient finite


def fit_adapter(own: Activations, old: Activations) -> Arrays:
    """From the network's activations for examples of the new labels, and of its `old` ones."""
    arrays = fit_head(own.embedding, own.labels) | fit_directions(old)
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def with_adapter(network: Network, adapter: Arrays) -> Callable[[Array], Activations]:
    if not adapter:
        return network
    return lambda features: apply_adapter(adapter, network(features))


def apply_adapter(adapter: Arrays, old: Activations) -> Activations:
    """It takes NumPy's arrays or a backend's, so that an export can trace it."""
    xp = array_namespace(old.embedding)
    own = {name: xp.asarray(array) for name, array in adapter.items()}

    # The products are row by row, so that no verdict depends on the batch.
    white = ((old.traits - own["centre"])[:, None] @ own["whitener"])[:, 0]
    direction = white / xp.sqrt(xp.sum(white * white, axis=1, keepdims=True) + TINY)
    likeness = xp.sqrt(_softmax(old.heads.get(KIND, old.logits) / TEMPERATURE))
    embedding = xp.concat([direction, likeness], axis=1)

    # The network was taught to give even probabilities to what is unknown. The head never was, so
    # its probabilities are made as even as the network's.
    evenness = old.logits.shape[1] * xp.min(_softmax(old.logits), axis=1, keepdims=True)
    sure = _softmax((old.embedding[:, None] @ own["kernel"])[:, 0] + own["bias"])
    probabilities = xp.abs(1 - evenness) * sure + evenness / sure.shape[1]
    return Activations(embedding, old.heads | {"label": xp.log(probabilities + TINY)}, old.labels)


def _softmax(logits: Array) -> Array:
    xp = array_namespace(logits)
    powers = xp.exp(logits - xp.max(logits, axis=1, keepdims=True))
    return powers / xp.sum(powers, axis=1, keepdims=True)
