"""An event's spectrogram, as a small raster."""

import io
import math
from functools import cache

import numpy as np

from jamscope.outputs.plots.figures import data_url
from jamscope.outputs.plots.frames import BLOCK, bin_frequencies, decibels, frame_spectra
from jamscope.outputs.plots.iq import shades
from jamscope.outputs.plots.zoom import View
from jamscope.types.iq_recording import IQRecording

COLUMNS, ROWS, SHADES = 326, 134, 16  # a picture is then at most 22 kB, and 29 kB in a page
MOST_FRAMES_PER_COLUMN = 4  # but every frame is needed where a pulse could fall between two
THINNEST_PULSE = 3  # columns
BIN_STEP = 64  # an FFT is quick if its length is a multiple of this
# The shades span at least so much, so that noise stays pale, and at most so much, because any
# deeper shows the taper's leakage.
LEAST_DEPTH_DB, MOST_DEPTH_DB = 15, 40
# Of the cells. An event fills about half of its picture, and a few cells may be spikes.
NOISE_QUANTILE, PEAK_QUANTILE = 0.4, 0.9995


def spectrogram(view: View, recording: IQRecording) -> np.ndarray:
    """Power (ROWS, COLUMNS), from the lowest frequency up."""
    needed = math.ceil(ROWS * recording.rate / (view.high_hz - view.low_hz))
    bins = BIN_STEP * math.ceil(max(view.frame, needed) / BIN_STEP)
    row_edges = np.linspace(view.low_hz, view.high_hz, ROWS + 1)
    first_bins = np.ceil(row_edges / recording.rate * bins).astype(int) + bins // 2
    shown_bins = np.arange(first_bins[0], first_bins[-1] + 1) % bins  # frequency is a circle

    per_column = math.ceil(2 * len(view.span) / COLUMNS / view.frame)  # which overlap by half
    if not view.pulse_length:
        per_column = min(per_column, MOST_FRAMES_PER_COLUMN)
    starts = _frame_starts(view, COLUMNS * per_column).reshape(COLUMNS, per_column)
    if view.pulse_length:  # a mean would dilute a pulse, so each column shows its loudest frame
        starts = np.array([[_loudest_frame(recording, column, view)] for column in starts])

    columns = []
    for block in np.array_split(starts, min(math.ceil(starts.size * bins / BLOCK), COLUMNS)):
        spectra = frame_spectra(recording, block.ravel(), view.frame, bins)
        power = spectra.reshape(*block.shape, bins).mean(axis=1)
        rows = first_bins[:-1] - first_bins[0]
        columns.append(np.maximum.reduceat(power[:, shown_bins], rows, axis=1))
    power = np.concatenate(columns).T
    if not is_widened(view):
        return power
    padded = np.pad(power, [(0, 0), (THINNEST_PULSE // 2, THINNEST_PULSE // 2)])
    return np.lib.stride_tricks.sliding_window_view(padded, THINNEST_PULSE, axis=1).max(axis=2)


def is_widened(view: View) -> bool:
    """Whether its pulses are too brief to be seen at their true width."""
    thinnest = THINNEST_PULSE * len(view.span) / COLUMNS
    return view.pulse_length is not None and view.pulse_length < thinnest


def as_picture(power: np.ndarray) -> tuple[str, float]:
    """A data: URL, and the decibels from its white to its black."""
    from PIL import Image

    levels_db = decibels(power[::-1])
    noise_db, peak_db = np.quantile(levels_db, [NOISE_QUANTILE, PEAK_QUANTILE])
    depth_db = float(np.clip(peak_db - noise_db, LEAST_DEPTH_DB, MOST_DEPTH_DB))
    white_db = max(noise_db, peak_db - depth_db)
    steps = np.clip((levels_db - white_db) / depth_db * SHADES, 0, SHADES - 1).astype(np.uint8)
    image = Image.fromarray(steps)
    image.putpalette(_palette())
    file = io.BytesIO()
    image.save(file, "png", bits=4)
    return data_url(file.getvalue(), "png"), depth_db


def _frame_starts(view: View, count: int) -> np.ndarray:
    """Each frame is centred on its own moment, so that times can be read off the picture."""
    middles = view.span.start + (np.arange(count) + 0.5) * len(view.span) / count
    starts = np.round(middles - view.frame / 2).astype(np.int64)
    return np.clip(starts, view.stretch.start, view.stretch.stop - view.frame)


def _loudest_frame(recording: IQRecording, starts: np.ndarray, view: View) -> int:
    """The start of the one with the most power in the view's band."""
    if len(starts) == 1:
        return int(starts[0])
    frequencies = bin_frequencies(recording, view.frame)
    is_shown = (frequencies - view.low_hz) % recording.rate <= view.high_hz - view.low_hz
    spectra = frame_spectra(recording, starts, view.frame, view.frame)
    return int(starts[spectra[:, is_shown].sum(axis=1).argmax()])


@cache
def _palette() -> bytes:
    return shades(np.linspace(0, 1, SHADES)).tobytes()
