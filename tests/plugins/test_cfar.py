"""The `cfar` detector against signals and receivers whose truth is known by construction."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

from jamscope.plugin import Baseline, Batch, Signal, Unfit, Window
from jamscope_plugins.detectors.cfar.bins import BINS
from jamscope_plugins.detectors.cfar.detector import CFAR
from jamscope_plugins.detectors.cfar.magnitudes import saturation
from jamscope_plugins.spectra import circular

pytestmark = pytest.mark.filterwarnings("error")

RATE = 2e6
COUNT = 4096
BIN_HZ = RATE / BINS
SMEAR = 4.5 / BINS  # of an edge: two bins by the taper, two by smoothing, and half of its own


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def noise(rng, density=lambda frequencies: 1.0, count=COUNT):
    """Of power 1. Frequencies are shares of the rate."""
    white = rng.standard_normal(2 * count).view(complex) / np.sqrt(2)
    shape = density(np.fft.fftfreq(count)) * np.ones(count)
    return np.fft.ifft(white * np.sqrt(shape / shape.mean()), norm="ortho")


def band(rng, low, high, level_db):
    return noise(rng, lambda f: (low < f) & (f < high)) * 10 ** (level_db / 20)


def tone(frequency, level_db, count=COUNT):
    return np.exp(2j * np.pi * frequency * np.arange(count) + 1j) * 10 ** (level_db / 20)


def chirp(low, high, period, level_db, count=COUNT):
    frequencies = low + (high - low) * (np.arange(count) / period % 1)
    return np.exp(2j * np.pi * np.cumsum(frequencies)) * 10 ** (level_db / 20)


def quantised(samples, bits):
    """As odd integers, with full scale at twice the RMS for 2 bits, and further out for more."""
    values = samples.view(float).reshape(-1, 2)
    top = 2 ** (bits - 1)
    step = min(bits, 5) * values.std() / top
    return (2 * np.clip(np.floor(values / step), -top, top - 1) + 1).astype(np.int32)


def detect(samples, baseline=None):
    (detection,) = CFAR().detect(Batch([Window(samples, RATE)], None, baseline=baseline))
    return detection


def signals_in(samples, baseline=None):
    return detect(samples, baseline).signals


def edges(signal):
    return signal.low_hz / RATE, signal.high_hz / RATE


def humped(frequencies):
    return 1 + 30 / (1 + (frequencies / 0.15) ** 12)


def skirted(frequencies):
    return 1 + 0.02 / (np.abs(frequencies) + 0.002)


RECEIVERS = {
    "white": noise,
    "hump": lambda rng: noise(rng, humped),
    "skirt": lambda rng: noise(rng, skirted) + 0.5,
    "spurs": lambda rng: noise(rng) + tone(0.21, -10) + tone(-0.33, -12) + tone(0.07, -15),
    "all": lambda rng: noise(rng, lambda f: humped(f) * skirted(f)) + tone(0.31, -12) + 0.2j,
}


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
@pytest.mark.parametrize("receiver", RECEIVERS)
def test_a_receiver_alone_is_quiet(receiver, bits, rng):
    windows = [Window(quantised(RECEIVERS[receiver](rng), bits), RATE) for _ in range(20)]
    assert not any(detection.signals for detection in CFAR().detect(Batch(windows, None)))


def test_spurs_and_an_offset_in_two_bits_are_quiet(rng):
    spurs = sum(tone(frequency, -9.5) for frequency in (0.05, -0.04, 0.23, -0.22, 0.37))
    windows = [quantised(noise(rng) + spurs + 1.1j**0.5, 2) for _ in range(40)]
    assert [signal for samples in windows for signal in signals_in(samples)] == []


def test_an_offset_in_two_bits_makes_no_pulses_of_slow_noise(rng):
    def slow(frequencies):
        return 1 + 25 * (np.abs(frequencies) < 0.01)

    windows = [quantised(noise(rng, slow) + 0.5 + 0.5j, 2) for _ in range(200)]
    assert max(saturation(values, correlation_length=1) for values in windows) < 1


def test_the_floor_and_the_offset_are_in_the_units_of_the_file(rng):
    detection = detect(100 * noise(rng, humped) + 30 - 20j)
    assert detection.floor_db == pytest.approx(40, abs=0.5)
    assert detection.background.offset == pytest.approx(30 - 20j, abs=10)


@pytest.mark.parametrize("level_db", [0, 10, 20, 30, 40])
@pytest.mark.parametrize("frequency", [-0.41, 0.0625, 0.2713])
def test_a_tone_has_its_frequency_and_level(frequency, level_db, rng):
    (signal,) = signals_in(noise(rng) + tone(frequency, level_db))
    (carrier,) = signal.carriers
    assert carrier.hz == pytest.approx(frequency * RATE, abs=BIN_HZ / 10)
    assert signal.level_db == pytest.approx(level_db, abs=0.5)


@pytest.mark.parametrize("kind", ["tone", "band"])
def test_a_mirror_image_is_no_second_signal(kind, rng):
    jammer = tone(0.23, 35) if kind == "tone" else band(rng, 0.21, 0.25, 35)
    (signal,) = signals_in(noise(rng) + jammer + jammer.conj() * 10 ** (-25 / 20))
    assert edges(signal) == pytest.approx((0.23, 0.23), abs=0.04)


@pytest.mark.parametrize("frequency", [-0.37, 0.043, 0.113])
def test_the_harmonics_of_two_bits_are_no_second_signal(frequency, rng):
    (signal,) = signals_in(quantised(noise(rng) + tone(frequency, 25), 2))
    assert [carrier.hz for carrier in signal.carriers] == pytest.approx(
        [frequency * RATE], abs=BIN_HZ / 10
    )


@pytest.mark.parametrize("period", [100, 500, 2000])
def test_a_tone_within_a_chirp_is_a_second_signal_if_it_is_twice_as_strong(period, rng):
    steady, sweep = signals_in(noise(rng) + chirp(-0.3, 0.3, period, 20) + tone(0.1, 24))
    low, high = edges(sweep)
    assert low < -0.3 + SMEAR  # its flybacks splatter further out
    assert high > 0.3 - SMEAR
    assert steady.carriers[0].hz == pytest.approx(0.1 * RATE, abs=BIN_HZ / 10)
    assert any(low < 0.1 * RATE < high for low, high in sweep.others)


@pytest.mark.parametrize("width", [0.1, 0.04])
def test_jammers_in_separate_bands_are_two_signals_with_the_strongest_first(width, rng):
    for _ in range(10):
        weak, strong = band(rng, -0.35, -0.35 + width, 10), band(rng, 0.1, 0.1 + width, 16)
        first, second = signals_in(noise(rng) + weak + strong)
        assert edges(first) == pytest.approx((0.1, 0.1 + width), abs=SMEAR)
        assert edges(second) == pytest.approx((-0.35, -0.35 + width), abs=SMEAR)
        # The power of one window of narrow noise scatters, by 4.3 / √(width × COUNT) dB.
        drawn_db = [10 * np.log10(np.mean(np.abs(jammer) ** 2)) for jammer in (strong, weak)]
        assert [first.level_db, second.level_db] == pytest.approx(drawn_db, abs=1)


@pytest.mark.parametrize(("hz", "count"), [(50, 16_384), (-200, 4096), (3000, 4096)])
def test_a_carrier_beside_the_centre_is_found_once_it_has_turned(hz, count, rng):
    (signal,) = signals_in(noise(rng, count=count) + tone(hz / RATE, 10, count))
    assert signal.carriers[0].hz == pytest.approx(hz, rel=0.1)


@pytest.mark.parametrize("offset_db", [0, 20, 40])
def test_an_offset_is_no_carrier(offset_db, rng):
    assert not signals_in(noise(rng) + tone(0, offset_db))


def baseline_of(site):
    _, periodograms = scipy.signal.periodogram(
        np.array([site() for _ in range(50)]), window="hann", detrend=False, return_onesided=False
    )
    return Baseline(spectrum=np.fft.fftshift(periodograms.mean(axis=0)))


@pytest.mark.parametrize("kind", ["tone", "noise", "chirp"])
def test_a_weak_jammer_shows_beside_a_site_signal_in_the_shape_of_a_passband(kind, rng):
    def site():
        return noise(rng) + band(rng, -0.2, 0.2, 15) + tone(-0.3, -9)

    jammers = {
        "tone": tone(0.3, 5),
        "noise": band(rng, 0.25, 0.35, 5),
        "chirp": chirp(0.25, 0.35, 500, 5),
    }
    baseline = baseline_of(site)
    assert not signals_in(site(), baseline)
    (jammer,) = signals_in(site() + jammers[kind], baseline)
    assert np.mean(edges(jammer)) == pytest.approx(0.3, abs=SMEAR)


def test_the_far_side_lobes_of_a_fast_code_are_its_own(rng):
    code = np.repeat(rng.choice([-1, 1], COUNT // 4), 4)
    assert len(signals_in(noise(rng) + 4 * code)) == 1


def test_pulses_on_two_frequencies_at_once_are_one_signal_whose_core_is_the_stronger(rng):
    is_on = np.arange(COUNT) % 1500 < 200
    (signal,) = signals_in(noise(rng) + is_on * (tone(-0.3, 15) + tone(0.2, 12)))
    assert edges(signal) == pytest.approx((-0.3, 0.2), abs=0.05)
    assert np.array(signal.core) / RATE == pytest.approx((-0.3, -0.3), abs=0.05)


def test_two_chirps_side_by_side_are_two_signals(rng):
    both = chirp(0.0, 0.06, 700, 12) + chirp(0.12, 0.18, 900, 19)
    first, second = signals_in(noise(rng) + both)
    assert second.high_hz < 0.1 * RATE < first.high_hz


@pytest.mark.parametrize("centre", [0, 0.1])
def test_the_lobes_of_a_keyed_carrier_are_one_signal(centre, rng):
    chips = np.repeat(rng.choice([-1, 1], COUNT // 4), 4)
    assert len(signals_in(noise(rng) + chips * tone(centre, 30))) == 1


@pytest.mark.parametrize(("length", "share"), [(1, 0.3), (40, 0.02)])
def test_pulses_show_in_two_bits_which_hide_their_power(length, share, rng):
    for _ in range(10):
        is_on = np.repeat(rng.permutation(COUNT // length) < share * COUNT / length, length)
        samples = noise(rng)
        samples[: len(is_on)] += is_on * 30 * noise(rng)[: len(is_on)]
        values = samples.view(float).reshape(-1, 2) * np.sqrt(2)
        assert signals_in((2 * np.clip(np.floor(values), -2, 1) + 1).astype(np.int8))


def test_a_baseline_hides_the_signal_of_the_site_and_not_a_jammer_beside_it(rng):
    def site():
        return noise(rng) + band(rng, 0.2, 0.24, 8)

    baseline = baseline_of(site)
    assert signals_in(site())
    assert not signals_in(site(), baseline)
    assert not signals_in(1000 * site(), baseline)
    (jammer,) = signals_in(site() + band(rng, 0.3, 0.33, 8), baseline)
    assert edges(jammer) == pytest.approx((0.3, 0.33), abs=SMEAR)
    assert any(low < 0.2 * RATE and high > 0.24 * RATE for low, high in jammer.others)


@pytest.mark.parametrize("q_offset", [0, 0.1, 0.22, 0.3])
def test_noise_that_moves_i_and_hardly_q_is_no_signal(q_offset, rng):
    for _ in range(20):
        analogue = 0.25 * rng.standard_normal((COUNT, 2)) + (0.45, q_offset)
        assert not signals_in(np.rint(analogue).astype(np.int8))


def test_a_silent_baseline_hides_nothing(rng):
    baseline = Baseline(spectrum=np.zeros(COUNT, np.float32), signals=(Signal(),))
    detection = detect(noise(rng) + tone(0.1, 10), baseline)
    assert len(detection.signals) == 1
    assert np.isfinite(detection.background.normal_db).all()


def assorted(rng):
    jammers = [0, tone(0.2, 12), tone(1e-4, 12), chirp(-0.2, 0.4, 300, 9), band(rng, 0.3, 0.4, 14)]
    return [quantised(noise(rng, humped) + jammer, 7) for jammer in jammers]


def test_a_verdict_does_not_depend_on_the_batch(rng):
    windows = [Window(values, RATE) for _ in range(7) for values in assorted(rng)]
    for window, together in zip(windows, CFAR().detect(Batch(windows, None)), strict=True):
        alone = detect(window.iq)
        assert (alone.signals, alone.floor_db) == (together.signals, together.floor_db)


@pytest.mark.parametrize("gain", [1e-30, 1, 1e30])
def test_a_verdict_does_not_depend_on_the_gain_or_the_format(gain, rng):
    for values in assorted(rng):
        stored = detect(values.astype(np.int8))
        scaled = detect(gain * (values[:, 0] + 1j * values[:, 1]))
        assert scaled.floor_db == pytest.approx(stored.floor_db + 20 * np.log10(gain), abs=0.01)
        for first, second in zip(stored.signals, scaled.signals, strict=True):
            assert edges(first) == pytest.approx(edges(second), abs=1e-6)
            assert first.level_db == pytest.approx(second.level_db, abs=0.011)


def awkward_samples(count):
    steps = np.arange(count)
    return [
        np.zeros(count, complex),
        np.full(count, 0.3 - 0.7j),
        (steps == 0) + 0j,
        (steps == count // 2) + 0j,
        (steps > count // 3) + 0j,
        (-1.0) ** steps + 0j,
        tone(0.25, 0, count),
        tone(0.1234, 0, count) * (steps % 500 < 50),
        tone(1e-5, 0, count),
        chirp(-0.5, 0.5, 16, 0, count),
        chirp(-0.5, 0.5, count, 0, count),
    ]


def assert_finite(windows):
    for detection in CFAR().detect(Batch(windows, None)):
        assert np.isfinite([detection.floor_db, *detection.background.spectrum_db]).all()
        for signal in detection.signals:
            assert signal.low_hz < signal.high_hz
            assert np.isfinite([signal.level_db, signal.margin_db]).all()
            assert np.isfinite(signal.carriers).all()


@pytest.mark.parametrize("gain", [1e-30, 1, 1e30])
@pytest.mark.parametrize("count", [1024, 1025, 4099, 20_001])
def test_any_finite_window_has_a_finite_verdict(count, gain):
    awkward = [gain * samples for samples in awkward_samples(count)]
    assert_finite([Window(samples.astype(np.complex64), RATE) for samples in awkward])
    values = [np.resize(samples.real, 2 * count + 1).astype(np.float32) for samples in awkward]
    assert_finite([Window.of_real(own, RATE) for own in values])


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8"])
def test_integers_at_full_scale_have_a_finite_verdict(dtype):
    limits = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    signs = [samples.view(float).reshape(-1, 2) > 0 for samples in awkward_samples(COUNT)]
    assert_finite([Window(limits[own.astype(int)], RATE) for own in signs])


@pytest.mark.parametrize("value", [0, 1, 0.3 - 0.7j, 1e-30j, 3e30])
@pytest.mark.parametrize("count", [1025, 4096, 5000])
def test_a_constant_is_quiet(value, count):
    assert not signals_in(np.full(count, value, np.complex64))


def test_a_short_window_is_refused(rng):
    with pytest.raises(Unfit, match="1,024 samples"):
        detect(noise(rng, count=1023))


def test_the_settings_say_which_lines_are_spurs(rng):
    batch = Batch([Window(noise(rng) + tone(0.2, 3), RATE)], None)
    assert CFAR().detect(batch)[0].signals
    assert not CFAR(spur_db=5).detect(batch)[0].signals


@pytest.mark.parametrize("width", [1, 2, 5, 32, 141])
def test_the_running_filters_agree_with_scipy(width, rng):
    values = rng.standard_normal((3, BINS))
    for ours, theirs in [
        (circular.running_max, scipy.ndimage.maximum_filter1d),
        (circular.running_min, scipy.ndimage.minimum_filter1d),
        (circular.running_mean, scipy.ndimage.uniform_filter1d),
    ]:
        assert ours(values, width) == pytest.approx(theirs(values, width, mode="wrap"))
