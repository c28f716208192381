"""OFDM packets, laid out as Wi-Fi's are: a preamble, then symbols with a cyclic prefix."""

import attrs
import numpy as np
import scipy

from jamscope.plugin import Range, Scene, setting
from jamscope_plugins.generators.draws import centre_within_band, log_uniform, uniform_int
from jamscope_plugins.generators.symbols import modulated

USED_SHARE = 52 / 64  # of the subcarriers; the rest, and the middle one, stay empty
SHORT_TRAINING_STEP = 4  # it uses every fourth subcarrier, and so repeats four times a symbol
ROLL_OFF = 0.1  # of the transmit filter, whose skirt then falls among the empty subcarriers


@attrs.frozen
class OFDM:
    """Packets of QPSK `symbols` on 2^`order` subcarriers, `width` of the rate wide.

    For evaluation only. The `prefix` is a share of the FFT's length, and the `gap` after a packet
    is a share of the packet's.
    """

    name = "ofdm"
    width: Range = setting((0.2, 0.8), at_least=1e-3, at_most=0.8)
    order: tuple[int, int] = setting((6, 8), at_least=4, at_most=13)
    prefix: Range = setting((0.125, 0.25), above=0, at_most=1)
    symbols: tuple[int, int] = setting((4, 60), at_least=1, at_most=10_000)
    gap: Range = setting((0.05, 2.0), above=0, at_most=100)

    def generate(self, scene: Scene, rng: np.random.Generator) -> np.ndarray:
        width = rng.uniform(*self.width)
        size = 2 ** uniform_int(rng, self.order)
        prefix = round(rng.uniform(*self.prefix) * size)
        highest = round(USED_SHARE * size / 2)
        used = np.r_[-highest:0, 1 : highest + 1]
        short = _symbols(1, size, used[used % SHORT_TRAINING_STEP == 0], rng)[0]
        long = _symbols(1, size, used, rng)[0]
        preamble = np.concatenate([short, short, long[size // 2 :], long, long])

        def packet() -> np.ndarray:
            data = _symbols(uniform_int(rng, self.symbols), size, used, rng)
            with_prefix = np.hstack([data[:, size - prefix :], data])
            return np.concatenate([preamble, with_prefix.ravel()])

        def traffic(count: int) -> np.ndarray:
            """It starts within the first half of a packet, so that no scene is empty."""
            samples = np.zeros(count, np.complex64)
            sent = packet()
            sent = sent[rng.integers(len(sent) // 2) :]
            start = 0
            while start < count:
                samples[start : start + len(sent)] = sent[: count - start]
                start += round(len(sent) * (1 + log_uniform(rng, self.gap)))
                sent = packet()
            return samples

        carrier = centre_within_band(scene, width)
        return modulated(traffic, len(scene.time), width / USED_SHARE, carrier, ROLL_OFF, rng)


def _symbols(count: int, size: int, used: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(count, size): symbols of unit power, with random QPSK on the `used` subcarriers."""
    spectrum = np.zeros((count, size), np.complex64)
    spectrum[:, used] = 1j ** rng.integers(4, size=(count, len(used)))
    return np.asarray(scipy.fft.ifft(spectrum, norm="forward") / len(used) ** 0.5)
