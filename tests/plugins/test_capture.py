"""The `capture` scenario: its levels, its splits, its victim and its receiver."""

import math

import attrs
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from jamscope.plugin import IQRecording, SignalType
from jamscope_plugins.scenarios.capture import Capture
from jamscope_plugins.scenarios.receiver import Receiver
from jamscope_plugins.scenarios.victim import Victim


@attrs.frozen
class Carrier:
    name = "carrier"
    level: float

    def generate(self, scene, rng):
        return scene.on_carrier(self.level)


def power(samples):
    return np.mean(np.abs(samples) ** 2)


def density_db(samples):
    """The power density in 100 bins, in FFT order."""
    _, density = scipy.signal.welch(samples, nperseg=100, return_onesided=False, detrend=False)
    return 10 * np.log10(density)


def test_jnr_is_the_power_over_the_noise_in_the_whole_band(examples):
    (quiet,) = examples("paper", "clear", 1)
    (jammed,) = examples("paper", "noise_fm", 1, jnr_db=(10, 10))
    assert power(quiet.samples) == pytest.approx(1, rel=0.01)
    assert power(jammed.samples) == pytest.approx(11, rel=0.01)


def test_jnr_counts_only_the_time_while_the_waveform_is_on(examples):
    (window,) = examples("paper", "isrj", 1, jnr_db=(50, 50))
    is_on = np.abs(window.samples) > 10
    assert power(window.samples[is_on]) == pytest.approx(1e5, rel=0.02)


def test_a_lower_rate_keeps_the_noise_density(examples):
    (window,) = examples("paper", "noise_fm", 1, jnr_db=(10, 10), retuned=1, rates=(100e6,))
    assert len(window) == 60_000
    assert window.rate == 100e6
    assert power(window.samples) == pytest.approx(1 + 10 * 4, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_the_parts_of_a_sum_have_their_own_carriers_within_3_db(seed):
    both = SignalType("a+b", (Carrier(1), Carrier(50)))
    signal_rng, noise_rng = np.random.default_rng(seed).spawn(2)
    window = Capture(jnr_db=(30, 30)).simulate(both, signal_rng, noise_rng)
    frequencies, spectrum = scipy.signal.periodogram(
        window.samples, 400e6, "flattop", return_onesided=False
    )
    peaks, _ = scipy.signal.find_peaks(spectrum, spectrum.max() / 100, distance=20)
    assert len(peaks) == 2
    assert np.all((frequencies[peaks] > 80e6) & (frequencies[peaks] < 120e6))
    assert np.ptp(10 * np.log10(spectrum[peaks])) < 3.05


def test_an_example_depends_on_its_seed_split_type_and_number_alone(config):
    pipeline = config.pipeline("tiny")

    def second_example(split="test", seed=0, types=pipeline.known, count=3):
        make = pipeline.scenario.plan(split, types, seed, count)[1]
        (window,) = make()
        return window.samples

    assert np.array_equal(second_example(), second_example(types=pipeline.known[:1], count=9))
    variants = [second_example(), second_example(seed=1)]
    for split in ("train", "fit", "calibration", "bench", "export"):
        variants.append(second_example(split))
    assert len({samples.tobytes() for samples in variants}) == 7


def test_only_the_training_set_has_sums_and_only_of_known_types(config):
    pipeline = config.pipeline("tiny")
    scenario = attrs.evolve(pipeline.scenario, train=1, fit=1, calibration=1, sums=6)

    def labels(split):
        plan = scenario.plan(split, pipeline.known, 0)
        return {window.targets["label"] for make in plan for window in make()}

    assert labels("fit") == labels("calibration") == {"tone", "narrowband", "pulsed"}
    sums = labels("train") - labels("fit")
    assert sums == {"narrowband+tone", "pulsed+tone", "pulsed+narrowband"}


def test_the_victim_keeps_its_pri():
    radar = Victim().draw(600e-6, np.random.default_rng(0))
    intervals = np.diff(radar.starts)
    assert np.ptp(intervals) < 1e-12
    assert 90e-6 <= intervals[0] <= 110e-6


def test_the_receivers_filter(noise):
    rng = np.random.default_rng(3)
    white = noise(400_000)
    assert np.array_equal(Receiver().receive(white, rng), white)

    rippled_db = [density_db(Receiver(ripple_db=1.5).receive(white, rng)) for _ in range(5)]
    assert 0.3 < np.abs(rippled_db).max() < 1.7

    rolled_off_db = density_db(Receiver(roll_off=(0.4, 0.4)).receive(white, rng))
    assert rolled_off_db[[10, 40]] == pytest.approx([0, -3], abs=0.4)


def test_the_receivers_offset_gain_and_bits(noise):
    rng = np.random.default_rng(3)
    white = noise(100_000)
    offset = Receiver(dc_db=(-6, -6)).receive(white, rng)
    assert abs(offset.mean()) == pytest.approx(0.5, abs=0.01)

    amplified = Receiver(gain_db=(20, 20)).receive(white, rng)
    assert power(amplified) == pytest.approx(100, rel=0.02)

    clipped = Receiver(bits=(8, 8), headroom_db=(6, 6)).receive(white, rng)
    rms_of_i = 0.5**0.5
    assert len(np.unique(clipped.real)) == 256
    assert clipped.real.min() == pytest.approx(-2 * rms_of_i, rel=0.02)


def test_spurs_are_lines_at_the_level_asked_for():
    rng = np.random.default_rng(0)
    silence = np.zeros(10_000, np.complex64)
    receiver = Receiver(spurs=2, spur_db=(-10, -10))
    powers = {round(power(receiver.receive(silence, rng)), 2) for _ in range(20)}
    assert sorted(powers) == pytest.approx([0, 0.1, 0.2])


@given(st.integers(256, 3000))
def test_windows_cover_a_recording_and_only_the_last_overlaps(noise, count):
    recording = IQRecording.of(noise(count), 1e6)
    starts = [window.start for window in Capture(samples=256).segmenter.cut(recording)]
    *earlier, last = starts
    assert earlier == list(range(0, 256 * len(earlier), 256))
    assert last + 256 == count
    assert len(starts) == math.ceil(count / 256)
