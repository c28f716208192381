"""Learning from a few recordings, on the backbone of the shipped model."""

import logging
from collections.abc import Collection

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.pipeline import Pipeline
from jamscope.model import store
from jamscope.model.adapter import apply_adapter, fit_adapter
from jamscope.model.model import Model
from jamscope.types.activations import Activations
from jamscope.types.arrays import Arrays
from jamscope.types.dataset import HIDDEN
from jamscope.workflows.training.fitting import activations_of, decider_sets
from jamscope.workflows.training.sets import Sets

log = logging.getLogger(__name__)
# A label is of a kind that the shipped model knows if this share of its examples get one name.
SAME_KIND = 0.8


def shipped_base(pipeline: Pipeline, config: Config, held_out: Collection[str]) -> Model | None:
    """The pipeline's shipped model, if it has the same features and backbone, and only a label.

    One that has learnt a `held_out` label will not do, since those are to be new to the model.
    """
    base = store.shipped_model(pipeline.name, config)
    if base is None or set(held_out) & set(base.labels):
        return None
    keys = ("detector", "transforms", "backbone")
    is_same = all(getattr(base.pipeline, key) == getattr(pipeline, key) for key in keys)
    targets = [name for name in base.vocabulary if not name.startswith(HIDDEN)]
    return base if is_same and targets == ["label"] else None


def adapt(base: Model, pipeline: Pipeline, sets: Sets) -> tuple[Model, float]:
    """The model of the sets' labels, and the share of the held-out examples that it names rightly.

    A few examples cannot set a threshold: one odd one among them would let everything pass. So a
    label that is of a kind that the `base` knows borrows its stored examples of that kind.
    """
    fitting, calibration = (
        activations_of(base.network, data, base.backend) for data in decider_sets(sets)
    )
    adapter = fit_adapter(fitting, base.fitting)
    borrows = _kinds_of_labels(base, Activations.join([fitting, calibration]))
    labels = sets.vocabulary["label"]
    if kinds := [
        f"{labels[label]} as {base.classes[kind]}" for label, kind in np.argwhere(borrows)
    ]:
        message = "%s recognises %s, so its examples of those are added"
        log.info(message, base.name, ", ".join(kinds))
    own_fitting = apply_adapter(adapter, fitting)
    own_calibration = apply_adapter(adapter, calibration)
    model = attrs.evolve(
        base,
        pipeline=pipeline,
        vocabulary={"label": labels},
        adapter=adapter,
        fitting=Activations.join([_lent(base.fitting, borrows, adapter), own_fitting]),
        calibration=Activations.join([_lent(base.calibration, borrows, adapter), own_calibration]),
        inspector_states=sets.inspector_states,
        caveat=None,
    )
    return model, float(np.mean(own_calibration.nearest == own_calibration.labels))


def _kinds_of_labels(base: Model, own: Activations) -> np.ndarray:
    """(new labels, the base's classes): whether the label is of that kind."""
    decision = base.decide(own)
    is_named = ~decision.unknown
    example_counts = np.bincount(own.labels)
    named = np.zeros((len(example_counts), len(base.classes)))
    np.add.at(named, (own.labels[is_named], decision.nearest[is_named]), 1)
    return np.asarray(named >= SAME_KIND * example_counts[:, None])


def _lent(stored: Activations, borrows: np.ndarray, adapter: Arrays) -> Activations:
    """The base's rightly named examples, each under the likeliest label that borrows its class."""
    is_borrowed = np.isin(stored.labels, np.flatnonzero(borrows.any(axis=0)))
    is_lent = is_borrowed & (stored.nearest == stored.labels)
    lent = apply_adapter(adapter, stored[is_lent])
    logits_of_borrowers = np.where(borrows[:, lent.labels].T, lent.logits, -np.inf)
    return attrs.evolve(lent, labels=logits_of_borrowers.argmax(axis=1))
