"""Which part of the band holds a signal, as against the receiver's own ripple and spurs."""

import attrs
import numpy as np

from jamscope_plugins.spectra.spectrogram import Spectrogram

EDGE_DB = 26  # the occupied band ends this far under its peak
LINE = np.arange(-2, 3)  # the bins that a steady tone covers


@attrs.frozen(eq=False)
class Occupancy:
    """Each bin's `mean` power and its `kurtosis` ⟨P²⟩/⟨P⟩² (N, bins), with the spurs patched over.

    The kurtosis is 2 for Gaussian noise, 1 for a tone, and higher for what comes and goes.
    `ceiling` (N, 1) is the highest that ripple can lift the noise's mean. `spurs` (N, bins) gives,
    for a bin that a spur covers, the number of a bin that stands in for it; for any other, its own.
    """

    mean: np.ndarray
    kurtosis: np.ndarray
    ceiling: np.ndarray
    spurs: np.ndarray
    frames: int

    @classmethod
    def of(cls, cells: Spectrogram, ripple_db: float = 1.5, spurs: int = 2, spur_db: float = -8.0) -> "Occupancy":
        source = _find_spurs(cells, spurs, 10 ** (spur_db / 10))
        mean, square = (np.take_along_axis(each, source, 1) + 1e-12 for each in (cells.mean, cells.square))
        edge = mean.shape[1] // 8
        inner = np.sort(smooth(mean, 5)[:, edge:-edge], axis=1)
        trough = inner[:, [inner.shape[1] // 7]]
        return cls(mean, square / mean**2, trough * 10 ** (2 * ripple_db / 10), source, cells.power.shape[2])

    @property
    def activity(self) -> np.ndarray:
        """The mean power of noise, and nearer to the peak power of pulses, whatever their duty."""
        return self.mean * np.maximum(self.kurtosis / 2, 1)

    def occupied(self, noise: np.ndarray) -> np.ndarray:
        """(N, bins): true where the activity is clearly over `noise` (N, 1), and near enough to its peak."""
        activity = self.activity
        stands_out = smooth(activity, 3) > noise * (1 + 4 / np.sqrt(self.frames))
        near_peak = activity > np.maximum(noise, activity.max(axis=1, keepdims=True) * 10 ** (-EDGE_DB / 10))
        return stands_out & near_peak


def smooth(spectra: np.ndarray, width: int) -> np.ndarray:
    """A moving mean along the last axis, which is a circle."""
    wrapped = spectra.take(np.arange(-(width // 2), spectra.shape[-1] + (width - 1) // 2), axis=-1, mode="wrap")
    return np.asarray(sum(wrapped[..., at : at + spectra.shape[-1]] for at in range(width)) / width)


def _find_spurs(cells: Spectrogram, most: int, limit: float) -> np.ndarray:
    """Spurs are the `most` sharpest steady lines that are each under `limit` × the total noise."""
    mean, square, median = cells.mean, cells.square, cells.median
    rows, bins = np.arange(len(mean))[:, None], mean.shape[1]
    steady = np.sqrt(np.maximum(2 * mean**2 - square, 0))  # a tone's power in Gaussian noise, from two moments
    crossed = square > 2.5 * mean**2  # pulses pass over the bin, so that only its median can show a line
    level = np.where(crossed, median / np.log(2), mean)
    sides = np.sort([np.roll(level, step, axis=1) for step in (-5, -3, 3, 5)], axis=0)
    sharpness = level / (sides[2] + 1e-12)
    source, left = np.tile(np.arange(bins), (len(mean), 1)), np.full((len(mean), 1), most)
    for _ in range(most + 1):  # one more, for a carrier
        if sharpness.max() <= 1.3:
            break
        peak = sharpness.argmax(axis=1)[:, None]
        below, line, above = ((peak + LINE + step * len(LINE)) % bins for step in (-1, 0, 1))
        lower = level[rows, below].max(axis=1) < level[rows, above].max(axis=1)
        beside = np.where(lower[:, None], below, above)  # the other side may hold a second spur
        around, over_pulses = sides[1][rows, peak], crossed[rows, peak]
        power = (level[rows, line] - around).sum(axis=1, keepdims=True) * np.where(over_pulses, np.log(2), 1)
        is_line = np.where(
            over_pulses, sharpness[rows, peak] > 2.5, steady[rows, peak] > 0.8 * (level[rows, peak] - around)
        )
        is_spur = is_line & (sharpness[rows, peak] > 1.3) & (power < limit * bins * cells.floor[:, None]) & (left > 0)
        source[rows, line] = np.where(is_spur, beside, source[rows, line])
        sharpness[rows, line] = 0
        left -= is_spur
    return source
