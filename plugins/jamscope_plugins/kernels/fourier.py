"""FFTs in single precision, along the last axis, as scipy.fft's but faster.

Many short series are transformed side by side. A long one is laid out as a matrix, and goes by
Bailey's four steps: its columns are transformed and turned, and then its rows, which are read
across. NumPy takes whatever is too small for either, or has a large prime factor.
"""

import bisect
import math
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from jamscope.plugin import phasor
from jamscope_plugins.kernels.butterflies import Passes, transform_frames, transform_long
from jamscope_plugins.kernels.vectors import LANES, MOST_LANES

Norm = Literal["backward", "forward"]  # the direction that divides by the size, as in NumPy
SHORTEST_FRAME, FEWEST_BINS = MOST_LANES // 2, MOST_LANES  # fill a square that is transposed
FAST_PRIMES = (2, 3, 5, 7, 11)
LONGEST_SIDE_BY_SIDE = 1024  # points; the lanes of a longer one outgrow the cache
FEWEST_SIDE_BY_SIDE = 6  # series, to pay for the empty lanes

FourSteps = tuple[Passes, np.ndarray, np.ndarray, Passes]


def fft(values: np.ndarray, size: int | None = None, norm: Norm = "backward") -> np.ndarray:
    """complex64 (..., size), of values that are cut or padded with zeros to that size."""
    size = size or values.shape[-1]
    return _transform(values, size, 1 / size if norm == "forward" else 1.0, inverse=False)


def ifft(values: np.ndarray, size: int | None = None, norm: Norm = "backward") -> np.ndarray:
    size = size or values.shape[-1]
    return _transform(values, size, 1 / size if norm == "backward" else 1.0, inverse=True)


def rfft(values: np.ndarray, size: int | None = None) -> np.ndarray:
    """The bins from 0 Hz up to half of the rate."""
    size = size or values.shape[-1]
    return fft(values, size)[..., : size // 2 + 1]


def frame_spectra(
    samples: np.ndarray, starts: np.ndarray, taper: np.ndarray, bins: int
) -> np.ndarray:
    """complex64 (frames, bins), as for `frame_powers`."""
    spectra = np.empty((len(starts), bins), np.complex64)
    _frames(samples, starts, taper, 0j, _passes(bins, False), spectra.view(np.float32))
    return spectra


def frame_powers(
    samples: np.ndarray,
    starts: np.ndarray,
    taper: np.ndarray,
    bins: int,
    offset: complex = 0j,
    out: np.ndarray | None = None,
) -> np.ndarray:
    """float32 (frames, bins): |FFT|² of the frames that begin at the `starts`.

    The samples are complex64, or (..., 2) as a file holds them, and are counted as if flat. A frame
    loses the `offset`, is multiplied by the float32 `taper`, and is padded with zeros.
    The taper needs SHORTEST_FRAME samples, and the frame FEWEST_BINS bins.
    """
    powers = np.empty((len(starts), bins), np.float32) if out is None else out
    _frames(samples, starts, taper, offset, _passes(bins, False), powers)
    return powers


def is_fast(size: int) -> bool:
    return next_fast_len(size) == size


def next_fast_len(size: int, largest_prime: int = FAST_PRIMES[-1]) -> int:
    """The least that is no less, and has no larger prime factor."""
    sizes = _fast_sizes(largest_prime, 1 << size.bit_length())
    return sizes[bisect.bisect_left(sizes, size)]


def prev_fast_len(size: int) -> int:
    sizes = _fast_sizes(FAST_PRIMES[-1], 1 << size.bit_length())
    return sizes[bisect.bisect_right(sizes, size) - 1]


def _transform(values: np.ndarray, size: int, scale: float, inverse: bool) -> np.ndarray:
    length = min(values.shape[-1], size)
    series = np.ascontiguousarray(values[..., :length], np.complex64).reshape(-1, length)
    spectra: np.ndarray = np.empty((len(series), size), np.complex64)
    are_many = len(series) >= FEWEST_SIDE_BY_SIDE
    if are_many and length >= LANES and size <= LONGEST_SIDE_BY_SIDE and is_fast(size):
        starts = np.arange(0, series.size, length)
        taper = np.full(length, scale, np.float32)
        _frames(series, starts, taper, 0j, _passes(size, inverse), spectra.view(np.float32))
    elif steps := _four_steps(size, scale, inverse):
        transform_long(series, *steps, spectra)
    elif inverse:
        np.fft.ifft(series, size, norm="forward" if scale == 1 else "backward", out=spectra)
    else:
        np.fft.fft(series, size, norm="backward" if scale == 1 else "forward", out=spectra)
    return spectra.reshape(*values.shape[:-1], size)


def _frames(
    samples: np.ndarray,
    starts: np.ndarray,
    taper: np.ndarray,
    offset: complex,
    passes: Passes,
    out: np.ndarray,
) -> None:
    if len(taper) < SHORTEST_FRAME or len(passes[-1]) < LANES:
        raise ValueError("these frames are too short to be transformed side by side")
    iq = samples.view(np.float32) if samples.dtype == np.complex64 else samples
    transform_frames(iq.ravel(), starts, taper, complex(offset), passes, out)


@lru_cache(512)
def _passes(size: int, inverse: bool) -> Passes:
    radices = _factors(size)
    bins = np.arange(size) * (-1 if inverse else 1) % size
    places = np.zeros(size, np.int64)
    length = size
    for radix in radices:  # a bin's place has its digits in reverse
        length //= radix
        bins, digits = np.divmod(bins, radix)
        places += digits * length
    return np.array(radices), _turns(np.arange(size), size), places * 2 * LANES


@lru_cache(512)
def _four_steps(size: int, scale: float, inverse: bool) -> FourSteps | None:
    sides = [side for side in range(LANES, math.isqrt(size) + 1) if size % side == 0]
    if not sides or not is_fast(size):
        return None
    rows = sides[-1]
    columns = size // rows
    bins = np.arange(rows) * (-1 if inverse else 1)
    firsts = np.minimum(np.arange(0, columns, LANES), columns - LANES)
    group_turns = _turns(np.outer(firsts, bins), size) * np.float32(scale)
    lanes = _turns(np.outer(bins, np.arange(LANES)), size)
    lane_turns = np.concatenate([lanes.real, lanes.imag], axis=1)
    return _passes(rows, inverse), group_turns, lane_turns, _passes(columns, inverse)


def _turns(steps: np.ndarray, size: int) -> np.ndarray:
    return phasor(steps / -size)


def _factors(size: int) -> list[int]:
    """Fours, and then primes."""
    factors = []
    for factor in (4, *range(2, math.isqrt(size) + 1)):
        while size % factor == 0:
            factors.append(factor)
            size //= factor
    return [*factors, size] if size > 1 else factors


@cache
def _fast_sizes(largest_prime: int, most: int) -> list[int]:
    sizes = [1]
    for prime in FAST_PRIMES:
        for size in sizes:  # which grows meanwhile
            if prime <= largest_prime and size * prime <= most:
                sizes.append(size * prime)
    return sorted(sizes)
