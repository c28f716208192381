"""What it takes to repeat a result: the command, the seeds, the settings and the versions."""

import hashlib
import platform
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import attrs

from jamscope.config.config import AUTO, AUTO_TRAINER, FILE_NAME, Config
from jamscope.config.parser import as_table
from jamscope.contracts.pipeline import Pipeline
from jamscope.model.model import Model
from jamscope.model.store import serialise
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.source_code import code_checksum

# Their arithmetic is in every figure.
PACKAGES = ("jamscope", "numpy", "numba", "scipy", "scikit-learn")


@attrs.frozen
class Provenance:
    """`settings` are as in engine.toml, with every default filled in.

    Code and a model have a SHA-256 checksum for their version.
    """

    command: str
    seeds: Sequence[int]
    versions: Mapping[str, str]
    settings: Mapping[str, Any]


def command_line(
    words: Sequence[str], flags: Mapping[str, Any], options: ReadOptions, config: Config
) -> str:
    """A flag whose value is None is left out, and one whose value is a list is repeated."""
    all_flags = {
        **flags,
        **read_flags(options),
        "config": None if config.path == Path(FILE_NAME) else config.path,
        "plugin": [_short_name(file) for file in _plugin_files(config)],
    }
    line = ["jamscope", *words]
    for flag, given in all_flags.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                line += [f"--{flag}", str(value)]
    return shlex.join(line)


def read_flags(options: ReadOptions) -> dict[str, Any]:
    return {
        "rate": options.rate,
        "format": options.format,
        "channel": options.channel,
        "variable": options.variable,
        "examples": options.examples,
        "columns": [f"{heading}={meaning}" for heading, meaning in options.columns.items()],
    }


def settings_in(config: Config, pipeline: Pipeline) -> dict[str, Any]:
    return {"engine": attrs.asdict(config.engine), "pipelines": {pipeline.name: as_table(pipeline)}}


def versions(config: Config, model: Model | None = None) -> dict[str, str]:
    """Of Python, the packages that compute, every plugin, and the model."""
    found = package_versions(config)
    components = config.registry.all()
    for source in sorted({component.source for component in components}):
        own_code = code_checksum(own for own in components if own.source == source)
        if Path(source).is_absolute():
            found[_short_name(Path(source))] = own_code
        else:
            found |= {source: version(source), f"{source}'s code": own_code}
    if model:
        found[f"model {model.name}"] = checksum(model)
    return found


def package_versions(config: Config) -> dict[str, str]:
    found = {"python": platform.python_version()}
    backend = config.engine.backend
    for package in (*PACKAGES, AUTO_TRAINER if backend == AUTO else backend):
        with suppress(PackageNotFoundError):  # a backend need not be named after its package
            found[package] = version(package)
    return found


def checksum(model: Model) -> str:
    """Of all that it has learnt."""
    digest = hashlib.sha256("\n".join(model.classes).encode())
    stored_sets = {"fitting": model.fitting.embedding, "calibration": model.calibration.embedding}
    for arrays in (
        model.weights,
        model.adapter,
        model.gates,
        stored_sets,
        *model.inspector_states.values(),
    ):
        digest.update(serialise(arrays))
    return digest.hexdigest()


def _plugin_files(config: Config) -> list[Path]:
    sources = dict.fromkeys(Path(component.source) for component in config.registry.all())
    return [source for source in sources if source.is_absolute()]


def _short_name(file: Path) -> str:
    """The registry has made the path absolute, which would show the user's folders."""
    return str(file.relative_to(Path.cwd())) if file.is_relative_to(Path.cwd()) else file.name
