"""Cutting a recording into windows of one length."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from functools import partial

import attrs

from jamscope.plugin import IQRecording, IQStream, Piece, Remark, Window, piece_size
from jamscope_plugins.scenarios.faults import dithered, find_gap, is_clipped, probe

log = logging.getLogger(__name__)
CLIPPING = "heavy clipping, which spreads a signal and can change its label; lower the receiver's gain"


def starts(recording: IQRecording, span: range, length: int) -> Iterator[int]:
    """Windows end to end, and for any samples left over, one that ends with the stretch."""
    for stretch in recording.stretches:
        first, end = max(stretch.start, span.start), min(stretch.stop, span.stop)
        if end - first >= length:
            yield from range(first, end - length, length)
            yield end - length
        elif end > first:
            log.warning("%s: samples %d to %d are less than a window, and are left out", recording.name, first, end)


def windows(recording: IQRecording, firsts: Iterable[int], length: int) -> Iterator[Window | Remark]:
    for start in firsts:
        rails, span = recording.iq(start, length), range(start, start + length)
        if found := find_gap(rails):
            yield Remark(span, found[1], range(start + found[0].start, start + found[0].stop))
            continue
        if is_clipped(ranked := probe(rails)):
            yield Remark(span, CLIPPING)
        yield recording.window(dithered(rails, ranked), start)


def pieces(recording: IQRecording, length: int) -> Iterator[Piece | None]:
    size, bare = piece_size(length), attrs.evolve(recording, labelled=(), predicted=(), source=None)
    if isinstance(recording, IQStream):
        runs: Iterable[list[int]] = _arrivals(recording, length, size)
    else:
        every = starts(recording, range(len(recording)), length)
        runs = iter(lambda: list(itertools.islice(every, size)), [])
    for run in runs:
        if not run:
            yield None
        elif recording.shared:
            yield partial(windows, bare, run, length)
        else:
            yield partial(list, list(windows(recording, run, length)))


def _arrivals(stream: IQStream, length: int, most: int) -> Iterator[list[int]]:
    """The windows that are there already; none, before waiting for the next."""
    start = 0
    while True:
        if len(stream) < start + length:
            yield []
        if not (count := min((stream.pipe.wait(start + length) - start) // length, most)):
            break
        yield list(range(start, start := start + count * length, length))
    if 0 < start < len(stream):
        yield [len(stream) - length]
