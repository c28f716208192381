"""The steps of training, in order."""

from pathlib import Path

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.backend import Backend
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.stages import Network
from jamscope.io.files import note_unread
from jamscope.io.labelled import find_labelled
from jamscope.io.progress import track
from jamscope.model.model import Model
from jamscope.model.stages import in_blocks
from jamscope.model.store import as_stored, check_free, save
from jamscope.types.activations import Activations
from jamscope.types.dataset import Dataset
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.training.sets import Sets, recorded_sets, simulated_sets

# Each of a model's two sets keeps the activations of so many examples of one label, and of so many
# without a label. That holds a model to a few megabytes.
MOST_STORED, MOST_UNLABELLED = 2000, 6000
SURE_LOGIT = 8  # is far enough over unit noise for a made-up example to be always right


def train(
    pipeline: str,
    out: str | Path | None = None,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),
    force: bool = False,
    config: Config | None = None,
) -> Model:
    """Trains a pipeline on simulation, or on the recordings at `data`, and saves it in `out`."""
    config = config or Config()
    chosen = config.pipeline(pipeline, simulated=data is None)
    seed = config.engine.seed
    if out is not None:
        check_free(Path(out), force)
    backend = config.backend(chosen)
    if data is None:
        note_unread(options)
        sets = simulated_sets(chosen, backend, seed)
    else:
        spans = find_labelled(data, chosen.segmenter, options, config.registry, predictions=True)
        sets = recorded_sets(chosen, spans, backend, seed, config.held_out(pipeline))
    model = train_on(chosen, sets, config, seed, name=str(out or pipeline), simulated=data is None)
    if out is not None:
        save(model, out, force=force)
    return model


def train_on(
    pipeline: Pipeline, sets: Sets, config: Config, seed: int, *, name: str, simulated: bool
) -> Model:
    """The whole model, ready to use. Inspectors study it only if the sets were `simulated`."""
    _try_decider(pipeline, sets)
    model = attrs.evolve(as_stored(fit_model(pipeline, sets, config, seed)), name=name)
    model.prepare()  # a model whose decider cannot be fitted must not replace one that works
    if simulated:
        model = attrs.evolve(_with_studies(model), caveat=pipeline.scenario.caveat())
    return model


def fit_model(pipeline: Pipeline, sets: Sets, config: Config, seed: int) -> Model:
    """Trains the backbone, and keeps the activations that deciders will be fitted on."""
    backend = config.backend(pipeline)
    rng = np.random.default_rng(seed)
    weights = pipeline.backbone.fit(sets.oversampled_train, sets.fit, backend, rng)
    network = pipeline.backbone.bind(weights, backend)
    fitting, calibration = _decider_sets(sets)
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


def _with_studies(model: Model) -> Model:
    for inspector in model.pipeline.before + model.pipeline.after:
        if learnt := inspector.study(model):
            states = dict(model.inspector_states)
            states[inspector.name] = states[inspector.name] | learnt
            model = attrs.evolve(model, inspector_states=states)
    return model


def _decider_sets(sets: Sets) -> tuple[Dataset, Dataset]:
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


def _try_decider(pipeline: Pipeline, sets: Sets) -> None:
    """Fits it on made-up activations, so that it can refuse too few examples before training."""
    rng = np.random.default_rng(0)
    class_count = len(sets.vocabulary["label"])

    def made_up(data: Dataset) -> Activations:
        noise = rng.standard_normal((len(data), class_count))
        logits = SURE_LOGIT * np.eye(class_count)[data.labels] + noise
        return Activations(logits, {"label": logits}, data.labels)

    fitting, calibration = _decider_sets(sets)
    pipeline.decider.fit(made_up(fitting), made_up(calibration))
