"""The `zoom` transform: what its pictures show, and what they must not depend on."""

import numpy as np
import pytest

from jamscope.plugin import Batch, Carrier, Signal, Unfit, Window
from jamscope_plugins.backends import Jax, Torch
from jamscope_plugins.spectra.isolation import isolate
from jamscope_plugins.transforms.zoom import Zoom

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RATE = 4096e3  # so that a bin is 1 kHz
COUNT = 4096
STEPS = np.arange(COUNT)
ROUNDING = 0.01  # of a picture from 0 to 1
WHOLE_WINDOW = [0, 4, 5]  # the channels without a close-up
BAND = Signal(low_hz=-200e3, high_hz=200e3)


def draw(samples, signal=BAND, rate=RATE, **settings):
    batch = Batch([Window(samples, rate)], Torch(), [signal])
    return np.asarray(Zoom(**settings).apply(batch), np.float32)[0]


def carrier(hz):
    return np.exp(2j * np.pi * hz / RATE * STEPS)


def chirp(passes):
    """It rises across the band so many times, 20 dB over the noise, and has no mean."""
    hz = 400e3 * (passes * STEPS / COUNT % 1 - 0.5)
    noise = np.random.default_rng(0).standard_normal(2 * COUNT).view(complex)
    samples = np.exp(2j * np.pi * np.cumsum(hz) / RATE) + 0.07 * noise
    return samples - samples.mean()


@pytest.mark.parametrize("gain", [1e-30, 0.37, 1e30])
def test_the_gain_does_not_matter(gain):
    scaled = (gain * chirp(5)).astype(np.complex64)
    assert np.abs(draw(scaled) - draw(chirp(5))).max() < ROUNDING


@pytest.mark.parametrize("hz", [-1500e3, 700e3])
def test_the_tuning_does_not_matter(hz):
    moved = Signal(low_hz=BAND.low_hz + hz, high_hz=BAND.high_hz + hz)
    assert np.abs(draw(chirp(5) * carrier(hz), moved) - draw(chirp(5))).max() < ROUNDING


def test_the_rate_does_not_matter():
    faster = Signal(low_hz=10 * BAND.low_hz, high_hz=10 * BAND.high_hz)
    assert np.abs(draw(chirp(5), faster, 10 * RATE) - draw(chirp(5))).max() < ROUNDING


@pytest.mark.parametrize("rows", [24, 32, 33])
def test_a_rising_chirp_is_a_line_across_the_middle_two_thirds(rows):
    ridge = draw(chirp(1), rows=rows)[0].argmax(axis=0)
    expected = np.linspace(rows / 6, rows * 5 / 6, len(ridge))
    assert np.abs(ridge - expected).max() < 2


def test_the_envelope_shows_a_pulse_where_it_is():
    is_on = (STEPS >= COUNT // 4) & (STEPS < COUNT // 2)
    heights = draw(carrier(50e3) * is_on)[3, :16].mean(axis=0)
    assert heights[26:46].min() > 0.8
    assert max(heights[:22].max(), heights[50:].max()) < 0.1


def test_binary_phase_keying_has_a_line_only_in_its_square():
    keyed = np.random.default_rng(0).choice([-1, 1], COUNT // 16).repeat(16) + 0j
    spectra = draw(keyed)[4]
    of_samples, of_squares = spectra[:16], spectra[16:]
    # The top row but one is 5 dB under the whole power, and column 48 holds 0 Hz.
    assert np.flatnonzero(of_squares[-2]).tolist() == [48]
    assert not of_samples[-2].any()


def test_another_signal_in_the_band_is_left_out():
    signal = Signal(low_hz=BAND.low_hz, high_hz=BAND.high_hz, others=((85e3, 115e3),))
    difference = draw(chirp(5) + 3 * carrier(100.5e3), signal) - draw(chirp(5), signal)
    # The close-ups may show any of the five passes, which are equally strong.
    assert np.abs(difference[WHOLE_WINDOW]).mean() < ROUNDING


SIGNALS = [
    Signal(),
    Signal(low_hz=0, high_hz=0, carriers=(Carrier(0, 10),)),
    Signal(low_hz=1900e3, high_hz=2500e3, span=range(10, 50)),
    Signal(low_hz=-RATE, high_hz=RATE, others=((-RATE / 2, RATE / 2),)),
]


@pytest.mark.parametrize("count", [256, 257, 1031, 20_001])
@pytest.mark.parametrize("gain", [1e-30, 1e30])
def test_any_signal_in_any_finite_window_gives_a_picture(count, gain):
    steps = np.arange(count)
    for samples in (0 * steps, 1 + 0 * steps, steps == 9, np.exp(1j * steps**2 / count)):
        scaled = (gain * samples).astype(np.complex64)
        for window in (Window(scaled, RATE), Window.of_real(np.tile(scaled.real, 2), 2 * RATE)):
            pictures = Zoom().apply(Batch([window] * len(SIGNALS), Torch(), SIGNALS))
            assert 0 <= pictures.min() <= pictures.max() <= 1


def test_both_backends_get_the_same_pictures_and_padding_repeats_the_last():
    windows = [Window(chirp(passes), RATE) for passes in (2, 9, 9)]
    on_torch = np.asarray(Zoom().apply(Batch(windows, Torch(), [BAND] * 3)))
    on_jax = np.asarray(Zoom().apply(Batch(windows, Jax(), [BAND] * 3, size=2)))
    assert (on_jax.shape, on_jax.dtype) == ((3, 6, 32, 96), np.float32)
    assert np.array_equal(on_torch, on_jax)


def test_a_short_window_is_refused():
    with pytest.raises(Unfit, match="128 samples"):
        draw(chirp(1)[:127])


@pytest.mark.parametrize("hz", [300, 700, 1500])
def test_the_receivers_offset_is_taken_from_a_carrier_beside_it(hz):
    signal = Signal(low_hz=-16e3, high_hz=16e3, carriers=(Carrier(hz, 20),))
    cut = isolate(Window(carrier(hz) + 0.5j, RATE), signal)
    assert np.abs(cut.samples[16:-16]) == pytest.approx(1, abs=0.05)
