"""The layout of a chart in pixels, which templates/chart.html writes out as SVG.

That takes a thousandth of the time of a Matplotlib figure, and a report may hold thousands.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import attrs
import numpy as np

from jamscope.outputs.units import signed
from jamscope.types.quantities import prefix_for
from jamscope.types.timeline import Timeline

LETTER = 8  # pixels: no digit of a common 12-pixel font is wider
TICK_GAP, ROW_HEIGHT = 14, 26  # the least room between two labels; and for each on an upright axis
WIDTH, HEIGHT = 420, 196  # of an event's charts, two of which fit side by side on paper
LEFT, RIGHT, TOP, BOTTOM = 78, 16, 24, 38  # margins; the left holds a label such as 1575.4205
CLOCK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200)
MOST_TICKS = 20  # the labels of any more would touch
DAY_S = 86_400
BRIEF_S = 0.01  # in seconds, the ticks of a shorter recording would be mostly zeros


class Tick(NamedTuple):
    at: float
    label: str


@attrs.frozen
class Axis:
    """From `low` to `high`. `choices()` gives ever fewer round ticks, for a chart to pick from."""

    low: float
    high: float
    title: str
    choices: Callable[[], Iterator[Sequence[Tick]]]


@attrs.define
class Chart:
    """The `lines` are SVG points by their class in the style sheet. `image` fills the plot."""

    x: Axis
    y: Axis
    image: str | None = None
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    lines: dict[str, str] = attrs.field(factory=dict)
    shaded: tuple[float, float] | None = None  # a stretch of the x axis
    marked: tuple[float, float] | None = None  # a point
    top = TOP

    @property
    def right(self) -> int:
        return self.width - RIGHT

    @property
    def bottom(self) -> int:
        return self.height - BOTTOM

    def x_of(self, values: Any) -> Any:
        return np.interp(values, (self.x.low, self.x.high), (self.left, self.right)).round(1)

    def y_of(self, values: Any) -> Any:
        return np.interp(values, (self.y.low, self.y.high), (self.bottom, self.top)).round(1)

    def draw(self, name: str, xs: np.ndarray, ys: np.ndarray) -> None:
        pixels = zip(self.x_of(xs).tolist(), self.y_of(ys).tolist(), strict=True)
        self.lines[name] = " ".join(f"{x:g},{y:g}" for x, y in pixels)

    def x_ticks(self) -> list[Tick]:
        """In pixels: as many as fit without touching each other or the edge."""
        for ticks in self.x.choices():
            placed = [Tick(float(self.x_of(tick.at)), tick.label) for tick in ticks]
            room = LETTER * max((len(tick.label) for tick in placed), default=0)
            if _spacing(placed) >= room + TICK_GAP:
                break
        return [tick for tick in placed if room / 2 <= tick.at <= self.width - room / 2]

    def y_ticks(self) -> list[Tick]:
        for ticks in self.y.choices():
            placed = [Tick(float(self.y_of(tick.at)), tick.label) for tick in ticks]
            if _spacing(placed) >= ROW_HEIGHT:
                break
        return placed


def number_axis(low: float, high: float, title: str, unit: float = 1, zero: float = 0) -> Axis:
    """A value is labelled as (`zero` + value) / `unit`."""

    def choices() -> Iterator[list[Tick]]:
        for step in _round_steps((high - low) / unit):
            decimals = _decimals(step)
            shown = _multiples(step, (zero + low) / unit, (zero + high) / unit)
            yield [Tick(value * unit - zero, signed(f"{value:.{decimals}f}")) for value in shown]

    return Axis(low, high, title, choices)


def frequency_axis(timeline: Timeline, centre: float | None, low: float, high: float) -> Axis:
    """Its values are in hertz from the centre, and its labels absolute where that is known."""
    is_relative = not centre and timeline.band[0] < 0
    return number_axis(low, high, "MHz from the centre" if is_relative else "MHz", 1e6, centre or 0)


def lapse_axis(seconds: float, since: str) -> Axis:
    scale, prefix = prefix_for(seconds / 2) if seconds < 2 else (1, "")
    return number_axis(0, seconds, f"{prefix}s after {since}", scale)


def time_axis(timeline: Timeline, span: range) -> Axis:
    """Its values are samples. Its labels are in UTC, or else in seconds from the start."""
    first = timeline.utc_at(span.start)
    if first is None:
        is_brief = span.stop / timeline.rate < BRIEF_S
        unit, per_unit = ("µs", timeline.rate / 1e6) if is_brief else ("seconds", timeline.rate)
        return number_axis(span.start, span.stop, f"{unit} from the start", per_unit)
    seconds = len(span) / timeline.rate
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    begin_s = (first - midnight).total_seconds()

    def tick(since_midnight_s: float, step_s: float) -> Tick:
        sample = span.start + (since_midnight_s - begin_s) * timeline.rate
        # The clock jumps where a recording was paused, so each tick asks it again.
        time = timeline.utc_at(max(round(sample), span.start)) or first
        time += timedelta(seconds=min(step_s, 1) / 100)  # so that 0.9999 is not cut off to 0.9
        if step_s >= 1:
            return Tick(sample, f"{time:%m-%d %H:%M}" if seconds > DAY_S else f"{time:%H:%M:%S}")
        fraction = f"{time:%f}"[: _decimals(step_s)]
        return Tick(sample, f"{time:%H:%M:%S}.{fraction}")

    def choices() -> Iterator[list[Tick]]:
        for step_s in _clock_steps(seconds):
            yield [tick(value, step_s) for value in _multiples(step_s, begin_s, begin_s + seconds)]

    return Axis(span.start, span.stop, f"UTC, from {first:%Y-%m-%d}", choices)


def _round_steps(extent: float) -> list[float]:
    """1, 2 and 5 times a power of ten, from about a twentieth of the extent to over all of it."""
    lowest = math.floor(math.log10(extent)) - 1
    steps = [digit * 10.0**power for power in range(lowest, lowest + 3) for digit in (1, 2, 5)]
    return [step for step in steps if step >= extent / MOST_TICKS]


def _clock_steps(seconds: float) -> list[float]:
    fractions = [step for step in _round_steps(seconds) if step < 1]
    days = [DAY_S * step for step in _round_steps(max(seconds / DAY_S, 1)) if step >= 1]
    return [step for step in [*fractions, *CLOCK_STEPS_S, *days] if step >= seconds / MOST_TICKS]


def _multiples(step: float, low: float, high: float) -> list[float]:
    slack = 1e-6  # of a step, so that rounding loses no tick at either end
    first, last = math.ceil(low / step - slack), math.floor(high / step + slack)
    return [index * step for index in range(first, last + 1)]


def _decimals(step: float) -> int:
    return max(-math.floor(math.log10(step) + 0.01), 0)


def _spacing(ticks: Sequence[Tick]) -> float:
    return abs(ticks[1].at - ticks[0].at) if len(ticks) > 1 else math.inf
