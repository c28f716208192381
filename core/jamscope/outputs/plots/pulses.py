"""A pulse list's RF and PRI against the pulse's number."""

from typing import Any

import numpy as np

from jamscope.outputs.plots.figures import data_url
from jamscope.types.pulse_list import PulseList

MOST_DRAWN = 256  # pulses; any more could not be told apart
TITLES = ("RF (MHz)", "PRI (µs)")  # of a list's first two rows
LEAST_SPAN = 0.01  # of the value, so that a steady one looks steady
# A thumbnail has two panels side by side. These are pixels within one.
PANEL_WIDTH, PANEL_HEIGHT = 290, 92
LEFT, RIGHT, TOP, BOTTOM = 52, 280, 16, 76


def plot_list(pulses: PulseList, axes: Any) -> None:
    for row, own_axes in enumerate([axes, axes.twinx()]):
        colour = f"C{row}"
        own_axes.plot(pulses.values[row, :MOST_DRAWN], color=colour, linewidth=0.9)
        own_axes.set_ylabel(TITLES[row], color=colour)
        own_axes.ticklabel_format(useOffset=False)


def list_thumbnail(pulses: PulseList) -> str:
    """Plain SVG, because a report may hold thousands."""
    first = (pulses.start or 0) + 1
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL_WIDTH}" '
        f'height="{PANEL_HEIGHT}" font-family="sans-serif" font-size="10" fill="#566074">'
    )
    for row, title in enumerate(TITLES):
        values = pulses.values[row, :MOST_DRAWN]
        if np.isnan(values).any():  # a table may have no RF
            continue
        panel = _panel(values, title, first)
        svg += f'<g transform="translate({row * PANEL_WIDTH})">{panel}</g>'
    return data_url(f"{svg}</svg>".encode(), "svg+xml")


def _panel(values: np.ndarray, title: str, first: int) -> str:
    middle = (values.max() + values.min()) / 2
    span = max(np.ptp(values), LEAST_SPAN * values.max())
    xs = np.linspace(LEFT, RIGHT, len(values))
    ys = (TOP + BOTTOM) / 2 - (BOTTOM - TOP) * (values - middle) / span
    points = " ".join(f"{x:.1f},{y:.0f}" for x, y in zip(xs, ys, strict=True))
    size = f'width="{RIGHT - LEFT + 2}" height="{BOTTOM - TOP + 6}"'
    elements = [
        f'<rect x="{LEFT - 1}" y="{TOP - 3}" {size} fill="#f3f5f9"/>',
        _text(LEFT, TOP - 7, "start", title),
        _text(LEFT - 4, TOP + 4, "end", f"{middle + span / 2:.5g}"),
        _text(LEFT - 4, BOTTOM + 2, "end", f"{middle - span / 2:.5g}"),
        _text(LEFT, BOTTOM + 14, "start", f"pulse {first}"),
        _text(RIGHT, BOTTOM + 14, "end", str(first + len(values) - 1)),
        f'<polyline points="{points}" fill="none" stroke="#2b6cb0"/>',
    ]
    return "".join(elements)


def _text(x: int, y: int, anchor: str, text: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'
