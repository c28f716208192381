"""The detector `footprint` and the transform `close_up`, on signals that SciPy makes."""

import numpy as np
import pytest
import scipy.signal
import scipy.special
from hypothesis import given
from hypothesis import strategies as st

from jamscope.plugin import Batch, IQRecording, Window
from jamscope_plugins.detectors.footprint.detector import Footprint
from jamscope_plugins.detectors.footprint.gamma import rare_sum
from jamscope_plugins.scenarios.radars.scenario import WINDOWING
from jamscope_plugins.spectra.band import Band
from jamscope_plugins.spectra.mixing import wrapped
from jamscope_plugins.transforms.close_up import CloseUp

RATE = 50e6
LENGTH = 30_000  # a whole window at that rate


def chirp(length, band):
    """Across the share `band` of the rate, which is negative for a down-chirp."""
    time = np.arange(length)
    return scipy.signal.chirp(time, -band / 2, length, band / 2, complex=True)


def placed(pulse, starts, length=LENGTH, centre=0.0):
    samples = np.zeros(length, complex)
    for start in starts:
        samples[start : start + len(pulse)] += pulse[: length - start]
    return samples * np.exp(2j * np.pi * centre * np.arange(length))


def band_limited(samples, width, centre=0.0):
    is_inside = np.abs(wrapped(np.fft.fftfreq(len(samples)) - centre)) < width / 2
    return np.fft.ifft(np.fft.fft(samples) * is_inside)


@pytest.fixture(scope="module")
def find(backend):
    def find(samples, rate=RATE):
        window = samples if isinstance(samples, Window) else Window(samples, rate)
        [detection] = Footprint().detect(Batch([window], backend))
        return detection.signals[0] if detection.signals else None

    return find


@pytest.fixture(scope="module")
def draw(find, backend):
    def draw(samples, rate=RATE):
        batch = Batch([Window(samples, rate)], backend, [find(samples, rate)])
        return backend.numpy(CloseUp().apply(batch))[0].astype(float)

    return draw


@given(centre=st.floats(-0.5, 0.5), band=st.floats(0.02, 0.5), gain_db=st.floats(-300, 300))
def test_a_chirp_is_measured_anywhere_on_the_circle_at_any_gain(find, noise, centre, band, gain_db):
    length = round(400 / band)
    pulse = 10 * band**0.5 * chirp(length, band)  # 20 dB within its band
    samples = placed(pulse, [3000], centre=centre) + noise(LENGTH)
    signal = find(samples * 10 ** (gain_db / 20))
    middle = (signal.low_hz + signal.high_hz) / 2 / RATE
    assert abs(wrapped(middle - centre)) < 0.03 * band
    assert (signal.high_hz - signal.low_hz) / RATE == pytest.approx(band, rel=0.06)
    assert signal.span.start == pytest.approx(3000, abs=0.03 * length)
    assert len(signal.span) == pytest.approx(length, rel=0.04)
    assert signal.level_db == pytest.approx(10 * np.log10(100 * 400 / LENGTH), abs=0.7)


@pytest.mark.parametrize("seed", range(10))
def test_the_weakest_pulse_is_found_in_the_longest_window(find, noise, seed):
    band = 0.05
    pulse = (10**0.5 * band) ** 0.5 * chirp(2000, band)  # 5 dB, and a product of 100
    signal = find(placed(pulse, [90_000], 240_000, 0.3) + noise(240_000, seed), 400e6)
    assert len(signal.span) == pytest.approx(2000, rel=0.2)
    assert signal.low_hz < 0.3 * 400e6 < signal.high_hz


@pytest.mark.parametrize("length", [128, 300, 2000, LENGTH])
def test_noise_is_clear_with_an_offset_and_two_spurs(find, noise, length):
    spurs = 0.2 * np.exp(2j * np.pi * np.outer([0.11, -0.3], np.arange(length))).sum(axis=0)
    assert [seed for seed in range(30) if find(noise(length, seed) + 3 + spurs)] == []


@pytest.mark.parametrize("passband", [0.8, 0.9])
def test_a_receivers_roll_off_is_clear(find, noise, passband):
    taps = scipy.signal.firwin(31, passband / 2)  # at twice the rate, so that its skirts fold back
    for seed in range(5):
        assert find(scipy.signal.upfirdn(taps, noise(2 * LENGTH, seed), down=2)[20:-20]) is None


@pytest.mark.parametrize("jnr_db", [5, 30, 60])
@pytest.mark.parametrize("centre", [0.0, 0.37])
def test_noise_over_four_fifths_of_the_rate_is_found(find, noise, jnr_db, centre):
    jammer = 10 ** (jnr_db / 20) * band_limited(noise(LENGTH, 1), 0.8, centre)
    signal = find(jammer + noise(LENGTH))
    assert (signal.high_hz - signal.low_hz) / RATE == pytest.approx(0.8, abs=0.03)
    assert signal.span is None


def test_a_carrier_on_the_centre_is_kept_only_if_it_has_sidebands(find, noise):
    message = band_limited(noise(LENGTH, 1), 0.1) / 0.1**0.5
    with_sidebands = find(0.6 * (1 + 0.4 * message.real) + noise(LENGTH))
    beside_noise = find(0.6 + message + noise(LENGTH))
    assert with_sidebands.dc_offset == 0
    assert (with_sidebands.high_hz - with_sidebands.low_hz) / RATE == pytest.approx(0.1, rel=0.2)
    assert beside_noise.dc_offset == pytest.approx(0.6, abs=0.05)


@pytest.mark.parametrize("slices", [2, 3, 10])
@pytest.mark.parametrize("starts", [[2000], [2000, 10_000, 18_000, 26_000]])
def test_a_repeaters_slices_are_one_pulse(find, noise, slices, starts):
    is_sent = np.arange(2000) * slices / 2000 % 1 < 0.5
    signal = find(placed(10 * chirp(2000, 0.25) * is_sent, starts) + noise(LENGTH))
    assert signal.timing.pulses[:, 0] * RATE == pytest.approx(starts, abs=20)
    assert len(signal.span) == pytest.approx(2000 * (1 - 0.5 / slices), abs=40)


def test_a_pulse_that_two_windows_share_is_whole_in_both(find, noise):
    samples = placed(10 * chirp(4000, 0.2), [LENGTH - 1000], 3 * LENGTH) + noise(3 * LENGTH)
    first, second, third = map(find, WINDOWING.cut(IQRecording.of(samples, RATE)))
    assert first.span.start == pytest.approx(LENGTH - 1000, abs=20)
    assert second.span.start == pytest.approx(-1000, abs=20)
    assert [len(first.span), len(second.span)] == pytest.approx([4000, 4000], abs=40)
    assert third is None


@pytest.mark.parametrize(
    ("length", "band", "centre", "rate"),
    [(8000, 0.05, 0.2, 400e6), (1000, -0.4, 0.45, 10e6), (2000, -0.2, -0.5, RATE)],
)
def test_the_picture_is_that_of_the_waveform_alone(draw, noise, length, band, centre, rate):
    def picture(length, band, centre, rate, copies=3):
        pulse = 100 * np.tile(chirp(length // copies, band), copies)
        total = length * 3 // 2
        return draw(placed(pulse, [length // 4], total, centre) + noise(total), rate)[:3].ravel()

    reference = picture(2000, 0.2, 0.0, RATE)
    assert np.corrcoef(reference, picture(length, band, centre, rate))[0, 1] > 0.97
    assert np.corrcoef(reference, picture(length, band, centre, rate, copies=4))[0, 1] < 0.6


def test_the_first_pulse_is_drawn_beside_the_last(draw, noise):
    pulse = 30 * chirp(1000, 0.2)
    starts = np.array([2000, 12_000, 22_000])
    formation = draw(placed(pulse, [*starts, *(starts + 400)]) + noise(LENGTH))
    pull_off = draw(placed(pulse, [*starts, *(starts + np.array([0, 200, 400]))]) + noise(LENGTH))
    assert np.corrcoef(formation[1].ravel(), formation[2].ravel())[0, 1] > 0.95
    assert np.corrcoef(pull_off[1].ravel(), pull_off[2].ravel())[0, 1] < 0.75


@given(st.lists(st.tuples(st.floats(-0.5, 0.5), st.floats(0, 0.1)), min_size=1, max_size=4))
def test_a_band_holds_the_bands_that_it_was_made_from(pairs):
    whole = Band.holding(Band(*pair) for pair in pairs)
    for centre, width in pairs:
        assert abs(wrapped(centre - whole.centre)) + width / 2 <= whole.width / 2 + 1e-9


def test_a_window_with_real_samples_gives_the_recordings_own_frequencies(find, noise):
    values = placed(10 * chirp(4000, 0.1), [5000], 2 * LENGTH, 0.3).real + noise(2 * LENGTH).real
    signal = find(Window.of_real(values, 2 * RATE))
    assert [signal.low_hz, signal.high_hz] == pytest.approx([25e6, 35e6], abs=0.3e6)


def test_a_steady_signal_that_begins_in_a_window_is_no_pulse(find, noise):
    jammer = 10 * band_limited(noise(3 * LENGTH, 1), 0.2) * (np.arange(3 * LENGTH) > 1.9 * LENGTH)
    _, second, _ = map(find, WINDOWING.cut(IQRecording.of(jammer + noise(3 * LENGTH), RATE)))
    assert second.timing is None
    assert (second.span.start, second.span.stop) == pytest.approx((0.9 * LENGTH, LENGTH), abs=50)


@pytest.mark.parametrize("duty", [0.1, 0.2, 0.3])
def test_two_narrow_slices_are_one_band_however_wide_the_gap_between_them(find, noise, duty):
    whole = chirp(4000, 0.2)
    length = round(2000 * duty)
    pulse = np.concatenate([np.resize(whole[start:][:length], 2000) for start in (0, 2000)])
    signal = find(placed(10 * pulse, [3000]) + noise(LENGTH))
    edges = signal.low_hz / RATE, signal.high_hz / RATE
    assert edges == pytest.approx((-0.1, 0.1 * duty), abs=0.012)


@pytest.mark.parametrize("jnr_db", [5, 15, 30])
@pytest.mark.parametrize("deviation", [0.3, 1.0])
def test_fm_that_fills_the_band_is_told_from_the_noise_under_it(find, noise, jnr_db, deviation):
    frequency = deviation * np.random.default_rng(1).standard_normal(LENGTH)
    samples = 10 ** (jnr_db / 20) * np.exp(2j * np.pi * np.cumsum(frequency))
    signal = find(samples + noise(LENGTH))
    assert signal.high_hz - signal.low_hz > 0.9 * RATE
    assert signal.level_db == pytest.approx(jnr_db, abs=1)


@pytest.mark.parametrize("start", [0, LENGTH - 2000])
def test_a_pulse_at_the_recordings_end_is_drawn_like_any_other(draw, noise, start):
    inside, at_end = (
        draw(placed(30 * chirp(2000, 0.2), [first]) + noise(LENGTH)) for first in (9000, start)
    )
    assert np.abs(at_end - inside)[:2].mean() < 0.01


@pytest.mark.parametrize("delay", [0, 7, 20, 45])
@pytest.mark.parametrize("length", [400, 1000, 4000])
def test_echoes_that_nearly_fill_their_recording_are_one_pulse(find, noise, length, delay):
    start, whole = length // 20, length * 6 // 5 + delay
    first, second = (placed(chirp(length, 0.3), [start + late], whole) for late in (0, delay))
    signal = find(50 * first + 30 * second + noise(whole))
    assert signal.span.start == pytest.approx(start, abs=0.03 * length)
    assert signal.span.stop == pytest.approx(start + length + delay, abs=0.03 * length)


@pytest.mark.parametrize("apart", [0.002, 0.004, 0.007])
def test_two_spurs_that_lie_close_are_clear(find, noise, apart):
    spurs = np.exp(2j * np.pi * np.outer(np.arange(LENGTH), [0.3, 0.3 + apart])) @ [0.3, 0.15]
    assert find(spurs + noise(LENGTH)) is None


def test_more_weak_lines_than_the_receiver_has_spurs_are_a_signal(find, noise):
    lines = 0.25 * np.exp(2j * np.pi * np.outer(np.arange(LENGTH), [0.1, 0.12, 0.14])).sum(axis=1)
    signal = find(lines + noise(LENGTH))
    assert (signal.low_hz / RATE, signal.high_hz / RATE) == pytest.approx((0.1, 0.14), abs=0.001)


@pytest.mark.parametrize("steady", [0.0, 0.5, 1.0])
def test_the_power_between_pulses_is_a_share_of_that_within_them(find, noise, steady):
    jammer = band_limited(noise(LENGTH, seed=1), 0.2) * (100 * steady / 0.2) ** 0.5
    pulses = 10 * placed(chirp(2000, 0.2), [3000, 13_000, 23_000])
    signal = find(noise(LENGTH) + jammer + pulses)
    assert signal.timing.off_on_ratio == pytest.approx(steady / (steady + 1), abs=0.03)


@given(seed=st.integers(0, 10_000), count=st.integers(5, 12))
def test_strong_steady_tones_have_no_pulse_at_the_windows_ends(find, noise, seed, count):
    rng = np.random.default_rng(seed)
    frequencies = rng.uniform(-0.3, 0.3) + rng.uniform(0.004, 0.02) * np.arange(count)
    cycles = np.outer(np.arange(LENGTH), frequencies) + rng.random(count)
    signal = find(noise(LENGTH, seed) + 100 * np.exp(2j * np.pi * cycles).sum(axis=1))
    pulses = signal.timing and signal.timing.pulses
    assert pulses is None or len(pulses) > 2  # their beats come every 250 samples or sooner


def test_many_equal_carriers_have_the_band_of_them_all(backend, noise):
    frequencies = np.linspace(-0.2, 0.2, 40)
    phases = np.random.default_rng(0).random(40)
    tones = np.exp(2j * np.pi * (np.outer(np.arange(LENGTH), frequencies) + phases)).sum(axis=1)
    window = Window(10 * tones + noise(LENGTH), RATE)
    [detection] = Footprint(spurs=50).detect(Batch([window], backend))
    [signal] = detection.signals
    assert (signal.low_hz, signal.high_hz) == pytest.approx((-0.2 * RATE, 0.2 * RATE), rel=0.05)


@given(st.integers(1, 10**7), st.floats(10, 50))
def test_a_rare_sum_is_the_quantile_of_scipys_gamma_distribution(count, log_rarity):
    expected = scipy.special.gammainccinv(count, np.exp(-log_rarity))
    assert rare_sum(count, log_rarity) == pytest.approx(expected, rel=1e-10)
