"""Models on disk: a folder of JSON and safetensors, so that opening one never runs code."""

import hashlib
import json
import logging
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from jamscope.config.config import Config, Overrides
from jamscope.config.parser import Parser, as_entry, as_table
from jamscope.config.upgrade import move_detector
from jamscope.io.writing import (
    DRAFT_PREFIX,
    check_replaceable,
    check_writable,
    creating,
    staging,
)
from jamscope.model.model import Model
from jamscope.types.activations import Activations
from jamscope.types.arrays import Arrays, add_prefix, split_by_prefix
from jamscope.types.errors import JamscopeError, suggest

log = logging.getLogger(__name__)
# Format 1 has no gates. Formats 1 and 2 name no detector and no trackers: see config/upgrade.py.
FORMAT = 3
CARD = "model.json"
PARTS = ("weights", "fitting", "calibration")
FILES = (CARD, *(f"{part}.safetensors" for part in PARTS))
# These begin the names of other arrays that are stored among the weights.
INSPECTOR_PREFIX, GATES_PREFIX, ADAPTER_PREFIX = "inspector/", "gates/", "adapter/"
LOGITS_PREFIX = "logits."
# These need training again. A detector is among them only where an older `before` implies it.
LEARNT_KEYS = ("before", "detector", "transforms", "backbone", "after")
MAX_CARD_BYTES = 16 << 20  # a thousand times a usual one
DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


def shipped_models() -> dict[str, Path]:
    """By name, in the order in which they are tried on a file."""
    models: dict[str, Path] = {}
    for point in entry_points(group="jamscope.models"):
        models |= point.load()
    return models


def shipped_model(name: str, config: Config) -> Model | None:
    """As it is shipped, whatever the user's file says about its pipeline."""
    folder = shipped_models().get(name)
    if folder is None:
        return None
    return attrs.evolve(read(folder, name, config.without_pipelines()), config=config)


def load(model: str | Path, config: Config | None = None) -> Model:
    """Opens a shipped model by its name, or the model in a folder."""
    name = str(model)
    folder = Path(model)
    shipped = shipped_models()
    if (folder / CARD).is_file():
        if name in shipped:
            log.warning("using the folder ./%s, not the shipped model of that name", name)
    elif name in shipped:
        folder = shipped[name]
    elif folder.exists():
        raise JamscopeError(
            f"{folder} is not a model: it has no {CARD}. `jamscope train` makes one"
        )
    else:
        hint = suggest(name, shipped)
        raise JamscopeError(f"{name} is neither a folder nor a shipped model; {hint}")
    return read(folder, name, config or Config())


def read(folder: Path, name: str, config: Config, with_notes: bool = True) -> Model:
    """The notes say what the config changes in it."""
    parser = Parser(config.registry)
    try:
        card = _read_card(folder)
        weights, *sets = (_read_arrays(folder, part, card) for part in PARTS)
        fitting, calibration = map(_as_activations, sets)
        vocabulary, caveat = card["targets"], card["caveat"]
        pipeline_name, stored = str(card["name"]), move_detector(card["pipeline"])
    except DAMAGE as error:
        cause = f"{CARD} lacks {error}" if isinstance(error, KeyError) else error
        raise JamscopeError(
            f"the model {folder} is damaged ({cause}): restore it, or train it again"
        ) from error
    overrides = config.overrides(pipeline_name)
    # A stored component that the user's file replaces need not even be installed.
    table = stored | overrides.swapped
    pipeline = parser.pipeline(pipeline_name, table, f"{folder / CARD}: pipeline")
    parser.problems.report()
    assert pipeline
    inspectors, weights = split_by_prefix(INSPECTOR_PREFIX, weights)
    gates, weights = split_by_prefix(GATES_PREFIX, weights)
    adapter, weights = split_by_prefix(ADAPTER_PREFIX, weights)
    model = Model(
        name=name,
        pipeline=pipeline,
        vocabulary=vocabulary,
        weights=weights,
        fitting=fitting,
        calibration=calibration,
        config=config,
        inspector_states=_by_inspector(inspectors),
        caveat=caveat,
        adapter=adapter,
        gates=gates,
    )
    if with_notes:
        _note_overrides(overrides, stored, model)
    return model


def _by_inspector(arrays: Arrays) -> dict[str, Arrays]:
    states: dict[str, Arrays] = {}
    for key, array in arrays.items():
        inspector, _, array_name = key.partition("/")
        states.setdefault(inspector, {})[array_name] = array
    return states


def check_free(folder: Path, force: bool) -> None:
    """Raises unless a model may be written here. Not even `force` replaces anything but a model."""
    if folder.exists() and not _is_empty(folder):
        if not all((folder / name).is_file() for name in FILES):
            raise JamscopeError(f"{folder} exists and is not a model: choose another --out")
        if folder.is_symlink():
            raise JamscopeError(f"{folder} is a link to a model: name the folder that you mean")
        if not force:
            raise JamscopeError(f"{folder} holds a model already: pass --force to replace it")
        for name in FILES:
            check_replaceable(folder / name)
    check_writable(folder)


def save(model: Model, out: str | Path, *, force: bool = False) -> None:
    """Writes a model in the folder `out`.

    A failure leaves what was there. The user's other files in the folder stay.
    """
    check_free(Path(out), force)
    weights = dict(model.weights)
    for inspector, state in model.inspector_states.items():
        weights |= add_prefix(f"{INSPECTOR_PREFIX}{inspector}/", state)
    weights |= add_prefix(GATES_PREFIX, model.gates) | add_prefix(ADAPTER_PREFIX, model.adapter)
    contents = (weights, _as_arrays(model.fitting), _as_arrays(model.calibration))
    card = {
        "format": FORMAT,
        "name": model.pipeline.name,
        "seed": model.seed,
        "targets": model.vocabulary,
        "caveat": model.caveat,
        "pipeline": as_table(model.pipeline),
    }
    checksums = {"card": _card_checksum(card)}
    with staging(Path(out), replacing=FILES) as draft:
        for part, arrays in zip(PARTS, contents, strict=True):
            blob = serialise(arrays)
            checksums[part] = hashlib.sha256(blob).hexdigest()
            with creating(draft / f"{part}.safetensors") as file:
                file.write(blob)
        text = json.dumps(card | {"sha256": checksums}, indent=1, ensure_ascii=False) + "\n"
        with creating(draft / CARD) as file:
            file.write(text.encode("utf-8", "backslashreplace"))


def serialise(arrays: Arrays) -> bytes:
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous)


def _is_empty(folder: Path) -> bool:
    """But for the draft of a run that was killed."""
    return folder.is_dir() and all(path.name.startswith(DRAFT_PREFIX) for path in folder.iterdir())


def _read_card(folder: Path) -> dict[str, Any]:
    if (folder / CARD).stat().st_size > MAX_CARD_BYTES:
        raise ValueError(f"{CARD} is over {MAX_CARD_BYTES >> 20} MB")
    card = json.loads((folder / CARD).read_bytes())
    if card["format"] not in range(1, FORMAT + 1):
        raise JamscopeError(
            f"{folder} is in model format {card['format']}, past {FORMAT}: upgrade jamscope"
        )
    if card["sha256"]["card"] != _card_checksum(card):
        raise ValueError(f"{CARD} does not match its checksum; settings belong in engine.toml")
    return card


def _card_checksum(card: dict[str, Any]) -> str:
    """Of the card's values, so that line ends and spacing may change."""
    values = {key: value for key, value in card.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _read_arrays(folder: Path, part: str, card: dict[str, Any]) -> Arrays:
    path = folder / f"{part}.safetensors"
    blob = path.read_bytes()
    if hashlib.sha256(blob).hexdigest() != card["sha256"][part]:
        raise ValueError(f"{path.name} does not match its checksum")
    try:
        return safetensors.numpy.load(blob)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path.name}: {error}") from error


def as_stored(model: Model) -> Model:
    """With its activations rounded as `save` does, so that it gives the saved model's verdicts."""
    fitting = _as_activations(_as_arrays(model.fitting))
    calibration = _as_activations(_as_arrays(model.calibration))
    return attrs.evolve(model, fitting=fitting, calibration=calibration)


def _as_arrays(activations: Activations) -> Arrays:
    """Half precision is ample for deciders, unless a backbone's values are past its range."""
    fits_half = np.abs(activations.embedding).max() < np.finfo(np.float16).max
    embedding = activations.embedding.astype(np.float16 if fits_half else np.float32)
    heads = add_prefix(LOGITS_PREFIX, activations.heads)
    return {"embedding": embedding, "labels": activations.labels.astype(np.int32), **heads}


def _as_activations(arrays: Arrays) -> Activations:
    heads = split_by_prefix(LOGITS_PREFIX, arrays).prefixed
    return Activations(arrays["embedding"].astype(np.float32), heads, arrays["labels"])


def _note_overrides(overrides: Overrides, stored: dict[str, Any], model: Model) -> None:
    """Says what the user's file changes in the `stored` table, and what it cannot change."""
    if not (overrides.swapped or overrides.for_training):
        return
    path = model.config.path
    in_use = as_table(model.pipeline)
    for key in overrides.swapped:
        own = _filled_in(stored, key, model.config)
        if _names(in_use[key]) != _names(own):
            log.info("%s sets %s's %s to %s", path, model.name, key, _names(in_use[key]))
        elif in_use[key] != own:
            log.info("%s changes the settings of %s's %s, %s", path, model.name, key, _names(own))

    wanted = attrs.evolve(model.pipeline, **overrides.for_training)
    wanted_table = as_table(wanted)
    kept = [key for key in LEARNT_KEYS if wanted_table[key] != in_use[key]]
    if wanted.segmenter != model.pipeline.segmenter:
        kept.append("windows")
    if kept:
        message = "%s keeps its own %s: %s changes that only for training"
        log.warning(message, model.name, " and ".join(kept), path)


def _filled_in(stored: dict[str, Any], key: str, config: Config) -> Any:
    """A stored entry with today's defaults. It is None if its component is not installed."""
    parser = Parser(config.registry)
    components = parser.components({key: stored[key]} if key in stored else {}, key)
    return None if parser.problems else as_entry(components.get(key))


def _names(entry: Any) -> str:
    if isinstance(entry, list):
        return ", ".join(map(_names, entry)) or "none"
    return str(entry["use"]) if entry else "none"
