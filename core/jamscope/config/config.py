"""engine.toml: the user's file, laid over the shipped one."""

import copy
import logging
import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

import attrs

from jamscope.config.parser import Parser, missing_generators
from jamscope.config.settings import NotLoaded, Problems, structure
from jamscope.config.upgrade import move_detector
from jamscope.contracts.backend import Backend
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.registry import Registry
from jamscope.contracts.settings import setting
from jamscope.contracts.simulation import SignalType
from jamscope.types.errors import ConfigError, JamscopeError, suggest

log = logging.getLogger(__name__)
FILE_NAME = "engine.toml"
MAX_BYTES = 1 << 20  # far more than any real one, and quick to parse
AUTO, AUTO_TRAINER = "auto", "torch"
AUTO_BACKENDS = ("numba", AUTO_TRAINER, "jax")  # the quickest to start comes first
SWAPPABLE = ("detector", "decider", "trackers")  # a model stores nothing that these have learnt


@attrs.frozen
class EngineSettings:
    """The [engine] table."""

    backend: str
    device: Literal["auto", "cpu", "cuda"]
    seed: int = setting(0, at_least=0)


@attrs.frozen
class Overrides:
    """What the user's file sets for a trained model's pipeline.

    The entries in `swapped` replace the model's own. The components `for_training` do not.
    """

    swapped: dict[str, Any]
    for_training: dict[str, Any]


class Config:
    """The plugins and settings in force. `file` defaults to ./engine.toml, where there is one.

    Asking for a pipeline checks the whole file first, and reports all that is wrong at once. A
    component that is not loaded stops only the pipeline that names it.
    """

    def __init__(self, file: str | Path | None = None, plugins: Iterable[str | Path] = ()) -> None:
        self.registry = Registry(plugins)
        self.path = Path(file or FILE_NAME)
        self._shipped = tomllib.loads(shipped_text())
        self._user = _read(self.path) if file or self.path.exists() else {}

    def check(self) -> None:
        """Raises if anything in the file is wrong, but for a component that is not loaded."""
        self._check(used="").report()

    @property
    def engine(self) -> EngineSettings:
        parser = Parser(self.registry)
        engine = self._engine(parser)
        parser.problems.report()
        assert engine
        return engine

    @property
    def pipelines(self) -> list[str]:
        return list(self._tables())

    def backend(
        self, pipeline: Pipeline, name: str | None = None, *, training: bool = True
    ) -> Backend:
        """The backend of this name, or else the chosen one, on the chosen device.

        `auto` is the first that suits, of `numba`, `torch` and `jax`.
        """
        name = name or self.engine.backend
        if name != AUTO:
            return self._backend(name, pipeline, training)
        refusals = {}
        for candidate in AUTO_BACKENDS:
            try:
                return self._backend(candidate, pipeline, training)
            except JamscopeError as refusal:
                refusals[candidate] = refusal
        raise refusals[AUTO_TRAINER]

    def pipeline(self, name: str, *, simulated: bool = True) -> Pipeline:
        """The pipeline of this name. Unless `simulated` is false, its generators must be loaded."""
        problems = self._check(name)
        tables = self._tables()
        if name not in tables:
            raise ConfigError(*problems, f"no pipeline is called {name}; {suggest(name, tables)}")
        place = self._place(f"pipelines.{name}")
        components = Parser(self.registry).components(tables[name], place)
        if simulated:
            types = components.get("known", ()) + components.get("unknown", ())
            problems += missing_generators(types)
        problems.report()
        self._note_lost_detector(name)
        return Pipeline(name=name, **components)

    def overrides(self, pipeline: str) -> Overrides:
        """For a model that was trained from the pipeline of this name."""
        if not self._user:
            return Overrides({}, {})
        self._check(pipeline, is_trained=True).report()
        own = self._user_table(pipeline)
        swapped = {key: own[key] for key in SWAPPABLE if key in own}
        table = self._tables().get(pipeline, {})
        components = Parser(self.registry).components(table, pipeline)
        others = [key for key in move_detector(own) if key not in swapped]
        return Overrides(swapped, {key: components[key] for key in others})

    def held_out(self, pipeline: str) -> set[str]:
        """The types that the user's file, and not the shipped one, lists as `unknown`."""
        own = self._user_table(pipeline).get("unknown", [])
        return {signal.name for signal in Parser(self.registry).types(own, pipeline)}

    def types(self, names: Sequence[str], pipeline: Pipeline) -> tuple[SignalType, ...]:
        """Types by name, with the settings that the pipeline gives them."""
        parser = Parser(self.registry)
        context = [*pipeline.known, *pipeline.taught, *pipeline.unknown]
        types = parser.types(list(names), "--types", context)
        parser.problems.extend(missing_generators(types))
        parser.problems.report()
        return types

    def without_pipelines(self) -> "Config":
        """The same, with the pipelines as they are shipped."""
        config = copy.copy(self)
        config._user = {key: table for key, table in self._user.items() if key != "pipelines"}
        return config

    def _backend(self, name: str, pipeline: Pipeline, training: bool) -> Backend:
        stages = (pipeline.detector, *pipeline.transforms, pipeline.backbone)
        for stage in filter(None, stages + pipeline.before + pipeline.after):
            if stage.backends and name not in stage.backends:
                raise ConfigError(
                    f"{stage.name} does not run on {name}: "
                    f"set engine.backend to {' or '.join(stage.backends)}"
                )
        backend: Backend = self.registry.get("backend", name)()
        if training and not backend.trains:
            raise ConfigError(f'{name} does not train: set engine.backend to "{AUTO}"')
        return backend.on(self.engine.device)

    def _check(self, used: str, is_trained: bool = False) -> Problems:
        """Only the table of a trained model may be incomplete; in any other, that is a typo."""
        parser = Parser(self.registry)
        for key, value in self._user.items():
            if key not in self._shipped:
                hint = suggest(key, self._shipped)
                parser.problems.add(self._place(key), f"no such table; {hint}")
            elif not isinstance(value, dict):
                raise ConfigError(f"{self._place(key)}: must be a table, written [{key}]")
        self._engine(parser)
        shipped = self._shipped["pipelines"]
        for name, table in self._tables().items():
            place = self._place(f"pipelines.{name}")
            own = Parser(self.registry)
            if name == used and is_trained:
                own.components(table, place)
            elif name in shipped:
                own.pipeline(name, table, place)
            else:
                hint = f"; to change a shipped pipeline, {suggest(name, shipped)}"
                own.pipeline(name, table, place, hint)
            for problem in own.problems:
                if name == used or not isinstance(problem, NotLoaded):
                    parser.problems.append(problem)
        return parser.problems

    def _engine(self, parser: Parser) -> EngineSettings | None:
        table = self._shipped["engine"] | self._user.get("engine", {})
        if table["backend"] != AUTO:
            parser.component("backend", str(table["backend"]), self._place("engine.backend"))
        return structure(EngineSettings, table, self._place("engine"), parser.problems)

    def _tables(self) -> dict[str, dict[str, Any]]:
        tables = dict(self._shipped["pipelines"])
        for name in self._user.get("pipelines", {}):
            tables[name] = tables.get(name, {}) | move_detector(self._user_table(name))
        return tables

    def _user_table(self, pipeline: str) -> dict[str, Any]:
        table = self._user.get("pipelines", {}).get(pipeline, {})
        if not isinstance(table, dict):
            place = self._place(f"pipelines.{pipeline}")
            raise ConfigError(f"{place}: belongs under a heading [pipelines.NAME]")
        return table

    def _note_lost_detector(self, pipeline: str) -> None:
        shipped = self._shipped["pipelines"].get(pipeline, {})
        has_lost = shipped.get("detector") and not self._tables()[pipeline]["detector"]
        if has_lost and "detector" not in self._user_table(pipeline):
            log.warning(
                "%s sets before and no detector, so it has none: name one, or set detector = false",
                self._place(f"pipelines.{pipeline}"),
            )

    def _place(self, key: str) -> str:
        return f"{self.path}: {key}"


def shipped_text() -> str:
    """A wheel holds the file inside the package; a checkout holds it at the top."""
    packaged = files("jamscope") / FILE_NAME
    in_checkout = Path(__file__).parents[3] / FILE_NAME
    return (packaged if packaged.is_file() else in_checkout).read_text("utf-8")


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
