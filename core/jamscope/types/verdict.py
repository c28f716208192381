"""What jamscope says about one example."""

import operator
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from jamscope.types.activations import Activations
from jamscope.types.labels import CLEAR
from jamscope.types.place import Place
from jamscope.types.signal import Background, Signal


@attrs.frozen(kw_only=True)
class Verdict:
    """What a model says about one example. docs/concepts.md explains each key.

    The label, band and level are the strongest signal's.

    A plugin's own keys are in `extra`. Read `signals`, and not `found`, whose first is outdated by
    any change to the keys above it. `floor_db` and `background` are for trackers, and `activations`
    for inspectors that run after the decider; they are not printed. Nor is `skipped`: how many of
    all the samples before this window a monitor had no time to examine.
    """

    file: str | None = None
    model: str | None = None
    decider: str | None = None
    start: int | None = None
    count: int | None = None
    list: str | None = None
    example: int | None = None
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
    spurious: int | None = None
    note: str | None = None
    found: tuple[Signal, ...] = ()
    floor_db: float | None = attrs.field(default=None, eq=False)
    background: Background | None = attrs.field(default=None, eq=False, repr=False)
    activations: Activations | None = attrs.field(default=None, eq=False, repr=False)
    skipped: int = 0
    extra: Mapping[str, Any] = attrs.field(factory=dict)

    @property
    def signals(self) -> tuple[Signal, ...]:
        """Strongest first. A clear example has none."""
        return self._signals

    @cached_property
    def _signals(self) -> tuple[Signal, ...]:
        if self.label == CLEAR:
            return ()
        strongest = attrs.evolve(
            self.found[0] if self.found else Signal(),
            low_hz=self.low_hz,
            high_hz=self.high_hz,
            level_db=self.level_db,
            label=self.label,
            nearest=self.nearest,
            score=self.score,
        )
        return strongest, *self.found[1:]

    @property
    def span(self) -> range:
        """The samples or pulses that it covers. It is empty for a whole pulse list."""
        start = self.start or 0
        return range(start, start + (self.count or 0))

    @property
    def examined(self) -> range:
        """Its span if only examined samples are counted: a hole there is no mere skip."""
        return range(self.span.start - self.skipped, self.span.stop - self.skipped)

    @property
    def place(self) -> Place:
        return Place(self.span or None, self.list, self.example)

    def __getitem__(self, key: str) -> Any:
        return self.as_dict()[key]

    def adding(self, values: Mapping[str, Any]) -> "Verdict":
        """A copy with these values. Keys that are no fields go to `extra`."""
        if not values:
            return self
        fields = dict(zip(_FIELDS, _field_values(self), strict=True))
        extra = dict(self.extra)
        for key, value in values.items():
            if key in fields:
                fields[key] = value
            else:
                extra[key] = value
        return Verdict(**fields, extra=extra)

    def as_dict(self) -> dict[str, Any]:
        """The line that `--json` prints."""
        printed = dict(zip(_PRINTED, _printed_values(self), strict=True))
        printed["signals"] = [signal.as_dict() for signal in self.signals]
        return printed | dict(self.extra)


_FIELDS = tuple(name for name in attrs.fields_dict(Verdict) if name != "extra")
_UNPRINTED = ("found", "floor_db", "background", "activations", "skipped")
_PRINTED = tuple(name for name in _FIELDS if name not in _UNPRINTED)
_field_values = operator.attrgetter(*_FIELDS)
_printed_values = operator.attrgetter(*_PRINTED)
