"""The segmenter for IQ recordings: windows of one length."""

import itertools
import logging
import math
from collections.abc import Iterable, Iterator
from functools import partial

import attrs

from jamscope.contracts.batch import piece_size
from jamscope.contracts.data import Piece, Recording
from jamscope.io.faults import dithered, find_gap, is_clipped, sorted_probe
from jamscope.io.notices import Notices
from jamscope.io.stream import IQStream
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.iq_recording import IQRecording
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.window import Window

log = logging.getLogger(__name__)
SHORTEST_WINDOW = 256  # samples; fewer give no spectrogram
LONGEST_WINDOW = 1 << 25  # samples, or 256 MB; more means that a rate or a duration is mistyped
CLIPPING = (
    "heavy clipping, which spreads a signal and can change its label; lower the receiver's gain"
)


@attrs.frozen
class Windowing:
    """Windows of `samples` at any rate, or else of `duration` seconds at `min_rate` Hz or more.

    They lie end to end. Any samples left over get one more window, which ends with them.
    """

    duration: float
    samples: int | None = None
    min_rate: float = 0.0
    takes = IQRecording

    def length(self, rate: float) -> int:
        """A window's complex samples at this rate."""
        return self.samples or round(self.duration * rate)

    def check(self, recording: Recording) -> None:
        name = recording.name
        if not isinstance(recording, IQRecording):
            raise Unfit(f"{name} does not hold IQ samples, which this model needs")
        min_rate = 2 * self.min_rate if recording.real else self.min_rate
        if self.samples is None and recording.rate < min_rate:
            of_what = " of real samples" if recording.real else ""
            raise JamscopeError(
                f"{name} is at {recording.rate / 1e6:g} MS/s, and this model needs "
                f"{min_rate / 1e6:g} MS/s or more{of_what}: check --rate, or choose another --model"
            )
        length = self._length_in(recording)
        if not SHORTEST_WINDOW <= length <= LONGEST_WINDOW:
            raise JamscopeError(
                f"{name}: at {recording.rate:g} Hz a window is {length:,} samples: check --rate"
            )
        longest = max(map(len, recording.stretches))
        if longest < length and not recording.live:
            raise JamscopeError(
                f"{name} is too short: it has {longest:,} samples, and a window is {length:,}"
            )

    def cut(self, recording: IQRecording, span: range | None = None) -> Iterator[Window]:
        length = self._length_in(recording)
        starts = _starts(recording, range(len(recording)) if span is None else span, length)
        notices = Notices(recording.name)
        for item in _read_windows(recording, starts, length):
            if isinstance(item, Notice):
                notices.add(item)
            else:
                yield item
        notices.close()

    def spread(self, recording: IQRecording, count: int) -> Iterator[Window]:
        """Up to `count` windows, at equal steps through the recording, without those in a gap."""
        length = self._length_in(recording)
        step = length * math.ceil(len(recording) / length / count)
        starts = (
            start
            for stretch in recording.stretches
            for start in range(stretch.start, stretch.stop - length + 1, step)
        )
        for item in _read_windows(recording, itertools.islice(starts, count), length):
            if isinstance(item, Window):
                yield item

    def pieces(self, recording: IQRecording) -> Iterator[Piece | None]:
        length = self._length_in(recording)
        if isinstance(recording, IQStream):
            runs = _arrivals(recording, length)
        else:
            runs = _in_runs(_starts(recording, range(len(recording)), length), piece_size(length))
        # Workers need none of the annotations, which may be many.
        bare = attrs.evolve(recording, labelled=(), predicted=(), source=None)
        for starts in runs:
            size = len(starts) * length
            if not starts:
                yield None
            elif recording.shared:
                yield Piece(partial(_read_windows, bare, starts, length), size)
            else:
                windows = list(_read_windows(recording, starts, length))
                yield Piece(partial(iter, windows), size)

    def example_at(self, recording: IQRecording, place: Place) -> Window:
        assert place.span is not None
        start = place.span.start
        for item in _read_windows(recording, [start], len(place.span)):
            if isinstance(item, Window):
                return item
        raise JamscopeError(f"{recording.name} has a gap in the window at sample {start:,}")

    def _length_in(self, recording: IQRecording) -> int:
        """A window, in the file's own samples: two real ones make one complex."""
        if recording.real:
            return 2 * self.length(recording.rate / 2)
        return self.length(recording.rate)


def _starts(recording: IQRecording, span: range, length: int) -> Iterator[int]:
    for stretch in recording.stretches:
        first = max(stretch.start, span.start)
        end = min(stretch.stop, span.stop)
        if end - first >= length:
            yield from range(first, end - length, length)
            yield end - length
        elif end > first:
            message = "%s: samples %d to %d are less than a window, and are left out"
            log.warning(message, recording.name, first, end)


def _in_runs(starts: Iterator[int], size: int) -> Iterator[list[int]]:
    while run := list(itertools.islice(starts, size)):
        yield run


def _arrivals(stream: IQStream, length: int) -> Iterator[list[int]]:
    """The starts of the windows that are there already; or none, before waiting for the next."""
    start = 0
    while True:
        if len(stream) < start + length:
            yield []
        available = stream.pipe.wait(start + length) - start
        count = min(available // length, piece_size(length))
        if not count:
            break
        yield [start + index * length for index in range(count)]
        start += count * length
    if 0 < start < len(stream):
        yield [len(stream) - length]


def _read_windows(
    recording: IQRecording, starts: Iterable[int], length: int
) -> Iterator[Window | Notice]:
    for start in starts:
        iq = recording.iq(start, length)
        span = range(start, start + length)
        if found := find_gap(iq):
            gap, filler = found
            yield Notice(span, filler, range(start + gap.start, start + gap.stop))
            continue
        probe = sorted_probe(iq)
        if is_clipped(probe):
            yield Notice(span, CLIPPING)
        yield recording.window(dithered(iq, probe), start)
