"""From a pipeline to a model."""

from collections.abc import Callable
from pathlib import Path

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.config.pipeline import Pipeline
from jamscope.data.files import ReadOptions
from jamscope.data.labelled import find_labelled
from jamscope.learning.activations import Activations
from jamscope.learning.dataset import Dataset
from jamscope.learning.sources import Sets, recorded_sets, simulated_sets
from jamscope.model.model import Model
from jamscope.model.store import check_free, save
from jamscope.progress import track
from jamscope.protocols import Array, Backend, Student

MOST_STORED = 2000  # activations of one label, in each of a model's two sets
AT_ONCE = 1 << 18  # feature values


def train(
    pipeline: str,
    out: str | Path | None = None,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),
    force: bool = False,
    config: Config | None = None,
) -> Model:
    """Trains a pipeline on simulation or on the recordings at `data`, and saves the model in `out`."""
    config = config or Config()
    chosen, seed = config.pipeline(pipeline, simulated=data is None), config.engine.seed
    if out is not None:
        check_free(Path(out), force)
    backend = config.backend(chosen.backbone)
    if data is None:
        sets = simulated_sets(chosen, backend, seed)
    else:
        sets = recorded_sets(chosen, find_labelled(data, chosen.scenario, options, config.registry), backend, seed)
    _rehearse(chosen, sets)
    caveat = chosen.scenario.caveat() if data is None else None
    model = attrs.evolve(learn(chosen, sets, config, seed), name=str(out or pipeline), caveat=caveat)
    _ = model.decider_state  # a model whose decider cannot be fitted must not replace one that works
    for each in chosen.after:
        if isinstance(each, Student) and data is None:
            model = attrs.evolve(model, memories=model.memories | {each.name: each.study(model)})
    if out is not None:
        save(model, out, force=force)
    return model


def learn(pipeline: Pipeline, sets: Sets, config: Config, seed: int) -> Model:
    backend = config.backend(pipeline.backbone)
    weights = pipeline.backbone.fit(sets.lessons, sets.fit, backend, np.random.default_rng(seed))
    network = pipeline.backbone.bind(weights, backend)
    fitting, calibration = (activate(network, _stored(each), backend) for each in _held(sets))
    return Model(pipeline.name, pipeline, sets.vocabulary, weights, fitting, calibration, config, sets.memories)


def activate(network: Callable[[Array], Activations], data: Dataset, backend: Backend) -> Activations:
    step = AT_ONCE // data.features[0].size + 1
    starts = range(0, len(data), step)
    parts = [
        network(backend.asarray(data.features[at : at + step])) for at in track(starts, "activations", len(starts))
    ]
    found = Activations.join(parts)
    # An example with no label is still of a kind that the network knows, so it counts under the likeliest.
    return attrs.evolve(found, labels=np.where(data.targets["label"].any(axis=1), data.labels, found.nearest))


def _held(sets: Sets) -> tuple[Dataset, Dataset]:
    return sets.fit or sets.train, sets.calibration


def _stored(data: Dataset) -> Dataset:
    """Examples of one label or none, not sums, spread evenly where there are too many."""
    wanted = data.targets["label"]
    rows = [np.flatnonzero(each == 1) for each in wanted.T]
    most = [*[MOST_STORED] * len(rows), MOST_STORED * 3]
    rows.append(np.flatnonzero(~wanted.any(axis=1)))
    return data[np.concatenate([each[:: len(each) // (cap + 1) + 1] for each, cap in zip(rows, most, strict=True)])]


def _rehearse(pipeline: Pipeline, sets: Sets) -> None:
    """Fits the decider on made-up activations, so that it can refuse too few examples before the long work."""
    rng, classes = np.random.default_rng(0), len(sets.vocabulary["label"])

    def made_up(labels: np.ndarray) -> Activations:
        logits = 8 * np.eye(classes)[labels] + rng.standard_normal((len(labels), classes))
        return Activations(logits, {"label": logits}, labels)

    pipeline.decider.fit(*(made_up(_stored(each).labels) for each in _held(sets)))
