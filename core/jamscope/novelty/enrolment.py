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
from jamscope.evaluation.metrics import Share
from jamscope.iq.events import NOISE_FLOOR
from jamscope.learning.activations import Activations
from jamscope.learning.gates import OWN, fit_gates, own_logits, through
from jamscope.model.model import Model
from jamscope.model.store import check_free, save
from jamscope.protocols import Example, Recording

log = logging.getLogger(__name__)
SIMULATED, FEWEST, MOST = 300, 8, 1000  # examples
ENOUGH_TO_SPARE = 60  # with fewer, all are fitted on, and deciders standardise the new class by cross-validation
FOLDS, SURE = 4, 0.8


@attrs.frozen(eq=False)
class Enrolment:
    """The new model, and the share of each label's examples that are right `before` and `after`.

    For the old labels, those are the stored calibration examples. For `label`'s new ones, it is by cross-validation.
    """

    model: Model
    label: str
    before: dict[str, Share]
    after: dict[str, Share]
    new_before: Share
    new_after: Share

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
        examples = draw(
            model.pipeline.scenario.plan(
                "train", [signal := _signal(model, label)], model.config.engine.seed, SIMULATED
            ),
            "simulating",
        )
    new = _activations(model, label, examples)
    given = _labels(model, new)
    taught = _taught(model, label, new, joins=np.mean(given == label) >= SURE)
    folds = np.array_split(np.arange(len(new)), FOLDS)
    crossed = [
        _labels(
            _taught(model, label, new[np.delete(np.arange(len(new)), held)], np.mean(given == label) >= SURE), new[held]
        )
        for held in folds
    ]
    shares = Share.of(given == label), Share.of(np.concatenate(crossed) == label)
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
    """Those that the file gives this label, or else calls unknown, or else its only label; without any, all of it."""
    marked = [
        each
        for each in (*recording.labelled, *getattr(recording, "predicted", ()))
        if each[1] not in (CLEAR, NOISE_FLOOR)
    ]
    if not (names := sorted({name for _, name in marked})):
        return [range(len(recording))]
    if not (
        wanted := next((each for each in (label, UNKNOWN) if each in names), names[0] if len(names) == 1 else None)
    ):
        raise JamscopeError(f"{recording.name} has several labels, {', '.join(names[:10])}: label the examples {label}")
    return [span for span, name in marked if name == wanted]


def _activations(model: Model, label: str, examples: Iterator[Example]) -> Activations:
    """Of those that reach the network, thinned evenly where there are too many."""
    kept, step = list[Activations](), 1
    for at, each in enumerate(verdict.activations for verdict in model.judge(examples) if verdict.activations):
        if at % step == 0:
            kept.append(each)
        if len(kept) == MOST:
            kept, step = kept[::2], 2 * step
    if len(kept) < FEWEST:
        raise JamscopeError(
            f"there are {len(kept)} examples of {label} that are not {CLEAR}, and it takes {FEWEST}: 20 is a good start"
        )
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


def _fares(model: Model, old: Model) -> dict[str, Share]:
    """An enrolled label that had no example to spare is judged on those that it was fitted on."""
    stored = Activations.join([old.calibration, old.fitting[~np.isin(old.fitting.labels, old.calibration.labels)]])
    truth, given = np.array(old.classes)[stored.labels], _labels(model, stored)
    return {name: Share.of(given[truth == name] == name) for name in old.labels}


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
    for name, before in result.before.items():
        if (lost := (before.value or 0) - (result.after[name].value or 0)) > 0.05:
            log.warning("warning: %s cannot be told from %s well, which loses %.0f points", label, name, 100 * lost)
