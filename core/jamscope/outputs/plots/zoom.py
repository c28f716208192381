"""The part of a recording in which an event's shape shows: its band, and a few of its periods."""

import math

import attrs
import numpy as np

from jamscope.outputs.plots.frames import span_around
from jamscope.types.event import Event
from jamscope.types.iq_recording import IQRecording
from jamscope.types.labels import NOISE_FLOOR

PERIODS, HOPS = 4, 16  # so many show that a signal repeats, and that hops do not
BAND_ROOM = 1.5  # the picture's band over the event's
PULSE_ROOM = 1.3  # and its length over one pulse's
NARROWEST = 1 / 64  # of the rate: the least band to show, as of a carrier
# Without a period, the picture's duration times its band is kept between these. With less it is
# all blur, and with more its pixels hide what the samples hold.
LEAST_CELLS, MOST_CELLS = 512, 6000
NOISE_FLOOR_WINDOWS = 4  # its start is known to about one
USUAL_WINDOW = 4096  # samples, for an event that names no example
FEWEST_SAMPLES, MOST_SAMPLES = 64, 1 << 24  # the most is 4 periods of 50 ms at 80 MS/s
SHORTEST_FRAME, LONGEST_FRAME = 8, 8192
FEWEST_BINS = 12  # of the frame's own, across the picture
# A Hann frame of T seconds is 2/T wide at half height, and a chirp crosses slope × T/2 in its
# middle half. The two are equal, and the line thinnest, at T = 2 / √slope.
CHIRP_FRAME = 2.0


@attrs.frozen
class View:
    """A `span` of samples and a band in hertz from the centre, in frames of so many samples.

    The span is a part of the `stretch` between two retunes.
    """

    span: range
    stretch: range
    low_hz: float
    high_hz: float
    frame: int
    pulse_length: float | None  # in samples, if the event has pulses


def choose_view(event: Event, recording: IQRecording) -> View:
    rate = recording.rate
    bottom, top = recording.timeline.band
    low, high = event.band() or (bottom, top)
    band_hz = min(max(BAND_ROOM * (high - low), NARROWEST * rate), top - bottom)

    stretch = _stretch_of(event, recording)
    example = _example_of(event, recording)
    seconds = _duration_s(event, len(example) / rate, band_hz)
    length = min(max(round(seconds * rate), FEWEST_SAMPLES), MOST_SAMPLES)
    if event.label == NOISE_FLOOR:  # only its beginning looks unlike any other noise
        span = span_around(event.start, NOISE_FLOOR_WINDOWS * length, stretch)
    else:
        middle = _loudest_moment(recording, example, length)
        span = span_around(middle, length, _bounds(event, recording))

    frame = round(_frame_s(event, len(span) / rate, band_hz) * rate)
    frame = min(max(frame, SHORTEST_FRAME), LONGEST_FRAME, len(span))
    band_hz = min(max(band_hz, FEWEST_BINS * rate / frame), top - bottom)
    pulse_length = event.width_s * rate if event.width_s else None
    return View(span, stretch, *_shown_band(low, high, band_hz, recording), frame, pulse_length)


def pulse_view(event: Event, recording: IQRecording) -> View | None:
    """One pulse at its own length and band, if its tracker chose one."""
    band = event.band()
    if not (event.pulse and band):
        return None
    stretch = _stretch_of(event, recording)
    length = max(round(PULSE_ROOM * len(event.pulse)), FEWEST_SAMPLES)
    span = span_around(event.pulse[len(event.pulse) // 2], length, stretch)
    bottom, top = recording.timeline.band
    band_hz = min(BAND_ROOM * (band[1] - band[0]), top - bottom)
    frame = round(math.sqrt(len(span) * recording.rate / band_hz))  # blurs both axes alike
    frame = min(max(frame, SHORTEST_FRAME), LONGEST_FRAME, len(span))
    return View(span, stretch, *_shown_band(*band, band_hz, recording), frame, None)


def _shown_band(
    low: float, high: float, band_hz: float, recording: IQRecording
) -> tuple[float, float]:
    """`band_hz` around a signal. That stays within the recorded band, unless the signal wraps."""
    bottom, top = recording.timeline.band
    first = (low + high - band_hz) / 2
    if recording.real or (bottom <= low and high <= top):
        first = min(max(first, bottom), top - band_hz)
    return first, first + band_hz


def spectrum_span(event: Event, view: View, recording: IQRecording) -> range:
    """The samples to take a mean spectrum over."""
    example = _example_of(event, recording)
    if view.pulse_length is None:
        return max(example, view.span, key=len)
    # Several intervals would bury sparse pulses in noise, and the taper hides one at either end.
    pulse = _loudest_moment(recording, example, PERIODS * math.ceil(view.pulse_length))
    return span_around(pulse, len(example), view.stretch)


def _example_of(event: Event, recording: IQRecording) -> range:
    """The window that its tracker chose, or else one at its peak or in its middle."""
    if event.example:
        return event.example
    middle = (event.start + event.end) // 2 if event.peak is None else event.peak
    return span_around(middle, USUAL_WINDOW, _bounds(event, recording))


def _stretch_of(event: Event, recording: IQRecording) -> range:
    """The samples between the retunes before and after its start."""
    begun = (stretch for stretch in reversed(recording.stretches) if stretch.start <= event.start)
    return next(begun, recording.stretches[0])


def _bounds(event: Event, recording: IQRecording) -> range:
    """The event's samples, and those of its example, as far as they were recorded at its tuning."""
    stretch = _stretch_of(event, recording)
    example = event.example or range(event.start, event.end)
    start = min(event.start, example.start, stretch.stop - 1)
    return range(max(start, stretch.start), min(max(event.end, example.stop), stretch.stop))


def _hops(event: Event) -> bool:
    return bool(event.period_s) and not (event.sweep_hz_per_s or event.width_s)


def _duration_s(event: Event, example_s: float, band_hz: float) -> float:
    if event.period_s:
        return (HOPS if _hops(event) else PERIODS) * event.period_s
    if event.sweep_hz_per_s:
        return 2 * band_hz / abs(event.sweep_hz_per_s)
    return min(max(example_s, LEAST_CELLS / band_hz), MOST_CELLS / band_hz)


def _frame_s(event: Event, seconds: float, band_hz: float) -> float:
    balanced = math.sqrt(seconds / band_hz)  # which blurs the same share of either axis
    if event.sweep_hz_per_s:
        return CHIRP_FRAME / math.sqrt(abs(event.sweep_hz_per_s))
    if event.width_s:
        return min(event.width_s, balanced)
    return balanced


def _loudest_moment(recording: IQRecording, example: range, length: int) -> int:
    """The middle of the example's loudest part, for a picture that is too short for all of it."""
    part = max(length // PERIODS, 1)
    if length >= len(example):
        return example[len(example) // 2]
    samples = recording.read(example.start, len(example) // part * part).reshape(-1, part)
    loudness = np.nan_to_num(np.abs(samples)).mean(axis=1)
    return example.start + int(loudness.argmax()) * part + part // 2
