"""Each waveform against its physics."""

import numpy as np
import pytest
import scipy.signal
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from jamscope.plugin import Modulation, Radar, Scene, phasor
from jamscope_plugins import generators

RATE = 100e6
CARRIER = 10e6
WIDTH = 30e-6  # 3,000 samples
BANDWIDTH = 15e6
PRI = 100e-6  # 10,000 samples
PULSES = 6
SLOPE = BANDWIDTH / WIDTH
WITHIN_PULSE = slice(1, 2999)  # clear of both edges

WAVEFORMS = [
    kind for kind in generators.jamscope_generators() if not isinstance(kind(), Modulation)
]


def scene(count=60_000):
    radar = Radar(WIDTH, BANDWIDTH, np.arange(PULSES) * PRI)
    return Scene(RATE, np.arange(count) / RATE, CARRIER, radar)


def to_baseband(samples):
    return samples * np.exp(-2j * np.pi * CARRIER * np.arange(len(samples)) / RATE)


def echo():
    return to_baseband(scene().echo())


def make(kind, count=60_000, seed=0, **settings):
    """The waveform at baseband. A lone number stands for a range of no width."""
    defaults = kind()
    for name, value in settings.items():
        is_range = isinstance(getattr(defaults, name), tuple)
        if is_range and np.isscalar(value):
            settings[name] = (value, value)
    waveform = kind(**settings).generate(scene(count), np.random.default_rng(seed))
    return to_baseband(waveform)


def replies(kind, **settings):
    """The jammer's own signal, without the echo, in a row for each pulse."""
    jamming = make(kind, **settings) - echo()
    return jamming.reshape(PULSES, -1)


def instantaneous_frequency(samples):
    phase_steps = np.angle(samples[1:] * samples[:-1].conj())
    return phase_steps * RATE / (2 * np.pi)


def matched_filter(samples):
    """The output's magnitude by delay in samples, 1 for a whole unit pulse."""
    time = np.arange(round(WIDTH * RATE)) / RATE
    chirp = scipy.signal.chirp(time, -BANDWIDTH / 2, WIDTH, BANDWIDTH / 2, complex=True)
    correlation = np.abs(scipy.signal.correlate(samples, chirp))
    return correlation[len(chirp) - 1 :] / len(chirp)


def half_power_width(samples):
    frequencies, density = scipy.signal.welch(
        samples, RATE, nperseg=512, return_onesided=False, detrend=False
    )
    peak = np.median(np.sort(density)[-10:])
    return np.ptp(frequencies[density > peak / 2])


def rising_edges(is_on):
    return np.sum(np.diff(is_on.astype(int)) == 1)


def test_the_echo_is_an_up_chirp_of_the_slope_asked_for():
    second_pulse = echo()[10_001:12_999]
    frequency = instantaneous_frequency(second_pulse)
    line = np.polyfit(np.arange(len(frequency)) / RATE, frequency, 1)
    assert line == pytest.approx([SLOPE, -BANDWIDTH / 2], rel=0.01)
    assert np.mean(np.abs(scene().echo()) ** 2) == pytest.approx(WIDTH / PRI, rel=0.01)


def test_a_late_phase_stays_exact():
    assert phasor(np.array([1e9 + 0.25])) == pytest.approx(1j, abs=1e-6)


def test_noise_am_is_a_real_envelope_of_the_depth_and_width_asked_for():
    envelope = make(generators.NoiseAM, 600_000, width=8e6, depth=0.5)
    assert np.abs(envelope.imag).max() < 1e-4
    assert envelope.real.mean() == pytest.approx(1, rel=0.02)
    assert envelope.real.std() == pytest.approx(0.5, rel=0.02)
    assert half_power_width(envelope - 1) == pytest.approx(8e6, rel=0.06)


@pytest.mark.slow
def test_noise_fm_has_a_steady_envelope_and_woodwards_gaussian_spectrum():
    samples = make(generators.NoiseFM, 1_000_000, width=10e6, cutoff=0.05)
    assert np.abs(samples) == pytest.approx(1, abs=1e-5)
    assert instantaneous_frequency(samples).std() == pytest.approx(10e6 / 2.355, rel=0.03)
    assert half_power_width(samples) == pytest.approx(10e6, rel=0.1)


@pytest.mark.parametrize(
    ("kind", "width"), [(generators.RFNoise, 6e6), (generators.Narrowband, 0.06)]
)
@pytest.mark.parametrize("order", [2, 32])
def test_band_noise_is_gaussian_with_the_width_asked_for(kind, width, order):
    samples = make(kind, 600_000, width=width, order=order)
    independent_powers = np.abs(samples[::50]) ** 2
    assert scipy.stats.kstest(independent_powers, "expon").statistic < 0.02
    assert half_power_width(samples) == pytest.approx(6e6, rel=0.1)


def test_rgpo_drags_a_false_target_away_and_holds_it():
    rows = replies(generators.RGPO, delay=30e-6, pull_off=300e-6, ratio=1.5)
    outputs = [matched_filter(reply) for reply in rows]
    assert [output.argmax() for output in outputs] == [0, 1000, 2000, 3000, 3000, 3000]
    assert [output.max() for output in outputs] == pytest.approx([1.5] * PULSES, rel=0.01)


def test_a_gliding_pull_off_stretches_the_pulse():
    reply = replies(generators.RGPO, delay=30e-6, pull_off=300e-6, gliding=1.0)[1]
    length = np.sum(np.abs(reply) > 0.5) / RATE
    delay_rate = 30e-6 / 300e-6
    assert length == pytest.approx(WIDTH / (1 - delay_rate), rel=0.01)


def test_vgpo_drags_the_frequency_away_and_holds_it():
    rows = replies(generators.VGPO, offset=6e6, pull_off=300e-6)
    dechirped = rows[:, WITHIN_PULSE] / echo()[WITHIN_PULSE]
    offsets = [instantaneous_frequency(reply).mean() for reply in dechirped]
    assert np.abs(offsets) == pytest.approx([0, 2e6, 4e6, 6e6, 6e6, 6e6], abs=1e3)


def test_smsp_sweeps_the_whole_band_n_times_at_n_times_the_slope():
    reply = replies(generators.SMSP, copies=4, lag=0.0)[0]
    frequency = instantaneous_frequency(reply[:3000])
    within_copy = np.arange(2, 746)
    for copy_start in range(0, 3000, 750):
        line = np.polyfit(within_copy / RATE, frequency[copy_start + within_copy], 1)
        assert line == pytest.approx([4 * SLOPE, -BANDWIDTH / 2], rel=0.01)


def test_ci_makes_a_false_target_of_one_nth_for_each_repeat():
    reply = replies(generators.CI, slices=5, repeats=4, lag=2e-6, ratio=1.0)[0]
    assert np.abs(reply[201:3199]) == pytest.approx(1, abs=1e-3)
    delays = 200 + 150 * np.arange(4)  # the lag, and then a slice's length for each repeat
    assert matched_filter(reply)[delays] == pytest.approx([1 / 4] * 4, rel=0.15)


def test_isrj_has_its_false_targets_where_sampling_theory_puts_them():
    period = 5e-6
    sampling = 2e-6
    lag = 5e-6
    reply = replies(generators.ISRJ, period=period, sampling=sampling, lag=lag, ratio=1.0)[0]
    # The gate's harmonics shift the chirp's frequency, which the matched filter takes for a delay.
    harmonics = np.array([-1, 0, 1])
    delays_s = lag + sampling + harmonics / (period * SLOPE)
    delays = np.rint(delays_s * RATE).astype(int)
    duty = sampling / period
    amplitudes = duty * np.abs(np.sinc(harmonics * duty))
    assert matched_filter(reply)[delays] == pytest.approx(amplitudes, rel=0.05)


@given(st.integers(0, 10_000))
def test_isrj_is_silent_while_it_samples_and_each_resend_is_a_false_target(seed):
    settings = {"period": 10e-6, "sampling": 2e-6, "resends": 3, "lag": 0.0, "ratio": 1.0}
    reply = replies(generators.ISRJ, seed=seed, **settings)[0]
    periods = reply[:3000].reshape(3, -1)
    assert np.abs(periods[:, 1:199]).max() < 1e-4
    assert matched_filter(reply)[[200, 400, 600]] == pytest.approx([0.2] * 3, rel=0.15)


def test_comb_has_evenly_spaced_tones():
    samples = make(generators.Comb, tones=5, spacing=3e6)
    amplitudes = np.abs(np.fft.fft(samples)) / len(samples)
    frequencies = np.fft.fftfreq(len(samples), 1 / RATE)
    assert sorted(frequencies[amplitudes > 0.01]) == pytest.approx([-6e6, -3e6, 0, 3e6, 6e6])


def test_slow_sweep_is_a_sawtooth():
    frequency = instantaneous_frequency(make(generators.SlowSweep, width=20e6, period=50e-6))
    flybacks = np.flatnonzero(np.diff(frequency) < -10e6)
    assert np.ptp(frequency) == pytest.approx(20e6, rel=0.01)
    assert np.diff(flybacks) == pytest.approx(5000, abs=1)


def test_dense_false_targets_are_whole_copies():
    reply = replies(generators.DenseFalseTargets, copies=4, spacing=5e-6, ratio=1.5)[2]
    delays, _ = scipy.signal.find_peaks(matched_filter(reply), 1.3)
    assert delays.tolist() == [500, 1000, 1500, 2000]


def test_noise_product_is_noise_of_the_width_asked_for_on_the_pulse_alone():
    rows = replies(generators.NoiseProduct, width=6e6, ratio=1.5)
    noise = (rows[:, WITHIN_PULSE] / echo()[WITHIN_PULSE]).ravel()
    assert np.abs(rows[:, 3001:]).max() < 1e-6
    assert noise.std() == pytest.approx(1.5, rel=0.06)
    assert half_power_width(noise) == pytest.approx(6e6, rel=0.15)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_tone_has_as_many_lines_as_carriers(count):
    samples = make(generators.Tone, 4096, carriers=count)
    taper = scipy.signal.get_window("hann", 4096)
    spectrum = np.fft.fftshift(np.abs(np.fft.fft(samples * taper)))
    unit_line = 4096 / 2
    lines, _ = scipy.signal.find_peaks(spectrum, 0.2 * unit_line)
    assert len(lines) == count


@given(st.integers(0, 10_000))
def test_pulsed_is_one_carrier_within_its_duty_and_period(seed):
    samples = make(generators.Pulsed, 40_000, seed, period=400.0)
    is_on = np.abs(samples) > 0
    least_duty = 3 / 400
    most_duty = 0.4
    assert least_duty * 0.8 <= is_on.mean() <= most_duty * 1.15
    assert rising_edges(is_on) == pytest.approx(100, rel=0.2)
    stays_on = is_on[1:] & is_on[:-1]
    offsets = np.abs(instantaneous_frequency(samples)[stays_on])
    assert np.median(offsets) < 1e3


def test_keyed_bursts_are_many_short_pulses_within_the_same_duty():
    seeds = range(10)
    waveforms = [make(generators.Pulsed, 40_000, seed, period=400.0, keyed=1.0) for seed in seeds]
    envelopes = np.abs(waveforms)
    bursts = 100 * len(seeds)
    assert envelopes.mean(axis=1).max() < 0.4
    assert rising_edges(envelopes > 0) > 5 * bursts


@pytest.mark.parametrize(
    ("shape", "rising_share", "deviation"),
    [
        ("saw_up", 1, 12**-0.5),
        ("saw_down", 0, 12**-0.5),
        ("triangle", 0.5, 12**-0.5),
        ("sine", 0.5, 8**-0.5),
    ],
)
def test_sweep_has_its_shape_width_and_period(shape, rising_share, deviation):
    samples = make(generators.Sweep, 4000, period=500.0, width=0.4, shapes=(shape,))
    frequency = instantaneous_frequency(samples) / RATE
    assert frequency.std() == pytest.approx(0.4 * deviation, rel=0.03)
    assert np.mean(frequency[10:] > frequency[:-10]) == pytest.approx(rising_share, abs=0.05)
    periods = np.abs(np.fft.rfft(frequency - frequency.mean())).argmax()
    assert periods == 4000 / 500


def test_a_sweep_vanishes_outside_the_band_and_does_not_fold_back():
    samples = make(generators.Sweep, 8000, period=1000.0, width=4.0, shapes=("saw_up",))
    assert np.mean(np.abs(samples) ** 2) == pytest.approx(1 / 4, rel=0.05)
    assert np.median(np.abs(samples)) < 0.05


@pytest.mark.parametrize("kind", WAVEFORMS)
def test_a_seed_decides_the_waveform(kind):
    first = make(kind, 12_000, seed=1)
    assert np.array_equal(first, make(kind, 12_000, seed=1))
    assert not np.allclose(first, make(kind, 12_000, seed=2))
