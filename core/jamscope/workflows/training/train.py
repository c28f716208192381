"""The steps of training, in order."""

import logging
from pathlib import Path

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.files import note_unread
from jamscope.io.labelled import find_labelled
from jamscope.model.model import Model
from jamscope.model.store import as_stored, check_free, save
from jamscope.types.activations import Activations
from jamscope.types.dataset import Dataset
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.training.adaptation import adapt, shipped_base
from jamscope.workflows.training.fitting import decider_sets, fit_model
from jamscope.workflows.training.sets import Sets, recorded_sets, simulated_sets

log = logging.getLogger(__name__)
# With fewer recordings of some label, a new backbone would learn those and not the label.
FEW_RECORDINGS = 100
# If the shipped backbone names fewer of the held-out examples, it may be blind to what parts the
# labels, and a new one is tried too.
GOOD_ACCURACY = 0.9
SURE_LOGIT = 8  # is far enough over unit noise for a made-up example to be always right


def train(
    pipeline: str,
    out: str | Path | None = None,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),
    force: bool = False,
    from_scratch: bool = False,
    config: Config | None = None,
) -> Model:
    """Trains a pipeline on simulation, or on the recordings at `data`, and saves it in `out`.

    With few recordings it keeps the shipped model's backbone, unless told to train `from_scratch`.
    """
    config = config or Config()
    chosen = config.pipeline(pipeline, simulated=data is None)
    seed = config.engine.seed
    if out is not None:
        check_free(Path(out), force)
    backend = config.backend(chosen)
    base = None
    if data is None:
        note_unread(options)
        sets = simulated_sets(chosen, backend, seed)
    else:
        spans = find_labelled(data, chosen.segmenter, options, config.registry, predictions=True)
        held_out = config.held_out(pipeline)
        sets = recorded_sets(chosen, spans, backend, seed, held_out)
        if sets.fewest_origins < FEW_RECORDINGS and not from_scratch:
            base = shipped_base(chosen, config, held_out)
    name = str(out or pipeline)
    model = train_on(chosen, sets, config, seed, name=name, simulated=data is None, base=base)
    if out is not None:
        save(model, out, force=force)
    return model


def train_on(
    pipeline: Pipeline,
    sets: Sets,
    config: Config,
    seed: int,
    *,
    name: str,
    simulated: bool,
    base: Model | None = None,
) -> Model:
    """The whole model, ready to use. Inspectors study it only if the sets were `simulated`."""
    if base:
        model = _start_from(base, pipeline, sets, seed)
    else:
        _try_decider(pipeline, sets)
        model = fit_model(pipeline, sets, config, seed)
    model = attrs.evolve(as_stored(model), name=name)
    model.prepare()  # a model whose decider cannot be fitted must not replace one that works
    if simulated:
        model = attrs.evolve(_with_studies(model), caveat=pipeline.scenario.caveat())
    return model


def _start_from(base: Model, pipeline: Pipeline, sets: Sets, seed: int) -> Model:
    log.info("there are few recordings, so the backbone is that of the shipped %s", base.name)
    adapted, accuracy = adapt(base, pipeline, sets)
    if accuracy >= GOOD_ACCURACY:
        return adapted
    log.warning("it names only %.0f%% of the held-out examples", 100 * accuracy)
    try:
        _try_decider(pipeline, sets)
    except JamscopeError as error:
        log.warning("no new backbone can be tried, since %s", error)
        return adapted
    new = fit_model(pipeline, sets, base.config, seed)
    new_accuracy = np.mean(new.calibration.nearest == new.calibration.labels)
    is_better = new_accuracy > accuracy
    outcome = "and is used" if is_better else "so the shipped one stays"
    log.info("a new backbone names %.0f%%, %s", 100 * new_accuracy, outcome)
    return new if is_better else adapted


def _with_studies(model: Model) -> Model:
    for inspector in model.pipeline.before + model.pipeline.after:
        if learnt := inspector.study(model):
            states = dict(model.inspector_states)
            states[inspector.name] = states[inspector.name] | learnt
            model = attrs.evolve(model, inspector_states=states)
    return model


def _try_decider(pipeline: Pipeline, sets: Sets) -> None:
    """Fits it on made-up activations, so that it can refuse too few examples before training."""
    rng = np.random.default_rng(0)
    class_count = len(sets.vocabulary["label"])

    def made_up(data: Dataset) -> Activations:
        noise = rng.standard_normal((len(data), class_count))
        logits = SURE_LOGIT * np.eye(class_count)[data.labels] + noise
        return Activations(logits, {"label": logits}, data.labels)

    fitting, calibration = decider_sets(sets)
    pipeline.decider.fit(made_up(fitting), made_up(calibration))
