"""engine.toml: the user's file, laid over the shipped one."""

import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import attrs

from jamscope.config.parser import Parser
from jamscope.config.pipeline import Pipeline, SignalType
from jamscope.config.settings import setting, structure
from jamscope.errors import ConfigError, JamscopeError, suggest
from jamscope.protocols import Backbone, Backend
from jamscope.registry import Registry

FILE_NAME = "engine.toml"
MAX_BYTES = 1 << 20


@attrs.frozen
class Engine:
    """The [engine] table."""

    backend: str
    device: Literal["auto", "cpu", "cuda"]
    seed: int = setting(0, at_least=0)


def shipped_text() -> str:
    """A wheel holds the file inside the package; a checkout holds it at the top."""
    packaged = files("jamscope") / FILE_NAME
    return (packaged if packaged.is_file() else Path(__file__).parents[3] / FILE_NAME).read_text("utf-8")


def init(folder: str | Path = ".", *, force: bool = False) -> Path:
    """Writes the shipped engine.toml in `folder`, to edit."""
    path = Path(folder) / FILE_NAME
    if path.exists() and not force:
        raise JamscopeError(f"{path} exists already: pass --force to replace it")
    path.write_text(shipped_text(), "utf-8")
    return path


class Config:
    """The plugins and settings in force. `file` defaults to ./engine.toml, where there is one.

    Every way of using it checks the whole file first, and reports all that is wrong at once.
    """

    def __init__(self, file: str | Path | None = None, plugins: Iterable[str | Path] = ()) -> None:
        self.registry = Registry(plugins)
        self._path = Path(file or FILE_NAME)
        self._shipped = tomllib.loads(shipped_text())
        self._user = _read(self._path) if file or self._path.exists() else {}

    @property
    def engine(self) -> Engine:
        parser = Parser(self.registry)
        engine = self._engine(parser)
        parser.problems.report()
        assert engine
        return engine

    @property
    def pipelines(self) -> list[str]:
        return list(self._tables())

    def backend(self, backbone: Backbone, name: str | None = None) -> Backend:
        """The backend of this name, or else the chosen one, on the chosen device, if the backbone runs on it."""
        engine = attrs.evolve(self.engine, backend=name or self.engine.backend)
        if backbone.backends and engine.backend not in backbone.backends:
            raise ConfigError(
                f"the backbone {backbone.name} does not run on {engine.backend}: "
                f"set engine.backend to {' or '.join(backbone.backends)}"
            )
        backend: Backend = self.registry.get("backend", engine.backend)()
        return backend.on(engine.device)

    def pipeline(self, name: str, *, simulated: bool = True) -> Pipeline:
        """The pipeline of this name. Unless `simulated` is false, its generators must be loaded."""
        parser = self._check()
        tables = self._tables()
        if name not in tables:
            raise ConfigError(*parser.problems, f"no pipeline is called {name}; {suggest(name, tables)}")
        parts = Parser(self.registry).parts(tables[name], self._place(f"pipelines.{name}"))
        if simulated:
            parser.require([*parts.get("known", ()), *parts.get("unknown", ())])
        parser.problems.report()
        return Pipeline(name=name, **parts)

    def own(self, pipeline: str) -> dict[str, Any]:
        """The keys that the user's file sets for this pipeline, as components."""
        parser = self._check(stored=pipeline)
        parser.problems.report()
        parts = parser.parts(self._tables().get(pipeline, {}), pipeline)
        return {key: parts[key] for key in self._user.get("pipelines", {}).get(pipeline, {})}

    def types(self, names: Sequence[str], pipeline: Pipeline) -> tuple[SignalType, ...]:
        """Types by name, with the settings that the pipeline gives them."""
        parser = Parser(self.registry)
        types = parser.types(list(names), "--types", [*pipeline.known, *pipeline.taught, *pipeline.unknown])
        parser.require(types)
        parser.problems.report()
        return types

    def _check(self, stored: str | None = None) -> Parser:
        """Only the pipeline `stored` in a model may be incomplete; in any other, that is a typo."""
        parser = Parser(self.registry)
        for key, value in self._user.items():
            if key not in self._shipped:
                parser.problems.add(self._place(key), f"no such table; {suggest(key, self._shipped)}")
            elif not isinstance(value, dict):
                raise ConfigError(f"{self._place(key)}: must be a table, written [{key}]")
        self._engine(parser)
        for name, table in self._tables().items():
            place = self._place(f"pipelines.{name}")
            if name == stored:
                parser.parts(table, place)
            else:
                shipped = self._shipped["pipelines"]
                hint = "" if name in shipped else f"; to change a shipped pipeline, {suggest(name, shipped)}"
                parser.pipeline(name, table, place, hint)
        return parser

    def _engine(self, parser: Parser) -> Engine | None:
        table = self._shipped["engine"] | self._user.get("engine", {})
        parser.component("backend", str(table["backend"]), self._place("engine.backend"))
        return structure(Engine, table, self._place("engine"), parser.problems)

    def _tables(self) -> dict[str, dict[str, Any]]:
        tables = dict(self._shipped["pipelines"])
        for name, table in self._user.get("pipelines", {}).items():
            if not isinstance(table, dict):
                raise ConfigError(f"{self._place(f'pipelines.{name}')}: belongs under a heading [pipelines.NAME]")
            tables[name] = tables.get(name, {}) | table
        return tables

    def _place(self, key: str) -> str:
        return f"{self._path}: {key}"


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ConfigError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a config file")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}") from error
