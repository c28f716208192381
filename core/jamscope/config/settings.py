"""Settings: declared once as attrs fields, and read strictly from plain tables."""

import math
import types
import typing
from typing import Any, Literal, TypeVar

import attrs

from jamscope.errors import ConfigError, suggest

T = TypeVar("T")
Range = tuple[float, float]
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def setting(
    default: Any,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    below: float = math.inf,
    at_most: float = math.inf,
) -> Any:
    """An attrs field whose number, or each of whose numbers, keeps within bounds."""
    bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    rule = " and ".join(f"{word} {limit:g}" for word, limit in bounds.items() if math.isfinite(limit))

    def check(_: object, field: Any, value: Any) -> None:
        for number in value if isinstance(value, tuple) else (value,):
            if number is not None and not (above < number < below and at_least <= number <= at_most):
                raise ValueError(f"must be {rule}, not {number:g}")

    return attrs.field(default=default, validator=check)


class Problems(list[str]):
    """What was wrong while reading tables, gathered so that it can all be reported at once."""

    def add(self, place: str, cause: str) -> None:
        self.append(f"{place}: {cause}")

    def report(self) -> None:
        if self:
            raise ConfigError(*self)


def structure(cls: type[T], table: dict[str, Any], place: str, problems: Problems) -> T | None:
    """An instance of the attrs class `cls` with the table's settings, or None if any is wrong."""
    before = len(problems)
    fields = {field.name: field for field in attrs.fields(cls) if field.init}  # type: ignore[arg-type]
    hints = typing.get_type_hints(cls)
    values = {}
    for key, value in table.items():
        if key not in fields:
            problems.add(f"{place}.{key}", f"no such setting; {suggest(key, fields)}")
            continue
        try:
            values[key] = _convert(value, hints[key], f"{place}.{key}", problems)
            if validator := fields[key].validator:
                validator(None, fields[key], values[key])
        except (ValueError, TypeError, OverflowError) as error:
            problems.add(f"{place}.{key}", str(error.args[0]))
    for key, field in fields.items():
        if field.default is attrs.NOTHING and key not in table:
            problems.add(place, f"needs the setting {key}")
    if len(problems) == before:
        try:
            return cls(**values)
        except ValueError as error:
            problems.add(place, str(error))
    return None


def _convert(value: Any, hint: Any, place: str, problems: Problems) -> Any:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return _convert_any(value, arguments, place, problems)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"cannot be {value!r}; {suggest(str(value), map(str, arguments))}")
        return value
    if origin in (tuple, list):
        return origin(_convert_list(value, hint, place, problems))
    if attrs.has(hint):
        if not isinstance(value, dict):
            raise ValueError(f"must be a table, not {value!r}")
        return structure(hint, value, place, problems)
    if hint is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if hint is Any or (hint is not float and type(value) is (origin or hint)):
        return value
    raise ValueError(f"must be {_WANTED.get(hint, hint)}, not {value!r}")


def _convert_any(value: Any, hints: tuple[Any, ...], place: str, problems: Problems) -> Any:
    if value is None and type(None) in hints:
        return None
    errors = []
    for hint in hints:
        try:
            return _convert(value, hint, place, problems)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _convert_list(value: Any, hint: Any, place: str, problems: Problems) -> list[Any]:
    """A list's items. A pair of numbers is a range, so its low end comes first."""
    if not isinstance(value, list | tuple):
        raise ValueError(f"must be a list in brackets, not {value!r}")
    hints = typing.get_args(hint)
    is_range = hints in ((float, float), (int, int))
    if typing.get_origin(hint) is list or hints[-1] is Ellipsis:
        hints = hints[:1] * len(value)
    if len(value) != len(hints):
        raise ValueError(f"must have {len(hints)} values, not {len(value)}")
    items = [_convert(item, each, place, problems) for item, each in zip(value, hints, strict=True)]
    if is_range and items[0] > items[1]:
        raise ValueError(f"is a range, so the low end comes first: {items[::-1]}")
    return items
