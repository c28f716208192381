"""One emitter's pulses: the example of the `pulses` pipelines."""

from __future__ import annotations

import base64
import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

COLUMNS = ("rf_mhz", "pri_us", "pw_us", "aoa_deg", "amp_db")
FILE_NAME = "pulses.csv"
MOST_DRAWN = 256  # pulses in a picture; any more could not be told apart


@attrs.frozen(eq=False)
class PulseList:
    """`values` are float64 (5, pulses), a row for each of `COLUMNS`; the last two may be NaN.

    A pulse's PRI is the time to the next one. `start` is set where this is a window of a longer list.
    `tags` say what is known of it and is not to be learnt, such as its emitter's `type`.
    """

    id: str
    values: np.ndarray
    targets: Mapping[str, str] = attrs.field(factory=dict)
    tags: Mapping[str, str] = attrs.field(factory=dict)
    start: int | None = None

    def __len__(self) -> int:
        return int(self.values.shape[1])

    @property
    def layout(self) -> object:
        return len(self)

    @property
    def origin(self) -> str:
        return self.tags.get("type", self.id)

    def labelled(self, label: str) -> PulseList:
        return attrs.evolve(self, targets={**self.targets, "label": label})

    def locate(self) -> dict[str, Any]:
        return {"list": self.id} | ({} if self.start is None else {"start": self.start, "count": len(self)})

    def keeping(self, pulses: np.ndarray) -> PulseList:
        """As a receiver would give it that heard only these pulses, by number: a missed one lengthens an interval."""
        values, arrival = self.values[:, pulses], np.cumsum(self.values[1]) - self.values[1]
        values[1, :-1] = np.diff(arrival[pulses])
        return attrs.evolve(self, values=values)

    def draw(self) -> str:
        """RF and PRI against pulse number. It is plain SVG, because a report may hold thousands."""
        shown, first = self.values[:2, :MOST_DRAWN], (self.start or 0) + 1
        panels = [_panel(*each, first) for each in zip(shown, ("RF (MHz)", "PRI (µs)"), (0, 290), strict=True)]
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="580" height="92" font-family="sans-serif" font-size="10" '
            f'fill="#566074">{"".join(panels)}</svg>'
        )
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"

    def plot(self, axes: Any) -> None:
        for each, values, name, colour in zip(
            (axes, axes.twinx()), self.values, ("RF (MHz)", "PRI (µs)"), ("C0", "C1"), strict=False
        ):
            each.plot(values[:MOST_DRAWN], color=colour, linewidth=0.9)
            each.set_ylabel(name, color=colour)
            each.ticklabel_format(useOffset=False)

    def write(self, folder: Path, index: int) -> None:
        """Number 0 starts the folder's table, and the others join it."""
        rf, pri, *rest = self.values
        named = {"type": self.origin, **self.targets}
        with (folder / FILE_NAME).open("a" if index else "x", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            if not index:
                table.writerow(["list", "toa_us", "rf_mhz", *COLUMNS[2:], *named])
            pulses = np.round([np.cumsum(pri) - pri, rf, *rest], 5).T.tolist()
            table.writerows([index, *pulse, *named.values()] for pulse in pulses)


def _panel(values: np.ndarray, title: str, left: int, first: int) -> str:
    """The scale spans at least 1% of the value, so that a steady one looks steady."""
    middle, span = (values.max() + values.min()) / 2, max(np.ptp(values), 0.01 * values.max())
    points = zip(np.linspace(52, 280, len(values)), 46 - 60 * (values - middle) / span, strict=True)
    path = " ".join(f"{x:.1f},{y:.0f}" for x, y in points)
    texts = [
        (52, 9, "start", title),
        (48, 20, "end", f"{middle + span / 2:.5g}"),
        (48, 78, "end", f"{middle - span / 2:.5g}"),
        (52, 90, "start", f"pulse {first}"),
        (280, 90, "end", first + len(values) - 1),
    ]
    labels = "".join(f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>' for x, y, anchor, text in texts)
    return (
        f'<g transform="translate({left})"><rect x="51" y="13" width="230" height="66" fill="#f3f5f9"/>{labels}'
        f'<polyline points="{path}" fill="none" stroke="#2b6cb0"/></g>'
    )
