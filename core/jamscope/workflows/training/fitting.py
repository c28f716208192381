"""Training a backbone, and keeping the activations that deciders will be fitted on."""

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.backend import Backend
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.stages import Network
from jamscope.io.progress import track
from jamscope.model.model import Model
from jamscope.model.stages import in_blocks
from jamscope.types.activations import Activations
from jamscope.types.dataset import Dataset
from jamscope.workflows.training.sets import Sets

# Each of a model's two sets keeps the activations of so many examples of one label, and of so many
# without a label. That holds a model to a few megabytes.
MOST_STORED, MOST_UNLABELLED = 2000, 6000


def fit_model(pipeline: Pipeline, sets: Sets, config: Config, seed: int) -> Model:
    backend = config.backend(pipeline)
    rng = np.random.default_rng(seed)
    weights = pipeline.backbone.fit(sets.oversampled_train, sets.fit, backend, rng)
    network = pipeline.backbone.bind(weights, backend)
    fitting, calibration = decider_sets(sets)
    return Model(
        name=pipeline.name,
        pipeline=pipeline,
        vocabulary=sets.vocabulary,
        weights=weights,
        fitting=activations_of(network, fitting, backend),
        calibration=activations_of(network, calibration, backend),
        config=config,
        inspector_states=sets.inspector_states,
    )


def activations_of(network: Network, data: Dataset, backend: Backend) -> Activations:
    """With their labels. An example without one is of a known kind, and counts as the likeliest."""
    blocks = in_blocks(data.features, backend)
    parts = [network(backend.asarray(block)) for block in track(blocks, "activations", len(blocks))]
    activations = Activations.join(parts)
    has_label = data.targets["label"].any(axis=1)
    return attrs.evolve(activations, labels=np.where(has_label, data.labels, activations.nearest))


def decider_sets(sets: Sets) -> tuple[Dataset, Dataset]:
    return _thinned(sets.fit or sets.train), _thinned(sets.calibration)


def _thinned(data: Dataset) -> Dataset:
    """Examples of one label or none, not sums, taken evenly where there are too many."""

    def evenly(is_chosen: np.ndarray, most: int) -> np.ndarray:
        rows = np.flatnonzero(is_chosen)
        return rows[:: len(rows) // (most + 1) + 1]

    wanted = data.targets["label"]
    rows = [evenly(probability == 1, MOST_STORED) for probability in wanted.T]
    rows.append(evenly(wanted.max(axis=1) == 0, MOST_UNLABELLED))
    return data[np.concatenate(rows)]
