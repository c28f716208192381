"""Finds the components: in installed packages' entry points, and in files named by the user."""

import importlib.util
import logging
import sys
from collections.abc import Callable, Iterable
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs
import cloudpickle
import pluggy

from jamscope import hookspecs
from jamscope.errors import JamscopeError, suggest

log = logging.getLogger(__name__)
KINDS = tuple(name.removeprefix("jamscope_")[:-1] for name in vars(hookspecs) if name.startswith("jamscope_"))

METHODS = {
    "generator": ("generate or pattern",),
    "transform": ("apply",),
    "backbone": ("fit", "bind"),
    "decider": ("fit", "apply"),
    "inspector": ("inspect or bind",),
}


@attrs.frozen
class Component:
    kind: str
    cls: type[Any]
    source: str

    @property
    def name(self) -> str:
        return str(self.cls.name)

    def describe(self) -> dict[str, Any]:
        defaults = {field.name: _default(field) for field in attrs.fields(self.cls)}
        summary = (self.cls.__doc__ or "").strip().partition("\n")[0]
        return {"kind": self.kind, "name": self.name, "source": self.source, "help": summary, "settings": defaults}


class Registry:
    """Every component, by kind and name. A plugin that fails to load is named, and the rest work."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.failures: list[str] = []  # the plugins that did not load
        self._components: dict[str, dict[str, Component]] = {kind: {} for kind in KINDS}
        for point in entry_points(group="jamscope"):
            self._load(point.dist.name if point.dist else point.name, point.load)
        for file in dict.fromkeys(Path(file).resolve() for file in files):
            if not file.is_file():
                raise JamscopeError(f"--plugin {file}: no such file")
            self._load(str(file), lambda file=file: _import(file))  # type: ignore[misc]

    def all(self, kind: str | None = None) -> list[Component]:
        return [each for key in ([kind] if kind else KINDS) for each in self._components[key].values()]

    def has(self, kind: str, name: str) -> bool:
        return name in self._components[kind]

    def get(self, kind: str, name: str) -> type[Any]:
        if not self.has(kind, name):
            raise JamscopeError(f"no {kind} is called {name}; {suggest(name, self._components[kind])}")
        found = self._components[kind][name]
        for ways in METHODS.get(kind, ()):
            if not any(hasattr(found.cls, way) for way in ways.split(" or ")):
                raise JamscopeError(f"the {kind} {name}, from {found.source}, needs the method {ways}")
        return found.cls

    def _load(self, source: str, load: Callable[[], object]) -> None:
        try:
            found = _offered(load(), source)
        except Exception as error:  # a stranger's code can fail in any way
            log.warning("the plugin %s failed to load: %s: %s", source, type(error).__name__, error)
            self.failures.append(source)
            return
        for new in found:
            old = self._components[new.kind].setdefault(new.name, new)
            if old.cls is not new.cls:
                raise JamscopeError(
                    f"two {new.kind}s are called {new.name}: {old.cls.__name__} in {old.source} "
                    f"and {new.cls.__name__} in {new.source}; rename or remove one"
                )


def _offered(plugin: object, source: str) -> list[Component]:
    manager = pluggy.PluginManager("jamscope")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin, source)
    manager.check_pending()
    found = [
        Component(kind, cls, source)
        for kind in KINDS
        for classes in getattr(manager.hook, f"jamscope_{kind}s")()
        for cls in classes
    ]
    if not found:
        raise ValueError("it offers no component; mark a hook with @jamscope.hookimpl")
    for each in found:
        if not (isinstance(each.cls, type) and attrs.has(each.cls) and isinstance(getattr(each.cls, "name", 0), str)):
            raise TypeError(f'{each.cls!r} must be an @attrs.frozen class with a line such as name = "mine"')
    return found


def _import(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"jamscope_plugin_{file.stem}", file)
    if spec is None or spec.loader is None:
        raise ValueError("it is not a .py file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    cloudpickle.register_pickle_by_value(module)  # workers do not have the file
    return module


def _default(field: "attrs.Attribute[Any]") -> Any:
    if attrs.has(type(field.default)):
        return attrs.asdict(field.default)  # type: ignore[arg-type]
    return None if field.default is attrs.NOTHING else field.default
