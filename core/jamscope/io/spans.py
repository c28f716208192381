"""Spans of a recording, in the file's own samples."""

import bisect
from collections.abc import Sequence

from jamscope.types.iq_recording import IQRecording


def per_complex_of(recording: IQRecording) -> int:
    """Two real samples make one complex."""
    return 2 if recording.real else 1


def stretches_in(recording: IQRecording, bounds: range) -> Sequence[range]:
    stretches = recording.stretches
    first = bisect.bisect_right(stretches, bounds.start, key=lambda stretch: stretch.stop)
    stop = bisect.bisect_left(stretches, bounds.stop, key=lambda stretch: stretch.start)
    return stretches[first:stop]


def last_span(recording: IQRecording, stretch: range, length: int) -> range:
    whole_samples = len(stretch) - len(stretch) % per_complex_of(recording)
    return stretch[-min(length, whole_samples) :]


def widened(recording: IQRecording, span: range, margin: int, bounds: range) -> range:
    """The span with as much of its margins as lies within its stretch and the bounds."""
    if not margin:
        return span
    [stretch] = stretches_in(recording, span)
    lead = min(margin, span.start - max(stretch.start, bounds.start))
    trail = min(margin, min(stretch.stop, bounds.stop) - span.stop)
    step = per_complex_of(recording)
    return range(span.start - lead // step * step, span.stop + trail // step * step)
