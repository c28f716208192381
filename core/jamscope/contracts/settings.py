"""How a component declares its settings: as attrs fields."""

import math
from typing import Any

import attrs

Range = tuple[float, float]  # the low end and the high end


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
    rules = [f"{word} {limit:g}" for word, limit in bounds.items() if math.isfinite(limit)]

    def check(_: object, field: Any, value: Any) -> None:
        numbers = value if isinstance(value, tuple) else (value,)
        for number in numbers:
            if number is None or (above < number < below and at_least <= number <= at_most):
                continue
            raise ValueError(f"must be {' and '.join(rules)}, not {number:g}")

    return attrs.field(default=default, validator=check)


def settings_of(component: Any) -> dict[str, Any]:
    """By name, as plain values."""
    return attrs.asdict(component, filter=lambda field, _: field.init)


def with_settings(component: Any, **settings: Any) -> Any:
    """A copy of the component, with those of these settings that it has."""
    own = settings_of(component)
    return attrs.evolve(component, **{key: settings[key] for key in settings if key in own})
