"""FFTs of LANES series at once, one in each lane of a vector.

The series lie in a `work` array, with a complex vector for each point. They are transformed in
place, by decimation in frequency, which leaves bin k at `places[k]`. An array called `iq` holds I
and Q in turn.
"""

import numpy as np

from jamscope_plugins.kernels.compiled import compiled, inlined
from jamscope_plugins.kernels.vectors import (
    LANES,
    Vector,
    filled,
    imag,
    interleaved,
    load,
    load_complex,
    pair,
    real,
    split,
    store,
    transpose,
)

# An FFT's radices, the roots exp(−2πjk / n), and the places where it leaves its bins.
Passes = tuple[np.ndarray, np.ndarray, np.ndarray]
POINT = 2 * LANES  # values in a complex vector
TILE = LANES // 2  # complex samples of one series that are transposed at a time


@compiled
def transform_frames(
    iq: np.ndarray,
    starts: np.ndarray,
    taper: np.ndarray,
    offset: complex,
    passes: Passes,
    spectra: np.ndarray,
) -> None:
    """Fills `spectra` (frames, 2 × bins), or with their powers one that is (frames, bins).

    A frame is `taper` × (the samples from one of the `starts` on, less the `offset`), then zeros.
    """
    radices, roots, places = passes
    bins, width = len(places), spectra.shape[1]
    work = _new_work(bins)
    shift = pair(filled(offset.real), filled(offset.imag))
    outputs = np.empty(width, np.int64)  # where each value of a spectrum lies in `work`
    for index in range(width):
        outputs[index] = places[index] if width == bins else places[index // 2] + index % 2 * LANES
    in_order = np.arange(LANES) * LANES
    sources, targets = np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    for first in range(0, len(starts), LANES):
        for lane in range(LANES):
            frame = min(first + lane, len(starts) - 1)  # the last one fills any spare lanes
            sources[lane] = 2 * starts[frame]
            targets[lane] = frame * width
        _load_rows(iq, sources, len(taper), work, in_order)
        for point in range(len(taper)):
            store(work, point * POINT, (load_complex(work, point * POINT) - shift) * taper[point])
        for point in range(len(taper), bins):
            store(work, point * POINT, pair(filled(0), filled(0)))
        _transform(work, radices, roots)
        if width == bins:
            for place in range(0, bins * POINT, POINT):
                i, q = load(work, place), load(work, place + LANES)
                store(work, place, i * i + q * q)
        for tile in range(0, width, LANES):
            skip = min(tile, width - LANES)
            transpose(work, outputs[skip:], 0, spectra, targets, skip)


@compiled
def transform_long(
    series: np.ndarray,
    down: Passes,
    group_turns: np.ndarray,
    lane_turns: np.ndarray,
    across: Passes,
    spectra: np.ndarray,
) -> None:
    """From complex `series` (count, length) to `spectra` (count, size), with zeros for the rest.

    A series is a matrix, whose columns go through the passes `down`, and its rows `across`. Between
    the two, bin k of a column is multiplied by `group_turns[its group of lanes, k]`, and by its
    lane of the complex vector `lane_turns[k]`.
    """
    length, size = series.shape[1], spectra.shape[1]
    turned = np.empty(2 * size, np.float32)
    for index in range(len(series)):
        source = series[index]
        if length < size:
            source = spectra[index]
            for sample in range(length):
                source[sample] = series[index, sample]
            source[length:] = 0
        _transform_columns(source.view(np.float32), down, group_turns, lane_turns, turned)
        _transform_rows(turned, across, spectra[index].view(np.float32))


@inlined
def _transform_columns(
    iq: np.ndarray,
    passes: Passes,
    group_turns: np.ndarray,
    lane_turns: np.ndarray,
    turned: np.ndarray,
) -> None:
    radices, roots, places = passes
    rows = len(places)
    width = len(iq) // rows
    work = _new_work(rows)
    for group in range(len(group_turns)):
        skip = min(group * POINT, width - POINT)
        for row in range(rows):
            store(work, row * POINT, split(load_complex(iq, row * width + skip)))
        _transform(work, radices, roots)
        for row in range(rows):
            turn = _times(load_complex(lane_turns, row * POINT), group_turns[group, row])
            z = load_complex(work, places[row])
            z = z * pair(real(turn), real(turn)) + _times_j(z) * pair(imag(turn), imag(turn))
            store(turned, row * width + skip, interleaved(z))


@inlined
def _transform_rows(iq: np.ndarray, passes: Passes, spectrum: np.ndarray) -> None:
    radices, roots, places = passes
    bins = len(places)
    rows = len(iq) // (2 * bins)
    work = _new_work(bins)
    in_order = np.arange(LANES) * LANES
    sources = np.empty(LANES, np.int64)
    for group in range(0, rows, LANES):
        first = min(group, rows - LANES)
        for lane in range(LANES):
            sources[lane] = 2 * bins * (first + lane)
        _load_rows(iq, sources, bins, work, in_order)
        _transform(work, radices, roots)
        for index in range(bins):
            z = load_complex(work, places[index])
            store(spectrum, 2 * (index * rows + first), interleaved(z))


@inlined
def _new_work(points: int) -> np.ndarray:
    """With room for one more butterfly. No vector in it straddles two cache lines."""
    spare = np.empty((2 * points + 1) * POINT, np.float32)
    return spare[(-spare.ctypes.data // spare.itemsize) % LANES :]


@inlined
def _load_rows(
    iq: np.ndarray, starts: np.ndarray, length: int, work: np.ndarray, in_order: np.ndarray
) -> None:
    for tile in range(0, length, TILE):
        point = min(tile, length - TILE)
        transpose(iq, starts, 2 * point, work, in_order, point * POINT)


@inlined
def _transform(work: np.ndarray, radices: np.ndarray, roots: np.ndarray) -> None:
    """Each pass splits every transform into `radix` shorter ones. `roots[k]` is exp(−2πjk / n)."""
    end = len(roots) * POINT
    count = 1  # of the transforms
    for radix in radices:
        step = end // (count * radix)  # from one input of a butterfly to the next
        for first in range(0, end, step * radix):
            for point in range(step // POINT):
                at, root = first + point * POINT, point * count
                if radix == 4:
                    _butterfly_4(work, at, step, roots, root)
                elif radix == 2:
                    _butterfly_2(work, at, step, roots, root)
                elif radix == 3:  # the usual ones are spelt out, so that their loops are unrolled
                    _odd_butterfly(work, at, step, roots, root, 3)
                elif radix == 5:
                    _odd_butterfly(work, at, step, roots, root, 5)
                elif radix == 7:
                    _odd_butterfly(work, at, step, roots, root, 7)
                else:
                    _odd_butterfly(work, at, step, roots, root, radix)
        count *= radix


@inlined
def _butterfly_2(work: np.ndarray, at: int, step: int, roots: np.ndarray, root: int) -> None:
    a, b = load_complex(work, at), load_complex(work, at + step)
    store(work, at, a + b)
    store(work, at + step, _times(a - b, roots[np.uint64(root)]))


@inlined
def _butterfly_4(work: np.ndarray, at: int, step: int, roots: np.ndarray, root: int) -> None:
    a, b = load_complex(work, at), load_complex(work, at + step)
    c, d = load_complex(work, at + 2 * step), load_complex(work, at + 3 * step)
    odd = _times_j(b - d)
    store(work, at, (a + c) + (b + d))
    store(work, at + step, _times((a - c) - odd, roots[np.uint64(root)]))
    store(work, at + 2 * step, _times((a + c) - (b + d), roots[np.uint64(2 * root)]))
    store(work, at + 3 * step, _times((a - c) + odd, roots[np.uint64(3 * root)]))


@inlined
def _odd_butterfly(
    work: np.ndarray, at: int, step: int, roots: np.ndarray, root: int, radix: int
) -> None:
    """Inputs k and radix − k share a cosine, and have opposite sines.

    Their sums and differences lie past the last point.
    """
    spare, size = len(roots) * POINT, len(roots)
    first = total = load_complex(work, at)
    for index in range(1, radix // 2 + 1):
        early = load_complex(work, at + index * step)
        late = load_complex(work, at + (radix - index) * step)
        total = total + early + late
        store(work, spare + index * POINT, early + late)
        store(work, spare + (radix - index) * POINT, _times_j(early - late))
    store(work, at, total)
    for output in range(1, radix // 2 + 1):
        even, odd = first, pair(filled(0), filled(0))
        for index in range(1, radix // 2 + 1):
            turn = roots[np.uint64(output * index % radix * (size // radix))]
            even = even + load_complex(work, spare + index * POINT) * turn.real
            odd = odd + load_complex(work, spare + (radix - index) * POINT) * turn.imag
        mirrored = radix - output
        store(work, at + output * step, _times(even + odd, roots[np.uint64(output * root)]))
        store(work, at + mirrored * step, _times(even - odd, roots[np.uint64(mirrored * root)]))


@inlined
def _times(z: Vector, factor: complex) -> Vector:
    i, q = real(z), imag(z)
    return pair(i * factor.real - q * factor.imag, q * factor.real + i * factor.imag)


@inlined
def _times_j(z: Vector) -> Vector:
    return pair(imag(z) * -1, real(z))
