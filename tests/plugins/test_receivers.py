"""Real receivers against their physics, and the `receivers` scenario."""

import attrs
import numpy as np
import pytest
import scipy.signal
import scipy.stats

from jamscope.plugin import Dataset, SignalType, Windowing, phasor
from jamscope_plugins.generators import Narrowband, Pulsed, Tone
from jamscope_plugins.scenarios.any_receiver import Receivers
from jamscope_plugins.scenarios.receivers.front_end import IDEAL, FrontEnd
from jamscope_plugins.scenarios.receivers.tuner import recording_of

RATE = 10e6
COUNT = 1 << 17
NOISE_POWER = 2 * 50**2  # of the ideal receiver, in squared steps
TONE = SignalType("tone", (Tone(carriers=(1, 1)),))
BAND = SignalType("narrowband", (Narrowband(width=(0.05, 0.05), order=(16, 16)),))
HUMP = {"humped": 1, "hump_db": (18, 18), "hump_width": (0.3, 0.3), "hump_offset": 0}


def tuner(seed=0, **faults):
    return attrs.evolve(IDEAL, **faults).draw(RATE, np.random.default_rng(seed))


def as_complex(values):
    return values[:, 0] + 1j * values[:, 1]


def power(samples):
    return np.mean(np.abs(samples) ** 2.0)


def decibels(ratio):
    return 10 * np.log10(ratio)


def carrier(frequency, level_db, count=COUNT):
    return phasor(frequency * np.arange(count)) * 10 ** (level_db / 20)


def line_db(samples, frequency):
    """Against the ideal receiver's noise."""
    amplitude = np.mean(samples * carrier(-frequency, 0, len(samples)))
    return decibels(abs(amplitude) ** 2 / NOISE_POWER)


def density_db(samples, bins=100):
    """In FFT order, so that index k is k / bins of the rate."""
    _, density = scipy.signal.welch(samples, nperseg=bins, return_onesided=False, detrend=False)
    return decibels(density)


def windows(scenario, split, types, count):
    return [window for make in scenario.plan(split, types, 0, count) for window in make()]


def test_a_hump_has_its_height_and_width_and_leaves_the_total_noise():
    samples = as_complex(tuner(**HUMP).quiet(COUNT))
    spectrum = density_db(samples)
    assert spectrum[0] - spectrum[50] == pytest.approx(18, abs=0.5)
    assert spectrum[[15, -15]] - spectrum[0] == pytest.approx(-3, abs=0.5)
    assert power(samples) == pytest.approx(NOISE_POWER, rel=0.02)


def test_a_jammer_passes_through_the_same_filter_as_the_noise():
    receiver = tuner(ripple_db=1.5, roll_off=(0.4, 0.4), **HUMP)
    white = np.random.default_rng(1).standard_normal(2 * COUNT).view(complex)
    difference = density_db(receiver.filtered(white)) - density_db(
        as_complex(receiver.quiet(COUNT))
    )
    assert np.ptp(difference) < 1


def test_the_satellites_hump_ends_at_their_chip_rate():
    receiver = tuner(with_satellites=1, satellites_db=(4, 4), hump_offset=0)
    spectrum = density_db(as_complex(receiver.quiet(COUNT)))
    floor = spectrum[40:60].mean()
    assert spectrum[[0, 10, -10]] - floor == pytest.approx([4, 0, 0], abs=0.4)


def test_the_skirt_falls_as_one_over_f():
    samples = as_complex(tuner(with_skirt=1, skirt_db=(20, 20)).quiet(4 * COUNT))
    spectrum = 10 ** (density_db(samples, 1024) / 10)
    assert decibels(spectrum[0] / spectrum[400:600].mean()) == pytest.approx(19, abs=2)
    # Differences leave the floor out. Under 1/f, each octave falls by half as much as the last.
    near, middle, far = (spectrum[first : 2 * first].mean() for first in (16, 32, 64))
    assert (near - middle) / (middle - far) == pytest.approx(2, rel=0.2)


def test_the_noise_wanders_by_its_level():
    receiver = tuner(with_wander=1, wander_db=(3, 3))
    receiver.wander_samples = 3000
    powers = np.abs(as_complex(receiver.quiet(8 * COUNT))) ** 2
    levels_db = decibels(powers.reshape(-1, 256).mean(axis=1))
    # A straight line between two independent values has 2/3 of their variance.
    assert levels_db.std() == pytest.approx(3 * np.sqrt(2 / 3), rel=0.15)


def test_the_offset_the_spurs_and_the_image_have_their_levels():
    receiver = tuner(1, dc_db=(10, 10), spurs=5, spur_db=(-8, -8), image_db=(-25, -25))
    samples = as_complex(receiver.receive(carrier(0.1, 30)))
    assert [line_db(samples, f) for f in (0, 0.1, -0.1)] == pytest.approx([10, 30, 5], abs=0.1)
    assert len(receiver.spur_frequencies) > 0
    for frequency in receiver.spur_frequencies:
        assert line_db(samples, frequency) == pytest.approx(-8, abs=0.3)


@pytest.mark.parametrize("automatic", [0, 1])
def test_two_bits_have_their_threshold_at_about_one_rms(automatic):
    values = tuner(bits=(2,), automatic=automatic).quiet(COUNT)
    assert set(np.unique(values)) == {-3, -1, 1, 3}
    threshold = scipy.stats.norm.isf(np.mean(np.abs(values) == 3) / 2)
    assert 0.8 < threshold < 1.2


def test_one_bit_loses_two_over_pi_and_gives_a_strong_carrier_harmonics():
    weak = as_complex(tuner(bits=(1,)).receive(carrier(0.07, -13)))
    of_total_db = decibels(NOISE_POWER / 2)
    expected_db = decibels(2 / np.pi) - 13
    assert line_db(weak, 0.07) + of_total_db == pytest.approx(expected_db, abs=0.4)
    strong = as_complex(tuner(bits=(1,)).receive(carrier(0.0712, 35)))
    third_db = line_db(strong, -3 * 0.0712) - line_db(strong, 0.0712)
    assert third_db == pytest.approx(decibels(1 / 9), abs=0.1)  # a square wave's


@pytest.mark.parametrize("bits", [4, 8, 16])
def test_fixed_gain_clips_at_full_scale(bits):
    values = tuner(bits=(bits,), low_gain=0).receive(carrier(0.01, 70, 1000))
    assert (values.min(), values.max()) == (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def test_automatic_gain_follows_a_step_with_its_time_constant():
    receiver = tuner(automatic=1, time_constant=(1e-3, 1e-3), headroom_db=(40, 40))
    before = power(as_complex(receiver.quiet(COUNT)))
    samples = as_complex(receiver.receive(carrier(0.1, 30)))
    one_time_constant = power(samples[9_900:10_100])
    assert one_time_constant / before == pytest.approx(1 / (1 - np.exp(-1)), rel=0.03)
    assert power(samples[-10_000:]) == pytest.approx(before, rel=0.02)
    assert decibels(power(as_complex(receiver.quiet(400))) / before) == pytest.approx(-30, abs=0.7)


@pytest.mark.parametrize("seed", range(6))
def test_blocks_join_without_a_seam(seed):
    front_end = FrontEnd(real=seed % 2, bits=(8,))
    whole = front_end.draw(RATE, np.random.default_rng(seed)).quiet(40_000)
    receiver = front_end.draw(RATE, np.random.default_rng(seed))
    pieces = np.concatenate([receiver.quiet(count) for count in (1, 4095, 35_904)])
    assert np.mean(pieces != whole) < 1e-3  # rounding may tip a value over a threshold


@pytest.mark.parametrize("frequency", [-0.3, 0.125])
def test_real_samples_show_a_carrier_where_complex_ones_do(frequency):
    receiver = tuner(real=1)
    values = receiver.receive(receiver.filtered(carrier(frequency, 20, 4000)))
    window = receiver.window(values)
    assert (values.shape, len(window), window.rate, window.real) == ((8000, 1), 4000, RATE, True)
    spectrum = np.abs(np.fft.fft(window.samples)) ** 2
    assert np.fft.fftfreq(4000)[spectrum.argmax()] == pytest.approx(frequency)
    assert spectrum.max() > 0.98 * spectrum.sum()


@pytest.mark.parametrize("real", [0, 1])
def test_a_low_gain_window_is_the_one_that_the_engine_cuts(real):
    receiver = tuner(real=real, bits=(8,), low_gain=1, low_gain_steps=(0.4, 0.4))
    values = receiver.quiet(4096 * receiver.oversampling)
    (cut,) = Windowing(1, 4096).cut(recording_of(values, receiver.file_rate, "low gain"))
    assert np.mean(values == 0) == pytest.approx(2 * scipy.stats.norm.cdf(0.5 / 0.4) - 1, abs=0.02)
    assert np.array_equal(receiver.window(values).samples, cut.samples)


@pytest.mark.parametrize("real", [0, 1])
@pytest.mark.parametrize("hertz", [0.5e6, 4e6])
def test_the_jnr_is_after_the_filter_inside_the_passband_or_not(real, hertz):
    receiver = attrs.evolve(IDEAL, real=real, **HUMP)
    scenario = Receivers(receiver=receiver, jnr_db=(20, 20), carrier=(hertz, hertz), test_clear=200)
    jammed, quiet = windows(scenario, "test", [TONE], 1)
    assert decibels(power(jammed.samples) / power(quiet.samples) - 1) == pytest.approx(20, abs=0.4)


def test_a_sparse_pulse_is_in_every_window_at_its_level():
    pulse = SignalType("pulsed", (Pulsed(sparse=0.5, pairs=0.5),))
    for window in windows(Receivers(receiver=IDEAL, jnr_db=(30, 30)), "test", [pulse], 40):
        assert decibels(np.abs(window.samples).max() ** 2 / NOISE_POWER) > 29.5


def test_most_carriers_lie_in_the_passband():
    scenario = Receivers(receiver=attrs.evolve(IDEAL, **HUMP), jnr_db=(20, 20))
    made = windows(scenario, "test", [TONE], 60)
    found = [np.fft.fftfreq(4096)[np.abs(np.fft.fft(window.samples)).argmax()] for window in made]
    assert np.mean(np.abs(found) <= 0.151) > 0.8


@pytest.mark.parametrize(("split", "expected_db"), [("fit", 30), ("test", 10), ("export", 10)])
def test_only_what_a_model_learns_from_has_the_training_jnr(split, expected_db):
    scenario = Receivers(
        receiver=IDEAL, jnr_db=(10, 10), training_jnr_db=(30, 30), carrier=(1e6, 1e6)
    )
    (jammed,) = windows(scenario, split, [TONE], 1)
    level_db = decibels(np.var(jammed.samples) / NOISE_POWER - 1)
    assert level_db == pytest.approx(expected_db, abs=0.5)


def test_stand_ins_are_only_trained_on_and_as_every_label_at_once():
    scenario = Receivers(train=2, stand_ins=3)
    targets = [window.targets for window in windows(scenario, "train", [TONE, BAND], None)]
    wanted = Dataset.encode(np.zeros(7), targets, {"label": ["tone", "narrowband"]})
    assert wanted.targets["label"].tolist() == [[1, 0]] * 2 + [[0, 1]] * 2 + [[0.5, 0.5]] * 3
    for split in ("fit", "calibration", "test", "export"):
        assert len(scenario.plan(split, [TONE, BAND], 0, 2)) == 4
    assert len(scenario.plan("train", [TONE], 0)) == 2


@pytest.mark.parametrize(("split", "expected_db"), [("calibration", -10), ("test", -40)])
def test_a_bystander_is_weaker_lies_elsewhere_and_is_never_tested_on(split, expected_db):
    settings = {"jnr_db": (40, 40), "carrier": (0, 0), "bystander_db": (-10, -10)}
    made = windows(Receivers(receiver=IDEAL, bystanders=1, **settings), split, [BAND], 9)
    spectra = np.array([10 ** (density_db(window.samples, 400) / 10) for window in made])
    elsewhere = spectra[:, 20:-19].sum(axis=1)
    shares_db = decibels(elsewhere / (spectra.sum(axis=1) - elsewhere))
    assert np.median(shares_db) == pytest.approx(expected_db, abs=1)
    assert {window.targets["label"] for window in made} == {"narrowband"}


def test_the_demo_has_one_steady_receiver():
    made = windows(Receivers(), "demo", [TONE, BAND], None)
    floors = [power(window.samples) for window in made if window.targets["label"] == "clear"]
    assert floors == pytest.approx([NOISE_POWER] * 2, rel=0.06)
