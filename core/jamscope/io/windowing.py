"""The segmenter for IQ recordings: windows of one length."""

from collections.abc import Iterator

import attrs

from jamscope.contracts.data import Piece, Recording
from jamscope.io.notices import Notices
from jamscope.io.recording_windows import RecordingWindows
from jamscope.io.row_windows import RowWindows
from jamscope.io.spans import per_complex_of
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.example_array import ExampleArray
from jamscope.types.iq_recording import IQRecording
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.window import Window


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
        if not isinstance(recording, IQRecording | ExampleArray):
            raise Unfit(f"{recording.name} does not hold IQ samples, which this model needs")
        self._windows_or_rows(recording).check()

    def suits(self, recording: IQRecording | ExampleArray) -> bool:
        if isinstance(recording, ExampleArray):
            return all(map(self.suits, recording.extremes()))
        return recording.rate >= per_complex_of(recording) * self.usual_rate

    def cut(
        self, recording: IQRecording | ExampleArray, span: range | None = None
    ) -> Iterator[Window]:
        bounds = range(len(recording)) if span is None else span
        notices = Notices(recording.name)
        for item in self._windows_or_rows(recording).within(bounds):
            if isinstance(item, Notice):
                notices.add(item)
            else:
                yield item
        notices.close()

    def pieces(self, recording: IQRecording | ExampleArray) -> Iterator[Piece | None]:
        return self._windows_or_rows(recording).pieces()

    def example_at(self, recording: IQRecording | ExampleArray, place: Place) -> Window:
        for item in self._windows_or_rows(recording).at(place):
            if isinstance(item, Window):
                return item
        assert place.span is not None
        start = place.span.start
        raise JamscopeError(f"{recording.name} has a gap in the window at sample {start:,}")

    def windows_of(self, recording: IQRecording) -> RecordingWindows:
        per_complex = per_complex_of(recording)
        length = self.length(recording.rate / per_complex)
        return RecordingWindows(
            recording,
            length=per_complex * length,
            margin=per_complex * round(self.margin * recording.rate / per_complex),
            shortest=per_complex * (length if self.shortest is None else self.shortest),
            min_rate=per_complex * self.min_rate if self.samples is None else 0,
        )

    def _windows_or_rows(
        self, recording: IQRecording | ExampleArray
    ) -> RecordingWindows | RowWindows:
        if isinstance(recording, ExampleArray):
            return RowWindows(recording, self.windows_of)
        return self.windows_of(recording)
