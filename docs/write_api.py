"""Writes api.md from the docstrings: `make api`."""

import inspect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import jamscope
import jamscope.plugin
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.discover import Discovery
from jamscope.workflows.enroll.enroll import Enrolment
from jamscope.workflows.metrics import Evaluation, Proportion

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

`make api` writes this page from the docstrings. [Commands](commands.md#from-python) has
examples, and [Plugins](plugins.md) says which methods each kind of plugin needs.
"""
PLAIN_DEFAULTS = (type(None), bool, int, float, str, tuple)
# Functions return these, and `jamscope` does not export them.
RESULTS = (BenchRow, Discovery, Enrolment, Evaluation, Proportion)
MADE_BY_FUNCTIONS = ("Model", "Scan")  # so their constructors are not shown
# Members that only jamscope's own modules call.
INTERNAL = {
    "Config": ("backend", "held_out", "overrides", "without_pipelines"),
    "Decision": ("check",),
    "EventTable": ("last_id", "replace"),
    "Model": ("judge_piece", "judge_pieces"),
    "Recognizer": ("model_for",),
    "Store": ("outlines",),
    "SklearnDecider": ("score",),
    "Windowing": ("windows_of",),
}


def page() -> str:
    plugin_names = [name for name in jamscope.plugin.__all__ if name not in jamscope.__all__]
    blocks = list(_module(jamscope, jamscope.__all__))
    blocks.append("## Results")
    for result in RESULTS:
        blocks += _entry(result.__name__, result, with_call=False)
    blocks += _module(jamscope.plugin, plugin_names)
    return "\n\n".join([INTRODUCTION.rstrip(), *filter(None, blocks)]) + "\n"


def _module(module: ModuleType, names: list[str]) -> Iterator[str]:
    yield f"## {module.__name__}"
    values = {name: getattr(module, name) for name in sorted(names, key=str.lower)}
    documented = {name: value for name, value in values.items() if _is_class_or_function(value)}
    others = [name for name in values if name not in documented and name != "plugin"]
    yield "Constants, types and markers: " + ", ".join(f"`{name}`" for name in others) + "."
    for name, value in documented.items():
        yield from _entry(name, value, with_call=name not in MADE_BY_FUNCTIONS)


def _entry(name: str, value: Any, with_call: bool = True) -> Iterator[str]:
    if not value.__doc__:
        raise ValueError(f"{name} is public, and has no docstring")
    yield f"### {name}"
    if with_call and (parameters := _parameters(value)):
        yield f"`{name}{parameters}`"
    yield inspect.cleandoc(value.__doc__)
    if inspect.isclass(value):
        yield "\n".join(_members(value))


def _is_class_or_function(value: Any) -> bool:
    is_ours = getattr(value, "__module__", "").startswith("jamscope")
    return is_ours and (inspect.isclass(value) or inspect.isfunction(value))


def _members(cls: type) -> Iterator[str]:
    """Its own methods and properties that have a docstring."""
    for name in vars(cls):
        member = getattr(cls, name, None)
        is_property = isinstance(member, property | cached_property)
        is_public = not name.startswith("_") and name not in INTERNAL.get(cls.__name__, ())
        if is_public and (is_property or inspect.isroutine(member)) and member.__doc__:
            call = name if is_property else name + _parameters(member)
            yield f"- `{call}`: {' '.join(member.__doc__.split())}"


def _parameters(value: Any) -> str:
    """Without types, and with an ellipsis for a default that is an object."""
    has_no_own_init = inspect.isclass(value) and "__init__" not in vars(value)
    if getattr(value, "_is_protocol", False) or (has_no_own_init and not issubclass(value, tuple)):
        return ""
    shown = []
    for parameter in inspect.signature(value).parameters.values():
        default = parameter.default
        if default is not parameter.empty and type(default) not in PLAIN_DEFAULTS:
            default = ...
        if parameter.name != "self":
            shown.append(parameter.replace(annotation=parameter.empty, default=default))
    return str(inspect.Signature(shown)).replace("=Ellipsis", "=…")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
