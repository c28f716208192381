"""An event's charts, each with the words that go under it."""

from typing import NamedTuple

import numpy as np

from jamscope.outputs import units
from jamscope.outputs.plots.chart import (
    Axis,
    Chart,
    frequency_axis,
    lapse_axis,
    number_axis,
    time_axis,
)
from jamscope.outputs.plots.spectrogram import as_picture, is_widened, spectrogram
from jamscope.outputs.plots.spectrum import Backgrounds, Comparison
from jamscope.outputs.plots.zoom import View, pulse_view
from jamscope.types.event import Event
from jamscope.types.iq_recording import IQRecording
from jamscope.types.quantities import quantity
from jamscope.types.timeline import Timeline

LEAST_RANGE_DB = 10  # of an axis, so that a steady level looks steady
MOST_RANGE_DB = 100  # of a spectrum's, so that one empty bin does not flatten the rest
MARGIN_DB = 2
MOST_LEVELS = 320  # one for each pixel
BEFORE_PULL = 8  # a pull-off's chart begins one part in so many of its length sooner


class Figure(NamedTuple):
    title: str
    chart: Chart
    caption: str


def spectrogram_figure(view: View, recording: IQRecording, title: str = "Spectrogram") -> Figure:
    timeline = recording.timeline
    image, depth_db = as_picture(spectrogram(view, recording))
    since = units.moment(timeline, view.span.start, date=False)
    time = lapse_axis(len(view.span) / timeline.rate, since)
    centre = timeline.centre_at(view.span.start)
    frequency = frequency_axis(timeline, centre, view.low_hz, view.high_hz)
    frame = quantity(view.frame / timeline.rate, "s", digits=2)
    caption = f"Black is {depth_db:.0f} dB over white. Frames of {frame}."
    if is_widened(view):
        caption += " The pulses are drawn wider than they are."
    return Figure(title, Chart(time, frequency, image), caption)


def spectrum_figure(
    event: Event, view: View, backgrounds: Backgrounds, timeline: Timeline
) -> Figure:
    comparison = backgrounds.compare(event, view)
    curves = {"signal": comparison.event_db}
    zero_db = comparison.event_db.max()
    title = "dB from the highest point"
    if comparison.background_db is not None:
        curves = {"background": comparison.background_db, **curves}
        zero_db = np.median(comparison.background_db)
        title = "dB over the background"

    frequencies = comparison.frequencies
    centre = timeline.centre_at(event.start)
    frequency = frequency_axis(timeline, centre, frequencies[0], frequencies[-1])
    levels_db = np.concatenate(list(curves.values())) - zero_db
    levels_db = np.maximum(levels_db, levels_db.max() - MOST_RANGE_DB)
    chart = Chart(frequency, _level_axis(levels_db, title), shaded=event.band())
    for name, curve_db in curves.items():
        chart.draw(name, frequencies, curve_db - zero_db)
    return Figure("Spectrum", chart, _background_caption(comparison, backgrounds, timeline))


def pulse_figures(event: Event, recording: IQRecording) -> list[Figure]:
    """A close-up of one pulse, if the event has any."""
    view = pulse_view(event, recording)
    return [spectrogram_figure(view, recording, "One pulse")] if view else []


def figures_over_time(event: Event, timeline: Timeline) -> list[Figure]:
    """Its level and its pull, as far as it has them."""
    return list(filter(None, [_level_figure(event, timeline), _pull_figure(event, timeline)]))


def _level_figure(event: Event, timeline: Timeline) -> Figure | None:
    """None, if its tracker did not follow its level."""
    levels = np.array(event.levels, float).reshape(-1, 2)
    levels = levels[np.isfinite(levels[:, 1])]
    if not len(levels):
        return None
    peak = tuple(levels[levels[:, 1].argmax()])
    if event.peak is not None and event.peak_db is not None:
        peak = event.peak, event.peak_db
    if len(levels) > MOST_LEVELS:
        runs = np.array_split(levels, MOST_LEVELS)
        levels = np.array([run[run[:, 1].argmax()] for run in runs])

    samples, levels_db = levels.T
    level = _level_axis(np.append(levels_db, peak[1]), "dB over the noise")
    chart = Chart(time_axis(timeline, range(event.start, event.end)), level, marked=peak)
    chart.draw("signal", samples, levels_db)
    return Figure("Level", chart, f"The dot is the peak, {units.decibels(peak[1])}.")


def _pull_figure(event: Event, timeline: Timeline) -> Figure | None:
    """None, if it is no pull-off. It shows a little of the time before the pull."""
    rate = event.pull_s_per_s or event.pull_hz_per_s
    if not (rate and event.pull):
        return None
    name, unit, title = ("Delay", 1e-6, "µs") if event.pull_s_per_s else ("Doppler", 1e3, "kHz")
    samples, distances = np.array(event.pull, float).T
    first = max(event.start - event.length // BEFORE_PULL, 0)
    fitted = np.array([0, 0, rate * event.length / timeline.rate])
    shown = np.append(distances, fitted)
    margin = np.ptp(shown) / 20
    distance = number_axis(
        shown.min() - margin, shown.max() + margin, f"{title} from the echo", unit
    )
    chart = Chart(time_axis(timeline, range(first, event.end)), distance, marked=(event.start, 0))
    chart.draw("background", np.array([first, event.start, event.end]), fitted)
    chart.draw("signal", samples, distances)
    caption = "Solid: the false return. Dashed: the fitted line. The dot is where the pull began."
    return Figure(f"{name} against time", chart, caption)


def _level_axis(levels_db: np.ndarray, title: str) -> Axis:
    middle = (levels_db.max() + levels_db.min()) / 2
    half = max(np.ptp(levels_db) / 2 + MARGIN_DB, LEAST_RANGE_DB / 2)
    return number_axis(middle - half, middle + half, title)


def _background_caption(
    comparison: Comparison, backgrounds: Backgrounds, timeline: Timeline
) -> str:
    if comparison.background_db is None:
        return "No background: the recording has no quiet time at this tuning, and no baseline."
    source = "the baseline"
    if comparison.quiet:
        source = f"the background at {units.moment(timeline, comparison.quiet.start, date=False)}"
        if backgrounds.has_constant_events:
            source += ", with the events that last throughout"
    caption = f"Solid: the event. Dashed: {source}"
    if comparison.drop_db is None:
        return f"{caption}. The event fills the band, so a change of gain would not show."
    if comparison.drop_db:
        return f"{caption}, lowered by {comparison.drop_db:.0f} dB to allow for a change of gain."
    return f"{caption}."
