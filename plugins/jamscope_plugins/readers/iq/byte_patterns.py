"""The patterns that samples leave when they are read in the wrong format.

Each test looks for something that no receiver makes, so a doubtful file passes. The thresholds are
empirical unless a derivation is given: they refuse misread noise from a few steps of the ADC
upwards, and pass true recordings from the faintest to deep clipping. Each stands above its test.
"""

import numpy as np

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
    return _are_float_samples(low_halves)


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
    return any(_are_float_samples(np.frombuffer(data, dtype)) for dtype in ("<f4", "<f8"))


SAMPLE_NEGATIVE_SHARES = (0.2, 0.8)
SAMPLE_OCTAVE = 60  # samples lie between 2⁻⁶⁰ and 2⁶⁰ in any unit
SAMPLE_SPREAD_OCTAVES = 20  # Gaussian noise spreads over 5, and random bits over 230


def _are_float_samples(values: np.ndarray) -> bool:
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


# A value's depth is its distance, in steps of the ADC, from the nearer end of its type's range.
CLIPPED_DEPTH = 1  # clipping may be symmetric, and stop one short of the lower end
BOTH_ENDS_SHARES = (0.1, 0.9)  # of the values, in the upper half of the range
FEW_UNCLIPPED = 50  # under one value in so many leaves no slope to measure
MAX_CLIPPED_LEVELS = 3  # the two ends, and one short of the lower
FAINT_NOISE_DEPTH = 8


def has_wrong_signedness(values: np.ndarray) -> bool:
    """With the wrong signedness, noise about zero falls away from both ends of the range.

    True clipping also crowds the ends, but with a spike there and no slope.
    """
    limits = np.iinfo(values.dtype)
    levels = values.astype(float)
    half_range = (limits.max - limits.min) / 2
    if not _within(np.mean(levels > limits.min + half_range), BOTH_ENDS_SHARES):
        return False
    depths = np.minimum(levels - limits.min, limits.max - levels)
    unclipped = depths[depths > CLIPPED_DEPTH]
    if len(unclipped) < len(depths) / FEW_UNCLIPPED:
        return len(np.unique(values)) > MAX_CLIPPED_LEVELS and depths.max() < FAINT_NOISE_DEPTH

    shallow_depth = np.ceil(np.quantile(unclipped, 0.75) / 2)
    clipped_count = len(depths) - len(unclipped)
    return (
        _slopes_from_ends(unclipped, shallow_depth)
        and not _has_clipping_spike(unclipped, shallow_depth, clipped_count)
        and _has_empty_middle(unclipped, half_range)
    )


# Within half of their upper quartile lie 0.375 of evenly spread depths, 0.43 of a Gaussian's, and
# less of any that grow denser towards the middle of the range, as a true reading's do.
MIN_SHALLOW_SHARE = 0.37


def _slopes_from_ends(depths: np.ndarray, shallow_depth: float) -> bool:
    return bool(np.mean(depths <= shallow_depth + CLIPPED_DEPTH) >= MIN_SHALLOW_SHARE)


NARROW_NOISE_DEPTH = 2  # noise as narrow as this has a spike of its own
MIN_EDGE_DEPTH = 4  # so that the density beside the ends is a mean of three depths or more
SPIKE_RATIO = 16  # a smooth slope would give 2, for the two depths that count as clipped
SPIKE_MARGIN = 5  # values, against chance in small counts


def _has_clipping_spike(depths: np.ndarray, shallow_depth: float, clipped_count: int) -> bool:
    """Whether far more values are clipped than the density beside the ends accounts for."""
    if shallow_depth <= NARROW_NOISE_DEPTH:
        return False
    edge_depth = max(np.quantile(depths, 0.2), MIN_EDGE_DEPTH)
    edge_count = np.sum(depths <= edge_depth)
    spike_count = SPIKE_RATIO * edge_count / (edge_depth - CLIPPED_DEPTH)
    return bool(clipped_count > spike_count + SPIKE_MARGIN)


ZONE_SHARE = 1 / 8  # of the range, for its ends together and for its middle
CROWDING_RATIO = 6
CROWDING_MARGIN = 10  # values, against chance in small counts


def _has_empty_middle(depths: np.ndarray, half_range: float) -> bool:
    end_count = np.sum(depths < half_range * ZONE_SHARE)
    # The very middle is left out, because the right reading's own clipping lands there.
    in_middle = (depths > half_range * (1 - ZONE_SHARE)) & (depths < half_range - CLIPPED_DEPTH)
    return bool(end_count > CROWDING_RATIO * np.sum(in_middle) + CROWDING_MARGIN)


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


def _octaves(values: np.ndarray) -> np.ndarray:
    return np.log2(np.abs(values).astype(float))


def _within(value: float | np.floating, bounds: tuple[float, float]) -> bool:
    lower, upper = bounds
    return bool(lower < value < upper)
