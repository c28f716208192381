"""What a bench has finished, kept in a folder so that a long one resumes: models, and rows.

Each is filed under a checksum of its settings, its examples and its code.
"""

import hashlib
import json
import logging
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from jamscope.config.config import Config
from jamscope.config.parser import as_table
from jamscope.contracts.data import Recording
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.labelled import LabelledSpan
from jamscope.io.writing import creating, staging
from jamscope.model import store
from jamscope.model.model import Model
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.bench.row import Measures
from jamscope.workflows.metrics import Embeddings, Evaluation, Proportion
from jamscope.workflows.provenance import package_versions, read_flags
from jamscope.workflows.source_code import code_checksum

log = logging.getLogger(__name__)
KEY_LENGTH = 24  # hexadecimal digits: no two entries share 96 bits by chance
ALWAYS_USED = ("reader", "backend")  # kinds of component that no pipeline names
FOR_EACH_EXAMPLE = ("truth", "given", "scores", "nearest")


@attrs.frozen
class Journal:
    """Without a `folder`, it keeps nothing. An entry that is damaged is made again."""

    folder: Path | None = None

    def model(self, key: str, pipeline: Pipeline, config: Config) -> Model | None:
        if self.folder is None or not (self.folder / key).exists():
            return None
        try:
            model = store.read(self.folder / key, pipeline.name, config.without_pipelines())
        except JamscopeError as error:
            log.warning("%s", error)
            return None
        return attrs.evolve(model, pipeline=pipeline, config=config)

    def keep_model(self, key: str, model: Model) -> None:
        if self.folder:
            store.save(model, self.folder / key, force=True)

    def measures(self, key: str) -> Measures | None:
        if self.folder is None or not (path := self.folder / f"{key}.safetensors").exists():
            return None
        try:
            with safetensors.safe_open(path, "numpy") as file:
                arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
                return _as_measures(json.loads(file.metadata()["measures"]), arrays)
        except (*store.DAMAGE, safetensors.SafetensorError):
            log.warning("%s is damaged, so its row is measured again", path)
            return None

    def keep_measures(self, key: str, measures: Measures) -> None:
        if self.folder is None:
            return
        name = f"{key}.safetensors"
        with staging(self.folder, replacing=[name]) as draft, creating(draft / name) as file:
            file.write(_serialise(measures))


def key_of(*facts: Any) -> str:
    """The facts are plain values, as in JSON."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


def pipeline_key(pipeline: Pipeline, config: Config) -> str:
    """It changes with any setting, and with the code of jamscope or of a plugin that is used."""
    used = [
        component
        for component in config.registry.all()
        if component.kind in ALWAYS_USED or pipeline.find(component.kind, component.name)
    ]
    engine = attrs.asdict(config.engine)
    return key_of(as_table(pipeline), engine, package_versions(config), code_checksum(used))


def data_key(spans: Sequence[LabelledSpan], options: ReadOptions) -> str:
    """Of the labels, how the files are read, and each one's size and time of change."""
    labelled = [(own.label, own.span.start, own.span.stop, _stamp(own.recording)) for own in spans]
    return key_of(labelled, read_flags(options))


def _stamp(recording: Recording) -> Any:
    """A stream is never the same twice."""
    paths = [Path(recording.name), *([recording.sigmf.data] if recording.sigmf else [])]
    stats = [path.stat() for path in paths if path.is_file()]
    return recording.name, [(stat.st_size, stat.st_mtime_ns) for stat in stats] or uuid.uuid4().hex


def _serialise(measures: Measures) -> bytes:
    """The embeddings are arrays, and all else is JSON in the file's header."""
    card = attrs.asdict(measures, filter=lambda field, _: field.name != "embeddings")
    embeddings = measures.evaluation and measures.evaluation.embeddings
    text = json.dumps(card, default=lambda array: array.tolist())
    return safetensors.numpy.save(embeddings._asdict() if embeddings else {}, {"measures": text})


def _as_measures(card: dict[str, Any], arrays: dict[str, np.ndarray]) -> Measures:
    evaluation = None
    if fields := card["evaluation"]:
        fields |= {name: np.array(fields[name]) for name in FOR_EACH_EXAMPLE}
        fields["further"] = _as_proportions(fields["further"])
        evaluation = Evaluation(**fields, embeddings=Embeddings(**arrays) if arrays else None)
    return Measures(evaluation, _as_proportions(card["shares"]), card["facts"])


def _as_proportions(counts: dict[str, dict[str, int]]) -> dict[str, Proportion]:
    return {name: Proportion(**fields) for name, fields in counts.items()}
