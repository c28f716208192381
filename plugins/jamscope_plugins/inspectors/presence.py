"""Is anything there? A far stricter test than a decider's, so that a quiet channel raises no alarms."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import CLEAR, Array, Backend, Batch, Verdict, Window, setting
from jamscope_plugins.spectra.occupancy import Occupancy, smooth
from jamscope_plugins.spectra.device import compiled, standardised, upload
from jamscope_plugins.spectra.spectrogram import Framing, PowerSTFT

SIGMAS = 6  # how far past the noise's own spread a statistic must go
RARE = 18  # and a lone exponential value: ln(values) + this, which noise reaches once in 6e7 windows


@attrs.frozen
class Presence(Framing):
    """Says `clear` for noise alone, and otherwise measures the occupied band and the level.

    Something is there if part of the spectrum stands higher than ±`ripple_db` explains, or if its power
    comes and goes (spectral kurtosis). A DC offset and `spurs` steady lines, each under `spur_db` of the
    total noise, are the receiver's own. `envelope` also looks within frames, for fast sweeps and bursts.
    """

    name = "presence"
    ripple_db: float = setting(1.5, at_least=0)
    spurs: int = setting(2, at_least=0, at_most=100)
    spur_db: float = setting(-8.0, at_most=100)
    envelope: bool = False

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        batch.require(Window, self.name)
        backend, first = batch.backend, batch.examples[0]
        bins = self.frame_length(first)
        cells = batch.derive(PowerSTFT(bins, bins, bins))
        band = Occupancy.of(cells, self.ripple_db, self.spurs, self.spur_db)
        present, floor = _stands_out(band) | _comes_and_goes(band), cells.floor
        if self.envelope:
            present |= backend.numpy(compiled(_envelope_is_odd, backend, first.real)(upload(batch.examples, backend)))
        if self.envelope and present.any():
            # A fast sweep fills every cell of a long frame, but leaves the noise showing in a short one.
            brief = max(bins // 4, 8)
            floor = np.minimum(floor, batch.derive(PowerSTFT(brief, brief, brief)).floor)
        occupied = band.occupied(floor[:, None] * 10 ** ((self.ripple_db + 1) / 10))
        occupied |= ~occupied.any(axis=1, keepdims=True)
        low, high = occupied.argmax(axis=1) - 0.5, bins - 0.5 - occupied[:, ::-1].argmax(axis=1)
        low_hz, high_hz = np.clip((np.array([low, high]) - bins // 2) / bins, -0.5, 0.5) * first.rate + first.middle
        excess = np.sum(occupied * np.maximum(band.mean / floor[:, None] - 1, 0), axis=1) / bins
        level_db = 10 * np.log10(excess + 1e-4)
        # Where noise is all there is, the median bin measures it more finely than the lowest cells do.
        floor_db = 10 * np.log10(np.where(present, floor, np.median(band.mean, axis=1))) + cells.scale_db
        measured = np.column_stack([low_hz, high_hz, level_db.astype(float).round(2), floor_db]).tolist()
        return [
            {"low_hz": low, "high_hz": high, "level_db": level, "floor_db": noise}
            if found
            else {"label": CLEAR, "floor_db": noise}
            for found, (low, high, level, noise) in zip(present, measured, strict=True)
        ]


def _stands_out(band: Occupancy) -> np.ndarray:
    # Five neighbouring bins under a Hann taper are worth about three independent ones.
    spread = SIGMAS / np.sqrt(3 * band.frames)
    # The square covers the long tail of a mean of few frames, and the error of the ceiling itself.
    return (smooth(band.mean, 5) > band.ceiling * (1 + spread + spread**2)).any(axis=1)


def _comes_and_goes(band: Occupancy) -> np.ndarray:
    width = 8
    spread = 2 / np.sqrt(band.frames * width / 1.5)
    largest = np.log(band.frames * band.mean.shape[1]) + RARE
    one_outlier = 1.5 * largest**2 / (band.frames * width) / (1 + largest / band.frames) ** 2
    return (smooth(band.kurtosis, width) > 2 + SIGMAS * spread / 2 + one_outlier).any(axis=1)


def _envelope_is_odd(backend: Backend, real: bool, rails: Array) -> Array:
    """Gaussian noise has an exponential power with no rhythm. Is this steadier, burstier or periodic?"""
    xp, samples, count = backend.xp, standardised(backend, rails, real)[0], rails.shape[1]
    i, q = (each * each for each in (xp.real(samples), xp.imag(samples)))
    excess = i + q - 1
    # In noise, even clipped, I² and Q² are independent. Under a steady envelope one falls as the other rises.
    i, q = (each - xp.mean(each, axis=1, keepdims=True) for each in (i, q))
    spread = xp.sqrt(xp.mean(i * i, axis=1) * xp.mean(q * q, axis=1))
    odd = xp.mean(i * q, axis=1) < -1.1 * SIGMAS / math.sqrt(count) * spread
    limit = math.log(count) + RARE
    sums = xp.cumulative_sum(xp.concat([excess, excess[:, :16]], axis=1), axis=1)
    # A filter's roll-off makes neighbours alike, so that w samples are worth about 0.75 w.
    for width, worth in ((2, 1.5), (6, 4.5), (16, 12)):
        burst = xp.max(sums[:, width:] - sums[:, :-width], axis=1) / width
        odd |= burst > math.sqrt(2 * limit / worth) + 0.75 * limit / worth
    return odd | (xp.max(backend.power(xp.fft.rfft(excess))[:, 1:], axis=1) / count > 1.5 * limit)
