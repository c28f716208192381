"""A whole recording: its spectrogram with the events boxed, over a timeline of each label."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING

from jamscope.engine.scan import Scan
from jamscope.outputs.plots.examples import plot_recording
from jamscope.outputs.plots.figures import embed, figure
from jamscope.types.event import Event
from jamscope.types.labels import UNKNOWN
from jamscope.types.timeline import Timeline

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BOXES = 40  # the longest events get one; more would hide the spectrogram
FINEST_GAP = 1 / 1000  # of the recording, or about a pixel: bars that are closer are drawn as one
COLOURS = ["#4c9be8", "#2ca02c", "#17becf", "#b085e0", "#bcbd22", "#ff9f40", "#e377c2", "#8fd3a0"]
UNKNOWN_COLOUR = "#f0484f"
SPECTROGRAM_INCHES, LANE_INCHES, MARGIN_INCHES = 3.4, 0.17, 0.4


def overview(scan: Scan, spectrogram: bool) -> str | None:
    """A data: URL, if the recording has a timeline. Only the `spectrogram` reads it again."""
    timeline = scan.recording.timeline
    if timeline is None:
        return None
    bars = _bars(scan)
    colours = dict(zip(bars, itertools.cycle(COLOURS))) | {UNKNOWN: UNKNOWN_COLOUR}
    heights = [SPECTROGRAM_INCHES, MARGIN_INCHES + LANE_INCHES * len(bars)]
    with figure(11, sum(heights) + MARGIN_INCHES) as canvas:
        picture, lanes = canvas.subplots(2, sharex=True, height_ratios=heights)
        _set_frequency_axis(picture, timeline)
        if spectrogram:
            plot_recording(scan.recording, picture)
        for event in scan.summary.events.longest(MOST_BOXES):
            _draw_box(picture, event, timeline, colours[event.label])
        for lane, (label, spans) in enumerate(bars.items()):
            seconds = [(span.start / timeline.rate, len(span) / timeline.rate) for span in spans]
            lanes.broken_barh(seconds, (lane - 0.35, 0.7), color=colours[label], linewidth=0.8)
        lanes.set_yticks(range(len(bars)), list(bars))
        duration = len(scan.recording) / timeline.rate
        lanes.set(xlabel="seconds", xlim=(0, duration), ylim=(len(bars) - 0.5, -0.5))
        lanes.grid(axis="y", alpha=0.25)
        return embed(canvas, "jpeg")


def _bars(scan: Scan) -> dict[str, list[range]]:
    """The samples that each label's events cover."""
    bars: dict[str, list[range]] = {label: [] for label in [*scan.model.labels, UNKNOWN]}
    finest_gap = FINEST_GAP * len(scan.recording)
    for event in scan.summary.events:
        spans = bars.setdefault(event.label, [])
        if spans and event.start - spans[-1].stop < finest_gap:
            spans[-1] = range(spans[-1].start, max(spans[-1].stop, event.end))
        else:
            spans.append(range(event.start, event.end))
    return bars


def _set_frequency_axis(axes: Axes, timeline: Timeline) -> None:
    bottom, top = (((timeline.centre or 0) + edge) / 1e6 for edge in timeline.band)
    axes.set(ylim=(bottom, top), ylabel="MHz from the centre" if bottom == -top else "MHz")
    axes.ticklabel_format(axis="y", useOffset=False)


def _draw_box(axes: Axes, event: Event, timeline: Timeline, colour: str) -> None:
    bottom, top = axes.get_ylim()
    low, high = bottom, top
    if band := event.band(timeline.centre):
        low, high = (edge / 1e6 for edge in band)
    start = event.start / timeline.rate
    end = event.end / timeline.rate
    xs = [start, end, end, start]
    ys = [low, low, high, high]
    axes.fill(xs, ys, fill=False, color=colour, linewidth=1.2)
    highest_tag = top - 0.06 * (top - bottom)  # which leaves room for one line of text
    tag = {"facecolor": colour, "edgecolor": "none", "pad": 1.5}
    axes.text(
        start, min(high, highest_tag), event.label, va="bottom", size=8, bbox=tag, clip_on=True
    )
    axes.set_ylim(bottom, top)
