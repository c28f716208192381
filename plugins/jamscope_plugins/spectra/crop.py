"""The part of a spectrogram around its strongest signal, without the receiver's own faults."""

import numpy as np

from jamscope.plugin import Array, Backend
from jamscope_plugins.spectra.circular import running_mean
from jamscope_plugins.spectra.device import jitted, on_backend
from jamscope_plugins.spectra.occupancy import ACTIVITY_SMOOTHING, Occupancy
from jamscope_plugins.spectra.spectrogram import Spectrogram
from jamscope_plugins.spectra.spurs import LINE_BINS

CENTRE_TOLERANCE = 1  # in bins: a line this near to the signal's centre may be its carrier
NOISE_AMPLITUDES = 2.5  # noise exceeds so many times its RMS in exp(−2.5²) = 0.2% of the cells


def crop_around_signal(
    spectrogram: Spectrogram, height: int, taper: np.ndarray, backend: Backend
) -> Array:
    """Power (windows, height, frames), from the lowest frequency up, without usual spurs or DC.

    A line in the very middle stays, even at DC, because it may be the signal's carrier. `taper` is
    the spectrogram's own, whose frames must not have been padded.
    """
    occupancy = Occupancy.of(spectrogram)
    bins = occupancy.mean.shape[1]
    centres = _signal_centres(occupancy, height)
    shown = (centres[:, None] + np.arange(height) - height // 2) % bins
    stand_ins = np.take_along_axis(occupancy.stand_ins, shown, axis=1)

    is_spur = _without_carrier(stand_ins != shown)
    spur_limit = is_spur * _strongest_spur_cell(spectrogram, shown)

    # The spectrogram lacks the window's mean. If that is the carrier, its line is put back.
    is_at_dc = np.abs(centres - bins // 2) <= CENTRE_TOLERANCE
    carrier_power = spectrogram.dc * is_at_dc
    line_shape = np.fft.fftshift(np.abs(np.fft.fft(taper)) ** 2)
    carrier = line_shape[shown] * carrier_power[:, None]

    patch = jitted(_patched, backend)
    return patch(
        _power_in(spectrogram, shown, backend),
        _power_in(spectrogram, stand_ins, backend),
        backend.asarray(spur_limit[..., None].astype(np.float32)),
        backend.asarray(carrier[..., None].astype(np.float32)),
    )


def _signal_centres(occupancy: Occupancy, height: int) -> np.ndarray:
    """(windows,): the bin in the middle of whatever can share a picture with the strongest bin."""
    bins = occupancy.mean.shape[1]
    peak = running_mean(occupancy.activity, ACTIVITY_SMOOTHING).argmax(axis=1)
    # What is a whole height away would lie on the picture's very edge, so an eighth is kept spare.
    reach = min(height * 7 // 8, (bins - 1) // 2)
    offsets = np.arange(-reach, reach + 1)
    nearby = (peak[:, None] + offsets) % bins
    is_occupied = np.take_along_axis(occupancy.occupied(occupancy.ceiling), nearby, axis=1)
    occupied_offsets = is_occupied * offsets
    middle_offset = (occupied_offsets.min(axis=1) + occupied_offsets.max(axis=1)) // 2
    return (peak + middle_offset) % bins


def _without_carrier(is_spur: np.ndarray) -> np.ndarray:
    """The flags (windows, height), less any whole line in the picture's middle."""
    centre = is_spur.shape[1] // 2
    reach = len(LINE_BINS) // 2 + CENTRE_TOLERANCE
    middle = slice(centre - reach, centre + reach + 1)
    has_carrier = is_spur[:, middle].sum(axis=1) >= len(LINE_BINS)
    is_spur = is_spur.copy()
    is_spur[has_carrier, middle] = False
    return is_spur


def _strongest_spur_cell(spectrogram: Spectrogram, shown: np.ndarray) -> np.ndarray:
    """(windows, height): the most power that a steady line and noise, adding in phase, explain."""
    line_amplitude = np.sqrt(np.take_along_axis(spectrogram.median, shown, axis=1))
    noise_amplitude = NOISE_AMPLITUDES * np.sqrt(spectrogram.floor[:, None])
    return (line_amplitude + noise_amplitude) ** 2


def _power_in(spectrogram: Spectrogram, chosen: np.ndarray, backend: Backend) -> Array:
    """The cells of the `chosen` bins (windows, height), which count from the lowest frequency."""
    count, bins = spectrogram.mean.shape
    windows = np.arange(count)[:, None]
    in_fft_order = (chosen - bins // 2) % bins
    return on_backend(spectrogram.power[windows, in_fft_order], backend)


def _patched(
    backend: Backend, power: Array, stand_in: Array, spur_limit: Array, carrier: Array
) -> Array:
    """A cell that its spur explains gives way to its stand-in. A pulse that crosses it stays."""
    return backend.xp.where(power < spur_limit, stand_in, power) + carrier
