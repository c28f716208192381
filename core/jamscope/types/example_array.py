"""A data set of IQ examples, each of which is a short recording of its own."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial

import attrs
import numpy as np

from jamscope.types.iq_recording import IQRecording


@attrs.frozen(eq=False)
class ExampleArray:
    """What a reader gives for an array with an example in each row.

    `rates` (N,) are in hertz and `lengths` (N,) in samples. `read(row, start, count)` gives what an
    `IQRecording`'s does. `labels` has a text for each row, empty where it has none, or else is
    empty itself. `columns` holds whatever else is known of each row, as numbers or text (N,).

    Spans count samples, with the rows end to end. The rows share no clock, so there are no events.
    """

    name: str
    rates: np.ndarray
    lengths: np.ndarray
    _read: Callable[[int, int, int], np.ndarray]
    labels: Sequence[str] = ()
    columns: Mapping[str, np.ndarray] = attrs.field(factory=dict)
    real: bool = False
    predicted = ()
    live = False
    timeline = None
    sigmf = None

    def __len__(self) -> int:
        return int(self._edges[-1])

    @property
    def spans(self) -> list[range]:
        """Each row's."""
        return list(itertools.starmap(range, itertools.pairwise(self._edges.tolist())))

    @property
    def labelled(self) -> list[tuple[range, str]]:
        pairs = zip(self.spans, self.labels, strict=False)
        return [(span, label) for span, label in pairs if label]

    def within(self, span: range) -> range:
        """The rows that begin in the span."""
        return range(*np.searchsorted(self._edges, [span.start, span.stop]))

    def row(self, number: int) -> IQRecording:
        return IQRecording(
            f"{self.name}, example {number}",
            float(self.rates[number]),
            [range(self.lengths[number])],
            partial(self._read, number),
            real=self.real,
        )

    def extremes(self) -> list[IQRecording]:
        """The rows at the lowest and at the highest rate."""
        return [self.row(int(number)) for number in (self.rates.argmin(), self.rates.argmax())]

    @cached_property
    def _edges(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.lengths)])
