"""Waveforms of none of the known types, at the radar's own scale, for outlier exposure.

Each family is a function of the time in pulse widths, and of the pulse's time-bandwidth product.
The ranges are choices that give variety, and reach close to the known types. No family is an
evaluation-only type: none has evenly spaced equal tones, a sawtooth sweep, delayed copies of the
pulse, or the pulse times Gaussian noise.
"""

from collections.abc import Callable

import attrs
import numpy as np

from jamscope.plugin import Scene, phasor
from jamscope_plugins.generators.draws import either_side, happens, log_uniform, uniform_int

Family = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]

REPLY_WIDTH = (0.6, 1.5)
LAG = (0.0, 0.3)
CHANGING_SHARE = 0.3  # of the pulsed ones draw a new reply for each pulse
BAND = (0.3, 1.5)  # as a share of the radar's
PHASE_COUNTS = (2, 4, 16)
CHIP_RATE = (0.08, 0.8)  # of a code on the chirp, as a share of the radar's band
BEND = (0.25, 0.6)  # how far a curved chirp's frequency strays from a line, as a share of its band
BEND_CYCLES = (0.4, 1.5)
WOBBLE = (0.08, 0.4)  # as a share of the band
WOBBLE_CYCLES = (2.0, 20.0)
PIECES = (4, 14)
OTHER_SLOPE = (-1.5, 0.5)  # as a multiple of the radar's
SHIFTED_COPIES = (3, 6)
SHIFT_STEP = (0.05, 0.4)  # as a share of the band
REPEATERS = (3, 6)  # more than a sum has
SLICE_SPREAD = (0.05, 0.4)  # how far a slice is sent from its own time, in pulse widths
COPY_AMPLITUDE = (0.5, 1.0)
CYCLES = (0.5, 30.0)  # of a steady waveform's modulation, in a pulse width
AM_DEPTH = (0.5, 1.5)
HOPS = (3.0, 20.0)  # in a pulse width


def _chirp(time: np.ndarray, product: float) -> np.ndarray:
    return phasor(product / 2 * (time - 0.5) ** 2)


def _held(values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each of the values for one step, over and over."""
    return values[steps.astype(int) % len(values)]


def _swinging(time: np.ndarray, swing: float, cycles: float, phase: float) -> np.ndarray:
    """A frequency of swing × cos(2π (cycles × time + phase))."""
    return phasor(swing / (2 * np.pi * cycles) * np.sin(2 * np.pi * (cycles * time + phase)))


def _code(time: np.ndarray, chips: float, rng: np.random.Generator) -> np.ndarray:
    phase_count = rng.choice(PHASE_COUNTS)
    phases = rng.integers(phase_count, size=int(chips * time.max(initial=1)) + 1) / phase_count
    return _held(phasor(phases), time * chips)


def carrier(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    return np.ones(len(time), np.complex64)


def phase_code(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    return _code(time, product * log_uniform(rng, BAND) / 2, rng)


def hops(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    hop_count = log_uniform(rng, HOPS)
    band = product * log_uniform(rng, BAND)
    frequencies = band * rng.uniform(-0.5, 0.5, int(hop_count * time.max(initial=1)) + 1)
    return phasor(_held(frequencies, time * hop_count) * time)


def sine_fm(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    swing = product * log_uniform(rng, BAND) / 2
    return _swinging(time, swing, log_uniform(rng, CYCLES), rng.random())


def keyed_am(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    signs = np.sign(_code(time, log_uniform(rng, CYCLES) + 2, rng).real)
    return (1 + rng.uniform(*AM_DEPTH) * signs).astype(np.complex64)


def coded_chirp(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    return _chirp(time, product) * _code(time, product * log_uniform(rng, CHIP_RATE), rng)


def curved_chirp(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    bend = product * either_side(rng, BEND)
    curve = _swinging(time, bend, rng.uniform(*BEND_CYCLES), rng.random())
    return _chirp(time, product) * curve


def wobbling_chirp(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    swing = product * log_uniform(rng, WOBBLE)
    wobble = _swinging(time, swing, log_uniform(rng, WOBBLE_CYCLES), rng.random())
    return _chirp(time, product) * wobble


def shuffled_chirp(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    count = uniform_int(rng, PIECES)
    order = rng.permutation(count)
    if (np.diff(order) > 0).all():
        order = order[::-1]
    return _chirp((_held(order, time * count) + time * count % 1) / count, product)


def crossed_chirps(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    other = _chirp(time, product * rng.uniform(*OTHER_SLOPE))
    return _chirp(time, product) + rng.uniform(*COPY_AMPLITUDE) * other


def shifted_chirps(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    """Copies of the pulse at one time, and at uneven steps in frequency."""
    count = uniform_int(rng, SHIFTED_COPIES)
    shifts = np.cumsum([log_uniform(rng, SHIFT_STEP) for _ in range(count)])
    shifts -= (shifts[0] + shifts[-1]) / 2
    tones = phasor(product * shifts[:, None] * time + rng.random((count, 1)))
    amplitudes = rng.uniform(*COPY_AMPLITUDE, (count, 1))
    return _chirp(time, product) * np.sum(amplitudes * tones, axis=0)


def scattered_slices(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    """Several repeaters at once. Each sends the pulse's slices early or late, at random."""
    spread = log_uniform(rng, SLICE_SPREAD)
    total = np.zeros(len(time), np.complex64)
    for _ in range(uniform_int(rng, REPEATERS)):
        count = uniform_int(rng, PIECES)
        delays = _held(rng.uniform(-spread, spread, count), time * count)
        total += rng.uniform(*COPY_AMPLITUDE) * _chirp(time - delays, product)
    return total


def noise_burst(time: np.ndarray, product: float, rng: np.random.Generator) -> np.ndarray:
    """Noise that repeats after one pulse width, made from its spectrum."""
    half = round(product * log_uniform(rng, BAND) / 2) + 1
    points = 16 * half  # so many that the nearest will do
    spectrum = np.zeros(points, np.complex64)
    spectrum[np.arange(-half, half)] = rng.standard_normal(4 * half).view(complex)
    return _held(np.fft.ifft(spectrum, norm="forward") / (4 * half) ** 0.5, time * points)


STEADY: dict[str, Family] = {
    "carrier": carrier,
    "keyed_carrier": phase_code,
    "hopping_carrier": hops,
    "sine_fm": sine_fm,
    "keyed_am": keyed_am,
}
PULSED: dict[str, Family] = {
    "plain_pulse": carrier,
    "coded_pulse": phase_code,
    "hopping_pulse": hops,
    "noise_burst": noise_burst,
    "coded_chirp": coded_chirp,
    "curved_chirp": curved_chirp,
    "wobbling_chirp": wobbling_chirp,
    "shuffled_chirp": shuffled_chirp,
    "crossed_chirps": crossed_chirps,
    "shifted_chirps": shifted_chirps,
    "scattered_slices": scattered_slices,
}
FAMILIES = (*STEADY, *PULSED)


@attrs.frozen
class RadarStandIn:
    """A waveform from one of the `families`: steady, or a reply to each of the pulses."""

    name = "radar_stand_in"
    families: tuple[str, ...] = attrs.field(
        default=FAMILIES,
        validator=attrs.validators.deep_iterable(
            attrs.validators.in_(FAMILIES), attrs.validators.min_len(1)
        ),
    )

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        family = self.families[rng.integers(len(self.families))]
        radar = scene.radar
        product = radar.width * radar.bandwidth
        if family in STEADY:
            return scene.on_carrier(STEADY[family](scene.time / radar.width, product, rng))
        width = radar.width * rng.uniform(*REPLY_WIDTH)
        lag = radar.width * rng.uniform(*LAG) if happens(rng, 0.5) else 0.0
        seed = rng.integers(2**32)
        is_changing = happens(rng, CHANGING_SHARE)

        def reply(time: np.ndarray, start: float) -> np.ndarray:
            through_pulse = np.clip((time - lag) / width, 0, 1)
            draws = rng if is_changing else np.random.default_rng(seed)
            waveform = PULSED[family](through_pulse, product * width / radar.width, draws)
            return waveform * (time >= lag)

        return scene.replies(reply, lag + width)
