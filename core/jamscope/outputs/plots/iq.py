"""Spectrograms for people to look at."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from jamscope.outputs.plots.frames import decibels
from jamscope.types.iq_recording import IQRecording
from jamscope.types.window import Window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

COLOURS = "bone_r"  # a report's, from white to black, which keeps its order when printed in grey
UPRIGHT: Any = {"origin": "lower", "aspect": "auto"}
WINDOW_COLUMNS = 1000
SHORTEST_FRAME = 8  # samples; fewer show no frequency
WINDOW_NOISE_QUANTILE = 0.3  # of the cells, since a signal may fill more than half of them
STRONG_DEPTH = 1 / 3  # of the way from the peak down to the noise: rows that reach it are shown
LEAST_MARGIN = 1 / 30  # of the rate, beside those rows, so that a carrier is still a thin line
WINDOW_DEPTH_DB = 45  # at most, under the peak; any deeper shows the taper's leakage
# A recording's picture reads at most the product of these three, however long the recording is.
COLUMNS, BINS, FRAMES_PER_COLUMN = 1400, 256, 32
# Its colours span at most so much, and at least so much, so that noise alone stays pale.
MOST_DEPTH_DB, LEAST_DEPTH_DB = 50, 20
NOISE_QUANTILE, PEAK_QUANTILE = 0.2, 0.999  # most of it may be jammed, and a few cells be spikes


def shades(depths: np.ndarray) -> np.ndarray:
    """uint8 (n, 3): the `COLOURS` at depths from 0 to 1, without waiting for Matplotlib to load.

    They are seven parts of grey to one of a tint, whose blue, green and red rise in turn.
    """
    light = 1 - depths[:, None]
    tint = np.clip((light - [3 / 4, 3 / 8, 0]) / [1 / 4, 3 / 8, 3 / 8], 0, 1)
    return np.rint(255 * (7 * light + tint) / 8).astype(np.uint8)


def plot_window(window: Window, axes: Axes) -> None:
    """The part of the band that holds the signal."""
    # This length balances time against frequency.
    frame = max(SHORTEST_FRAME, int(np.sqrt(len(window)) / 2))
    power = _spectrogram(window, frame, hop=max(1, len(window) // WINDOW_COLUMNS))
    levels_db = decibels(power / power.max())
    noise_db = max(float(np.quantile(levels_db, WINDOW_NOISE_QUANTILE)), -WINDOW_DEPTH_DB)
    rate_mhz = window.rate / 1e6
    bottom = (window.middle + (window.centre or 0)) / 1e6 - rate_mhz / 2
    top = bottom + rate_mhz
    extent = (0, len(window) / rate_mhz, bottom, top)
    axes.imshow(levels_db, extent=extent, clim=(noise_db, 0), cmap="magma", **UPRIGHT)
    strong_rows = np.flatnonzero(levels_db.max(axis=1) > STRONG_DEPTH * noise_db)
    low, high = bottom + strong_rows[[0, -1]] / frame * rate_mhz
    margin = max((high - low) / 2, LEAST_MARGIN * rate_mhz)
    axes.set(ylim=(max(low - margin, bottom), min(high + margin, top)), xlabel="µs", ylabel="MHz")
    axes.ticklabel_format(axis="y", useOffset=False)


def plot_recording(recording: IQRecording, axes: Axes) -> None:
    """In a long recording, each column shows the start of the time that it covers."""
    one_frame = 2 * BINS if recording.real else BINS
    count = min(max(len(recording) // COLUMNS, one_frame), BINS * FRAMES_PER_COLUMN, len(recording))
    columns = []
    for start in np.linspace(0, len(recording) - count, COLUMNS).astype(int).tolist():
        with np.errstate(all="ignore"):  # in a gap
            window = recording.window(recording.iq(start, count), start)
            power = _spectrogram(window, min(BINS, len(window)), hop=BINS // 2)
            columns.append(power.mean(axis=1))
    power = np.nan_to_num(np.stack(columns, axis=1), posinf=0)
    levels_db = decibels(power)
    noise_db, peak_db = np.quantile(levels_db, [NOISE_QUANTILE, PEAK_QUANTILE])
    limits = (max(noise_db, peak_db - MOST_DEPTH_DB), max(peak_db, noise_db + LEAST_DEPTH_DB))
    extent = (0, len(recording) / recording.rate, *axes.get_ylim())
    axes.imshow(levels_db, extent=extent, clim=limits, cmap=COLOURS, **UPRIGHT)


def _spectrogram(window: Window, frame: int, hop: int) -> np.ndarray:
    """Power (frequencies, frames), from −rate/2 up."""
    frames = np.lib.stride_tricks.sliding_window_view(window.samples, frame)[::hop]
    spectra = np.fft.fftshift(np.fft.fft(frames * np.hanning(frame)), axes=1)
    return np.abs(spectra.T).astype(np.float64) ** 2
