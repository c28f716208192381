"""Adding a class to a model's stored activations, and measuring on what it was not fitted on."""

import attrs
import numpy as np

from jamscope.model.gates import apply_gates, backbone_logits, fit_gates, without_gates
from jamscope.model.model import Model
from jamscope.model.variation import originals, with_varied_copies
from jamscope.types.activations import Activations
from jamscope.workflows.metrics import Proportion

# From so many examples on, a quarter is held out to calibrate. With fewer, all are fitted on.
ENOUGH_TO_HOLD_OUT = 60
FOLDS = 4


def teach(model: Model, label: str, new: Activations, extends_class: bool) -> Model:
    """The model with these examples added, and its gates fitted again.

    They join the label's own class if `extends_class`. Otherwise they are a second class of that
    name, with a spread of its own.
    """
    classes = list(model.classes)
    logits = backbone_logits(new)
    built_in = logits.shape[1]  # classes that the backbone has
    if label not in (classes if extends_class else classes[built_in:]):
        classes.append(label)
    last_class = max(number for number, name in enumerate(classes) if name == label)
    numbers = np.full(len(new), last_class)
    if extends_class and label in classes[:built_in]:
        own_class = classes.index(label)
        passes_all_gates = new.nearest < built_in
        numbers[(logits.argmax(axis=1) == own_class) & passes_all_gates] = own_class
    new = without_gates(attrs.evolve(new, labels=numbers))

    fitted_count = len(new) * 3 // 4 if len(new) >= ENOUGH_TO_HOLD_OUT else len(new)
    fitted = new[:fitted_count]
    if not extends_class:
        known = model.fitting[model.fitting.labels < built_in]
        fitted = with_varied_copies(fitted, known, np.random.default_rng(model.seed))
    fitting = Activations.join([without_gates(model.fitting), fitted])
    calibration = Activations.join([without_gates(model.calibration), new[fitted_count:]])
    renamed = attrs.evolve(model, vocabulary=model.vocabulary | {"label": classes})
    return _refitted(renamed, fitting, calibration)


def cross_validate(model: Model, label: str, new: Activations, extends_class: bool) -> np.ndarray:
    """Each new example's label, from a model that was taught only the other folds."""
    rows = np.arange(len(new))
    labels = []
    for held_out in np.array_split(rows, FOLDS):
        taught = teach(model, label, new[np.delete(rows, held_out)], extends_class)
        labels.append(labels_for(taught, new[held_out]))
    return np.concatenate(labels)


def labels_for(model: Model, activations: Activations) -> np.ndarray:
    return model.labels_of(model.decide(apply_gates(model.gates, activations)))


def old_accuracies(model: Model, old: Model) -> dict[str, Proportion]:
    """On the `old` model's calibration examples. A class that has none is cross-validated."""
    numbers = [old.calibration.labels]
    given = [labels_for(model, old.calibration)]
    uncalibrated = np.setdiff1d(old.fitting.labels, old.calibration.labels)
    firsts = originals(old.fitting)
    folds = np.full(len(model.fitting), -1)  # the old model's rows are its first
    for number in uncalibrated:
        rows = np.flatnonzero(old.fitting.labels == number)
        folds[rows] = np.searchsorted(rows, firsts[rows]) * FOLDS // len(rows)
    for fold in np.unique(folds[folds >= 0]):
        rest = _refitted(model, model.fitting[folds != fold], model.calibration)
        held_out = old.fitting[np.unique(firsts[np.flatnonzero(folds == fold)])]
        numbers.append(held_out.labels)
        given.append(labels_for(rest, held_out))
    truth = np.array(old.classes)[np.concatenate(numbers)]
    is_right = np.concatenate(given) == truth
    return {label: Proportion.of(is_right[truth == label]) for label in old.labels}


def _refitted(model: Model, fitting: Activations, calibration: Activations) -> Model:
    has_enrolled = len(model.classes) > backbone_logits(fitting).shape[1]
    gates = fit_gates(fitting) if has_enrolled else {}
    return attrs.evolve(
        model,
        gates=gates,
        fitting=apply_gates(gates, fitting),
        calibration=apply_gates(gates, calibration),
    )
