"""Finds the components: in installed packages' entry points, and in files named by the user."""

import importlib.util
import logging
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs
import cloudpickle
import pluggy

from jamscope.contracts import hookspecs
from jamscope.contracts.kinds import KINDS
from jamscope.types.blame import FILE_MODULE_PREFIX
from jamscope.types.errors import JamscopeError, describe, suggest

log = logging.getLogger(__name__)


@attrs.frozen
class Component:
    """A class that a plugin offers. `source` is the plugin's package or file."""

    kind: str
    cls: type[Any]
    source: str

    def __attrs_post_init__(self) -> None:
        KINDS[self.kind].add_defaults(self.cls)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker imports the class afresh, so it must add the defaults too."""
        return Component, (self.kind, self.cls, self.source)

    @property
    def name(self) -> str:
        return str(self.cls.name)

    def describe(self) -> dict[str, Any]:
        """The line that `plugins --json` prints."""
        docstring = (self.cls.__doc__ or "").strip()
        settings = [field for field in attrs.fields(self.cls) if field.init]
        return {
            "kind": self.kind,
            "name": self.name,
            "source": self.source,
            "help": docstring.partition("\n")[0],
            "settings": {field.name: _default(field) for field in settings},
        }


class Registry:
    """Every component, by kind and name. A plugin that fails to load is named; the rest work."""

    def __init__(self, files: Iterable[str | Path] = ()) -> None:
        self.failures: list[str] = []  # the plugins that did not load
        self._components: dict[str, dict[str, Component]] = {kind: {} for kind in KINDS}
        for point in entry_points(group="jamscope"):
            self._load(point.dist.name if point.dist else point.name, point.load)
        for file in dict.fromkeys(Path(file).resolve() for file in files):
            if not file.is_file():
                raise JamscopeError(f"--plugin {file}: no such file")
            self._load(str(file), partial(_import, file))

    def all(self, kind: str | None = None) -> list[Component]:
        kinds = [kind] if kind else list(KINDS)
        return [component for kind in kinds for component in self._components[kind].values()]

    def has(self, kind: str, name: str) -> bool:
        return name in self._components[kind]

    def get(self, kind: str, name: str) -> type[Any]:
        if not self.has(kind, name):
            hint = f"{suggest(name, self._components[kind])} (a plugin file needs --plugin FILE)"
            if others := [other for other in KINDS if self.has(other, name)]:
                hint = f"it is one of the {others[0]}s, so take it out here"
            raise JamscopeError(f"no {kind} is called {name}; {hint}")
        component = self._components[kind][name]
        if lacking := KINDS[kind].lacking(component.cls):
            raise JamscopeError(
                f"the {kind} {name}, from {component.source}, needs the method {lacking[0]}"
            )
        return component.cls

    def _load(self, source: str, load: Callable[[], object]) -> None:
        try:
            offered = _offered(load(), source)
        except Exception as error:  # a plugin can fail in any way
            log.warning("the plugin %s failed to load: %s", source, describe(error))
            self.failures.append(source)
            return
        for new in offered:
            old = self._components[new.kind].setdefault(new.name, new)
            if old.cls is not new.cls:
                raise JamscopeError(
                    f"two {new.kind}s are called {new.name}: {old.cls.__name__} in {old.source} "
                    f"and {new.cls.__name__} in {new.source}; rename or remove one"
                )


def is_component(cls: Any) -> bool:
    """Whether it is an attrs class with a name."""
    is_attrs_class = isinstance(cls, type) and attrs.has(cls)
    return is_attrs_class and "name" in dir(cls) and isinstance(cls.name, str)


def _offered(plugin: object, source: str) -> list[Component]:
    manager = pluggy.PluginManager("jamscope")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin, source)
    manager.check_pending()
    hooks = vars(manager.hook)
    components = []
    for kind in KINDS:
        for classes in hooks[f"jamscope_{kind}s"]():
            for cls in classes:
                if not is_component(cls):
                    raise TypeError(
                        f'{cls!r} must be an @attrs.frozen class with a line such as name = "mine"'
                    )
                components.append(Component(kind, cls, source))
    if not components:
        raise ValueError("it offers no component; mark a hook with @jamscope.hookimpl")
    return components


def _import(file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(FILE_MODULE_PREFIX + file.stem, file)
    if spec is None or spec.loader is None:
        raise ValueError("it is not a .py file")
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    cloudpickle.register_pickle_by_value(module)  # workers do not have the file
    return module


def _default(field: "attrs.Attribute[Any]") -> Any:
    default: Any = field.default
    if hasattr(default, "factory"):
        default = None if default.takes_self else default.factory()
    if attrs.has(type(default)):
        return attrs.asdict(default)
    return None if default is attrs.NOTHING else default
