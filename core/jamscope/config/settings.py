"""Reading a component's settings from a plain table, strictly: nothing is coerced or ignored."""

import json
import types
import typing
from functools import cache, partial
from typing import Annotated, Any, TypeVar

import attrs
import pydantic

from jamscope.types.errors import ConfigError, MissingPlugin, suggest

T = TypeVar("T")
RANGES = (tuple[float, float], tuple[int, int])
WANTED = {  # pydantic's kinds of error, in the words of a TOML file
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "string_type": "text",
    "tuple_type": "a list in brackets",
    "list_type": "a list in brackets",
}


class _BadTable(ValueError):
    """Each problem goes after the table's own place, as `.key: cause` does."""

    def __init__(self, problems: list[str]) -> None:
        super().__init__(problems)
        self.problems = problems


class NotLoaded(str):
    """The problem that no component has a name. It stops only the pipeline that needs it."""


class Problems(list[str]):
    """What was wrong while reading tables, gathered so that it can all be reported at once."""

    def add(self, place: str, cause: str) -> None:
        self.append(f"{place}: {cause}")

    def report(self) -> None:
        if self:
            only_lacks = all(isinstance(problem, NotLoaded) for problem in self)
            raise MissingPlugin(*self) if only_lacks else ConfigError(*self)


def structure(cls: type[T], table: dict[str, Any], place: str, problems: Problems) -> T | None:
    """An instance of the attrs class with the table's settings, or None if any is wrong."""
    try:
        return _structure(cls, table)
    except _BadTable as error:
        problems.extend(place + problem for problem in error.problems)
        return None


def _structure(cls: Any, table: Any) -> Any:
    if not isinstance(table, dict):
        raise ValueError(f"must be a table, not {table!r}")
    fields = {field.name: field for field in attrs.fields(cls) if field.init}
    hints = typing.get_type_hints(cls)
    values = {}
    problems = Problems()
    for key, value in table.items():
        if key not in fields:
            problems.add(f".{key}", f"no such setting; {suggest(key, fields)}")
            continue
        try:
            values[key] = _convert(value, hints[key])
            if validator := fields[key].validator:
                validator(None, fields[key], values[key])
        except _BadTable as error:  # within this one
            problems.extend(f".{key}{problem}" for problem in error.problems)
        except (ValueError, TypeError, OverflowError) as error:
            problems.add(f".{key}", str(error.args[0]))
    for key, field in fields.items():
        if field.default is attrs.NOTHING and key not in table:
            problems.add("", f"needs the setting {key}")
    if problems:
        raise _BadTable(problems)
    try:
        return cls(**values)
    except ValueError as error:
        raise _BadTable([f": {error}"]) from error


def _convert(value: Any, hint: Any) -> Any:
    try:
        # By way of JSON, where strictness still lets a list be a tuple, and 1 be 1.0.
        converted = _adapter(hint).validate_json(_as_json(value), strict=True)
    except pydantic.ValidationError as error:
        details = error.errors()
        if problems := [problem for detail in details for problem in _table_problems(detail)]:
            raise _BadTable(problems) from error
        raise ValueError(_explain(details[0])) from error
    _as_json(converted)  # as a model will store it
    return converted


def _as_json(value: Any) -> str:
    def as_table(item: Any) -> dict[str, Any]:
        if not attrs.has(type(item)):
            raise ValueError(f"cannot be a {type(item).__name__}: use text, numbers or lists")
        return attrs.asdict(item)

    return json.dumps(value, default=as_table)


@cache
def _adapter(hint: Any) -> pydantic.TypeAdapter[Any]:
    config = pydantic.ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    return pydantic.TypeAdapter(_with_own_checks(hint), config=config)


def _with_own_checks(hint: Any) -> Any:
    """The type, with a check added wherever it holds an attrs class or a range."""
    if attrs.has(hint):
        return Annotated[Any, pydantic.AfterValidator(partial(_structure, hint))]
    if hint in RANGES:
        return Annotated[hint, pydantic.AfterValidator(_check_range)]
    origin: Any = typing.get_origin(hint)
    if origin is types.UnionType:
        origin = typing.Union
    if origin in (typing.Union, tuple, list):
        return origin[tuple(map(_with_own_checks, typing.get_args(hint)))]
    return hint


def _check_range(ends: tuple[float, float]) -> tuple[float, float]:
    low, high = ends
    if low > high:
        raise ValueError(f"is a range, so the low end comes first: {[high, low]}")
    return ends


def _table_problems(error: Any) -> list[str]:
    """If the error is that of a table, its problems, each with the table's index in any list."""
    cause = error.get("ctx", {}).get("error")
    if not isinstance(cause, _BadTable):
        return []
    indices = "".join(f"[{step}]" for step in error["loc"] if isinstance(step, int))
    return [indices + problem for problem in cause.problems]


def _explain(error: Any) -> str:
    value = error["input"]
    if error["type"] == "missing":
        return f"has too few values in {value!r}"
    if error["type"] == "too_long":
        return f"must have {error['ctx']['max_length']} values, not {len(value)}"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "literal_error":
        return f"must be {error['ctx']['expected']}, not {value!r}"
    if error["type"] in WANTED:
        return f"must be {WANTED[error['type']]}, not {value!r}"
    return f"cannot be {value!r}: {error['msg']}"
