"""One more type for a trained model: without its training data, and with the same backbone."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.contracts.data import Example, Recording
from jamscope.contracts.simulation import SignalType
from jamscope.io.files import find_recordings
from jamscope.io.labelled import LabelledSpan, normalised, read_all
from jamscope.model.gates import apply_gates, backbone_logits, fit_gates, without_gates
from jamscope.model.model import Model
from jamscope.model.store import check_free, save
from jamscope.model.variation import with_varied_copies
from jamscope.types.activations import Activations
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, NOISE_FLOOR, UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.metrics import Proportion
from jamscope.workflows.simulate import draw

log = logging.getLogger(__name__)
SIMULATED_EXAMPLES = 300
# Fewer examples than the first cannot be cross-validated; more than the second only cost time.
FEWEST_EXAMPLES, MOST_EXAMPLES = 10, 1000
# From so many examples on, a quarter is held out to calibrate. With fewer, all are fitted on.
ENOUGH_TO_HOLD_OUT = 60
FOLDS = 4
RECOGNISED = 0.8  # a type counts as recognised if this share of its examples is
TOLERATED_LOSS = 0.05  # of an old type's accuracy passes without a warning
MOST_NAMED = 10  # labels in one message


@attrs.frozen(eq=False)
class Enrolment:
    """The new model, and the share of each label's examples that are right `before` and `after`.

    For the old labels, those are the stored calibration examples. `label`'s new examples are
    judged by cross-validation.
    """

    model: Model
    label: str
    before: dict[str, Proportion]
    after: dict[str, Proportion]
    new_before: Proportion
    new_after: Proportion

    def rows(self) -> list[list[str]]:
        old = [[name, str(self.before[name]), str(self.after[name])] for name in self.before]
        new = [f"{self.label} (the new examples)", str(self.new_before), str(self.new_after)]
        return [*old, new]


def enroll(
    model: Model,
    label: str,
    files: Sequence[str | Path] = (),
    out: str | Path | None = None,
    *,
    options: ReadOptions = ReadOptions(),
    force: bool = False,
) -> Enrolment:
    """Teaches `label` from these files or folders, or else from the generator of that name."""
    label = _checked_label(model, label)
    if out is not None:
        check_free(Path(out), force)
    if files:
        signal = next((signal for signal in model.pipeline.unknown if signal.name == label), None)
        examples = _recorded(model, label, files, options)
    else:
        signal = _generator_type(model, label)
        plan = model.pipeline.scenario.plan("train", [signal], model.seed, SIMULATED_EXAMPLES)
        examples = draw(plan, "simulating")
    new = _activations(model, label, examples)

    was_right = _labels(model, new) == label
    extends_class = bool(was_right.mean() >= RECOGNISED)
    cross_validated = _cross_validate(model, label, new, extends_class)
    taught = _teach(model, label, new, extends_class)
    if signal:
        taught = _with_known_type(taught, signal)
    taught = attrs.evolve(taught, name=str(out or model.name))
    result = Enrolment(
        model=taught,
        label=label,
        before=_old_accuracies(model, model),
        after=_old_accuracies(taught, model),
        new_before=Proportion.of(was_right),
        new_after=Proportion.of(cross_validated == label),
    )
    nearest = np.array(model.classes)[backbone_logits(new).argmax(axis=1)]
    _warn_if_missed(label, cross_validated, nearest)
    _warn_of_losses(result)
    if out is not None:
        save(taught, out, force=force)
    return result


def _checked_label(model: Model, label: str) -> str:
    label = normalised(label.strip())
    if label in ("", CLEAR, UNKNOWN, NOISE_FLOOR):
        raise JamscopeError(f"{label!r} cannot be a type's name: choose another")
    for old in model.labels:
        if old != label and old.casefold() == label.casefold():
            raise JamscopeError(
                f"the model has {old} already: write it so to add examples, or choose another name"
            )
    return label


def _generator_type(model: Model, label: str) -> SignalType:
    if not all(model.config.registry.has("generator", part.strip()) for part in label.split("+")):
        raise JamscopeError(
            f"no generator is called {label}: name recordings of it, or load one with --plugin FILE"
        )
    [signal] = model.config.types([label], model.pipeline)
    taught = model.pipeline.scenario.taught([signal, *model.pipeline.known])
    if label not in [other.name for other in taught]:
        raise JamscopeError(
            f"{model.name}'s labels are not the names of generators: enroll {label} from files"
        )
    return signal


def _recorded(
    model: Model, label: str, files: Sequence[str | Path], options: ReadOptions
) -> Iterator[Example]:
    segmenter = model.pipeline.segmenter
    spans = []
    for _, recording in find_recordings(
        map(Path, files), segmenter, options, model.config.registry
    ):
        spans += [LabelledSpan(recording, span, label) for span in _spans(recording, label)]
    return read_all(spans, segmenter)


def _spans(recording: Recording, label: str) -> list[range]:
    """Those that the file gives this label, or else calls unknown; without any labels, all of it.

    The user's own labels come before jamscope's predictions, and their only one will do, such as a
    group's.
    """
    own = [(span, name) for span, name in recording.labelled if name != CLEAR]
    labelled = own or recording.predicted
    if not labelled:
        return [range(len(recording))]
    names = sorted({name for _, name in labelled})
    for wanted in (label, UNKNOWN):
        if wanted in names:
            return [span for span, name in labelled if name == wanted]
    listed = ", ".join(names[:MOST_NAMED])
    if not own:
        log.warning("%s is annotated as %s, and is left out", recording.name, listed)
    elif len(names) > 1:
        raise JamscopeError(
            f"{recording.name} has several labels, {listed}: label the examples {label}"
        )
    return [span for span, _ in own]


def _activations(model: Model, label: str, examples: Iterable[Example]) -> Activations:
    """Of the examples that the decider settles, thinned evenly where there are too many."""
    kept: list[Activations] = []
    seen = 0
    step = 1
    settled_elsewhere = Counter[tuple[str | None, str | None]]()
    for verdict in model.judge(examples):
        is_overruled = verdict.source != verdict.decider and verdict.label not in (label, UNKNOWN)
        if not verdict.activations or is_overruled:
            settled_elsewhere[verdict.source, verdict.label] += 1
            continue
        seen += 1
        if seen % step == 0:
            kept.append(verdict.activations)
        if len(kept) == MOST_EXAMPLES:
            kept = kept[::2]
            step *= 2
    causes = "".join(
        f"; {source} calls {count} {given}"
        for (source, given), count in settled_elsewhere.most_common(3)
    )
    if len(kept) < FEWEST_EXAMPLES:
        raise JamscopeError(
            f"{label} has {len(kept)} examples that enrolling can change, "
            f"and it takes {FEWEST_EXAMPLES}{causes}"
        )
    if causes:
        log.info("left out what the decider does not settle%s", causes)
    log.info("learning %s from %d examples", label, len(kept))
    return Activations.join(kept)


def _teach(model: Model, label: str, new: Activations, extends_class: bool) -> Model:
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
    gates = fit_gates(fitting) if len(classes) > built_in else {}
    return attrs.evolve(
        model,
        vocabulary=model.vocabulary | {"label": classes},
        gates=gates,
        fitting=apply_gates(gates, fitting),
        calibration=apply_gates(gates, calibration),
    )


def _cross_validate(model: Model, label: str, new: Activations, extends_class: bool) -> np.ndarray:
    """Each new example's label, from a model that was taught only the other folds."""
    rows = np.arange(len(new))
    labels = []
    for held_out in np.array_split(rows, FOLDS):
        taught = _teach(model, label, new[np.delete(rows, held_out)], extends_class)
        labels.append(_labels(taught, new[held_out]))
    return np.concatenate(labels)


def _with_known_type(model: Model, signal: SignalType) -> Model:
    """So that `evaluate` simulates it as a known type."""
    pipeline = model.pipeline
    if signal.name in [known.name for known in pipeline.known]:
        return model
    unknown = tuple(other for other in pipeline.unknown if other.name != signal.name)
    return model.using(known=(*pipeline.known, signal), unknown=unknown)


def _labels(model: Model, activations: Activations) -> np.ndarray:
    return model.labels_of(model.decide(apply_gates(model.gates, activations)))


def _old_accuracies(model: Model, old: Model) -> dict[str, Proportion]:
    """On the old model's calibration examples; for a class with none, on its fitting examples."""
    has_none = ~np.isin(old.fitting.labels, old.calibration.labels)
    stored = Activations.join([old.calibration, old.fitting[has_none]])
    truth = np.array(old.classes)[stored.labels]
    given = _labels(model, stored)
    return {label: Proportion.of(given[truth == label] == label) for label in old.labels}


def _warn_if_missed(label: str, given: np.ndarray, nearest: np.ndarray) -> None:
    percent = 100 * np.mean(given == label)
    if percent >= 100 * RECOGNISED:
        return
    taken_for = np.where(given == UNKNOWN, nearest, given)[given != label]
    [(rival, _)] = Counter(taken_for.tolist()).most_common(1)
    if rival == label:
        message = "warning: only %.0f%% of the new examples of %s are recognised: add more"
        log.warning(message, percent, label)
    else:
        log.warning(
            "warning: %s cannot be told from %s well: only %.0f%% of its examples are recognised",
            label,
            rival,
            percent,
        )


def _warn_of_losses(result: Enrolment) -> None:
    for name, before in result.before.items():
        loss = (before.value or 0) - (result.after[name].value or 0)
        if loss > TOLERATED_LOSS:
            message = "warning: %s cannot be told from %s well, which loses %.0f points"
            log.warning(message, result.label, name, 100 * loss)
