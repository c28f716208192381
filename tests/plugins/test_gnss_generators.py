"""The GNSS-band waveforms against their physics. Times are in samples, unless named."""

import attrs
import numpy as np
import pytest
import scipy.signal

from jamscope.plugin import Radar, Scene
from jamscope_plugins.generators import (
    OFDM,
    PRN,
    AMVoice,
    FMVideo,
    Hopper,
    Pulsed,
    StandIn,
    Sweep,
    Tone,
)

RATE = 10e6


def make(kind, count=4096, seed=0, carrier=0.0, rate=RATE, **settings):
    """A lone number stands for a range of no width. The carrier is a share of the rate."""
    for name, value in settings.items():
        if isinstance(getattr(kind(), name), tuple) and np.isscalar(value):
            settings[name] = (value, value)
    scene = Scene(rate, np.arange(count) / rate, carrier * rate, Radar(1, 1, np.zeros(0)))
    return kind(**settings).generate(scene, np.random.default_rng(seed))


def frequency(samples):
    return np.angle(samples[1:] * samples[:-1].conj()) / (2 * np.pi)


def density(samples, bins):
    frequencies, power = scipy.signal.welch(
        samples, nperseg=bins, return_onesided=False, detrend=False
    )
    return np.fft.fftshift(frequencies), np.fft.fftshift(power)


def lines(samples):
    frequencies, power = density(samples, len(samples))
    peaks, _ = scipy.signal.find_peaks(power, power.max() / 30)
    return frequencies[peaks]


def runs(is_on):
    """The starts and the lengths."""
    starts, ends = np.flatnonzero(np.diff(is_on, prepend=False, append=False)).reshape(-1, 2).T
    return starts, ends - starts


def correlation(samples, lag):
    return abs(np.vdot(samples[:-lag], samples[lag:])) / np.vdot(samples, samples).real


def hops(samples):
    """The sample at which each hop but the first starts, and its frequency."""
    steps = frequency(samples)
    starts = np.flatnonzero(np.abs(np.diff(steps)) > 1e-5) + 1
    return starts, steps[starts]


@pytest.mark.parametrize("gridded", [0, 1])
def test_a_hopper_keeps_its_dwell_and_its_width_within_the_band(gridded):
    settings = {"gridded": gridded, "repeating": 0, "continuous": 1, "blanked": 0, "channels": 9}
    starts, channels = hops(make(Hopper, 40_000, carrier=0.4, dwell=50, width=0.6, **settings))
    assert np.diff(starts) == pytest.approx(50, abs=1)
    assert np.ptp(channels) == pytest.approx(0.6, abs=0.01)
    assert (len(np.unique(channels.round(4))) == 9) == bool(gridded)


@pytest.mark.parametrize("seed", range(12))
def test_a_repeating_order_is_no_staircase(seed):
    settings = {"gridded": 1, "repeating": 1, "continuous": 1, "blanked": 0, "channels": 4}
    _, channels = hops(make(Hopper, 1000, seed, dwell=50, **settings))
    assert channels[4:] == pytest.approx(channels[:-4], abs=1e-5)
    assert np.count_nonzero(np.diff(channels[:5]) > 0) == 2


def test_a_hopper_may_jump_in_phase_and_fall_silent():
    jumpy = make(Hopper, dwell=50, width=0.2, continuous=0, blanked=0)
    assert np.abs(frequency(jumpy)).max() > 0.3
    starts, lengths = runs(make(Hopper, dwell=200, blanked=1) == 0)
    assert np.diff(starts) == pytest.approx(200, abs=1)
    assert lengths.max() <= 0.2 * 200 + 1


def test_square_chips_have_a_sinc_spectrum_with_nothing_aliased():
    chip, carrier = 0.23, 0.2
    samples = make(PRN, 200_000, carrier=carrier, chip=chip, shaped=0, repeating=0, centred=0)
    frequencies, power = density(samples, 256)
    expected = np.sinc((frequencies - carrier) / chip) ** 2 / chip
    compared = (expected > 0.003 * expected.max()) & (np.abs(frequencies) < 0.48)
    assert 10 * np.log10(power / expected)[compared] == pytest.approx(0, abs=0.7)


def test_shaped_chips_are_binary_and_keep_within_their_roll_off():
    samples = make(PRN, 50_000, chip=0.2, shaped=1, roll_off=0.25, centred=0)
    frequencies, power = density(samples, 512)
    assert power[np.abs(frequencies) > 0.13].max() < 1e-4 * power.max()
    assert abs(np.mean(samples**2)) == pytest.approx(np.mean(np.abs(samples) ** 2), rel=1e-3)


def test_a_code_repeats_and_random_chips_do_not():
    settings = {"count": 65_532, "chip": 0.25, "code_lengths": (1023,), "centred": 0}
    assert correlation(make(PRN, repeating=1, **settings), 4 * 1023) > 0.9
    assert correlation(make(PRN, repeating=0, **settings), 4 * 1023) < 0.05


def test_a_centred_prn_squares_to_a_line_at_twice_its_offset():
    samples = make(PRN, 20_000, carrier=0.3, chip=0.1, centred=1, centre_offset=5e-4)
    assert np.abs(lines(samples**2)).min() == pytest.approx(1e-3, abs=5e-5)


@pytest.mark.parametrize("carrier", [-0.44, 0.0, 0.3])
def test_even_carriers_lie_on_one_grid(carrier):
    found = lines(make(Tone, 20_000, carrier=carrier, carriers=16, even=1))
    assert len(found) == 16
    assert np.ptp(np.diff(found)) <= 1.01 / 20_000


def test_few_carriers_are_likelier_than_many():
    settings = {"carriers": (1, 16), "few": 2, "even": 1}
    is_single = [np.ptp(abs(make(Tone, 64, seed, **settings))) < 1e-3 for seed in range(400)]
    assert np.mean(is_single) == pytest.approx(1 / sum(n**-2 for n in range(1, 17)), abs=0.07)


def test_a_centred_tone_turns_by_its_offset_alone():
    samples = make(Tone, carrier=0.3, carriers=1, drift=0.002, centred=1, centre_offset=1e-6)
    assert abs(frequency(samples.astype(complex)).mean()) == pytest.approx(1e-6, rel=0.01)


def test_a_window_of_a_slow_wide_sweep_is_never_empty():
    settings = {"period": (2e4, 3e6), "width": (2, 6), "roughness": 1, "in_band": True}
    for seed in range(30):
        samples = make(Sweep, seed=seed, carrier=0.4, **settings)
        assert np.abs(samples).max() > 0.3  # the ripple takes 5 dB at most, and the drift a few


@pytest.mark.slow
def test_a_long_sweep_has_one_slope_and_no_seams():
    samples = make(Sweep, 600_000, period=250_000, width=0.5, shapes=("triangle",))
    assert np.abs(samples) == pytest.approx(1, abs=0.01)
    steps = frequency(samples)
    assert np.abs(np.diff(steps)).max() < 2e-3
    assert np.abs(steps[250_000:] - steps[:-250_000]).max() < 2e-3
    assert np.ptp(steps) == pytest.approx(0.5, abs=2e-3)


def test_pulse_pairs_have_a_beacons_width_spacing_and_rate():
    rate = 4e6
    samples = make(Pulsed, 1_000_000, rate=rate, pairs=1, pair_spacing=12e-6 * rate)
    starts, lengths = runs(np.abs(samples) > 0.5)
    intervals = np.diff(starts)
    is_pair = intervals == np.bincount(intervals).argmax()
    assert np.median(lengths) / rate == pytest.approx(3.5e-6, abs=1.01 / rate)
    assert intervals[is_pair][0] / rate == pytest.approx(12e-6)
    pair_count = 2700 * len(samples) / rate
    assert len(starts) / 2 == pytest.approx(pair_count, abs=3 * pair_count**0.5)
    # The gaps of a Poisson process deviate by as much as their mean.
    assert intervals[~is_pair].std() == pytest.approx(intervals[~is_pair].mean(), rel=0.2)


@pytest.mark.parametrize(
    "settings",
    [{"pairs": 1}, {"sparse": 1}, {"period": 1e5, "duty": 1e-3}, {"keyed": 1, "duty": 0.02}],
)
def test_every_window_holds_a_pulse(settings):
    assert all(np.abs(make(Pulsed, seed=seed, **settings)).max() > 0.5 for seed in range(50))


def test_twinned_pulses_are_on_a_second_frequency_up_to_4_db_down():
    for seed in range(10):
        samples = make(Pulsed, 1 << 15, seed, twinned=1, period=1000, shortest=300)
        frequencies, power = density(samples, 256)
        is_first = np.abs(frequencies) < 0.015
        assert 0.38 < power[~is_first].sum() / power[is_first].sum() < 1.05


def test_sparse_pulses_keep_their_period():
    samples = make(Pulsed, 500_000, seed=2, sparse=1, sparse_period=20_000, sparse_length=40)
    starts, lengths = runs(samples != 0)
    assert np.diff(starts).mean() == pytest.approx(20_000, rel=0.2)
    assert set(lengths) == {40}


def test_ofdm_has_its_width_its_prefix_its_preamble_and_gaps():
    # At 52/128 of the rate, each of its own samples is two of ours.
    settings = {"width": 52 / 128, "order": 6, "prefix": 0.25, "symbols": 40, "gap": 1}
    samples = make(OFDM, 65_534, **settings)
    _, power = density(samples, 256)
    assert np.mean(power > power.max() / 4) == pytest.approx(52 / 128, abs=0.02)
    # Of a packet's 3,488 samples, 16 in each symbol repeat 64 later, as do 160 of the preamble.
    assert correlation(samples, 128) == pytest.approx((40 * 16 + 160) / 3488, abs=0.03)
    starts, lengths = runs(np.convolve(np.abs(samples), np.ones(8) / 8, "same") > 0.1)
    assert np.median(lengths) == pytest.approx(2 * 3488, rel=0.01)
    short_training = samples[starts[2] + 16 :][:224]
    assert correlation(short_training, 32) == pytest.approx(1 - 32 / 224, abs=0.03)


def test_fm_video_has_a_sync_pulse_on_every_line():
    samples = make(FMVideo, 50_000, line=64e-6, swing=0.5)
    assert np.abs(samples) == pytest.approx(1, abs=1e-5)
    video = frequency(samples) / 0.5 + 0.5
    starts, lengths = runs(video < 0.15)
    assert np.diff(starts[1:]) / RATE == pytest.approx(64e-6, abs=1.01 / RATE)
    assert lengths[1:-1] / RATE == pytest.approx(4.7e-6, abs=1.01 / RATE)
    assert 0.5 < video.max() < 1.001


def test_am_voice_is_a_carrier_with_a_voice_on_it():
    rate = 100e3
    envelope = np.abs(make(AMVoice, 100_000, rate=rate, depth=0.8, pitch=125))
    assert envelope.mean() == pytest.approx(1, abs=0.01)
    assert 0.6 < np.abs(envelope - 1).max() <= 0.801
    hertz, power = scipy.signal.welch(envelope, rate, nperseg=4096)
    assert power[(hertz > 250) & (hertz < 3600)].sum() > 0.95 * power.sum()
    pitch_lag = max(range(400, 1200, 4), key=lambda lag: correlation(envelope[:5000] - 1, lag))
    assert rate / pitch_lag == pytest.approx(125, rel=0.11)


def stand_ins(family, count=4096):
    return [make(StandIn, count, seed, families=(family,)) for seed in range(8)]


@pytest.mark.parametrize("family", attrs.fields(StandIn).families.default)
def test_only_the_angle_modulated_stand_ins_have_a_steady_envelope(family):
    for samples in stand_ins(family):
        assert (np.ptp(np.abs(samples)) < 1e-4) == (family in ("fm", "steps", "fsk"))


def test_am_stand_ins_keep_one_phase_and_qam_ones_fill_the_plane():
    def flatness(samples):
        return abs(np.mean(samples**2)) / np.mean(np.abs(samples) ** 2)

    assert min(map(flatness, stand_ins("am"))) > 0.999
    assert max(map(flatness, stand_ins("qam", 30_000))) < 0.2


def test_gated_noise_stops_and_echoed_noise_repeats():
    assert all(0 < np.mean(samples == 0) < 1 for samples in stand_ins("gated_noise"))
    for samples in stand_ins("echoed_noise", 30_000):
        by_lag = np.abs(np.fft.ifft(np.abs(np.fft.fft(samples)) ** 2))
        assert by_lag[16:1001].max() > 0.12 * by_lag[0]  # a / (1 + a²) is 0.147 to 0.5
