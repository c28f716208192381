"""Models on disk: a folder of JSON and safetensors, so that opening one never runs code."""

import hashlib
import json
import logging
import shutil
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from jamscope.config.config import Config
from jamscope.config.parser import Parser
from jamscope.data.writing import replacing
from jamscope.errors import JamscopeError, suggest
from jamscope.learning.activations import Activations
from jamscope.model.model import Model
from jamscope.protocols import Arrays

log = logging.getLogger(__name__)
FORMAT = 2  # format 1 is the same, with no gates
CARD = "model.json"
PARTS = ("weights", "fitting", "calibration")
FILES = (CARD, *(f"{part}.safetensors" for part in PARTS))
MEMORY, GATES = "inspector/", "gates/"  # how the names of arrays begin that lie among the weights
LATE = ("before", "after", "unknown")  # keys that look as if they could change after training
MAX_CARD_BYTES = 16 << 20


def shipped_models() -> dict[str, Path]:
    """By name, in the order in which they are tried on a file."""
    return {name: path for point in entry_points(group="jamscope.models") for name, path in point.load().items()}


def load(model: str | Path, config: Config | None = None) -> Model:
    """A shipped model by name, or the model in a folder."""
    shipped, folder = shipped_models(), Path(model)
    if (folder / CARD).is_file():
        if str(model) in shipped:
            log.warning("using the folder ./%s, not the shipped model of that name", model)
    elif str(model) in shipped:
        folder = shipped[str(model)]
    elif folder.exists():
        raise JamscopeError(f"{folder} is not a model: it has no {CARD}. `jamscope train` makes one")
    else:
        raise JamscopeError(f"{model} is neither a folder nor a shipped model; {suggest(str(model), shipped)}")
    return read(folder, str(model), config or Config())


def read(folder: Path, name: str, config: Config) -> Model:
    parser = Parser(config.registry)
    try:
        if (folder / CARD).stat().st_size > MAX_CARD_BYTES:
            raise ValueError(f"{CARD} is over {MAX_CARD_BYTES >> 20} MB")
        card = json.loads((folder / CARD).read_bytes())
        if card["format"] not in (1, FORMAT):
            raise JamscopeError(f"{folder} is in model format {card['format']}, past {FORMAT}: upgrade jamscope")
        if card["sha256"]["card"] != _digest(card):
            raise ValueError(f"{CARD} does not match its checksum; settings belong in engine.toml")
        weights, *sets = (_arrays(folder / f"{part}.safetensors", card["sha256"][part]) for part in PARTS)
        memories, caveat = _memories(weights), card["caveat"]
        gates = {key.removeprefix(GATES): weights.pop(key) for key in list(weights) if key.startswith(GATES)}
        vocabulary = card["targets"]
        fitting, calibration = map(_activations, sets)
        table = dict(card["pipeline"])
        own = config.own(card["name"])
        if decider := own.get("decider"):  # the stored one need not even be installed
            table["decider"] = decider.name
        pipeline = parser.pipeline(card["name"], table, f"{folder / CARD}: pipeline")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"{CARD} lacks {error}" if isinstance(error, KeyError) else error
        raise JamscopeError(f"the model {folder} is damaged ({cause}): restore it, or train it again") from error
    parser.problems.report()
    assert pipeline
    late = set(LATE) - ({"unknown"} if gates else set())  # enrolling takes a type out of those
    if changed := [key for key, value in own.items() if key in late and value != getattr(pipeline, key)]:
        log.warning("%s keeps its own %s: your engine.toml changes that only for training", name, " and ".join(changed))
    pipeline = attrs.evolve(pipeline, decider=decider or pipeline.decider)
    return Model(name, pipeline, vocabulary, weights, fitting, calibration, config, memories, caveat, gates=gates)


def check_free(folder: Path, force: bool) -> None:
    """Raises unless a model may be written here. Not even `force` replaces anything but a model."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        if not all((folder / name).is_file() for name in FILES):
            raise JamscopeError(f"{folder} exists and is not a model: choose another --out")
        if not force:
            raise JamscopeError(f"{folder} holds a model already: pass --force to replace it")
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder.resolve().parent).close()


def save(model: Model, out: str | Path, *, force: bool = False) -> None:
    """Writes the model beside `out` and then renames it, so that a failure leaves what was there."""
    check_free(Path(out), force)
    folder = Path(out).resolve()
    learnt = {f"{MEMORY}{name}/{key}": each for name, arrays in model.memories.items() for key, each in arrays.items()}
    learnt |= {GATES + key: each for key, each in model.gates.items()}
    arrays = (model.weights | learnt, _flat(model.fitting), _flat(model.calibration))
    blobs = {
        part: safetensors.numpy.save({key: np.asarray(value, order="C") for key, value in each.items()})
        for part, each in zip(PARTS, arrays, strict=True)
    }
    card = {
        "format": FORMAT,
        "name": model.pipeline.name,
        "seed": model.config.engine.seed,
        "targets": model.vocabulary,
        "caveat": model.caveat,
        "pipeline": model.pipeline.table(),
    }
    card["sha256"] = {"card": _digest(card)} | {part: hashlib.sha256(blob).hexdigest() for part, blob in blobs.items()}
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        if folder.exists():  # the user's other files in it stay
            shutil.copytree(folder, new, symlinks=True, ignore=lambda at, _: FILES if Path(at) == folder else ())
        new.mkdir(exist_ok=True)
        text = (json.dumps(card, indent=1, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")
        for name, blob in reversed(list(zip(FILES, [text, *blobs.values()], strict=True))):  # the card makes it a model
            with replacing(new / name) as file:
                file.write(blob)
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)


def _digest(card: dict[str, Any]) -> str:
    """Of the card's values, so that line ends and spacing may change."""
    values = {key: value for key, value in card.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def _arrays(path: Path, digest: str) -> Arrays:
    blob = path.read_bytes()
    if hashlib.sha256(blob).hexdigest() != digest:
        raise ValueError(f"{path.name} does not match its checksum")
    try:
        return safetensors.numpy.load(blob)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path.name}: {error}") from error


def _memories(weights: Arrays) -> dict[str, Arrays]:
    """Takes the inspectors' arrays out of the weights."""
    memories: dict[str, Arrays] = {}
    for key in [key for key in weights if key.startswith(MEMORY)]:
        name, _, part = key.removeprefix(MEMORY).partition("/")
        memories.setdefault(name, {})[part] = weights.pop(key)
    return memories


def _flat(activations: Activations) -> Arrays:
    """Half precision is ample for deciders, unless a backbone's values are past its range."""
    fits = np.abs(activations.embedding).max() < np.finfo(np.float16).max
    heads = {f"logits.{target}": logits for target, logits in activations.heads.items()}
    embedding = activations.embedding.astype(np.float16 if fits else np.float32)
    return {"embedding": embedding, "labels": activations.labels.astype(np.int32), **heads}


def _activations(arrays: Arrays) -> Activations:
    heads = {key.removeprefix("logits."): value for key, value in arrays.items() if key.startswith("logits.")}
    return Activations(arrays["embedding"].astype(np.float32), heads, arrays["labels"])
