"""The segmenter for IQ recordings: windows of one length."""

import itertools
import logging
import math
from collections.abc import Iterator
from functools import partial

import attrs

from jamscope.contracts.batch import piece_size
from jamscope.contracts.data import Piece, Recording
from jamscope.io.gaps import GapFinder
from jamscope.io.notices import Notices
from jamscope.io.row_windows import RowWindows
from jamscope.io.spans import last_span, per_complex_of, stretches_in
from jamscope.io.stream import IQStream
from jamscope.io.window_reader import WindowReader
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.example_array import ExampleArray
from jamscope.types.iq_recording import IQRecording
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.window import Window

log = logging.getLogger(__name__)
SHORTEST_WINDOW = 256  # samples; fewer give no spectrogram
LONGEST_WINDOW = 1 << 25  # samples, or 256 MB; more means that a rate or a duration is mistyped


@attrs.frozen
class Windowing:
    """The segmenter for IQ recordings.

    Its windows have `samples` at any rate, or else last `duration` seconds at `min_rate` Hz or
    more.

    They lie end to end. Any samples left over get one more window, which ends with them. Fewer
    samples than a window are one short window, if they are at least `shortest`.

    A window's `surroundings` reach `margin` seconds past its edges, but not over a gap or a retune.
    Under `usual_rate`, its model is used only when the user names it.

    Each row of an `ExampleArray` gives one window.
    """

    duration: float
    samples: int | None = None
    min_rate: float = 0.0
    shortest: int | None = None
    margin: float = 0.0
    usual_rate: float = 0.0
    takes = IQRecording

    def length(self, rate: float) -> int:
        """A window's complex samples at this rate."""
        return self.samples or round(self.duration * rate)

    def check(self, recording: Recording) -> None:
        name = recording.name
        if isinstance(recording, ExampleArray):
            RowWindows(recording, self).check()
            return
        if not isinstance(recording, IQRecording):
            raise Unfit(f"{name} does not hold IQ samples, which this model needs")
        min_rate = per_complex_of(recording) * self.min_rate
        if self.samples is None and recording.rate < min_rate:
            of_what = " of real samples" if recording.real else ""
            raise JamscopeError(
                f"{name} is at {recording.rate / 1e6:g} MS/s, and this model needs "
                f"{min_rate / 1e6:g} MS/s or more{of_what}: check --rate, or choose another --model"
            )
        length = self.length_in(recording)
        if not SHORTEST_WINDOW <= length <= LONGEST_WINDOW:
            raise JamscopeError(
                f"{name}: at {recording.rate:g} Hz a window is {length:,} samples: check --rate"
            )
        longest = max(map(len, recording.stretches))
        shortest = self._shortest_in(recording)
        if longest < shortest and not recording.live:
            at_least = "" if shortest == length else "at least "
            raise JamscopeError(
                f"{name} is too short: it has {longest:,} samples, "
                f"and a window is {at_least}{shortest:,}"
            )

    def suits(self, recording: IQRecording | ExampleArray) -> bool:
        if isinstance(recording, ExampleArray):
            return all(map(self.suits, recording.extremes()))
        return recording.rate >= per_complex_of(recording) * self.usual_rate

    def cut(
        self, recording: IQRecording | ExampleArray, span: range | None = None
    ) -> Iterator[Window]:
        bounds = range(len(recording)) if span is None else span
        if isinstance(recording, ExampleArray):
            items = RowWindows(recording, self).read(recording.within(bounds))
        else:
            items = self.reader_for(recording).each(self._spans(recording, bounds), bounds)
        notices = Notices(recording.name)
        for item in items:
            if isinstance(item, Notice):
                notices.add(item)
            else:
                yield item
        notices.close()

    def unpadded_windows(self, recording: IQRecording) -> Iterator[Window | Notice]:
        """Those of a recording that zeros may fill up to the length of others."""
        reader = self.reader_for(recording)
        bounds = range(len(recording))
        if len(bounds) <= LONGEST_WINDOW:
            bounds = reader.unpadded(bounds)
        return reader.each(self._spans(recording, bounds), bounds)

    def spread(self, recording: IQRecording, count: int) -> Iterator[Window]:
        """Up to `count` windows, at equal steps through the recording, without those in a gap."""
        length = self.length_in(recording)
        step = length * math.ceil(len(recording) / length / count)
        spans = (
            range(start, start + length)
            for stretch in recording.stretches
            for start in range(stretch.start, stretch.stop - length + 1, step)
        )
        for item in self.reader_for(recording).each(itertools.islice(spans, count)):
            if isinstance(item, Window):
                yield item

    def pieces(self, recording: IQRecording | ExampleArray) -> Iterator[Piece | None]:
        if isinstance(recording, ExampleArray):
            yield from RowWindows(recording, self).pieces()
            return
        if isinstance(recording, IQStream):
            runs = self._arrivals(recording)
        else:
            spans = self._spans(recording, range(len(recording)))
            runs = _in_runs(spans, piece_size(self.length_in(recording)))
        # Workers need none of the annotations, which may be many.
        bare = attrs.evolve(recording, labelled=(), predicted=(), source=None)
        reader = self.reader_for(bare)
        for run in runs:
            size = sum(map(len, run))
            if not run:
                yield None
            elif recording.shared:
                yield Piece(partial(reader.run, run), size)
            else:
                windows = list(reader.run(run))
                yield Piece(partial(iter, windows), size)

    def example_at(self, recording: IQRecording | ExampleArray, place: Place) -> Window:
        assert place.span is not None
        if isinstance(recording, ExampleArray):
            assert place.example is not None
            items = RowWindows(recording, self).read([place.example])
        else:
            items = self.reader_for(recording).each([place.span])
        for item in items:
            if isinstance(item, Window):
                return item
        start = place.span.start
        raise JamscopeError(f"{recording.name} has a gap in the window at sample {start:,}")

    def length_in(self, recording: IQRecording) -> int:
        """A window, in the file's own samples."""
        per_complex = per_complex_of(recording)
        return per_complex * self.length(recording.rate / per_complex)

    def _shortest_in(self, recording: IQRecording) -> int:
        if self.shortest is None:
            return self.length_in(recording)
        return per_complex_of(recording) * self.shortest

    def margin_in(self, recording: IQRecording) -> int:
        per_complex = per_complex_of(recording)
        return per_complex * round(self.margin * recording.rate / per_complex)

    def _spans(self, recording: IQRecording, bounds: range) -> Iterator[range]:
        length = self.length_in(recording)
        for stretch in stretches_in(recording, bounds):
            first = max(stretch.start, bounds.start)
            end = min(stretch.stop, bounds.stop)
            if end - first >= self._shortest_in(recording):
                for start in range(first, end - length, length):
                    yield range(start, start + length)
                yield last_span(recording, range(first, end), length)
            elif end > first:
                message = "%s: samples %d to %d are less than a window, and are left out"
                log.warning(message, recording.name, first, end)

    def _arrivals(self, stream: IQStream) -> Iterator[list[range]]:
        """The windows that are there already; or none, before waiting for the next."""
        length = self.length_in(stream)
        margin = self.margin_in(stream)
        start = 0
        while True:
            wanted = start + length + margin
            if len(stream) < wanted:
                yield []
            arrived = stream.wait(wanted)
            has_ended = arrived < wanted
            available = arrived - start if has_ended else arrived - start - margin
            count = min(available // length, piece_size(length))
            if not count:
                break
            starts = range(start, start + count * length, length)
            yield [range(first, first + length) for first in starts]
            start += count * length
        if start < len(stream) and len(stream) >= self._shortest_in(stream):
            yield [last_span(stream, range(len(stream)), length)]

    def reader_for(self, recording: IQRecording) -> WindowReader:
        margin, shortest = self.margin_in(recording), self._shortest_in(recording)
        return WindowReader(GapFinder(recording), margin, shortest)


def _in_runs(spans: Iterator[range], size: int) -> Iterator[list[range]]:
    while run := list(itertools.islice(spans, size)):
        yield run
