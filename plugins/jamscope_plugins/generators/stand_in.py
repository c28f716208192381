"""Generic signals of none of the known types, for outlier exposure.

Times are in samples, and frequencies are shares of the rate. The ranges are choices that give
variety, and reach close to the known types. None is taken from an evaluation-only type.
"""

from typing import Literal, get_args

import attrs
import numpy as np

from jamscope.plugin import Scene, phasor
from jamscope_plugins.generators.draws import (
    band_noise,
    centre_within_band,
    happens,
    inner_start,
    log_uniform,
    random_phasor,
    real_noise,
    uniform_int,
)
from jamscope_plugins.generators.symbols import modulated

Family = Literal["am", "fm", "steps", "qam", "fsk", "gated_noise", "echoed_noise"]

AM_SLOWEST = 0.3  # cycles in a scene
AM_FASTEST = 0.1
AM_DEPTH = (0.1, 1.0)
AM_SUPPRESSED = 0.25  # the share that has no carrier
FM_DEVIATION = (0.01, 0.3)  # the peak, which for noise is taken as twice the RMS
FM_CUTOFF = (1e-3, 0.1)
FM_PERIOD = (30.0, 2000.0)
FM_HARMONICS = (3, 12)  # fewer would look like a sine sweep
FM_NOISE = (0.05, 0.5)  # beside a periodic waveform, as a share of its RMS
STEP_LENGTH = (8.0, 300.0)  # the mean; a hopper has one dwell, and these lengths are random
STEP_WIDTH = (0.1, 0.9)
STEP_PERIOD = (4, 30)  # in steps, for the half that repeat
SYMBOL_RATE = (0.01, 0.4)
ROLL_OFF = (0.15, 0.6)
FSK_SYMBOL_RATE = (0.005, 0.25)
FSK_INDEX = (0.5, 2.0)  # the distance between the two frequencies, over the symbol rate
GMSK_INDEX, GMSK_BT = 0.5, (0.3, 0.5)
NOISE_WIDTH = (0.03, 0.8)
NOISE_ORDER = (2.0, 16.0)
GATE_LENGTH = (100.0, 2000.0)  # the mean time on, and the mean time off
ECHO_DELAY = (16, 1000)
ECHO_AMPLITUDE = (0.15, 1.0)
POINTS_A_CYCLE = 32  # slow noise is drawn this coarsely, and joined by straight lines
FEWEST_POINTS = 1024  # or 32 cycles, so that noise slower than the scene still has a spectrum


@attrs.frozen
class StandIn:
    """A signal from one of the `families`, each as likely as the next."""

    name = "stand_in"
    families: tuple[Family, ...] = attrs.field(
        default=get_args(Family), validator=attrs.validators.min_len(1)
    )

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        makers = {
            "am": _am,
            "fm": _fm,
            "steps": _steps,
            "qam": _qam,
            "fsk": _fsk,
            "gated_noise": _gated_noise,
            "echoed_noise": _echoed_noise,
        }
        return makers[rng.choice(self.families)](scene, rng)


def _am(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    cutoff = log_uniform(rng, (AM_SLOWEST / len(scene.time), AM_FASTEST))
    envelope = _low_pass_noise(scene, cutoff, rng)
    if rng.random() >= AM_SUPPRESSED:
        envelope = 1 + log_uniform(rng, AM_DEPTH) * envelope
    return scene.on_carrier(envelope * random_phasor(rng))


def _fm(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    deviation = log_uniform(rng, FM_DEVIATION)
    message = _low_pass_noise(scene, log_uniform(rng, FM_CUTOFF), rng)
    if happens(rng, 0.5):
        message = _periodic(len(scene.time), rng) + log_uniform(rng, FM_NOISE) * message
    frequency = centre_within_band(scene, 2 * deviation) + deviation / 2 * message
    return phasor(np.cumsum(frequency, dtype=np.float64))


def _steps(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """The frequency jumps at random times, and may have noise on it."""
    count = len(scene.time)
    length = log_uniform(rng, STEP_LENGTH)
    period = round(length * uniform_int(rng, STEP_PERIOD)) if happens(rng, 0.5) else count
    jumps = rng.choice(period, max(round(period / length), 3), replace=False)
    step = np.isin(np.arange(period), jumps).cumsum()
    message = np.resize(rng.uniform(-0.5, 0.5, step[-1] + 1)[step], count)
    if happens(rng, 0.5):
        noise = _low_pass_noise(scene, log_uniform(rng, FM_CUTOFF), rng)
        message = message + log_uniform(rng, FM_NOISE) * message.std() * noise
    width = log_uniform(rng, STEP_WIDTH)
    return phasor(np.cumsum(centre_within_band(scene, width) + width * message))


def _qam(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """QPSK, 8PSK, 16QAM or 64QAM."""
    constellations = [_square(2), phasor(np.arange(8) / 8), _square(4), _square(8)]
    points = constellations[rng.integers(len(constellations))]
    symbol_rate = log_uniform(rng, SYMBOL_RATE)
    roll_off = rng.uniform(*ROLL_OFF)
    carrier = centre_within_band(scene, symbol_rate * (1 + roll_off))

    def symbols(count: int) -> np.ndarray:
        return rng.choice(points, count)

    return modulated(symbols, len(scene.time), symbol_rate, carrier, roll_off, rng)


def _fsk(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    """GMSK, or 2-FSK with a continuous phase."""
    import scipy.ndimage

    symbol_rate = log_uniform(rng, FSK_SYMBOL_RATE)
    symbol = (np.arange(len(scene.time)) * symbol_rate + rng.random()).astype(int)
    message = rng.choice([-0.5, 0.5], symbol[-1] + 1)[symbol]
    index = rng.uniform(*FSK_INDEX)
    if happens(rng, 0.5):
        index = GMSK_INDEX
        # A Gaussian filter whose half-power bandwidth is B has σ = √(ln 2) / (2π B).
        bandwidth = rng.uniform(*GMSK_BT) * symbol_rate
        sigma = np.sqrt(np.log(2)) / (2 * np.pi * bandwidth)
        message = scipy.ndimage.gaussian_filter1d(message, sigma)
    carrier = centre_within_band(scene, (index + 1) * symbol_rate)
    return phasor(np.cumsum(carrier + index * symbol_rate * message))


def _gated_noise(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    count = len(scene.time)
    is_switch = rng.random(count) < 1 / log_uniform(rng, GATE_LENGTH)
    # One switch is sure to lie in the middle half: noise that stays on is `narrowband`.
    is_switch[count // 4 + int(inner_start(rng, count // 2))] = True
    is_on = (np.cumsum(is_switch) + rng.integers(2)) % 2 == 1
    noise, carrier = _band(scene, rng)
    return np.asarray(noise * is_on * carrier)


def _echoed_noise(scene: Scene, rng: np.random.Generator) -> np.ndarray:
    noise, carrier = _band(scene, rng)
    delay = round(log_uniform(rng, ECHO_DELAY))
    gain = log_uniform(rng, ECHO_AMPLITUDE) * random_phasor(rng)
    echo = gain * np.roll(noise, delay)  # the noise is periodic in the scene, so this has no seam
    return np.asarray((noise + echo) * carrier)


def _band(scene: Scene, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Band noise at baseband, and a carrier on which it fits the band."""
    width = log_uniform(rng, NOISE_WIDTH)
    noise = band_noise(scene, rng, width * scene.rate, log_uniform(rng, NOISE_ORDER))
    return noise, phasor(centre_within_band(scene, width) * scene.rate * scene.time)


def _low_pass_noise(scene: Scene, cutoff: float, rng: np.random.Generator) -> np.ndarray:
    """Real noise of unit variance, which may be slower than one cycle in the scene."""
    points_a_sample = min(POINTS_A_CYCLE * cutoff, 1)
    places = np.arange(len(scene.time)) * points_a_sample
    points = np.arange(max(int(places[-1]) + 2, FEWEST_POINTS))
    coarse = attrs.evolve(scene, rate=points_a_sample, time=points / points_a_sample)
    noise = real_noise(coarse, rng, cutoff, log_uniform(rng, NOISE_ORDER))
    return np.asarray(np.interp(places, points, noise), np.float32)


def _periodic(count: int, rng: np.random.Generator) -> np.ndarray:
    """A smooth periodic waveform of unit variance: a few harmonics, of random size and phase."""
    harmonics = uniform_int(rng, FM_HARMONICS)
    spectrum = np.r_[0, rng.standard_normal(2 * harmonics).view(complex)]
    one_period = np.fft.irfft(spectrum, POINTS_A_CYCLE * harmonics)
    phases = np.linspace(0, 1, len(one_period), endpoint=False)
    periods_done = np.arange(count) / log_uniform(rng, FM_PERIOD)
    return np.asarray(np.interp(periods_done, phases, one_period / one_period.std(), period=1))


def _square(side: int) -> np.ndarray:
    """The points of a square constellation."""
    levels = np.arange(side) - (side - 1) / 2
    return np.add.outer(levels, 1j * levels).ravel()
