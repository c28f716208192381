"""Between the tables of engine.toml, or of a stored model, and components."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import attrs

from jamscope.config.settings import NotLoaded, Problems, structure
from jamscope.config.upgrade import DEFAULT_TRACKERS, rename_settings
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.registry import Registry
from jamscope.contracts.settings import settings_of
from jamscope.contracts.simulation import MissingGenerator, SignalType
from jamscope.types.errors import JamscopeError, suggest
from jamscope.types.labels import CLEAR

# A pipeline's keys: those that name one component, a list of components, or a list of types.
SINGLE_KEYS = ("scenario", "detector", "backbone", "decider")
LIST_KEYS = {
    "transforms": "transform",
    "before": "inspector",
    "after": "inspector",
    "trackers": "tracker",
}
TYPE_KEYS = ("known", "unknown")
REQUIRED_KEYS = ("scenario", "transforms", "backbone", "decider")


@attrs.frozen
class Parser:
    """What is wrong goes to `problems`, and leaves a None: report them before using a result."""

    registry: Registry
    problems: Problems = attrs.field(factory=Problems)

    def pipeline(
        self, name: str, table: dict[str, Any], place: str, hint: str = ""
    ) -> Pipeline | None:
        components = self.components(table, place)
        if missing := [key for key in REQUIRED_KEYS if not table.get(key)]:
            self.problems.add(place, f"needs {', '.join(missing)}{hint}")
        return None if self.problems else Pipeline(name=name, **components)

    def components(self, table: dict[str, Any], place: str) -> dict[str, Any]:
        """What each key of a pipeline's table stands for."""
        table = {"trackers": DEFAULT_TRACKERS} | table
        found: dict[str, Any] = {}
        for key, value in sorted(table.items()):  # so that known comes before unknown
            key_place = f"{place}.{key}"
            if key == "detector" and value is False:
                found[key] = None
            elif key in SINGLE_KEYS:
                found[key] = self.component(key, value, key_place)
            elif key not in (*LIST_KEYS, *TYPE_KEYS):
                hint = suggest(key, [*SINGLE_KEYS, *LIST_KEYS, *TYPE_KEYS])
                self.problems.add(key_place, f"no such key; {hint}")
            elif not isinstance(value, list):
                self.problems.add(key_place, f"must be a list in brackets, not {value!r}")
            elif key in TYPE_KEYS:
                found[key] = self.types(value, key_place, found.get("known", ()))
            else:
                found[key] = self._component_list(key, value, key_place)
        return found

    def component(self, kind: str, entry: Any, place: str) -> Any:
        """`entry` is a component's name, or a table with `use` and settings."""
        table = {"use": entry} if isinstance(entry, str) else entry
        if not isinstance(table, dict) or not isinstance(table.get("use"), str):
            cause = f'must be a {kind}\'s name, or a table with use = "NAME"'
            self.problems.add(place, f"{cause}; it replaces the shipped one whole")
            return None
        name = table["use"]
        settings = {key: value for key, value in table.items() if key != "use"}
        try:
            cls = self.registry.get(kind, name)
        except JamscopeError as error:
            if kind == "generator":
                return MissingGenerator(name, settings, f"{place}: {error}")
            self.problems.append(NotLoaded(f"{place}: {error}"))
            return None
        return structure(cls, rename_settings(cls, settings), place, self.problems)

    def types(
        self, entries: list[Any], place: str, context: Iterable[SignalType] = ()
    ) -> tuple[SignalType, ...]:
        """A bare name, alone or in a sum, has the settings that this list or `context` gives it."""
        configured = {signal.name: signal.parts for signal in context} | {CLEAR: ()}
        names = []
        for index, entry in enumerate(entries):
            if isinstance(entry, str):
                names.append("+".join(part.strip() for part in entry.split("+")))
            elif generator := self.component("generator", entry, f"{place}[{index}]"):
                configured[generator.name] = (generator,)
                names.append(generator.name)
        for name, count in sorted(Counter(names).items()):
            if count > 1:
                self.problems.add(place, f"has {name} twice")
        types = []
        for name in names:
            parts: tuple[Any, ...] = ()
            for part in name.split("+"):
                if part in configured:
                    parts += configured[part]
                else:
                    parts += (self.component("generator", part, place),)
            types.append(SignalType(name, parts))
        return tuple(types)

    def _component_list(self, key: str, entries: list[Any], place: str) -> tuple[Any, ...]:
        kind = LIST_KEYS[key]
        components = []
        for index, entry in enumerate(entries):
            component = self.component(kind, entry, f"{place}[{index}]")
            if component and kind == "inspector" and key not in component.stages:
                stages = " or ".join(component.stages)
                self.problems.add(f"{place}[{index}]", f"{component.name} belongs in {stages}")
            components.append(component)
        return tuple(components)


def missing_generators(types: Iterable[SignalType]) -> Problems:
    """A problem for each generator of these types that is not loaded."""
    parts = [part for signal in types for part in signal.parts]
    problems = [part.problem for part in parts if isinstance(part, MissingGenerator)]
    return Problems(dict.fromkeys(problems))


def as_table(pipeline: Pipeline) -> dict[str, Any]:
    """The pipeline as engine.toml would give it, with every default filled in."""
    values = attrs.asdict(pipeline, recurse=False)
    return {key: as_entry(value) for key, value in values.items() if key != "name"}


def as_entry(value: Any) -> Any:
    """A component, or a list of them, as engine.toml would give it."""
    if value is None:
        return False
    if isinstance(value, tuple | list):
        return [as_entry(item) for item in value]
    if isinstance(value, SignalType):
        return as_entry(value.parts[0]) if len(value.parts) == 1 else value.name
    settings = value.settings if isinstance(value, MissingGenerator) else settings_of(value)
    return {"use": value.name, **settings}
