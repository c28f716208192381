"""The patterns that samples leave when they are read in the wrong format.

Each test looks for something that no receiver makes, so a doubtful file passes. The thresholds are
empirical unless a derivation is given: they refuse misread noise from a few steps of the ADC
upwards, and pass true recordings from the faintest to deep clipping. Each stands above its test.
"""

import numpy as np

from jamscope.plugin import in_frames, noise_in_spectrum

# Magnitudes of floats are in octaves: their logarithms to base 2.
MIN_VALUES = 64  # for quantiles to mean anything
SUBNORMAL_OCTAVE = -126  # float32's normal numbers run from here to 128
EXTREME_OCTAVE = 110  # near either end of that
MAX_SUBNORMAL_SHARE = 0.25
WILD_SPREAD_OCTAVES = 80
LARGE_OCTAVE = 30  # a wide spread passes below this, since a true signal may decay towards 0


def is_integer_as_float(values: np.ndarray) -> bool:
    """Integers, read as floats, are NaN, huge or too small to be normal."""
    with np.errstate(all="ignore"):
        octaves = _octaves(values[np.isfinite(values) & (values != 0)])
    if len(octaves) < MIN_VALUES:
        return False
    low, median, high = np.quantile(octaves, [0.1, 0.5, 0.9])
    is_extreme = high > EXTREME_OCTAVE or median < -EXTREME_OCTAVE
    is_wild = high - low > WILD_SPREAD_OCTAVES and high > LARGE_OCTAVE
    is_subnormal = np.mean(octaves < SUBNORMAL_OCTAVE) > MAX_SUBNORMAL_SHARE
    return bool(is_extreme or is_wild or is_subnormal)


def is_float32_as_float64(values: np.ndarray) -> bool:
    """A true float64's low half is random bits. In a pair of float32 it is a sample."""
    if values.itemsize != 8:
        return False
    is_big_endian = values.dtype.str.startswith(">")
    low_halves = values.view(">f4")[1::2] if is_big_endian else values.view("<f4")[::2]
    return are_float_samples(low_halves)


STEADY_VARIATION = 0.35  # the standard deviation of |I|, over its mean
BALANCED_IQ_RATIOS = (0.8, 1.25)  # mean |I| over mean |Q|


def is_float_as_integer(data: bytes) -> bool:
    """An integer's sign flips all its high bits, so integers make no floats of one size."""
    # The exception is int16 with a steady envelope at half of full scale, which spells ±2 or so.
    magnitudes = np.abs(np.frombuffer(data, "<i2").reshape(-1, 2).astype(float))
    in_phase, quadrature = magnitudes.T
    is_steady = in_phase.std() < STEADY_VARIATION * in_phase.mean()
    iq_ratio = in_phase.mean() / (quadrature.mean() + 1)
    if is_steady and _within(iq_ratio, BALANCED_IQ_RATIOS):
        return False
    return any(are_float_samples(np.frombuffer(data, dtype)) for dtype in ("<f4", "<f8"))


SAMPLE_NEGATIVE_SHARES = (0.2, 0.8)
SAMPLE_OCTAVE = 60  # samples lie between 2⁻⁶⁰ and 2⁶⁰ in any unit
SAMPLE_SPREAD_OCTAVES = 20  # Gaussian noise spreads over 5, and random bits over 230


def are_float_samples(values: np.ndarray) -> bool:
    """Whether floats are mostly not zero, of both signs and of one order of size."""
    with np.errstate(all="ignore"):
        octaves = _octaves(values[values != 0])
        negative_share = np.mean(values < 0)
    if len(octaves) < len(values) // 2 or not np.isfinite(octaves).all():
        return False
    if not _within(negative_share, SAMPLE_NEGATIVE_SHARES):
        return False
    low, high = np.quantile(octaves, [0.05, 0.95])
    is_moderate = low > -SAMPLE_OCTAVE and high < SAMPLE_OCTAVE
    return bool(is_moderate and high - low < SAMPLE_SPREAD_OCTAVES)


ROUNDING_VARIANCE = 1 / 12
GAUSSIAN_BITS = 2.05  # the entropy of Gaussian noise with a variance of 1


def bits_per_value(iq: np.ndarray) -> float:
    """The entropy of the noise in integers (samples, 1 or 2). A misreading adds to it."""
    noise = noise_in_spectrum(in_frames(iq))
    return float(np.mean(np.log2(noise + ROUNDING_VARIANCE)) / 2 + GAUSSIAN_BITS)


# A value's depth is its distance, in steps of the ADC, from the nearer end of its type's range.
CLIPPED_DEPTH = 1  # clipping may be symmetric, and stop one short of the lower end
CLIPPED_SHARE = 0.15  # of the values; any more, and the other signedness looks quieter too
FAINT_NOISE_DEPTH = 8
MAX_CLIPPED_LEVELS = 3  # the two ends, and one short of the lower
SAVED_BITS = 0.8  # by the other signedness, which is 5 dB less noise


def has_wrong_signedness(iq: np.ndarray) -> bool:
    """With the wrong signedness, each crossing of zero becomes a jump over the whole range.

    Deep clipping makes such jumps too. Its other values are spread over the range, and do not fall
    away from the ends as faint noise does.
    """
    limits = np.iinfo(iq.dtype)
    depths = np.minimum(iq - float(limits.min), float(limits.max) - iq)
    unclipped = depths[depths > CLIPPED_DEPTH]
    if len(unclipped) < (1 - CLIPPED_SHARE) * depths.size:
        is_faint = not len(unclipped) or np.median(unclipped) < FAINT_NOISE_DEPTH
        if not is_faint or len(np.unique(iq)) <= MAX_CLIPPED_LEVELS:
            return False
    other = iq.view(iq.dtype.str.translate(str.maketrans("iu", "ui")))
    return bits_per_value(other) < bits_per_value(iq) - SAVED_BITS


# Standard deviations of bytes are in steps. That of evenly spread bytes is 256 / √12, or 74.
MIN_SIGNAL_STD = 2
SIGN_EXTENDED_SHARE = 0.9
SMALL_HIGH_BYTE_STD = 50


def is_16_bit_as_8_bit(data: bytes) -> bool:
    """In 16 bits, the high byte repeats the low one's sign, or else only the low one is uniform."""
    octets = np.frombuffer(data, "i1")
    low = octets[::2]
    high = octets[1::2]
    if low.std() > MIN_SIGNAL_STD and _repeats_sign(low, high):
        return True
    return _is_uniform(low) and not _is_uniform(high) and high.std() < SMALL_HIGH_BYTE_STD


def _repeats_sign(low: np.ndarray, high: np.ndarray) -> bool:
    """For values of either sign. Clipped unsigned bytes are 0 and −1 too, and prove nothing."""
    sides = (low > 0, 0), (low < -1, -1)
    return all(
        side.any() and np.mean(high[side] == sign) > SIGN_EXTENDED_SHARE for side, sign in sides
    )


UNIFORM_TOLERANCE = 0.3  # of the share that a quarter of the range should have


def _is_uniform(octets: np.ndarray) -> bool:
    quarters = octets.view(np.uint8) >> 6
    relative_shares = np.bincount(quarters, minlength=4) * 4 / len(octets)
    return bool(np.abs(relative_shares - 1).max() < UNIFORM_TOLERANCE)


USED_HIGH_BYTE_STDS = (1, 55)
UNEVEN_LOW_BYTE_STD = 60
ALIKE_STD_RATIOS = (0.75, 1.33)
MAX_IQ_CORRELATION = 0.5  # I and Q are uncorrelated, unlike a byte and its sign extension


def is_8_bit_as_16_bit(data: bytes) -> bool:
    """A true low byte is uniform once the high one is in use. I and Q bytes are alike instead."""
    signed = np.frombuffer(data, "i1")
    centred_unsigned = signed ^ np.int8(-128)
    return _are_iq_bytes(signed) or _are_iq_bytes(centred_unsigned)


def _are_iq_bytes(octets: np.ndarray) -> bool:
    low = octets[::2].astype(float)
    high = octets[1::2].astype(float)
    if not _within(high.std(), USED_HIGH_BYTE_STDS) or low.std() >= UNEVEN_LOW_BYTE_STD:
        return False
    if not _within(low.std() / high.std(), ALIKE_STD_RATIOS):
        return False
    return bool(abs(np.corrcoef(low, high)[0, 1]) < MAX_IQ_CORRELATION)


SWAPPED_STD_RATIO = 8
SWAPPED_NEGATIVE_SHARES = (0.3, 0.7)


def is_byte_swapped(values: np.ndarray) -> bool:
    """Whether int16 values make a much smaller signal in the other byte order."""
    swapped = values.byteswap().astype(float)
    is_smaller = swapped.std() * SWAPPED_STD_RATIO < values.astype(float).std()
    # Eight bits, shifted up to fill sixteen, are small when swapped too, but never negative.
    has_both_signs = _within(np.mean(swapped < 0), SWAPPED_NEGATIVE_SHARES)
    return bool(is_smaller and swapped.std() > MIN_SIGNAL_STD and has_both_signs)


DEEP_CLIPPING_SHARE = 0.1


def is_deeply_clipped(values: np.ndarray) -> bool:
    """The bytes of deeply clipped integers have patterns of their own, which prove nothing."""
    at_full_scale = np.abs(values.astype(float)) >= np.iinfo(values.dtype).max
    return bool(np.mean(at_full_scale) > DEEP_CLIPPING_SHARE)


WORD_BYTES = 16  # even in noise of one step, so many are hardly ever the same twice


def is_periodic(data: bytes) -> bool:
    """Without noise, a signal can repeat itself exactly, and its bytes can have any pattern."""
    words = np.frombuffer(data, f"V{WORD_BYTES}")
    return len(np.unique(words)) < len(words) / 2


FEWEST_PACKED_LEVELS = 64
HALVES_TOLERANCE = 0.05  # the share of the bytes by which their histograms may differ


def is_packed(data: bytes) -> bool:
    """The halves of a packed byte are alike. A true byte's low half is flat, and its top not."""
    octets = np.frombuffer(data, np.uint8)
    top, low = (np.bincount(half, minlength=16) / len(octets) for half in np.divmod(octets, 16))
    is_alike = np.abs(top - low).sum() / 2 < HALVES_TOLERANCE
    return bool(is_alike and len(np.unique(octets)) > FEWEST_PACKED_LEVELS)


def _octaves(values: np.ndarray) -> np.ndarray:
    return np.log2(np.abs(values).astype(float))


def _within(value: float | np.floating, bounds: tuple[float, float]) -> bool:
    lower, upper = bounds
    return bool(lower < value < upper)
