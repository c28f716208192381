"""The power STFT on a CPU, compiled by Numba: from the stored samples to the cells without leaving the cache.

It is a Stockham FFT of `LANES` frames at once, so that every loop runs over neighbouring values, whatever the radix.
Indices are unsigned, which spares the test for negative ones, and lets the loops be vectorised.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from jamscope_plugins.spectra.device import LINE

LANES = 96
U: Any = np.uint64


def _compile(function: Callable[..., Any]) -> Any:
    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # there is no folder that it may write in
        return numba.njit(function, **options)


def transform(
    rails: list[np.ndarray], taper: np.ndarray, hop: int, bins: int, real: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cells (N, bins, frames); each bin's mean and mean square (2, N, bins); and `scale_db` and `dc` (2, N)."""
    count, frames, kind = len(rails), (len(rails[0]) - len(taper)) // hop + 1, rails[0].dtype
    power, moments = np.empty((count, bins, frames), np.float32), np.zeros((count, 2, bins), np.float32)
    roots = np.exp(-2j * np.pi / bins * np.arange(bins))[np.outer(np.arange(bins), np.arange(5)) % bins].astype("F")
    # A sample's I and Q move as one word.
    word, zero = f"u{2 * kind.itemsize}", np.iinfo(kind).max / 2 if kind.kind == "u" else 0.0
    turned, planes = np.zeros(len(taper) * LANES, word), np.zeros((2, 2 * bins * LANES), np.float32)
    scales = np.empty((count, 2))
    for row, each in enumerate(rails):
        values = np.ascontiguousarray(each).reshape(-1)
        i, q, energy = _sums(values)
        mean, variance, dc = complex(i, q), max(energy - i * i - q * q, 1e-70), (i - zero) ** 2 + (q - zero) ** 2
        if real and dc > LINE * variance:
            mean, variance, dc = complex(zero, zero), variance + dc, 0
        scales[row] = variance, dc / variance
        frame = np.complex64(mean), taper * np.float32(variance**-0.5), hop
        _cells(values.view(word), *frame, roots, turned, turned.view(kind), planes, power[row], moments[row])
    return power, moments.swapaxes(0, 1) / frames, np.array([10 * np.log10(scales[:, 0]), scales[:, 1]])


@_compile
def _sums(values: Any) -> tuple[Any, Any, Any]:
    """The means of I, of Q and of I² + Q², in float64, which no gain can overflow."""
    i = q = energy = np.float64(0)
    for n in range(U(len(values) // 2)):
        x, y = np.float64(values[U(2) * n]), np.float64(values[U(2) * n + U(1)])
        i, q, energy = i + x, q + y, energy + x * x + y * y
    return 2 * i / len(values), 2 * q / len(values), 2 * energy / len(values)


@_compile
def _cells(
    samples: Any,
    mean: Any,
    taper: Any,
    hop: int,
    roots: Any,
    turned: Any,
    rails: Any,
    planes: Any,
    power: Any,
    sums: Any,
) -> None:
    """`rails` is a view of `turned`. Each of the two `planes` holds real parts (bins, LANES), and then imaginary."""
    (bins, frames), start = power.shape, planes[0]
    half = U(bins * LANES)
    for first in range(0, frames, LANES):
        count = min(LANES, frames - first)
        for lane in range(0, count, 8):  # eight frames at a time; the last fills any lanes left over
            for n in range(U(len(taper))):
                for k in range(8):
                    turned[n * U(LANES) + U(lane + k)] = samples[U(min(first + lane + k, frames - 1) * hop) + n]
        for n in range(U(len(taper))):
            row, weight = n * U(LANES), taper[n]
            for at in range(row, row + U(LANES)):
                start[at] = (np.float32(rails[U(2) * at]) - mean.real) * weight
                start[half + at] = (np.float32(rails[U(2) * at + U(1)]) - mean.imag) * weight
        start[len(taper) * LANES : bins * LANES] = 0
        start[(bins + len(taper)) * LANES :] = 0
        z = _fft(start, planes[1], roots)
        for n in range(bins):
            cells, row, total, square = power[n], U(n * LANES), np.float32(0), np.float32(0)
            for i in range(U(count)):
                cell = z[row + i] * z[row + i] + z[half + row + i] * z[half + row + i]
                cells[U(first) + i], total, square = cell, total + cell, square + cell * cell
            sums[0, n] += total
            sums[1, n] += square


@_compile
def _fft(old: Any, new: Any, roots: Any) -> Any:
    done = 1
    while done < len(roots):
        left = len(roots) // done
        if left % 4 == 0:  # each radix is spelt out, so that its loop is unrolled
            done = _join(4, old, new, done, roots)
        elif left % 5 == 0:
            done = _join(5, old, new, done, roots)
        elif left % 3 == 0:
            done = _join(3, old, new, done, roots)
        else:
            done = _join(2, old, new, done, roots)
        old, new = new, old
    return old


@numba.njit(fastmath=True, inline="always")  # type: ignore[untyped-decorator]
def _join(radix: int, old: Any, new: Any, done: int, roots: Any) -> int:
    """Joins transforms of length `done` into ones `radix` times as long. `roots[k, j]` is exp(−2πi jk / bins)."""
    rest = len(roots) // (done * radix)
    half, run = U(len(old) // 2), U(rest * LANES)
    for k in range(done * radix):
        source, target, w = U(k % done * radix) * run, U(k) * run, roots[k * rest]
        turns = (w[0], w[1], w[2], w[3], w[4])
        for i in range(run):
            re, im = old[source + i], old[half + source + i]
            for j in range(1, radix):
                x, y = old[source + U(j) * run + i], old[half + source + U(j) * run + i]
                re += turns[j].real * x - turns[j].imag * y
                im += turns[j].real * y + turns[j].imag * x
            new[target + i], new[half + target + i] = re, im
    return done * radix
