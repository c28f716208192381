"""Is anything there? The test is far stricter than a decider's, so that noise raises no alarm."""

import attrs
import numpy as np

from jamscope.plugin import Batch, Detection, Signal, Window, setting
from jamscope_plugins.detectors.noise_tests import has_odd_envelope, is_intermittent, stands_out
from jamscope_plugins.spectra.device import jitted, upload
from jamscope_plugins.spectra.occupancy import RIPPLE_DB, SPUR_DB, SPURS, Occupancy
from jamscope_plugins.spectra.spectrogram import Framing, PowerSTFT, Spectrogram

BAND_MARGIN_DB = 1  # over the ripple's crest, a bin may count as occupied
LOWEST_LEVEL = 1e-4  # or −40 dB, is given where no bin's mean is over the noise
SHORT_FRAME_DIVISOR, SHORTEST_FRAME = 4, 8


@attrs.frozen
class Presence(Framing):
    """Says `clear` for noise alone, and otherwise measures the occupied band as one signal.

    Something is there if part of the spectrum stands higher than ±`ripple_db` explains, or if its
    power comes and goes. A DC offset and `spurs` steady lines, each under `spur_db` of the total
    noise, are the receiver's own. `envelope` also looks within frames, for fast sweeps and bursts.
    """

    name = "presence"
    backends = ()
    ripple_db: float = setting(RIPPLE_DB, at_least=0)
    spurs: int = setting(SPURS, at_least=0, at_most=100)
    spur_db: float = setting(SPUR_DB, at_most=100)
    envelope: bool = False

    def detect(self, batch: Batch) -> list[Detection]:
        batch.require(Window, self.name)
        bins = self.frame_length(batch.examples[0])
        cells = batch.derive(PowerSTFT(bins, bins, bins))
        spectrum = Occupancy.of(cells, self.ripple_db, self.spurs, self.spur_db)
        is_present = stands_out(spectrum) | is_intermittent(spectrum)
        if self.envelope and not is_present.all():
            undecided = np.flatnonzero(~is_present)
            is_present[undecided] = _test_envelopes(batch, undecided)
        # Where noise is all there is, the median bin measures it more finely than the lowest cells.
        noise = np.median(spectrum.mean, axis=1)
        if not is_present.any():
            return [Detection((), floor_db) for floor_db in _in_file_units(noise, cells)]
        floor = cells.floor
        if self.envelope:
            # A fast sweep fills every cell of a long frame, but not of a short one.
            short = max(bins // SHORT_FRAME_DIVISOR, SHORTEST_FRAME)
            floor = np.minimum(floor, batch.derive(PowerSTFT(short, short, short)).floor)
        signals = self._measure(spectrum, floor, batch.examples[0])
        floors_db = _in_file_units(np.where(is_present, floor, noise), cells)
        return [
            Detection((signal,) if present else (), floor_db)
            for signal, present, floor_db in zip(signals, is_present, floors_db, strict=True)
        ]

    def _measure(self, spectrum: Occupancy, floor: np.ndarray, window: Window) -> list[Signal]:
        """Each window's band and level, over its noise `floor` (windows,)."""
        bins = spectrum.mean.shape[1]
        threshold = floor[:, None] * 10 ** ((self.ripple_db + BAND_MARGIN_DB) / 10)
        occupied = spectrum.occupied(threshold)
        occupied |= ~occupied.any(axis=1, keepdims=True)  # what shows in no bin covers them all
        first_bin = occupied.argmax(axis=1)
        last_bin = bins - 1 - occupied[:, ::-1].argmax(axis=1)
        edges = np.array([first_bin - 0.5, last_bin + 0.5])
        cycles_per_sample = np.clip((edges - bins // 2) / bins, -0.5, 0.5)
        lows_hz, highs_hz = (cycles_per_sample * window.rate + window.middle).tolist()
        over_noise = np.maximum(spectrum.mean / floor[:, None] - 1, 0)
        level = np.sum(occupied * over_noise, axis=1) / bins
        levels_db = (10 * np.log10(level + LOWEST_LEVEL)).astype(float).round(2).tolist()
        return [
            Signal(low_hz=low_hz, high_hz=high_hz, level_db=level_db)
            for low_hz, high_hz, level_db in zip(lows_hz, highs_hz, levels_db, strict=True)
        ]


def _test_envelopes(batch: Batch, rows: np.ndarray) -> np.ndarray:
    backend = batch.backend
    windows = [batch.examples[row] for row in np.resize(rows, backend.padded(len(rows)))]
    test = jitted(has_odd_envelope, backend, windows[0].real)
    return backend.numpy(test(upload(windows, backend)))[: len(rows)]


def _in_file_units(power: np.ndarray, cells: Spectrogram) -> list[float]:
    """From the cells' own scale (windows,), to dB."""
    return (10 * np.log10(power) + cells.scale_db).tolist()
