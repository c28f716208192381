"""Turns the tables of engine.toml, or of a stored model, into components."""

from collections.abc import Iterable
from typing import Any

import attrs

from jamscope.config.pipeline import CLEAR, Absent, Pipeline, SignalType
from jamscope.config.settings import Problems, structure
from jamscope.errors import JamscopeError, suggest
from jamscope.registry import Registry

SINGLE = {"scenario": "scenario", "backbone": "backbone", "decider": "decider"}
LISTS = {"transforms": "transform", "before": "inspector", "after": "inspector"}
TYPES = ("known", "unknown")


@attrs.frozen
class Parser:
    """Whatever is wrong goes to `problems`, and leaves a None that nobody may use until they are reported."""

    registry: Registry
    problems: Problems = attrs.field(factory=Problems)

    def component(self, kind: str, entry: Any, place: str) -> Any:
        """`entry` is a component's name, or a table with `use` and settings."""
        table = {"use": entry} if isinstance(entry, str) else entry
        if not isinstance(table, dict) or not isinstance(table.get("use"), str):
            self.problems.add(
                place, f'must be a {kind}\'s name, or a table with use = "NAME"; it replaces the shipped one whole'
            )
            return None
        settings = {key: value for key, value in table.items() if key != "use"}
        try:
            cls = self.registry.get(kind, table["use"])
        except JamscopeError as error:
            if kind == "generator":
                return Absent(table["use"], settings, f"{place}: {error} (a plugin file needs --plugin FILE)")
            self.problems.add(place, str(error))
            return None
        return structure(cls, settings, place, self.problems)

    def types(self, entries: list[Any], place: str, context: Iterable[SignalType] = ()) -> tuple[SignalType, ...]:
        """A bare name, alone or in a sum, has the settings that this list or `context` gives it."""
        named = {each.name: each for each in context}
        names = []
        for index, entry in enumerate(entries):
            if isinstance(entry, str):
                names.append("+".join(part.strip() for part in entry.split("+")))
            elif generator := self.component("generator", entry, f"{place}[{index}]"):
                named[generator.name] = SignalType(generator.name, (generator,))
                names.append(generator.name)
        for name in sorted({name for name in names if names.count(name) > 1}):
            self.problems.add(place, f"has {name} twice")

        def parts(name: str) -> tuple[Any, ...]:
            if name == CLEAR:
                return ()
            return named[name].parts if name in named else (self.component("generator", name, place),)

        return tuple(SignalType(name, sum(map(parts, name.split("+")), ())) for name in names)

    def parts(self, table: dict[str, Any], place: str) -> dict[str, Any]:
        """The keys that a pipeline's table has, as components."""
        found: dict[str, Any] = {}
        for key, value in sorted(table.items()):
            where = f"{place}.{key}"
            if key in SINGLE:
                found[key] = self.component(SINGLE[key], value, where)
            elif key not in (*LISTS, *TYPES):
                self.problems.add(where, f"no such key; {suggest(key, [*SINGLE, *LISTS, *TYPES])}")
            elif not isinstance(value, list):
                self.problems.add(where, f"must be a list in brackets, not {value!r}")
            elif key in TYPES:
                found[key] = self.types(value, where, found.get("known", ()))
            else:
                found[key] = tuple(self.component(LISTS[key], each, f"{where}[{i}]") for i, each in enumerate(value))
        return found

    def pipeline(self, name: str, table: dict[str, Any], place: str, hint: str = "") -> Pipeline | None:
        parts = self.parts(table, place)
        if missing := [key for key in ("scenario", "transforms", "backbone", "decider") if not table.get(key)]:
            self.problems.add(place, f"needs {', '.join(missing)}{hint}")
        return None if self.problems else Pipeline(name=name, **parts)

    def require(self, types: Iterable[SignalType]) -> None:
        """Counts it a problem that these types' generators are not loaded."""
        absent = [part.problem for each in types for part in each.parts if isinstance(part, Absent)]
        self.problems.extend(dict.fromkeys(absent))
