"""A file of pulse lists."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

import attrs
import numpy as np

from jamscope.pulses.pulse_list import PulseList
from jamscope.pulses.summary import ListSummary


@attrs.frozen(eq=False)
class PulseTable:
    """Each of `lists` begins at its one of `rows` in the file. Spans count pulses, with the lists end to end."""

    name: str
    lists: Sequence[PulseList]
    rows: Sequence[int]

    @cached_property
    def _edges(self) -> list[int]:
        return np.cumsum([0, *map(len, self.lists)]).tolist()

    def __len__(self) -> int:
        return self._edges[-1]

    @property
    def labelled(self) -> list[tuple[range, str]]:
        spans = zip(self._edges, self._edges[1:], self.lists, strict=False)
        return [(range(start, end), each.targets["label"]) for start, end, each in spans if "label" in each.targets]

    def within(self, span: range) -> Iterator[PulseList]:
        yield from self.lists[bisect_left(self._edges, span.start) : bisect_left(self._edges, span.stop)]

    def summary(self) -> ListSummary:
        return ListSummary(self)
