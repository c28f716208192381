"""The segmenter for pulse tables: each list is an example, and a long one is several."""

import itertools
import math
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from jamscope.contracts.batch import groups, piece_size
from jamscope.contracts.data import Piece, Recording
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.place import Place
from jamscope.types.pulse_list import PulseList
from jamscope.types.pulse_table import PulseTable


@attrs.frozen
class ListSplitting:
    """Lists of `shortest` pulses or more. One of over `longest` is cut into equal parts."""

    shortest: int
    longest: int
    takes = PulseTable

    def check(self, recording: Recording) -> None:
        if not isinstance(recording, PulseTable):
            raise Unfit(f"{recording.name} does not hold pulse lists, which this model needs")
        lists = zip(recording.rows, recording.lists, strict=True)
        short = [(row, pulses) for row, pulses in lists if len(pulses) < self.shortest]
        if not short:
            return
        row, first = short[0]
        others = f" ({len(short)} lists are too short)" if len(short) > 1 else ""
        raise JamscopeError(
            f"{recording.name}, row {row}: the list {first.id} is too short, with {len(first)} "
            f"pulses where {self.shortest} are needed: record more, or take it out{others}"
        )

    def suits(self, recording: PulseTable) -> bool:
        return True

    def cut(self, recording: PulseTable, span: range | None = None) -> Iterator[PulseList]:
        for whole in recording.lists if span is None else recording.within(span):
            if len(whole) <= self.longest:
                yield whole
                continue
            count = math.ceil(len(whole) / self.longest)
            edges = np.linspace(0, len(whole), count + 1).astype(int).tolist()
            for start, end in itertools.pairwise(edges):
                yield whole.part(range(start, end))

    def pieces(self, recording: PulseTable) -> Iterator[Piece]:
        for lists in groups(self.cut(recording), piece_size):
            yield Piece(partial(iter, lists), sum(map(len, lists)))

    def example_at(self, recording: PulseTable, place: Place) -> PulseList:
        whole = recording.by_id[str(place.list)]
        return whole if place.span is None else whole.part(place.span)
