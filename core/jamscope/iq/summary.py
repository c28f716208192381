"""What people are shown of an IQ recording: its events, on a spectrogram, a timeline and a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs

from jamscope.config.pipeline import UNKNOWN
from jamscope.iq.events import NOISE_FLOOR, Event, Events
from jamscope.model.verdict import Verdict
from jamscope.pictures import embed, figure
from jamscope.protocols import Scenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from jamscope.iq.recording import IQRecording

MOST_BOXES, MOST_PICTURES = 40, 12  # the longest events get them
COLOURS = ["#4c9be8", "#2ca02c", "#17becf", "#b085e0", "#bcbd22", "#ff9f40", "#e377c2", "#8fd3a0"]


@attrs.define
class EventSummary:
    recording: IQRecording
    events: Events = attrs.Factory(lambda self: Events(self.recording.band), takes_self=True)
    _centre: float | None = None

    headings = ("start (s)", "length (ms)", "label", "band (MHz)", "level (dB)", "windows")

    @property
    def legend(self) -> str:
        return (
            "A label names a signal's shape, not its intent. "
            f"Frequencies are {'absolute' if any(self.recording.centres) else 'from the centre'}. The level is the "
            f"signal's mean power over the noise in the whole band; for {NOISE_FLOOR}, it is the step. Windows with "
            "the event's label are counted first, then any others. The longest events show one."
        )

    def add(self, verdict: Verdict) -> None:
        if (centre := self.recording.centre_at(verdict.start or 0)) != self._centre:
            self.events.retune()
        self._centre = centre
        self.events.add(verdict)

    def cells(self, event: Event) -> list[str]:
        label, rate, centre = event.label, self.recording.rate, self.recording.centre_at(event.start)
        if label != event.likeliest:
            label += f" ({' + '.join(event.inside)})" if event.inside else f" (nearest: {event.likeliest})"
        band = ["", ""]
        if event.band:
            low, high, level = event.band
            style = f"{'' if centre else '+'}.{2 if rate >= 1e6 else 4}f"
            band = [" to ".join(f"{((centre or 0) + each) / 1e6:{style}}" for each in (low, high)), f"{level:.1f}"]
        times = [f"{event.start / rate:.6f}", f"{(event.end - event.start) / rate * 1e3:,.2f}"]
        others = "".join(f"; {name} {count}" for name, count in event.votes.most_common(4)[1:])
        return [*times, label, *band, f"{event.votes[event.label]} of {event.windows}{others}"]

    def headline(self) -> str:
        count, rate = len(self.events.all()), self.recording.rate
        part = f"the first {self.events.reached / rate:.4g} s of " * (self.events.reached < len(self.recording))
        lasts = f"{part}{len(self.recording) / rate:.4g} s"
        return (
            f"{count or 'no'} event{'s' * (count != 1)} in {lasts} at {rate / 1e6:g} MS/s; "
            f"{self.events.clear:,} of {self.events.windows:,} windows are clear"
        )

    def rows(self) -> list[list[str]]:
        return [self.cells(event) for event in self.events.all()]

    def overview(self, labels: Sequence[str]) -> str:
        """The spectrogram over a timeline of each label."""
        rate, events = self.recording.rate, self.events.all()
        labels = list(dict.fromkeys([*labels, UNKNOWN, *(event.label for event in events)]))
        colours = {label: COLOURS[at % len(COLOURS)] for at, label in enumerate(labels)} | {UNKNOWN: "#f0484f"}
        lanes = 0.4 + 0.17 * len(labels)
        with figure(11, 3.8 + lanes) as canvas:
            picture, timeline = canvas.subplots(2, sharex=True, height_ratios=[3.4, lanes])
            self.recording.draw(picture)
            for _, event in self._longest(MOST_BOXES):
                _box(picture, event, rate, self.recording.centre or 0, colours[event.label])
            for lane, label in enumerate(labels):
                spans = [(each.start / rate, (each.end - each.start) / rate) for each in events if each.label == label]
                timeline.broken_barh(spans, (lane - 0.35, 0.7), color=colours[label], linewidth=0.8)
            timeline.set_yticks(range(len(labels)), labels)
            timeline.set(xlabel="seconds", xlim=(0, len(self.recording) / rate), ylim=(len(labels) - 0.5, -0.5))
            timeline.grid(axis="y", alpha=0.25)
            return embed(canvas, "jpeg")

    def pictures(self, scenario: Scenario) -> dict[int, str]:
        longest = [] if self.recording.live else self._longest(MOST_PICTURES)
        spans = {row: event.first[event.label] for row, event in longest if event.first}
        return {row: next(scenario.cut(self.recording, span)).draw() for row, span in spans.items()}

    def _longest(self, count: int) -> list[tuple[int, Event]]:
        return sorted(enumerate(self.events.all()), key=lambda each: -each[1].windows)[:count]


def _box(axes: Axes, event: Event, rate: float, centre: float, colour: str) -> None:
    bottom, top = axes.get_ylim()
    low, high = ((centre + event.band[0]) / 1e6, (centre + event.band[1]) / 1e6) if event.band else (bottom, top)
    start, end = event.start / rate, event.end / rate
    axes.fill([start, end, end, start], [low, low, high, high], fill=False, color=colour, linewidth=1.2)
    tag = {"facecolor": colour, "edgecolor": "none", "pad": 1.5}
    axes.text(start, min(high, top - 0.06 * (top - bottom)), event.label, va="bottom", size=8, bbox=tag, clip_on=True)
    axes.set_ylim(bottom, top)
