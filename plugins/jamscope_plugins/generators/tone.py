"""Continuous-wave interference: one or more unmodulated carriers."""

import attrs
import numpy as np

from jamscope.plugin import Range, Scene, phasor, setting
from jamscope_plugins.generators.draws import (
    USABLE_BAND,
    either_side,
    happens,
    log_uniform,
    real_noise,
    uniform_int,
)

DRIFT_FILTER_ORDER = 4  # a free choice, steep enough that the drift is smooth
EVEN_SPAN = (0.05, 0.9)  # from the lowest to the highest of evenly spaced carriers, of the rate


@attrs.frozen
class Tone:
    """Steady carriers: one on the scene's, and the others anywhere in the band at `others_db`.

    Each may drift, by up to `drift` of the rate (RMS) within the window. The odds of n `carriers`
    go as n^−`few`. In the share `even` they are evenly spaced, and do not drift. In the share
    `centred`, the first is `centre_offset` of the rate from the centre, and does not drift either.
    """

    name = "tone"
    carriers: tuple[int, int] = setting((1, 3), at_least=1)
    others_db: Range = (-10.0, 0.0)
    drift: float = setting(0.0, at_least=0)
    few: float = setting(0.0, at_least=0, at_most=16)
    even: float = setting(0.0, at_least=0, at_most=1)
    centred: float = setting(0.0, at_least=0, at_most=1)
    centre_offset: Range = setting((50 / 60e6, 1e-3), above=0, below=0.5)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        is_centred = happens(rng, self.centred)
        is_even = happens(rng, self.even)
        first = either_side(rng, self.centre_offset) * scene.rate if is_centred else scene.carrier
        if is_centred or is_even:
            waveform = _steady(scene, rng, first)
        else:
            waveform = self._drifting(scene, rng, first)

        count = self._count(rng)
        if is_even:
            for share in _neighbours(first / scene.rate, count, rng):
                waveform += self._amplitude(rng) * _steady(scene, rng, share * scene.rate)
            return waveform
        for _ in range(count - 1):
            amplitude = self._amplitude(rng)
            frequency = rng.uniform(-USABLE_BAND, USABLE_BAND) * scene.rate
            waveform += amplitude * self._drifting(scene, rng, frequency)
        return waveform

    def _count(self, rng: np.random.Generator) -> int:
        if not self.few:
            return uniform_int(rng, self.carriers)
        fewest, most = self.carriers
        counts = np.arange(fewest, most + 1)
        odds = counts ** -float(self.few)
        return int(rng.choice(counts, p=odds / odds.sum()))

    def _amplitude(self, rng: np.random.Generator) -> float:
        return float(10 ** (rng.uniform(*self.others_db) / 20))

    def _drifting(self, scene: Scene, rng: np.random.Generator, frequency: float) -> np.ndarray:
        """One carrier of unit amplitude, which drifts around `frequency` Hz."""
        rms_drift = self.drift * rng.random() ** 2  # the square makes most drifts small
        one_cycle_a_window = scene.rate / len(scene.time)
        drift = rms_drift * real_noise(scene, rng, one_cycle_a_window, DRIFT_FILTER_ORDER)
        phase = rng.random()
        return phasor(frequency * scene.time + np.cumsum(drift) + phase)


def _steady(scene: Scene, rng: np.random.Generator, frequency: float) -> np.ndarray:
    return phasor(frequency * scene.time + rng.random())


def _neighbours(first: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """The other `count` − 1 frequencies of an even grid through `first`, in shares of the rate."""
    spacing = log_uniform(rng, EVEN_SPAN) / count
    steps = np.arange(1, count)
    nearest_first = np.column_stack([steps, -steps]).ravel()
    frequencies = first + spacing * nearest_first
    is_in_band = np.abs(frequencies) < max(USABLE_BAND, abs(first))
    return frequencies[is_in_band][: count - 1]
