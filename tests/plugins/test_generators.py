"""Each waveform against its physics."""

import numpy as np
import pytest
import scipy.signal
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope_plugins import generators as g

RATE, CARRIER, WIDTH, BANDWIDTH, PRI = 100e6, 10e6, 30e-6, 15e6, 100e-6
SLOPE = BANDWIDTH / WIDTH


def scene(count=60_000, carrier=CARRIER):
    radar = jamscope.plugin.Radar(WIDTH, BANDWIDTH, np.arange(6) * PRI)
    return jamscope.Scene(RATE, np.arange(count) / RATE, carrier, radar)


def make(kind, count=60_000, seed=0, **settings):
    """The waveform, brought down from its carrier. A lone number stands for a range of no width."""
    fixed = {
        key: (value, value) if isinstance(getattr(kind(), key), tuple) and np.isscalar(value) else value
        for key, value in settings.items()
    }
    return down(kind(**fixed).generate(scene(count), np.random.default_rng(seed)))


def down(x):
    return x * np.exp(-2j * np.pi * CARRIER * np.arange(len(x)) / RATE)


def jammer(kind, **settings):
    """A row for each pulse, less the echo."""
    return (make(kind, **settings) - down(scene().echo())).reshape(6, -1)


def frequency(x):
    return np.angle(x[1:] * x[:-1].conj()) * RATE / (2 * np.pi)


def compressed(x):
    """The matched filter's output by delay in samples, 1 for a whole unit pulse."""
    time = np.arange(round(WIDTH * RATE)) / RATE
    chirp = scipy.signal.chirp(time, -BANDWIDTH / 2, WIDTH, BANDWIDTH / 2, complex=True)
    return np.abs(scipy.signal.correlate(x, chirp))[len(chirp) - 1 :] / len(chirp)


def half_power_width(x):
    frequencies, density = scipy.signal.welch(x, RATE, nperseg=512, return_onesided=False, detrend=False)
    return np.ptp(frequencies[density > np.median(np.sort(density)[-10:]) / 2])


def test_the_echo_is_an_up_chirp_of_the_slope_asked_for():
    pulse = down(scene().echo())[10_001:12_999]
    assert np.polyfit(np.arange(len(pulse) - 1) / RATE, frequency(pulse), 1) == pytest.approx(
        [SLOPE, -BANDWIDTH / 2], rel=0.01
    )
    assert np.mean(np.abs(scene().echo()) ** 2) == pytest.approx(WIDTH / PRI, rel=0.01)


def test_a_late_phase_stays_exact():
    assert jamscope.plugin.phasor(np.array([1e9 + 0.25])) == pytest.approx(1j, abs=1e-6)


def test_noise_am_is_a_real_envelope_of_the_depth_and_width_asked_for():
    x = make(g.NoiseAM, 600_000, width=8e6, depth=0.5)
    assert np.abs(x.imag).max() < 1e-4
    assert (x.real.mean(), x.real.std()) == pytest.approx((1, 0.5), rel=0.02)
    assert half_power_width(x - 1) == pytest.approx(8e6, rel=0.06)


def test_noise_fm_has_a_steady_envelope_and_woodwards_gaussian_spectrum():
    x = make(g.NoiseFM, 1_000_000, width=10e6, cutoff=0.05)
    assert np.abs(x) == pytest.approx(1, abs=1e-5)
    assert frequency(x).std() == pytest.approx(10e6 / 2.355, rel=0.03)
    assert half_power_width(x) == pytest.approx(10e6, rel=0.1)


@pytest.mark.parametrize(("kind", "width"), [(g.RFNoise, 6e6), (g.Narrowband, 0.06)])
@pytest.mark.parametrize("order", [2, 32])
def test_band_noise_is_gaussian_with_the_width_asked_for(kind, width, order):
    x = make(kind, 600_000, width=width, order=order)
    assert scipy.stats.kstest(np.abs(x[::50]) ** 2, "expon").statistic < 0.02
    assert half_power_width(x) == pytest.approx(6e6, rel=0.1)


def test_rgpo_drags_a_false_target_away_and_holds_it():
    outputs = [compressed(row) for row in jammer(g.RGPO, delay=30e-6, pull_off=300e-6, ratio=1.5)]
    assert [each.argmax() for each in outputs] == [0, 1000, 2000, 3000, 3000, 3000]
    assert [each.max() for each in outputs] == pytest.approx([1.5] * 6, rel=0.01)


def test_a_gliding_pull_off_stretches_the_pulse():
    row = jammer(g.RGPO, delay=30e-6, pull_off=300e-6, gliding=1.0)[1]
    assert np.sum(np.abs(row) > 0.5) / RATE == pytest.approx(WIDTH / (1 - 0.1), rel=0.01)


def test_vgpo_drags_the_frequency_away_and_holds_it():
    echo = down(scene().echo())[1:2999]
    offsets = [frequency(row[1:2999] / echo).mean() for row in jammer(g.VGPO, offset=6e6, pull_off=300e-6)]
    assert np.abs(offsets) == pytest.approx([0, 2e6, 4e6, 6e6, 6e6, 6e6], abs=1e3)


def test_smsp_sweeps_the_whole_band_n_times_at_n_times_the_slope():
    ridge = frequency(jammer(g.SMSP, copies=4, lag=0.0)[0][:3000])
    for piece in range(4):
        fit = np.polyfit(np.arange(2, 746) / RATE, ridge[750 * piece + 2 : 750 * piece + 746], 1)
        assert fit == pytest.approx([4 * SLOPE, -BANDWIDTH / 2], rel=0.01)


def test_ci_makes_a_false_target_of_one_nth_for_each_repeat():
    row = jammer(g.CI, slices=5, repeats=4, lag=2e-6, ratio=1.0)[0]
    assert np.abs(row[201:3199]) == pytest.approx(1, abs=1e-3)
    assert compressed(row)[200 + 150 * np.arange(4)] == pytest.approx([1 / 4] * 4, rel=0.15)


def test_isrj_has_its_false_targets_where_sampling_theory_puts_them():
    period, sampling = 5e-6, 2e-6
    output = compressed(jammer(g.ISRJ, period=period, sampling=sampling, lag=5e-6, ratio=1.0)[0])
    orders = np.array([-1, 0, 1])
    delays = np.rint((5e-6 + sampling + orders / (period * SLOPE)) * RATE).astype(int)
    duty = sampling / period
    assert output[delays] == pytest.approx(duty * np.abs(np.sinc(orders * duty)), rel=0.05)


@given(st.integers(0, 10_000))
def test_isrj_is_silent_while_it_samples_and_each_resend_is_a_false_target(seed):
    row = jammer(g.ISRJ, seed=seed, period=10e-6, sampling=2e-6, resends=3, lag=0.0, ratio=1.0)[0]
    assert np.abs(row[:3000].reshape(3, -1)[:, 1:199]).max() < 1e-4
    assert compressed(row)[[200, 400, 600]] == pytest.approx([0.2] * 3, rel=0.15)


def test_comb_has_evenly_spaced_tones():
    spectrum = np.abs(np.fft.fft(make(g.Comb, tones=5, spacing=3e6))) / 60_000
    assert sorted(np.fft.fftfreq(60_000, 1 / RATE)[spectrum > 0.01]) == pytest.approx([-6e6, -3e6, 0, 3e6, 6e6])


def test_slow_sweep_is_a_sawtooth():
    ridge = frequency(make(g.SlowSweep, width=20e6, period=50e-6))
    assert np.ptp(ridge) == pytest.approx(20e6, rel=0.01)
    assert np.diff(np.flatnonzero(np.diff(ridge) < -10e6)) == pytest.approx(5000, abs=1)


def test_dense_false_targets_are_whole_copies():
    output = compressed(jammer(g.DenseFalseTargets, copies=4, spacing=5e-6, ratio=1.5)[2])
    assert scipy.signal.find_peaks(output, 1.3)[0].tolist() == [500, 1000, 1500, 2000]


def test_noise_product_is_noise_of_the_width_asked_for_on_the_pulse_alone():
    rows = jammer(g.NoiseProduct, width=6e6, ratio=1.5)
    noise = (rows[:, 1:2999] / down(scene().echo())[1:2999]).ravel()
    assert np.abs(rows[:, 3001:]).max() < 1e-6
    assert noise.std() == pytest.approx(1.5, rel=0.06)
    assert half_power_width(noise) == pytest.approx(6e6, rel=0.15)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_tone_has_as_many_lines_as_carriers(count):
    spectrum = np.abs(np.fft.fft(make(g.Tone, 4096, carriers=count) * scipy.signal.get_window("hann", 4096)))
    assert len(scipy.signal.find_peaks(np.fft.fftshift(spectrum), 0.2 * 2048)[0]) == count


@given(st.integers(0, 10_000))
def test_pulsed_is_one_carrier_within_its_duty_and_period(seed):
    x = make(g.Pulsed, 40_000, seed, period=400.0)
    on = np.abs(x) > 0
    assert 3 / 400 * 0.8 <= on.mean() <= 0.4 * 1.15
    assert np.sum(np.diff(on.astype(int)) == 1) == pytest.approx(100, rel=0.2)
    assert np.median(np.abs(frequency(x)[on[1:] & on[:-1]])) < 1e3


def test_keyed_bursts_are_many_short_pulses_within_the_same_duty():
    on = np.array([np.abs(make(g.Pulsed, 40_000, seed, period=400.0, keyed=1.0)) for seed in range(10)])
    assert on.mean(axis=1).max() < 0.4
    assert np.sum(np.diff((on > 0).astype(int)) == 1) > 5 * 100 * 10


@pytest.mark.parametrize(
    ("shape", "rising", "deviation"),
    [("saw_up", 1, 12**-0.5), ("saw_down", 0, 12**-0.5), ("triangle", 0.5, 12**-0.5), ("sine", 0.5, 8**-0.5)],
)
def test_sweep_has_its_shape_width_and_period(shape, rising, deviation):
    ridge = frequency(make(g.Sweep, 4000, period=500.0, width=0.4, shapes=(shape,))) / RATE
    assert ridge.std() == pytest.approx(0.4 * deviation, rel=0.03)
    assert np.mean(ridge[10:] > ridge[:-10]) == pytest.approx(rising, abs=0.05)
    assert np.abs(np.fft.rfft(ridge - ridge.mean())).argmax() == 8


def test_a_sweep_vanishes_outside_the_band_and_does_not_fold_back():
    x = make(g.Sweep, 8000, period=1000.0, width=4.0, shapes=("saw_up",))
    assert np.mean(np.abs(x) ** 2) == pytest.approx(1 / 4, rel=0.05)
    assert np.median(np.abs(x)) < 0.05


@pytest.mark.parametrize("kind", [each for each in g.jamscope_generators() if hasattr(each, "generate")])
def test_a_seed_decides_the_waveform(kind):
    first, again, other = (make(kind, 12_000, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
