"""What jamscope says about one example."""

from collections.abc import Mapping
from typing import Any

import attrs


@attrs.frozen(kw_only=True)
class Verdict:
    """docs/concepts.md explains each key. A plugin's own keys are in `extra`."""

    file: str | None = None
    model: str | None = None
    decider: str | None = None
    start: int | None = None
    count: int | None = None
    list: str | None = None
    label: str | None = None
    source: str | None = None
    nearest: str | None = None
    score: float | None = None
    low_hz: float | None = None
    high_hz: float | None = None
    level_db: float | None = None
    parts: tuple[str, ...] | None = None
    rf_modulation: str | None = None
    pri_modulation: str | None = None
    matched_type: str | None = None
    note: str | None = None
    extra: Mapping[str, Any] = attrs.field(factory=dict)

    def __getitem__(self, key: str) -> Any:
        return self.as_dict()[key]

    def adding(self, fields: Mapping[str, Any]) -> "Verdict":
        if not fields:
            return self
        own = {key: value for key, value in fields.items() if key in _KEYS}
        extra = {key: value for key, value in fields.items() if key not in _KEYS}
        return attrs.evolve(self, **own, extra={**self.extra, **extra})

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _KEYS} | dict(self.extra)


_KEYS = tuple(field.name for field in attrs.fields(Verdict) if field.name != "extra")
