"""One more type for a trained model: without its training data, and with the same backbone."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.contracts.data import Example
from jamscope.contracts.simulation import SignalType
from jamscope.io.files import note_unread
from jamscope.io.labelled import normalised
from jamscope.model.gates import backbone_logits
from jamscope.model.model import Model
from jamscope.model.store import check_free, save
from jamscope.types.activations import Activations
from jamscope.types.errors import JamscopeError
from jamscope.types.labels import CLEAR, NOISE_FLOOR, UNKNOWN
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.enroll.examples import recorded_examples
from jamscope.workflows.enroll.teaching import cross_validate, labels_for, old_accuracies, teach
from jamscope.workflows.metrics import Proportion
from jamscope.workflows.simulate import draw
from jamscope.workflows.users_simulation import with_users_simulation

log = logging.getLogger(__name__)
SIMULATED_EXAMPLES = 300
# Fewer examples than the first cannot be cross-validated; more than the second only cost time.
FEWEST_EXAMPLES, MOST_EXAMPLES = 10, 1000
RECOGNISED = 0.8  # a type counts as recognised if this share of its examples is
TOLERATED_LOSS = 0.05  # of an old type's accuracy passes without a warning
# A model is of no use if it misses most of the new examples, or an old type loses over this much.
LEAST_USEFUL, MOST_LOSS = 0.5, 0.1
CHANCE_LOSSES = 4  # examples, which cross-validation on a few can lose by chance


class Flaw(NamedTuple):
    """What is wrong with a new model. If that `is_serious`, the model is of no use."""

    text: str
    is_serious: bool


@attrs.frozen(eq=False)
class Enrolment:
    """The new model, and the share of each label's examples that are right `before` and `after`.

    For the old labels, those are the stored calibration examples. `label`'s new examples, and
    those of a type that was enrolled from few, are judged by cross-validation.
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
    """Teaches `label` from these files or folders, or else from the generator of that name.

    It saves in `out`. Only `force` replaces a model there, or saves one that is of no use.
    """
    label = _checked_label(model, label)
    if out is not None:
        check_free(Path(out), force)
    if files:
        signal = next((signal for signal in model.pipeline.unknown if signal.name == label), None)
        examples = recorded_examples(model, label, files, options, force)
    else:
        note_unread(options)
        simulating = with_users_simulation(model)
        signal = _generator_type(simulating, label)
        plan = simulating.pipeline.scenario.plan("train", [signal], model.seed, SIMULATED_EXAMPLES)
        examples = draw(plan, "simulating")
    new = _activations(model, label, examples)

    old_labels = labels_for(model, new)
    was_right = old_labels == label
    extends_class = bool(was_right.mean() >= RECOGNISED)
    cross_validated = cross_validate(model, label, new, extends_class)
    taught = teach(model, label, new, extends_class)
    if signal:
        taught = _with_known_type(taught, signal)
    taught = attrs.evolve(taught, name=str(out or model.name))
    result = Enrolment(
        model=taught,
        label=label,
        before=old_accuracies(model, model),
        after=old_accuracies(taught, model),
        new_before=Proportion.of(was_right),
        new_after=Proportion.of(cross_validated == label),
    )
    nearest = np.array(model.classes)[backbone_logits(new).argmax(axis=1)]
    flaws = [*_misses(label, cross_validated, nearest), *_losses(result)]
    flaws += _takeover(label, old_labels)
    serious = [flaw.text for flaw in flaws if flaw.is_serious]
    if serious and out is not None and not force:
        raise JamscopeError(f"{'; '.join(serious)}. No model is saved: pass --force to save it")
    for flaw in flaws:
        log.warning("warning: %s", flaw.text)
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
            f"and it takes {FEWEST_EXAMPLES}{causes}. Give it more recordings of {label}"
        )
    if causes:
        log.info("left out the examples whose label enrolling cannot change%s", causes)
    log.info("learning %s from %d examples", label, len(kept))
    return Activations.join(kept)


def _with_known_type(model: Model, signal: SignalType) -> Model:
    """So that `evaluate` simulates it as a known type."""
    pipeline = model.pipeline
    if signal.name in [known.name for known in pipeline.known]:
        return model
    unknown = tuple(other for other in pipeline.unknown if other.name != signal.name)
    return model.using(known=(*pipeline.known, signal), unknown=unknown)


def _misses(label: str, given: np.ndarray, nearest: np.ndarray) -> Iterator[Flaw]:
    share = float(np.mean(given == label))
    if share >= RECOGNISED:
        return
    taken_for = np.where(given == UNKNOWN, nearest, given)[given != label]
    [(rival, _)] = Counter(taken_for.tolist()).most_common(1)
    recognised = f"only {share:.0%} of its examples are recognised"
    if rival == label:
        yield Flaw(f"{label} needs more examples: {recognised}", share < LEAST_USEFUL)
    else:
        yield Flaw(f"{label} cannot be told from {rival} well: {recognised}", share < LEAST_USEFUL)


def _takeover(label: str, old_labels: np.ndarray) -> Iterator[Flaw]:
    """The new type may be a kind of an old one, or just the old one from a certain receiver."""
    [(old, count)] = Counter(old_labels.tolist()).most_common(1)
    if old not in (label, UNKNOWN) and count >= RECOGNISED * len(old_labels):
        text = f"the model calls these examples {old}, and any {old} like them will now be {label}"
        yield Flaw(text, is_serious=False)


def _losses(result: Enrolment) -> Iterator[Flaw]:
    for name, before in result.before.items():
        loss = (before.value or 0) - (result.after[name].value or 0)
        if loss > TOLERATED_LOSS:
            text = f"{result.label} cannot be told from {name} well"
            is_serious = loss > MOST_LOSS and round(loss * before.count) > CHANCE_LOSSES
            yield Flaw(f"{text}, which loses {100 * loss:.0f} points", is_serious)
