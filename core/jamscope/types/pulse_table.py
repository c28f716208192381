"""A file of pulse lists."""

import itertools
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import attrs

from jamscope.types.pulse_list import PulseList


@attrs.frozen(eq=False)
class PulseTable:
    """What a reader gives for a file of pulse lists.

    Each of `lists` begins at its one of `rows` in the file. A reader may keep them on disk.

    Spans count pulses, with the lists end to end. The lists share no clock, so there are no events.
    """

    name: str
    lists: Sequence[PulseList]
    rows: Sequence[int]
    predicted = ()
    live = False
    timeline = None
    sigmf = None

    def __len__(self) -> int:
        return self._edges[-1]

    @property
    def labelled(self) -> list[tuple[range, str]]:
        spans = itertools.starmap(range, itertools.pairwise(self._edges))
        return [
            (span, pulses.targets["label"])
            for span, pulses in zip(spans, self.lists, strict=True)
            if "label" in pulses.targets
        ]

    def named(self, list_id: str) -> PulseList:
        return self.lists[self._indices[list_id]]

    def within(self, span: range) -> Sequence[PulseList]:
        """The lists that begin in the span."""
        first = bisect_left(self._edges, span.start)
        end = bisect_left(self._edges, span.stop)
        return self.lists[first:end]

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {pulses.id: index for index, pulses in enumerate(self.lists)}

    @cached_property
    def _edges(self) -> Sequence[int]:
        return array("q", itertools.accumulate(map(len, self.lists), initial=0))
