"""All that is measured of every window, quiet or not, a few windows at a time."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from jamscope.plugin import Window
from jamscope_plugins.detectors.cfar.background import receiver_shape, smoothed
from jamscope_plugins.detectors.cfar.bands import steady_margins
from jamscope_plugins.detectors.cfar.bins import (
    BINS,
    SHORT_BINS,
    SHORTEST_BINS,
    beside_centre,
    bins_near_dc,
)
from jamscope_plugins.detectors.cfar.bursts import burstiness
from jamscope_plugins.detectors.cfar.centre import find_centre_lines, with_centre_line
from jamscope_plugins.detectors.cfar.converter import Converter, converted_values, judge_converters
from jamscope_plugins.detectors.cfar.cycles import cyclicity
from jamscope_plugins.detectors.cfar.frames import filtered, stft, stft_power
from jamscope_plugins.detectors.cfar.intermittence import intermittence
from jamscope_plugins.detectors.cfar.lines import Line, covered_by, find_lines
from jamscope_plugins.detectors.cfar.magnitudes import correlation_lengths, saturation, swelling
from jamscope_plugins.detectors.cfar.normal import Normal
from jamscope_plugins.spectra.framing import power
from jamscope_plugins.spectra.scaling import standardised

# Whitening lifts the stopband by this factor at most. Further down there is little but the
# distortion of coarse samples, which follows the passband's power and is no stationary noise.
MOST_LIFT = 5
# A skirt that swings a coarse converter makes the noise come and go, which short frames show.
COARSE_FACTOR = 2.2
SPUR_MIXING = 4  # with an offset as large as the noise, five loud spurs double the thresholds
LEAST_REST = 0.5  # of a window's power; with less, lines or a baseline's signals make its envelope


@attrs.frozen(kw_only=True, eq=False)
class Survey:
    """One window, without its `offset` and divided by its RMS, `scale`. Spectra are (bins,)."""

    samples: np.ndarray
    scale: float
    offset: complex
    converter: Converter
    lines: list[Line]
    is_normal: np.ndarray  # the bins that hold nothing but a baseline's signals
    smooth: np.ndarray  # the spectrum without the lines, and without a baseline's signals
    shape: np.ndarray  # as much of that as the receiver explains
    rest: np.ndarray  # the samples without the lines and those signals
    steady_margin: float  # over 1 if the smooth spectrum stands out of that shape
    structure: float  # over 1 if the rest is no stationary noise
    cyclic_share: float  # of that rest's power, which is surely a signal's
    sensitivity: float  # over 1 with a baseline, so that weaker signals count

    @property
    def has_structure(self) -> bool:
        return self.structure > 1

    @cached_property
    def short_cells(self) -> np.ndarray:
        """The power (frames, bins) of the rest, in frames short enough to show pulses and hops."""
        return stft_power(self.rest, SHORT_BINS)


def survey(windows: Sequence[Window], normal: Normal | None) -> list[Survey]:
    real = windows[0].real
    stored = np.stack([window.stored for window in windows])
    values = converted_values(windows, stored)
    converters = judge_converters(values)
    samples, scales, offsets = standardised(stored, has_offset=not real)
    frames = stft(samples, BINS)
    cells = power(frames)
    spectra = np.einsum("wfb->wb", cells) / cells.shape[1]

    lines = find_lines(cells, spectra, real)
    if not real:
        centre_lines = find_centre_lines(samples, offsets / scales, spectra)
        lines = list(map(with_centre_line, lines, centre_lines))
    left_out = np.array([covered_by(own) for own in lines])
    explained = normal.explains(spectra) if normal else np.zeros_like(left_out)
    left_out |= explained
    if normal:
        lines = list(map(_with_news_marked, lines, explained))
    smooth = smoothed(spectra, left_out)
    shapes = receiver_shape(smooth, real)
    if normal:
        shapes = np.minimum(shapes, normal.highest_shapes(smooth))
    sensitivity = normal.sensitivity if normal else 1.0
    margins = steady_margins(smooth, shapes, sensitivity)

    is_kept = ~left_out
    is_kept[:, bins_near_dc(real)] = False
    rest = filtered(frames, is_kept)
    is_starved = np.array([converter.is_starved for converter in converters])
    cyclic, cyclic_shares = cyclicity(rest, is_starved)
    gains = is_kept * _whitening(smooth, shapes)
    white = filtered(frames, gains)
    bursts = burstiness(white, smooth * gains**2)
    gaps = _gappiness(white, converters)
    # The converter's values hold the whole window, so beside a signal they say nothing of the rest.
    is_alone = np.sum(smooth * ~left_out, axis=1) > LEAST_REST * spectra.sum(axis=1)
    pulses = _clipped_pulses(values, converters, correlation_lengths(smooth))
    structure = np.max([cyclic, bursts, gaps, is_alone * pulses], axis=0)
    structure /= list(map(_spur_allowance, lines, converters, np.abs(offsets / scales)))
    return [
        Survey(
            samples=samples[row],
            scale=float(scales[row]),
            offset=complex(offsets[row]),
            converter=converters[row],
            lines=lines[row],
            is_normal=explained[row],
            smooth=smooth[row],
            shape=shapes[row],
            rest=rest[row],
            steady_margin=float(margins[row]),
            structure=float(structure[row]),
            cyclic_share=float(cyclic_shares[row]),
            sensitivity=sensitivity,
        )
        for row in range(len(windows))
    ]


def _with_news_marked(lines: list[Line], explained: np.ndarray) -> list[Line]:
    return [line._replace(is_new=not explained[line.peak_bin]) for line in lines]


def _whitening(smooth: np.ndarray, shapes: np.ndarray) -> np.ndarray:
    passband = beside_centre(shapes).max(axis=1, keepdims=True)
    return np.asarray(1 / np.sqrt(np.maximum(smooth, passband / MOST_LIFT)))


def _gappiness(white: np.ndarray, converters: Sequence[Converter]) -> np.ndarray:
    """Over 1 for each window whose power comes and goes in some band."""
    allowances = [COARSE_FACTOR if converter.is_coarse else 1 for converter in converters]
    gaps = intermittence(white, SHORT_BINS)
    quick_gaps = intermittence(white, SHORTEST_BINS) / allowances
    return np.asarray(np.maximum(gaps, quick_gaps))


def _spur_allowance(lines: Sequence[Line], converter: Converter, offset: float) -> float:
    """The noise of a coarse converter that is off its centre rises and falls with the spurs."""
    if not converter.is_coarse:
        return 1.0
    return 1 + SPUR_MIXING * min(offset, 1) * sum(line.power for line in lines)


def _clipped_pulses(
    values: np.ndarray, converters: Sequence[Converter], lengths: np.ndarray
) -> np.ndarray:
    """Over 1 for each window whose converter shows pulses. `lengths` are of the correlation."""
    statistics = swelling(values, lengths)
    for row, converter in enumerate(converters):
        if converter.has_one_bit or converter.is_starved:
            statistics[row] = 0
        elif converter.clips:
            statistics[row] = max(statistics[row], saturation(values[row], lengths[row]))
    return statistics
