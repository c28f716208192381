"""Spectra of a recording's own samples, complex or real, for a report's pictures."""

import numpy as np

from jamscope.types.iq_recording import IQRecording

BLOCK = 1 << 18  # samples are read at a time, so that a long span takes little memory
LEAST_POWER = 1e-30  # gives a gap, which has none, a level


def frame_spectra(recording: IQRecording, starts: np.ndarray, frame: int, bins: int) -> np.ndarray:
    """Hann periodograms (starts, bins) from −rate/2 up, of the frames at the rising `starts`.

    Their scale is a `Baseline`'s: a row's mean is the power of its samples, as a window has them.
    A frame in a gap is all zeros.
    """
    taper = np.hanning(frame + 2)[1:-1].astype(np.float32)
    taper /= np.linalg.norm(taper)
    if recording.real:
        taper *= 2**0.5  # a window makes a cosine of power 1/2 into a phasor of power 1
    pieces = []
    for group in np.split(starts, np.flatnonzero(np.diff(starts // BLOCK)) + 1):
        samples = recording.read(int(group[0]), int(group[-1] - group[0]) + frame)
        pieces.append(np.lib.stride_tricks.sliding_window_view(samples, frame)[group - group[0]])
    with np.errstate(all="ignore"):
        spectra = np.fft.fft(np.concatenate(pieces) * taper, bins)
        power = np.square(np.abs(spectra), dtype=np.float64)
    power[~np.isfinite(power).all(axis=1)] = 0
    return np.fft.fftshift(power, axes=1)


def bin_frequencies(recording: IQRecording, bins: int) -> np.ndarray:
    """Of the columns of `frame_spectra`, in hertz from the centre."""
    return np.fft.fftshift(np.fft.fftfreq(bins, 1 / recording.rate))


def span_around(middle: int, length: int, bounds: range) -> range:
    """Moved and cut as far as it must be to lie within the bounds."""
    length = min(length, len(bounds))
    start = min(max(middle - length // 2, bounds.start), bounds.stop - length)
    return range(start, start + length)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + LEAST_POWER)
