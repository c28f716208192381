"""8-bit samples that can be sent round and round."""

import numpy as np

NOISE_STEPS = 3  # of the converter, in I and in Q
WINDOW = 4096


def received(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """int8 (n, 2): the complex signal, in white noise of unit power."""
    iq = np.stack([signal.real, signal.imag], axis=1) * 2**0.5
    iq += rng.standard_normal(iq.shape)
    return np.clip(np.rint(NOISE_STEPS * iq), -127, 127).astype(np.int8)


def quiet(count: int, rng: np.random.Generator) -> np.ndarray:
    return received(np.zeros(count, complex), rng)


def carrier(count: int, share: float, level_db: float = 15) -> np.ndarray:
    """At this share of the rate."""
    return 10 ** (level_db / 20) * np.exp(2j * np.pi * share * np.arange(count))


def chirp(count: int, period: int = 200, width: float = 0.5, level_db: float = 15) -> np.ndarray:
    """A sawtooth, with a `period` in samples, over this share of the rate."""
    within = np.arange(count) % period - period / 2
    return 10 ** (level_db / 20) * np.exp(1j * np.pi * width / period * within**2)
