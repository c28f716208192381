"""What jamscope says about one example."""

from collections.abc import Mapping
from typing import Any

import attrs

from jamscope.learning.activations import Activations


@attrs.frozen(kw_only=True)
class Verdict:
    """docs/concepts.md explains each key. A plugin's own keys are in `extra`.

    `floor_db` and `activations` are no keys: they are for events, and for inspectors that run after the decider.
    """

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
    floor_db: float | None = attrs.field(default=None, eq=False)  # the noise, in the file's own units
    activations: Activations | None = attrs.field(default=None, eq=False, repr=False)  # of this one example
    extra: Mapping[str, Any] = attrs.field(factory=dict)

    def __getitem__(self, key: str) -> Any:
        return self.as_dict()[key]

    def adding(self, fields: Mapping[str, Any]) -> "Verdict":
        if not fields:
            return self
        own = {key: fields[key] if key in fields else getattr(self, key) for key in _FIELDS}
        return Verdict(**own, extra={**self.extra, **{key: fields[key] for key in fields if key not in own}})

    def as_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _KEYS} | dict(self.extra)


_FIELDS = tuple(field.name for field in attrs.fields(Verdict) if field.name != "extra")
_KEYS = tuple(name for name in _FIELDS if name not in ("floor_db", "activations"))
