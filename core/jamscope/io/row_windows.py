"""One window for each row of an array of examples."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import attrs
import numpy as np

from jamscope.contracts.batch import piece_size
from jamscope.contracts.data import Piece
from jamscope.io.recording_windows import RecordingWindows
from jamscope.types.errors import JamscopeError
from jamscope.types.example_array import ExampleArray
from jamscope.types.iq_recording import IQRecording
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.window import Window

log = logging.getLogger(__name__)


@attrs.frozen
class RowWindows:
    """A row that is longer than a window is judged by the one that has the most power."""

    array: ExampleArray
    windows_of: Callable[[IQRecording], RecordingWindows]  # of a row, as of a file of its own

    @property
    def _longest(self) -> IQRecording:
        return self.array.row(int(self.array.lengths.argmax()))

    def check(self) -> None:
        """Raises if even the longest row is of no use. Any other such row gets a notice."""
        self.windows_of(self._longest).check()

    def within(self, bounds: range) -> Iterator[Window | Notice]:
        return self._read(self.array.within(bounds))

    def at(self, place: Place) -> Iterator[Window | Notice]:
        assert place.example is not None
        return self._read([place.example])

    def pieces(self) -> Iterator[Piece]:
        rows = range(len(self.array.lengths))
        longest = self._longest
        length = self.windows_of(longest).length
        if len(longest) > length:
            message = "%s: a window is %s samples, so a longer example is judged by its strongest"
            log.info(message, self.array.name, f"{length:,}")
        step = piece_size(min(length, len(longest)))
        for first in rows[::step]:
            own = rows[first : first + step]
            size = int(self.array.lengths[own.start : own.stop].sum())
            yield Piece(partial(iter, list(self._read(own, with_advice=True))), size)

    def _read(self, rows: Iterable[int], with_advice: bool = False) -> Iterator[Window | Notice]:
        """Each row's window, or a notice of why it has none. Advice is such as that on clipping."""
        for row in rows:
            try:
                self.windows_of(self.array.row(row)).check()
            except JamscopeError as error:
                text = str(error).removeprefix(f"{self.array.name}, ")
                yield Notice(range(0), f"{text}; it gets no verdict")
                continue
            yield from self._strongest(row, with_advice)

    def _strongest(self, row: int, with_advice: bool) -> Iterator[Window | Notice]:
        notices: dict[str, Notice] = {}

        def windows() -> Iterator[Window]:
            for item in self.windows_of(self.array.row(row)).unpadded():
                if isinstance(item, Notice):
                    notices[item.text] = item
                else:
                    yield item

        window = max(windows(), key=lambda window: float(np.var(window.samples)), default=None)
        for text, notice in notices.items():
            if notice.gap:
                text = f"a gap of {text}{'' if window else ', so it gets no verdict'}"
            if with_advice or not window:
                yield Notice(range(0), f"example {row}: {text}")
        if window:
            drawn = {name: values.item(row) for name, values in self.array.columns.items()}
            yield attrs.evolve(window, row=row, drawn=drawn)
