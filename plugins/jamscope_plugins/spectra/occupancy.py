"""Which part of the band holds a signal, as against the receiver's own ripple and spurs."""

import attrs
import numpy as np

from jamscope_plugins.spectra.circular import running_mean
from jamscope_plugins.spectra.spectrogram import TINY_POWER, Spectrogram
from jamscope_plugins.spectra.spurs import find_stand_ins

# The flaws of a usual receiver, which are no signals.
RIPPLE_DB, SPURS, SPUR_DB = 1.5, 2, -8.0
NOISE_KURTOSIS = 2  # ⟨P²⟩/⟨P⟩² of an exponential power

# These are empirical.
EDGE_DB = 26  # the occupied band ends this far under its peak
OCCUPIED_SIGMAS = 4  # by which an occupied bin stands over the noise
ACTIVITY_SMOOTHING = 3  # in bins
TROUGH_SMOOTHING = 5  # in bins


@attrs.frozen(eq=False)
class Occupancy:
    """Each bin's statistics over time, with the spurs patched over.

    Attributes:
        mean: (windows, bins) The mean power.
        kurtosis: (windows, bins) The spectral kurtosis ⟨P²⟩/⟨P⟩². It is 2 for Gaussian noise, 1 for
            a tone, and higher for what comes and goes.
        ceiling: (windows, 1) The highest that ripple can lift the noise's mean.
        stand_ins: (windows, bins) For a bin that a spur covers, the number of a bin that stands in
            for it; for any other, its own.
        frames: How many frames the statistics are of.
    """

    mean: np.ndarray
    kurtosis: np.ndarray
    ceiling: np.ndarray
    stand_ins: np.ndarray
    frames: int

    @classmethod
    def of(
        cls,
        cells: Spectrogram,
        ripple_db: float = RIPPLE_DB,
        spurs: int = SPURS,
        spur_db: float = SPUR_DB,
    ) -> "Occupancy":
        """Forgives ripple of ±`ripple_db`, and `spurs` lines under `spur_db` of the total noise."""
        stand_ins = find_stand_ins(cells, spurs, 10 ** (spur_db / 10))
        mean = np.take_along_axis(cells.mean, stand_ins, axis=1) + TINY_POWER
        square = np.take_along_axis(cells.square, stand_ins, axis=1) + TINY_POWER
        kurtosis = square / mean**2
        crest_over_trough = 10 ** (2 * ripple_db / 10)
        ceiling = _trough(mean) * crest_over_trough
        return cls(mean, kurtosis, ceiling, stand_ins, frames=cells.power.shape[2])

    @property
    def activity(self) -> np.ndarray:
        """(windows, bins): the mean power of noise, and nearer to the peak power of pulses.

        Pulses of power P and duty d have the mean P d and the kurtosis 1 / d, whose product is P.
        """
        return self.mean * np.maximum(self.kurtosis / NOISE_KURTOSIS, 1)

    def occupied(self, noise: np.ndarray) -> np.ndarray:
        """Flags (windows, bins) activity clearly over `noise` (windows, 1), and near its peak."""
        activity = self.activity
        # The mean of n exponential powers deviates by 1 / √n of itself.
        margin = 1 + OCCUPIED_SIGMAS / np.sqrt(self.frames)
        stands_out = running_mean(activity, ACTIVITY_SMOOTHING) > noise * margin
        edge_level = activity.max(axis=1, keepdims=True) * 10 ** (-EDGE_DB / 10)
        near_peak = activity > np.maximum(noise, edge_level)
        return stands_out & near_peak


def _trough(mean: np.ndarray) -> np.ndarray:
    """(windows, 1): the noise's level where the ripple is low.

    An eighth of the band is left out at each edge, since receivers roll off there. The level is
    where the lowest seventh of the rest ends: an empirical share, which a wide signal leaves free.
    """
    edge = mean.shape[1] // 8
    inner = running_mean(mean, TROUGH_SMOOTHING)[:, edge:-edge]
    rank = inner.shape[1] // 7
    return np.sort(inner, axis=1)[:, [rank]]
