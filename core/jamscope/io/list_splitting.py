"""The segmenter for pulse tables: each list is an example, and a long one is several."""

import itertools
import logging
import math
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from jamscope.contracts.data import Piece, Recording
from jamscope.io.text import counted
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.notice import Notice
from jamscope.types.place import Place
from jamscope.types.pulse_list import PulseList
from jamscope.types.pulse_table import PulseTable

log = logging.getLogger(__name__)
# A task has about so many pulses: enough to outweigh its fixed cost, and so few that a small table
# already takes all of the memory that a large one does.
PIECE_PULSES = 1 << 13


@attrs.frozen
class ListSplitting:
    """The segmenter for pulse tables.

    A list of under `shortest` pulses gets a note, and one of over `longest` is cut evenly.
    """

    shortest: int
    longest: int
    takes = PulseTable

    def check(self, recording: Recording) -> None:
        if not isinstance(recording, PulseTable):
            raise Unfit(f"{recording.name} does not hold pulse lists, which this model needs")
        if any(len(pulses) >= self.shortest for pulses in recording.lists):
            return
        count = len(recording.lists)
        others = f" (all {count:,} lists are too short)" if count > 1 else ""
        problem = self._too_short(recording.lists[0])
        raise JamscopeError(
            f"{recording.name}, row {recording.rows[0]}: {problem}: record more{others}"
        )

    def suits(self, recording: PulseTable) -> bool:
        return True

    def cut(self, recording: PulseTable, span: range | None = None) -> Iterator[PulseList]:
        for whole in recording.lists if span is None else recording.within(span):
            if len(whole) < self.shortest:
                log.warning("%s: %s, and is left out", recording.name, self._too_short(whole))
            else:
                yield from self._parts(whole)

    def pieces(self, recording: PulseTable) -> Iterator[Piece]:
        items: list[PulseList | Notice] = []
        size = 0
        for row, whole in zip(recording.rows, recording.lists, strict=True):
            if len(whole) < self.shortest:
                text = f"row {row}: {self._too_short(whole)}, and gets no verdict"
                items.append(Notice(range(0), text))
                size += len(whole)
                continue
            for part in self._parts(whole):
                items.append(part)
                size += len(part)
                if size >= PIECE_PULSES:
                    yield Piece(partial(iter, items), size)
                    items, size = [], 0
        if items:
            yield Piece(partial(iter, items), size)

    def example_at(self, recording: PulseTable, place: Place) -> PulseList:
        whole = recording.named(str(place.list))
        return whole if place.span is None else whole.part(place.span)

    def _parts(self, whole: PulseList) -> list[PulseList]:
        if len(whole) <= self.longest:
            return [whole]
        count = math.ceil(len(whole) / self.longest)
        edges = np.linspace(0, len(whole), count + 1).astype(int).tolist()
        return [whole.part(range(start, end)) for start, end in itertools.pairwise(edges)]

    def _too_short(self, pulses: PulseList) -> str:
        count = counted(len(pulses), "pulse")
        return f"the list {pulses.id} is too short, with {count} where {self.shortest} are needed"
