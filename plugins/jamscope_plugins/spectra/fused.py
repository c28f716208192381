"""The power STFT on a CPU, by Numba: from stored samples to cells without leaving the cache.

It is a Stockham FFT of `LANES` frames at once, so that every inner loop runs over neighbouring
values, whatever the radix. The FFT works between two planes. A plane is a flat float32 array that
holds the real parts (bins, LANES), and then the imaginary ones.

Indices are unsigned, which spares the test for negative ones, and lets the loops be vectorised.
With `fastmath`, the shape of a loop decides how its sums are rounded, as well as its speed.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from jamscope_plugins.spectra.cells import CARRIER_RATIO, Cells

# Both sizes are empirical. LANES must be a multiple of GROUP.
LANES = 96  # frames that are transformed side by side
GROUP = 8  # frames that are transposed at a time
LARGEST_RADIX = 5
LEAST_VARIANCE = 1e-70  # of a constant window: the inverse of its root still fits in float32

uint: Any = np.uint64


def _compile(function: Callable[..., Any]) -> Any:
    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # there is no folder in which it may write its cache
        return numba.njit(function, **options)


def transform(
    windows_iq: list[np.ndarray], taper: np.ndarray, hop: int, bins: int, real: bool
) -> Cells:
    """The cells of windows (length, 2) of one length and type, as they are stored.

    `taper` is float32, and as long as a frame. `bins` has no prime factor over 5. A `real`
    recording keeps a mean that is over `CARRIER_RATIO`.
    """
    count = len(windows_iq)
    frames = (len(windows_iq[0]) - len(taper)) // hop + 1
    dtype = windows_iq[0].dtype
    zero = np.iinfo(dtype).max / 2 if dtype.kind == "u" else 0.0
    word = f"u{2 * dtype.itemsize}"  # a sample's I and Q move together, as one unsigned integer

    twiddles = _twiddles(bins)
    transposed = np.zeros(len(taper) * LANES, word)
    planes = np.zeros((2, 2 * bins * LANES), np.float32)
    power = np.empty((count, bins, frames), np.float32)
    sums = np.zeros((count, 2, bins), np.float32)
    variances = np.empty(count)
    dc = np.empty(count)

    for index, iq in enumerate(windows_iq):
        interleaved = np.ascontiguousarray(iq).reshape(-1)
        offset, offset_power, variance = _offset_and_variance(interleaved, zero, real)
        variances[index] = variance
        dc[index] = offset_power / variance
        scaled_taper = taper * np.float32(variance**-0.5)
        _window_cells(
            interleaved.view(word),
            np.complex64(offset),
            scaled_taper,
            hop,
            twiddles,
            transposed,
            transposed.view(dtype),
            planes,
            power[index],
            sums[index],
        )
    mean, square = sums.swapaxes(0, 1) / frames
    return Cells(power, mean, square, scale_db=10 * np.log10(variances), dc=dc)


def _twiddles(bins: int) -> np.ndarray:
    """complex64 (bins, LARGEST_RADIX), in which [k, j] is exp(−2πi jk / bins)."""
    roots = np.exp(-2j * np.pi / bins * np.arange(bins))
    exponents = np.outer(np.arange(bins), np.arange(LARGEST_RADIX)) % bins
    return roots[exponents].astype(np.complex64)


def _offset_and_variance(
    interleaved: np.ndarray, zero: float, real: bool
) -> tuple[complex, float, float]:
    """What to subtract from the stored values, its power about their `zero`, and the power left."""
    mean_i, mean_q, mean_square = _means(interleaved)
    variance = max(mean_square - mean_i * mean_i - mean_q * mean_q, LEAST_VARIANCE)
    mean_power = (mean_i - zero) ** 2 + (mean_q - zero) ** 2
    if real and mean_power > CARRIER_RATIO * variance:
        return complex(zero, zero), 0.0, variance + mean_power
    return complex(mean_i, mean_q), mean_power, variance


@_compile
def _means(interleaved: np.ndarray) -> tuple[Any, Any, Any]:
    """The means of I, of Q and of I² + Q², in float64, which no gain can overflow."""
    sum_i = sum_q = energy = np.float64(0)
    for sample in range(uint(len(interleaved) // 2)):
        i = np.float64(interleaved[uint(2) * sample])
        q = np.float64(interleaved[uint(2) * sample + uint(1)])
        sum_i = sum_i + i
        sum_q = sum_q + q
        energy = energy + i * i + q * q
    values = len(interleaved)  # two for each sample
    return 2 * sum_i / values, 2 * sum_q / values, 2 * energy / values


@_compile
def _window_cells(
    samples: np.ndarray,
    offset: np.complex64,
    taper: np.ndarray,
    hop: int,
    twiddles: np.ndarray,
    transposed: np.ndarray,
    transposed_iq: np.ndarray,
    planes: np.ndarray,
    power: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fills in one window's `power` (bins, frames), and adds to its `sums` (2, bins) of P and P².

    `samples` holds a word for each sample. `transposed`, a flat (len(taper), LANES) of such words,
    and the two `planes` are scratch space. `transposed_iq` views the former as I and Q in turn.
    """
    bins, frames = power.shape
    plane = planes[0]
    imag = uint(bins * LANES)  # where a plane's imaginary parts begin
    for first_frame in range(0, frames, LANES):
        used_lanes = min(LANES, frames - first_frame)

        # Give each frame a lane. The last frame also fills any lanes left over in its group.
        for group in range(0, used_lanes, GROUP):
            for sample in range(uint(len(taper))):
                for member in range(GROUP):
                    frame = min(first_frame + group + member, frames - 1)
                    word = samples[uint(frame * hop) + sample]
                    transposed[sample * uint(LANES) + uint(group + member)] = word

        # Convert to float32, remove the offset, taper, and pad with zeros.
        for sample in range(uint(len(taper))):
            row = sample * uint(LANES)
            weight = taper[sample]
            for index in range(row, row + uint(LANES)):
                i = np.float32(transposed_iq[uint(2) * index])
                plane[index] = (i - offset.real) * weight
                q = np.float32(transposed_iq[uint(2) * index + uint(1)])
                plane[imag + index] = (q - offset.imag) * weight
        plane[len(taper) * LANES : bins * LANES] = 0
        plane[(bins + len(taper)) * LANES :] = 0

        spectra = _fft(plane, planes[1], twiddles)

        # Store the power, and sum its moments while it is at hand.
        for bin_index in range(bins):
            cells = power[bin_index]
            row = uint(bin_index * LANES)
            total = np.float32(0)
            total_square = np.float32(0)
            for lane in range(uint(used_lanes)):
                re = spectra[row + lane]
                re_squared = re * re
                im = spectra[imag + row + lane]
                cell = re_squared + im * im
                total = total + cell
                total_square = total_square + cell * cell
                cells[uint(first_frame) + lane] = cell
            sums[0, bin_index] += total
            sums[1, bin_index] += total_square


@_compile
def _fft(source: np.ndarray, target: np.ndarray, twiddles: np.ndarray) -> np.ndarray:
    """Transforms each lane of `source`. It overwrites both planes, and returns the final one."""
    length = 1  # of the transforms that are done so far
    while length < len(twiddles):
        remaining = len(twiddles) // length
        if remaining % 4 == 0:  # each radix is spelt out, so that its loop is unrolled
            length = _stage(4, source, target, length, twiddles)
        elif remaining % 5 == 0:
            length = _stage(5, source, target, length, twiddles)
        elif remaining % 3 == 0:
            length = _stage(3, source, target, length, twiddles)
        else:
            length = _stage(2, source, target, length, twiddles)
        source, target = target, source
    return source


@numba.njit(fastmath=True, inline="always")  # type: ignore[untyped-decorator]
def _stage(
    radix: int, source: np.ndarray, target: np.ndarray, length: int, twiddles: np.ndarray
) -> int:
    """Joins transforms of `length` points, `radix` at a time, and returns their new length L.

    Bin k of a joined transform is  Σ_j exp(−2πi jk / L) × (bin k mod `length` of its part j).
    One bin of all the joined transforms, in all the lanes, is one run of neighbouring values.
    """
    transforms = len(twiddles) // (length * radix)
    imag = uint(len(source) // 2)
    run = uint(transforms * LANES)
    for k in range(length * radix):
        read_from = uint(k % length * radix) * run
        write_to = uint(k) * run
        row = twiddles[k * transforms]
        # A tuple is read once, where an array might be changed by the writes to `target`.
        factors = (row[0], row[1], row[2], row[3], row[4])
        for index in range(run):
            re = source[read_from + index]
            im = source[imag + read_from + index]
            for j in range(1, radix):
                part_re = source[read_from + uint(j) * run + index]
                part_im = source[imag + read_from + uint(j) * run + index]
                re += factors[j].real * part_re - factors[j].imag * part_im
                im += factors[j].real * part_im + factors[j].imag * part_re
            target[write_to + index] = re
            target[imag + write_to + index] = im
    return length * radix
