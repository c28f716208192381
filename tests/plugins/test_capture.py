import attrs
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope_plugins.scenarios.capture import Capture
from jamscope_plugins.scenarios.receiver import Receiver
from jamscope_plugins.scenarios.victim import Victim


def power(x):
    return np.mean(np.abs(x) ** 2)


def test_jnr_is_the_power_over_the_noise_in_the_whole_band(examples):
    assert power(examples("paper", "clear", 1)[0].samples) == pytest.approx(1, rel=0.01)
    assert power(examples("paper", "noise_fm", 1, jnr_db=(10, 10))[0].samples) == pytest.approx(11, rel=0.01)


def test_jnr_counts_only_the_time_while_the_waveform_is_on(examples):
    samples = examples("paper", "isrj", 1, jnr_db=(50, 50))[0].samples
    assert power(samples[np.abs(samples) > 10]) == pytest.approx(1e5, rel=0.02)


def test_a_lower_rate_keeps_the_noise_density(examples):
    window = examples("paper", "noise_fm", 1, jnr_db=(10, 10), retuned=1, rates=(100e6,))[0]
    assert (len(window), window.rate) == (60_000, 100e6)
    assert power(window.samples) == pytest.approx(1 + 10 * 4, rel=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_the_parts_of_a_sum_have_their_own_carriers_within_3_db(seed):
    @attrs.frozen
    class Carrier:
        level: float

        def generate(self, scene, rng):
            return scene.on_carrier(self.level)

    both = jamscope.plugin.SignalType("a+b", (Carrier(1), Carrier(50)))
    window = Capture(jnr_db=(30, 30)).simulate(both, *np.random.default_rng(seed).spawn(2))
    frequencies, spectrum = scipy.signal.periodogram(window.samples, 400e6, "flattop", return_onesided=False)
    peaks = scipy.signal.find_peaks(spectrum, spectrum.max() / 100, distance=20)[0]
    assert len(peaks) == 2
    assert np.all((frequencies[peaks] > 80e6) & (frequencies[peaks] < 120e6))
    assert np.ptp(10 * np.log10(spectrum[peaks])) < 3.05


def test_an_example_depends_on_its_seed_split_type_and_number_alone(config):
    pipeline = config.pipeline("tiny")

    def second(split="test", seed=0, types=pipeline.known, count=3):
        return pipeline.scenario.plan(split, types, seed, count)[1]()[0].samples

    assert np.array_equal(second(), second(types=pipeline.known[:1], count=9))
    others = [second(seed=1), *map(second, ("train", "fit", "calibration", "bench", "export"))]
    assert len({each.tobytes() for each in [second(), *others]}) == 7


def test_only_the_training_set_has_sums_and_only_of_known_types(config):
    pipeline = config.pipeline("tiny")
    scenario = attrs.evolve(pipeline.scenario, train=1, fit=1, calibration=1, sums=6)
    labels = {
        split: {make()[0].targets["label"] for make in scenario.plan(split, pipeline.known, 0)}
        for split in ("train", "fit", "calibration")
    }
    assert labels["fit"] == labels["calibration"] == {"tone", "narrowband", "pulsed"}
    assert labels["train"] - labels["fit"] == {"narrowband+tone", "pulsed+tone", "pulsed+narrowband"}


def test_the_victim_keeps_its_pri():
    radar = Victim().draw(600e-6, np.random.default_rng(0))
    assert np.ptp(np.diff(radar.starts)) < 1e-12
    assert 90e-6 <= radar.starts[1] - radar.starts[0] <= 110e-6


def density_db(samples):
    return 10 * np.log10(scipy.signal.welch(samples, nperseg=100, return_onesided=False, detrend=False)[1])


def test_the_receivers_filter(noise):
    rng, white = np.random.default_rng(3), noise(400_000)
    assert np.array_equal(Receiver().receive(white, rng), white)
    assert 0.3 < max(np.abs(density_db(Receiver(ripple_db=1.5).receive(white, rng))).max() for _ in range(5)) < 1.7
    assert density_db(Receiver(roll_off=(0.4, 0.4)).receive(white, rng))[[10, 40]] == pytest.approx([0, -3], abs=0.4)


def test_the_receivers_offset_gain_and_bits(noise):
    rng, white = np.random.default_rng(3), noise(100_000)
    assert abs(Receiver(dc_db=(-6, -6)).receive(white, rng).mean()) == pytest.approx(0.5, abs=0.01)
    assert power(Receiver(gain_db=(20, 20)).receive(white, rng)) == pytest.approx(100, rel=0.02)
    clipped = Receiver(bits=(8, 8), headroom_db=(6, 6)).receive(white, rng)
    assert len(np.unique(clipped.real)) == 256
    assert clipped.real.min() == pytest.approx(-2 * 0.5**0.5, rel=0.02)


def test_spurs_are_lines_at_the_level_asked_for():
    rng, silence = np.random.default_rng(0), np.zeros(10_000, np.complex64)
    powers = {round(power(Receiver(spurs=2, spur_db=(-10, -10)).receive(silence, rng)), 2) for _ in range(20)}
    assert sorted(powers) == pytest.approx([0, 0.1, 0.2])


@given(st.integers(256, 3000))
def test_windows_cover_a_recording_and_only_the_last_overlaps(noise, count):
    windows = list(Capture(samples=256).cut(jamscope.plugin.IQRecording.of(noise(count), 1e6)))
    assert [each.start for each in windows[:-1]] == list(range(0, 256 * (len(windows) - 1), 256))
    assert windows[-1].start + 256 == count
    assert len(windows) == -(-count // 256)
