"""One more type for a trained model, from its stored activations: no training data, and no change to the backbone."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs
import numpy as np

from jamscope.config.pipeline import CLEAR, UNKNOWN, SignalType
from jamscope.data.files import ReadOptions
from jamscope.data.labelled import Labelled, find_recordings, read_all
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError
from jamscope.evaluation.metrics import Proportion
from jamscope.iq.events import NOISE_FLOOR
from jamscope.learning.activations import Activations
from jamscope.learning.gates import OWN, fit_gates, own_logits, through
from jamscope.model.model import Model
from jamscope.model.store import check_free, save
from jamscope.protocols import Example, Recording

log = logging.getLogger(__name__)
SIMULATED, FEWEST, MOST = 300, 10, 1000  # examples
ENOUGH_TO_SPARE = 60  # with fewer, all are fitted on, and deciders standardise the new class by cross-validation
FOLDS, SURE = 4, 0.8


@attrs.frozen(eq=False)
class Enrolment:
    """The new model, and the share of each label's examples that are right `before` and `after`.

    For the old labels, those are the stored calibration examples. For `label`'s new ones, it is by cross-validation.
    """

    model: Model
    label: str
    before: dict[str, Proportion]
    after: dict[str, Proportion]
    new_before: Proportion
    new_after: Proportion

    def rows(self) -> list[list[str]]:
        old = [[name, str(share), str(self.after[name])] for name, share in self.before.items()]
        return [*old, [f"{self.label} (the new examples)", str(self.new_before), str(self.new_after)]]


def enroll(
    model: Model,
    label: str,
    files: Sequence[str | Path] = (),
    out: str | Path | None = None,
    *,
    options: ReadOptions = ReadOptions(),
    force: bool = False,
) -> Enrolment:
    """Teaches `label` from the recordings in these files or folders, or else from the generator of that name."""
    label = unicodedata.normalize("NFC", label.strip())
    if label in ("", CLEAR, UNKNOWN, NOISE_FLOOR):
        raise JamscopeError(f"{label!r} cannot be a type's name: choose another")
    if twin := next((each for each in model.labels if each != label and each.casefold() == label.casefold()), None):
        raise JamscopeError(f"the model has {twin} already: write it so to add examples, or choose another name")
    if out is not None:
        check_free(Path(out), force)
    signal = next((each for each in model.pipeline.unknown if each.name == label), None)
    if files:
        examples = _recorded(model, label, files, options)
    else:
        signal, seed = _signal(model, label), model.config.engine.seed
        examples = draw(model.pipeline.scenario.plan("train", [signal], seed, SIMULATED), "simulating")
    new = _activations(model, label, examples)
    right = _labels(model, new) == label
    joins, rows = bool(right.mean() >= SURE), np.arange(len(new))
    taught = _taught(model, label, new, joins)
    folds = np.array_split(rows, FOLDS)
    crossed = [_labels(_taught(model, label, new[np.delete(rows, held)], joins), new[held]) for held in folds]
    shares = Proportion.of(right), Proportion.of(np.concatenate(crossed) == label)
    if signal and label not in [each.name for each in model.pipeline.known]:
        unknown = tuple(each for each in model.pipeline.unknown if each.name != label)
        taught = attrs.evolve(
            taught, pipeline=attrs.evolve(model.pipeline, known=(*model.pipeline.known, signal), unknown=unknown)
        )
    taught = attrs.evolve(taught, name=str(out or model.name))
    result = Enrolment(taught, label, _fares(model, model), _fares(taught, model), *shares)
    _warn(result, np.concatenate(crossed), np.array(model.classes)[own_logits(new).argmax(axis=1)])
    if out is not None:
        save(taught, out, force=force)
    return result


def _signal(model: Model, label: str) -> SignalType:
    if not all(model.config.registry.has("generator", part.strip()) for part in label.split("+")):
        raise JamscopeError(f"no generator is called {label}: name recordings of it, or load one with --plugin FILE")
    types = model.config.types([label], model.pipeline)
    if label not in [each.name for each in model.pipeline.scenario.taught([*types, *model.pipeline.known])]:
        raise JamscopeError(f"{model.name}'s labels are not the names of generators: enroll {label} from files")
    return types[0]


def _recorded(model: Model, label: str, files: Sequence[str | Path], options: ReadOptions) -> Iterator[Example]:
    scenario = model.pipeline.scenario
    found = find_recordings(map(Path, files), scenario, options, model.config.registry)
    return read_all([Labelled(each, span, label) for _, each in found for span in _spans(each, label)], scenario)


def _spans(recording: Recording, label: str) -> list[range]:
    """Those that the file gives this label, or else calls unknown; without any labels, all of it.

    The user's own labels come before jamscope's predictions, and their only one will do, such as a group's.
    """
    own = [each for each in recording.labelled if each[1] != CLEAR]
    if not (marked := own or getattr(recording, "predicted", [])):
        return [range(len(recording))]
    names = sorted({name for _, name in marked})
    wanted = next((each for each in (label, UNKNOWN) if each in names), None)
    if own and not wanted and len(names) > 1:
        raise JamscopeError(f"{recording.name} has several labels, {', '.join(names[:10])}: label the examples {label}")
    if not (own or wanted):
        log.warning("%s is annotated as %s, and is left out", recording.name, ", ".join(names[:10]))
    return [span for span, name in marked if name == wanted or (own and not wanted)]


def _activations(model: Model, label: str, examples: Iterator[Example]) -> Activations:
    """Of those that the decider settles, thinned evenly where there are too many."""
    kept, step, seen, elsewhere = list[Activations](), 1, 0, Counter[str]()
    for verdict in model.judge(examples):
        if not verdict.activations or (verdict.source != verdict.decider and verdict.label != label):
            elsewhere[f"{verdict.source} calls %d {verdict.label}"] += 1
            continue
        if (seen := seen + 1) % step == 0:
            kept.append(verdict.activations)
        if len(kept) == MOST:
            kept, step = kept[::2], 2 * step
    causes = "".join(f"; {text.replace('%d', str(count), 1)}" for text, count in elsewhere.most_common(3))
    if len(kept) < FEWEST:
        raise JamscopeError(
            f"{label} has {len(kept)} examples that enrolling can change, and it takes {FEWEST}{causes}"
        )
    if causes:
        log.info("left out what the decider does not settle%s", causes)
    log.info("learning %s from %d examples", label, len(kept))
    return Activations.join(kept)


def _taught(model: Model, label: str, new: Activations, joins: bool) -> Model:
    """Examples of an old label that the model gets wrong become a second class of that name, with its own spread."""
    classes, built_in = list(model.classes), own_logits(new).shape[1]
    if label not in classes[0 if joins else built_in :]:
        classes.append(label)
    number = max(at for at, name in enumerate(classes) if name == label)
    numbers = np.full(len(new), number)
    if label in classes[:built_in]:
        right = own_logits(new).argmax(axis=1) == classes.index(label)
        numbers[right & joins & (new.nearest < built_in)] = classes.index(label)
    new = attrs.evolve(new, labels=numbers)
    spared = np.arange(len(new)) >= (len(new) * 3 // 4 if len(new) >= ENOUGH_TO_SPARE else len(new))
    sets = [
        Activations.join([_bare(old), _bare(added)])
        for old, added in ((model.fitting, new[~spared]), (model.calibration, new[spared]))
    ]
    gates = fit_gates(sets[0]) if len(classes) > built_in else {}
    fitting, calibration = (through(gates, each) for each in sets)
    return attrs.evolve(
        model, vocabulary=model.vocabulary | {"label": classes}, gates=gates, fitting=fitting, calibration=calibration
    )


def _bare(activations: Activations) -> Activations:
    heads = {name: logits for name, logits in activations.heads.items() if name != OWN}
    return attrs.evolve(activations, heads=heads | {"label": own_logits(activations)})


def _labels(model: Model, activations: Activations) -> np.ndarray:
    decision = model.pipeline.decider.apply(model.decider_state, through(model.gates, activations))
    return np.where(decision.unknown, UNKNOWN, np.array(model.classes)[decision.nearest])


def _fares(model: Model, old: Model) -> dict[str, Proportion]:
    """An enrolled label that had no example to spare is judged on those that it was fitted on."""
    stored = Activations.join([old.calibration, old.fitting[~np.isin(old.fitting.labels, old.calibration.labels)]])
    truth, given = np.array(old.classes)[stored.labels], _labels(model, stored)
    return {name: Proportion.of(given[truth == name] == name) for name in old.labels}


def _warn(result: Enrolment, crossed: np.ndarray, nearest: np.ndarray) -> None:
    label = result.label
    if (share := np.mean(crossed == label)) < SURE:
        taken = Counter(np.where(crossed == UNKNOWN, nearest, crossed)[crossed != label].tolist())
        if (rival := taken.most_common(1)[0][0]) != label:
            log.warning(
                "warning: %s cannot be told from %s well: only %.0f%% of its examples are recognised",
                label,
                rival,
                100 * share,
            )
        else:
            log.warning("warning: only %.0f%% of the new examples of %s are recognised: add more", 100 * share, label)
    for name, before in result.before.items():
        if (lost := (before.value or 0) - (result.after[name].value or 0)) > 0.05:
            log.warning("warning: %s cannot be told from %s well, which loses %.0f points", label, name, 100 * lost)
