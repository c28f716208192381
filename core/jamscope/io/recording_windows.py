"""Where the windows of one IQ recording lie, and reading them."""

import itertools
import logging
import math
from collections.abc import Iterator
from functools import partial

import attrs

from jamscope.contracts.batch import piece_size
from jamscope.contracts.data import Piece
from jamscope.io.gaps import GapFinder
from jamscope.io.spans import last_span, stretches_in
from jamscope.io.stream import IQStream
from jamscope.io.window_reader import WindowReader
from jamscope.types.errors import JamscopeError
from jamscope.types.iq_recording import IQRecording
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.window import Window

log = logging.getLogger(__name__)
SHORTEST_WINDOW = 256  # samples; fewer give no spectrogram
LONGEST_WINDOW = 1 << 25  # samples, or 256 MB; more means that a rate or a duration is mistyped


@attrs.frozen
class RecordingWindows:
    """The settings are those of `Windowing`, in the file's own samples."""

    recording: IQRecording
    length: int
    margin: int
    shortest: int
    min_rate: float

    def check(self) -> None:
        name, rate = self.recording.name, self.recording.rate
        if rate < self.min_rate:
            of_what = " of real samples" if self.recording.real else ""
            raise JamscopeError(
                f"{name} is at {rate / 1e6:g} MS/s, and this model needs {self.min_rate / 1e6:g} "
                f"MS/s or more{of_what}: check --rate, or choose another --model"
            )
        if not SHORTEST_WINDOW <= self.length <= LONGEST_WINDOW:
            raise JamscopeError(
                f"{name}: at {rate:g} Hz a window is {self.length:,} samples: check --rate"
            )
        longest = max(map(len, self.recording.stretches))
        if longest < self.shortest and not self.recording.live:
            at_least = "" if self.shortest == self.length else "at least "
            raise JamscopeError(
                f"{name} is too short: it has {longest:,} samples, "
                f"and a window is {at_least}{self.shortest:,}"
            )

    def reader(self) -> WindowReader:
        return WindowReader(GapFinder(self.recording), self.margin, self.shortest)

    def within(self, bounds: range) -> Iterator[Window | Notice]:
        return self.reader().run(self._spans(bounds), bounds)

    def at(self, place: Place) -> Iterator[Window | Notice]:
        assert place.span is not None
        return self.reader().run([place.span])

    def unpadded(self) -> Iterator[Window | Notice]:
        """Those of a recording that zeros may fill up to the length of others."""
        bounds = range(len(self.recording))
        if len(bounds) <= LONGEST_WINDOW:
            bounds = self.reader().unpadded(bounds)
        return self.within(bounds)

    def spread(self, count: int) -> Iterator[Window]:
        """Up to `count` windows, at equal steps through the recording, without those in a gap."""
        starts_by_stretch = [
            range(stretch.start, stretch.stop - self.length + 1, self.length)
            for stretch in self.recording.stretches
        ]
        step = max(math.ceil(sum(map(len, starts_by_stretch)) / count), 1)
        reader = self.reader()
        passed = 0
        for starts in starts_by_stretch:
            for start in starts[-passed % step :: step]:
                items = reader.run([range(start, start + self.length)])
                yield from (item for item in items if isinstance(item, Window))
            passed += len(starts)

    def pieces(self) -> Iterator[Piece | None]:
        recording = self.recording
        if isinstance(recording, IQStream):
            runs = self._arrivals(recording)
        else:
            runs = _in_runs(self._spans(range(len(recording))), piece_size(self.length))
        # Workers need none of the annotations, which may be many.
        bare = attrs.evolve(recording, labelled=(), predicted=(), source=None)
        reader = attrs.evolve(self, recording=bare).reader()
        for run in runs:
            size = sum(map(len, run))
            if not run:
                yield None
            elif recording.shared:
                yield Piece(partial(reader.run, run), size)
            else:
                windows = list(reader.run(run))
                yield Piece(partial(iter, windows), size)

    def _spans(self, bounds: range) -> Iterator[range]:
        for stretch in stretches_in(self.recording, bounds):
            first = max(stretch.start, bounds.start)
            end = min(stretch.stop, bounds.stop)
            if end - first >= self.shortest:
                for start in range(first, end - self.length, self.length):
                    yield range(start, start + self.length)
                yield last_span(self.recording, range(first, end), self.length)
            elif end > first:
                message = "%s: samples %d to %d are less than a window, and are left out"
                log.warning(message, self.recording.name, first, end)

    def _arrivals(self, stream: IQStream) -> Iterator[list[range]]:
        """The windows that are there already; or none, before waiting for the next."""
        length, margin = self.length, self.margin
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
        if start < len(stream) and len(stream) >= self.shortest:
            yield [last_span(stream, range(len(stream)), length)]


def _in_runs(spans: Iterator[range], size: int) -> Iterator[list[range]]:
    while run := list(itertools.islice(spans, size)):
        yield run
