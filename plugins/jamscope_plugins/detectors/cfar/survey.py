"""All that is measured of every window, quiet or not, a few windows at a time."""

from collections.abc import Sequence

import attrs
import numpy as np

from jamscope.plugin import Window
from jamscope_plugins.detectors.cfar import structure
from jamscope_plugins.detectors.cfar.background import receiver_shape, smoothed
from jamscope_plugins.detectors.cfar.centre import find_centre_lines
from jamscope_plugins.detectors.cfar.converter import Converter, judge_converters
from jamscope_plugins.detectors.cfar.frames import (
    BINS,
    CENTRE,
    TINY,
    bins_near_dc,
    istft,
    power,
    stft,
)
from jamscope_plugins.detectors.cfar.lines import Line, covered_by, find_lines
from jamscope_plugins.detectors.cfar.normal import Normal

# Whitening lifts the stopband by this factor at most. Further down there is little but the
# distortion of coarse samples, which follows the passband's power and is no stationary noise.
MOST_LIFT = 5
# A skirt that swings a coarse converter makes the noise come and go, which short frames show.
COARSE_FACTOR = 2.2
BESIDE_CENTRE = 24  # bins from 0 Hz, where a skirt has mostly fallen


@attrs.frozen(kw_only=True, eq=False)
class Survey:
    """One window, without its `offset` and divided by its RMS, `scale`. Spectra are (bins,)."""

    samples: np.ndarray
    scale: float
    offset: complex
    converter: Converter
    spectrum: np.ndarray
    lines: list[Line]
    is_normal: np.ndarray  # the bins in which a baseline's signal is as it should be
    smooth: np.ndarray  # the spectrum without the lines and those bins
    shape: np.ndarray  # as much of that as the receiver explains
    rest: np.ndarray  # the samples without the lines and those bins
    structure: float  # over 1 if the rest is no stationary noise
    cyclic_share: float  # of that rest's power, which is surely a signal's


def survey(windows: Sequence[Window], normal: Normal | None) -> list[Survey]:
    real = windows[0].real
    samples, scales, offsets = _standardised(windows)
    frames = stft(samples, BINS)
    cells = power(frames)
    spectra = cells.mean(axis=1)

    lines = find_lines(cells, spectra, real)
    if not real:
        _add_centre_lines(lines, samples, offsets / scales, spectra)
    is_normal = normal.explains(spectra) if normal else np.zeros(spectra.shape, bool)
    left_out = np.array([covered_by(own) for own in lines]) | is_normal
    smooth = smoothed(spectra, left_out)
    shapes = receiver_shape(smooth, real)

    left_out[:, bins_near_dc(real)] = True
    kept = (~left_out).astype(np.float32)
    passband = shapes[:, CENTRE - BESIDE_CENTRE :: 2 * BESIDE_CENTRE].max(axis=1, keepdims=True)
    whitening = kept / np.sqrt(np.maximum(smooth, passband / MOST_LIFT))
    white = istft(frames * whitening[:, None])
    rest = istft(frames * kept[:, None])
    cyclic, cyclic_shares = structure.cyclicity(rest)
    bursts = structure.burstiness(white)
    gaps = structure.intermittence(white, structure.SHORT_BINS)
    quick_gaps = structure.intermittence(white, structure.SHORTEST_BINS)
    DEBUG.append((cyclic, bursts, gaps, quick_gaps))
    converters = judge_converters(windows)
    quick_gaps /= np.where([converter.is_coarse for converter in converters], COARSE_FACTOR, 1)
    strongest = np.max([cyclic, bursts, gaps, quick_gaps], axis=0)
    return [
        Survey(
            samples=samples[row],
            scale=float(scales[row]),
            offset=complex(offsets[row]),
            converter=converters[row],
            spectrum=spectra[row],
            lines=lines[row],
            is_normal=is_normal[row],
            smooth=smooth[row],
            shape=shapes[row],
            rest=rest[row],
            structure=float(strongest[row]),
            cyclic_share=float(cyclic_shares[row]),
        )
        for row in range(len(windows))
    ]


def _add_centre_lines(
    lines: list[list[Line]], samples: np.ndarray, offsets: np.ndarray, spectra: np.ndarray
) -> None:
    beside = np.minimum(spectra[:, CENTRE - BESIDE_CENTRE], spectra[:, CENTRE + BESIDE_CENTRE])
    for own, line in zip(lines, find_centre_lines(samples, offsets, beside), strict=True):
        if line:
            others = [other for other in own if abs(other.peak_bin - line.peak_bin) > 1]
            own[:] = sorted([line, *others], key=lambda line: -line.power)


DEBUG = __import__("collections").deque(maxlen=1)


def _standardised(windows: Sequence[Window]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The samples (windows, samples) with a mean of 0 and a power of 1; their RMS; their mean."""
    samples = np.array([window.samples for window in windows], np.complex64)
    values = samples.view(np.float32)
    # Dividing by the largest value first keeps the squares of any units within float32.
    largest = np.maximum(np.abs(values).max(axis=1), np.finfo(np.float32).tiny)
    values /= largest[:, None]
    offsets = samples.mean(axis=1) * (not windows[0].real)  # real ones have lost theirs
    samples -= offsets[:, None]
    rms = np.sqrt(2 * np.einsum("ij,ij->i", values, values) / values.shape[1]) + TINY
    values /= rms[:, None]
    return samples, rms.astype(float) * largest, offsets.astype(complex) * largest
