"""Pulse compression, and telling a pull-off from targets that stay apart or cross."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamscope_plugins.spectra.band import Band, Baseband
from jamscope_plugins.timing.chirps import chirp_slope, find_returns, mean_slope
from jamscope_plugins.timing.intervals import repeat_interval
from jamscope_plugins.trackers.pull_off.latency import DelayDeparture
from jamscope_plugins.trackers.pull_off.looks import Distance, look_at

LOOK_S = 0.032


def chirp_at(middle, slope, width, length):
    """It passes 0 Hz at the sample `middle`, with a phase of 0."""
    time = np.arange(length) - middle
    return np.exp(1j * np.pi * slope * time**2) * (np.abs(time) < width / 2)


@given(width=st.integers(200, 3000), sign=st.sampled_from([-1, 1]), copies=st.integers(1, 8))
def test_a_slope_is_measured_at_8_db(noise, width, sign, copies):
    slope = sign * 0.5 / (width // copies)
    pulse = np.tile(chirp_at(width // copies / 2, slope, width, width // copies), copies)
    measured = chirp_slope([1.8 * pulse + noise(len(pulse))])
    assert measured == pytest.approx(slope, rel=0.05 if copies > 1 else 0.01)


@given(delay=st.floats(0, 400), phase=st.floats(0, 6.3))
def test_two_equal_echoes_have_the_slope_of_one(noise, delay, phase):
    first, second = (chirp_at(500 + late, 5e-4, 1000, 1000 + int(delay)) for late in (0, delay))
    pulse = 30 * (first + 0.9 * np.exp(1j * phase) * second)
    assert chirp_slope([pulse + noise(len(pulse))]) == pytest.approx(5e-4, rel=0.01)


def test_noise_and_a_plain_pulse_have_no_slope(noise):
    assert chirp_slope([noise(1000)]) is None
    assert chirp_slope([10 + noise(1000)]) is None


@pytest.mark.parametrize("slices", [2, 4, 5, 10])
def test_slices_have_the_slope_of_their_chirp(noise, slices):
    is_sent = np.arange(2000) * slices / 2000 % 1 < 0.4
    pulse = 5 * chirp_at(1000, 2e-4, 2000, 2000) * is_sent + noise(2000)
    assert mean_slope(pulse, noise=1) == pytest.approx(2e-4, rel=0.06)


@pytest.mark.parametrize("slope", [4e-4, -4e-4])
def test_returns_have_their_own_times_amplitudes_and_phases(noise, slope):
    truth = {1500.3: 6 * np.exp(1j), 1530.8: 2 * np.exp(-2j)}
    samples = sum(gain * chirp_at(time, slope, 1000, 4000) for time, gain in truth.items())
    baseband = Baseband.of((samples + noise(4000)).astype(np.complex64), Band(0, 1))
    times, amplitudes = find_returns(baseband, slope, band=0.4)
    assert times == pytest.approx(list(truth), abs=0.15)
    assert amplitudes == pytest.approx(list(truth.values()), abs=0.2)


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_the_interval_is_that_of_the_pattern_whatever_is_missed(seed, targets):
    rng = np.random.default_rng(seed)
    times = np.add.outer(np.arange(60) * 7.0, [0, 1, 2][:targets]).ravel()
    times = np.delete(times, rng.choice(len(times), len(times) // 10, replace=False))
    times += rng.uniform(-0.03, 0.03, len(times))
    assert repeat_interval(times, 0.1) == pytest.approx(7, rel=1e-3)
    assert repeat_interval(np.sort(rng.uniform(0, 400, 60)), 0.1) is None


def test_a_look_gives_the_stronger_return_less_the_weaker():
    sent_s = np.arange(64) * 500e-6
    beating = 2 * np.exp(2j * np.pi * 900 * sent_s) + np.exp(2j * np.pi * 600 * sent_s)
    in_doppler = look_at(sent_s, beating, band_hz=10e6)
    assert in_doppler.delay.value == 0
    assert in_doppler.doppler.value == pytest.approx(300, abs=5)
    in_delay = look_at(np.add.outer(sent_s, [0, 3e-6]).ravel(), np.tile([1, 2], 64), 10e6)
    assert in_delay.delay.value == pytest.approx(3e-6)
    assert in_delay.doppler.value == 0


def test_returns_that_are_apart_in_delay_have_a_doppler_shift_between_them_too():
    sent_s = np.arange(64) * 500e-6
    amplitudes = [1, 2] * np.exp(2j * np.pi * np.outer(sent_s, [600, 900]))
    look = look_at(np.add.outer(sent_s, [0, 3e-6]).ravel(), amplitudes.ravel(), 10e6)
    assert look.doppler.value == pytest.approx(300, abs=5)


def pulls(distance_at, length_s=3.0, ambiguity=1000.0):
    """What a departure makes of a distance, which shows from 1 on, and folds at its ambiguity."""
    departure = DelayDeparture()
    rng = np.random.default_rng(0)
    found = []
    for time_s in np.arange(0, length_s, LOOK_S):
        value = (distance_at(time_s) + rng.normal(0, 0.05) + ambiguity / 2) % ambiguity
        value -= ambiguity / 2
        found.append(departure.update(time_s, Distance(value * (abs(value) > 1), 1, ambiguity)))
    return [pull for pull in [*found, departure.pull()] if pull]


@pytest.mark.parametrize("rate", [1.5, 10, -30])
@pytest.mark.parametrize("ambiguity", [16, 1000])
def test_a_pull_has_its_start_and_its_rate(rate, ambiguity):
    [pull] = pulls(lambda time: rate * max(time - 0.4, 0), ambiguity=ambiguity)
    assert pull.rate == pytest.approx(rate, rel=0.03)
    assert pull.began_s == pytest.approx(0.4, abs=0.04)


@pytest.mark.parametrize("rate", [1.5, 10, 60])
@pytest.mark.parametrize("latency", [1.5, 12])
def test_a_pull_may_start_from_a_repeaters_latency(rate, latency):
    [pull] = pulls(lambda time: latency + rate * max(time - 0.4, 0))
    assert pull.rate == pytest.approx(rate, rel=0.03)
    assert pull.began_s == pytest.approx(0.4, abs=0.04)


def test_a_pull_that_is_then_held_keeps_its_rate():
    [pull] = pulls(lambda time: 10 * np.clip(time - 0.5, 0, 1), length_s=6)
    assert pull.rate == pytest.approx(10, rel=0.03)


def test_each_cycle_of_a_pull_off_is_a_pull():
    found = pulls(lambda time: 20 * max(time % 1.5 - 0.3, 0), length_s=4.5)
    assert [pull.began_s for pull in found] == pytest.approx([0.3, 1.8, 3.3], abs=0.04)


@pytest.mark.parametrize(
    "distance_at",
    [
        pytest.param(lambda time: 0, id="one target"),
        pytest.param(lambda time: 5, id="a formation"),
        pytest.param(lambda time: 2 * (time - 1.2), id="a slow crossing"),
        pytest.param(lambda time: 40 * (time - 1.2), id="a fast crossing"),
        pytest.param(lambda time: 2 * (1.2 - time), id="a slow crossing from behind"),
        pytest.param(lambda time: 1.2 * (1 - time), id="a crossing from close behind"),
        pytest.param(lambda time: 3 + 2 * time, id="two that were parting before"),
        pytest.param(lambda time: 5 * time, id="two that part at once"),
        pytest.param(lambda time: (time > 2) * 5 * (time - 1), id="one that appears further out"),
    ],
)
def test_these_are_no_pull(distance_at):
    assert pulls(distance_at) == []
