"""A whole recording: its events in lanes, and its spectrogram on the same axis of time."""

from collections.abc import Iterable

import attrs

from jamscope.contracts.data import Recording
from jamscope.outputs.plots.chart import (
    BOTTOM,
    LETTER,
    TOP,
    Chart,
    frequency_axis,
    number_axis,
    time_axis,
)
from jamscope.outputs.plots.examples import plot_recording
from jamscope.outputs.plots.figures import embed, figure
from jamscope.types.event import Event
from jamscope.types.timeline import Timeline

# In pixels. The left margin holds a label of LONGEST_NAME letters.
WIDTH, LEFT, SPECTROGRAM_HEIGHT, LANE_HEIGHT = 860, 130, 230, 18
LONGEST_NAME = 15
THINNEST_BAR = 2
MOST_LANES = 36  # fit on one sheet of paper


@attrs.define
class Bar:
    """An event, from pixel `left` to `right`, and how many `more` its bar hides."""

    left: float
    right: float
    id: int | None
    more: int = 0

    @property
    def fits_its_id(self) -> bool:
        return not self.more and self.right - self.left >= LETTER * (len(str(self.id)) + 1)


@attrs.define
class Lane:
    """Events of one label that do not overlap, up to the sample `end`."""

    name: str
    end: int = 0
    bars: list[Bar] = attrs.field(factory=list)

    def add(self, event: Event, left: float, right: float) -> None:
        """A lane holds no more bars than fit in its width, however many events it is given."""
        self.end = max(self.end, event.end)
        if self.bars and right <= self.bars[-1].right:
            self.bars[-1].more += 1
            return
        if self.bars:
            left = max(left, self.bars[-1].right)
        self.bars.append(Bar(left, round(max(right, left + THINNEST_BAR), 1), event.id))


@attrs.frozen
class Lanes:
    """`crowded` counts the events that overlap another in their lane, for lack of more lanes."""

    chart: Chart
    lanes: list[Lane]
    crowded: int
    lane_height = LANE_HEIGHT


def lay_out_lanes(events: Iterable[Event], timeline: Timeline, length: int) -> Lanes:
    """Each of the events, which come by their start, takes its label's first free lane."""
    time = time_axis(timeline, range(length))
    chart = Chart(time, number_axis(0, 1, ""), width=WIDTH, left=LEFT)
    pixels = (chart.right - chart.left) / length  # for each sample
    by_label: dict[str, list[Lane]] = {}
    lane_count = crowded = 0
    for event in events:
        own = by_label.setdefault(event.label, [])
        lane = next((lane for lane in own if lane.end <= event.start), None)
        if lane is None and own and lane_count >= MOST_LANES:
            lane = own[-1]
            crowded += 1
        elif lane is None:
            lane = Lane(_shortened(event.label))
            own.append(lane)
            lane_count += 1
        left, right = (LEFT + pixels * min(edge, length) for edge in (event.start, event.end))
        lane.add(event, round(left, 1), round(right, 1))
    chart.height = TOP + LANE_HEIGHT * lane_count + BOTTOM
    return Lanes(chart, [lane for own in by_label.values() for lane in own], crowded)


def overview(recording: Recording, timeline: Timeline) -> Chart:
    """It reads the recording again. A retuned one's frequencies are from the centre of the time."""
    bottom, top = timeline.band
    with figure(10, 2.4) as canvas:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.set_ylim(*(((timeline.centre or 0) + edge) / 1e6 for edge in timeline.band))
        axes.set_xlim(0, len(recording) / timeline.rate)
        plot_recording(recording, axes)
        image = embed(canvas, "jpeg")
    time = time_axis(timeline, range(len(recording)))
    frequency = frequency_axis(timeline, timeline.centre, bottom, top)
    return Chart(time, frequency, image, width=WIDTH, height=SPECTROGRAM_HEIGHT, left=LEFT)


def _shortened(label: str) -> str:
    return label if len(label) <= LONGEST_NAME else f"{label[: LONGEST_NAME - 1]}…"
