"""The report of `recognize`: an overview with labelled events, a timeline, a table and close-ups."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from jamscope.config.pipeline import UNKNOWN
from jamscope.model.events import HEADINGS, Event
from jamscope.model.recognizer import Scan
from jamscope.report.page import drawing, embed, write

MOST_BOXES, MOST_CLOSE_UPS = 40, 12  # the longest events get them
COLOURS = ["#4c9be8", "#2ca02c", "#17becf", "#b085e0", "#bcbd22", "#ff9f40", "#e377c2", "#8fd3a0"]


def write_scans(scans: Sequence[Scan], path: str | Path) -> None:
    with drawing():
        write(path, "scans.html", headings=HEADINGS, sections=[_section(scan) for scan in scans])


def _section(scan: Scan) -> dict[str, Any]:
    events, rate = scan.events.all(), scan.recording.rate
    longest = sorted(events, key=lambda event: -event.windows)
    shown = sorted(longest[:MOST_CLOSE_UPS], key=lambda event: event.start)
    return {
        "scan": scan,
        "seconds": len(scan.recording) / rate,
        "overview": embed(overview(scan, longest), "jpeg"),
        "rows": [event.cells(rate) for event in events],
        "close_ups": [(event.label, event.start / rate, _close_up(scan, event)) for event in shown],
    }


def overview(scan: Scan, events: Sequence[Event]) -> Figure:
    """The recording over its timeline. The first of `events` are also boxed and named."""
    rate, labels = scan.recording.rate, list(dict.fromkeys([*scan.model.labels, UNKNOWN, *(e.label for e in events)]))
    colours = {label: COLOURS[at % len(COLOURS)] for at, label in enumerate(labels)} | {UNKNOWN: "#f0484f"}
    lanes = 0.4 + 0.17 * len(labels)
    figure = Figure((11, 3.8 + lanes), layout="constrained")
    picture, timeline = figure.subplots(2, sharex=True, height_ratios=[3.4, lanes])
    scan.recording.draw(picture)
    for event in events[:MOST_BOXES]:
        _box(picture, event, rate, colours[event.label])
    for lane, label in enumerate(labels):
        spans = [(event.start / rate, (event.end - event.start) / rate) for event in events if event.label == label]
        timeline.broken_barh(spans, (lane - 0.35, 0.7), color=colours[label], linewidth=0.8)
    timeline.set_yticks(range(len(labels)), labels)
    timeline.set(xlabel="seconds", xlim=(0, len(scan.recording) / rate), ylim=(len(labels) - 0.5, -0.5))
    timeline.grid(axis="y", alpha=0.25)
    return figure


def _box(axes: Axes, event: Event, rate: float, colour: str) -> None:
    bottom, top = axes.get_ylim()
    low, high = (event.band[0] / 1e6, event.band[1] / 1e6) if event.band else (bottom, top)
    start, length = event.start / rate, (event.end - event.start) / rate
    axes.add_patch(Rectangle((start, low), length, high - low, fill=False, color=colour, linewidth=1.2))
    tag = {"facecolor": colour, "edgecolor": "none", "pad": 1.5}
    axes.text(start, min(high, top - 0.06 * (top - bottom)), event.label, va="bottom", size=8, bbox=tag, clip_on=True)


def _close_up(scan: Scan, event: Event) -> str:
    figure = Figure((4.2, 2.2), layout="constrained")
    next(scan.model.pipeline.scenario.cut(scan.recording, event.first[event.label])).draw(figure.subplots())
    return embed(figure, "jpeg")
