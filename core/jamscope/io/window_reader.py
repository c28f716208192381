"""Reading windows, many in one go, and checking each for faults."""

from collections.abc import Iterable, Iterator

import attrs
import numpy as np

from jamscope.io.faults import dithered, is_clipped, is_mostly_equal, is_wrapped, sorted_probe
from jamscope.io.gaps import Gap, GapFinder, may_have_gap
from jamscope.io.spans import last_span, stretches_in, widened
from jamscope.types.notice import Notice
from jamscope.types.window import Window

BLOCK_SAMPLES = 1 << 19  # are read at once, give or take a window
PADDING = "the zeros at the ends of a snapshot are taken for padding, and left out"
CLIPPING = (
    "heavy clipping, which spreads a signal and can change its label; lower the receiver's gain"
)
WRAPPING = (
    "values past full scale have wrapped round to the other end, which adds false pulses; "
    "lower the gain, or clip them before they are stored"
)


@attrs.frozen
class WindowReader:
    """A window's surroundings reach `margin` samples past it, but stay within any `bounds`.

    A snapshot loses its padding if `shortest` samples are left.
    """

    gaps: GapFinder
    margin: int
    shortest: int

    def run(self, spans: Iterable[range], bounds: range | None = None) -> Iterator[Window | Notice]:
        """The windows and notices of spans that follow each other. They share a few arrays."""
        recording = self.gaps.recording
        bounds = bounds or range(len(recording))
        for group in _in_blocks(spans):
            first, last = (widened(recording, group[end], self.margin, bounds) for end in (0, -1))
            block = _Block(self.gaps, range(first.start, last.stop))
            for span in group:
                is_snapshot = span in stretches_in(recording, span)
                own = self.unpadded(span) if is_snapshot else span
                if own != span:
                    yield Notice(span, PADDING)
                yield from block.window(own, widened(recording, own, self.margin, bounds))

    def unpadded(self, snapshot: range) -> range:
        recording = self.gaps.recording
        iq = recording.iq(snapshot.start, len(snapshot))
        kept = np.flatnonzero((iq != 0).any(axis=1))
        if not len(kept) or self.gaps.find(iq) is None:
            return snapshot
        unpadded = last_span(recording, snapshot[kept[0] : kept[-1] + 1], len(snapshot))
        return unpadded if len(unpadded) >= self.shortest else snapshot


class _Block:
    """The samples of a `span`. What cannot be anywhere in them is not sought in each window."""

    def __init__(self, gaps: GapFinder, span: range) -> None:
        self._gaps = gaps
        self._start = span.start
        self._iq = gaps.recording.iq(span.start, len(span))
        self._may_have_gap = may_have_gap(self._iq)
        is_signed = self._iq.dtype.kind == "i"
        self._may_wrap = is_signed and self._iq.min() == np.iinfo(self._iq.dtype).min

    def window(self, span: range, wide: range) -> Iterator[Window | Notice]:
        """The window of `span`, within that of `wide`; or a notice of its gap."""
        recording = self._gaps.recording
        iq = self._iq[wide.start - self._start : wide.stop - self._start]
        own = slice(span.start - wide.start, span.stop - wide.start)
        if gap := self._gap_in(iq[own]):
            yield Notice(span, gap.filler, span[gap.samples.start : gap.samples.stop])
            return
        probe = sorted_probe(iq[own])
        if is_clipped(probe):
            yield Notice(span, CLIPPING)
        elif self._may_wrap and is_wrapped(iq[own]):
            yield Notice(span, WRAPPING)
        first = 0 if self._is_usable_margin(iq[: own.start]) else own.start
        stop = len(iq) if self._is_usable_margin(iq[own.stop :]) else own.stop
        iq = iq[first:stop]
        if is_mostly_equal(probe):
            iq = dithered(iq, self._gaps.step_for(iq))
        window = recording.window(iq[own.start - first : own.stop - first], span.start)
        if len(iq) > len(span):
            window = attrs.evolve(window, surroundings=recording.window(iq, wide.start + first))
        yield window

    def _is_usable_margin(self, iq: np.ndarray) -> bool:
        return len(iq) > 0 and not self._gap_in(iq)

    def _gap_in(self, iq: np.ndarray) -> Gap | None:
        return self._gaps.find(iq) if self._may_have_gap else None


def _in_blocks(spans: Iterable[range]) -> Iterator[list[range]]:
    block: list[range] = []
    for span in spans:
        if block and span.start - block[0].start >= BLOCK_SAMPLES:
            yield block
            block = []
        block.append(span)
    if block:
        yield block
