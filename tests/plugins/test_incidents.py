"""Each incident's true events against its samples."""

import attrs
import numpy as np
import pytest
import scipy.signal
import sigmf

from jamscope.plugin import JamscopeError
from jamscope_plugins.generators import Hopper, Pulsed
from jamscope_plugins.scenarios.incidents import scenes
from jamscope_plugins.scenarios.receivers.front_end import IDEAL, FrontEnd

RATE = 2.4e6
SECONDS = 0.05


def samples_of(incident):
    return incident.recording().read(0, len(incident.values))


def power(samples):
    return np.mean(np.abs(samples) ** 2)


def level_db(samples, noise):
    return 10 * np.log10(power(samples) / power(noise) - 1)


def power_between(samples, rate, low_hz, high_hz):
    is_real = not np.iscomplexobj(samples)
    hertz, density = scipy.signal.welch(samples, rate, nperseg=2048, return_onesided=is_real)
    bin_hz = rate / 2048
    return density[(hertz > low_hz - 2 * bin_hz) & (hertz < high_hz + 2 * bin_hz)].sum() * bin_hz


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("together", [False, True])
def test_two_jammers_are_where_when_and_as_strong_as_their_events_say(seed, together):
    front_end = attrs.evolve(IDEAL, humped=1, real=seed % 2)
    incident = scenes.two_jammers(seed, RATE, SECONDS, front_end, together=together)
    first, second = incident.events
    assert (first.end > second.start) == together
    assert first.high_hz < second.low_hz or second.high_hz < first.low_hz
    samples = samples_of(incident)
    noise = samples[: first.start]
    assert power(samples[second.end :]) == pytest.approx(power(noise), rel=0.1)
    for event in incident.events:
        during = power_between(samples[event.start : event.end], incident.rate, *event.band())
        before = power_between(noise, incident.rate, *event.band())
        measured_db = 10 * np.log10((during - before) / power(noise))
        assert measured_db == pytest.approx(event.level_db, abs=0.4)


def test_a_passing_cars_level_follows_the_inverse_square_of_its_range():
    incident = scenes.passing_car(0, RATE, 0.2, IDEAL)
    (event,) = incident.events
    samples = samples_of(incident)
    nearest_range = event.length / 200  # 40 dB down at each end is a hundred times as far
    for along_road, expected_db in [(0, 30), (1, 27), (-3, 20), (10, 10)]:
        middle = round(event.peak + along_road * nearest_range)
        measured_db = level_db(samples[middle - 200 : middle + 200], samples[: event.start])
        assert measured_db == pytest.approx(expected_db, abs=0.4)


def test_a_parked_chirp_is_under_the_noise():
    incident = scenes.parked_chirp(0, RATE, SECONDS, IDEAL)
    (event,) = incident.events
    samples = samples_of(incident)
    measured_db = level_db(samples[event.start : event.end], samples[: event.start])
    assert measured_db == pytest.approx(-2, abs=0.3)


@pytest.mark.parametrize(("same", "ratio"), [(True, 1), (False, 1.1)])
def test_two_chirps_have_the_periods_and_slopes_of_their_events(same, ratio):
    incident = scenes.two_chirps(1, RATE, SECONDS, IDEAL, same=same)
    first, second = incident.events
    assert second.period_s / first.period_s == pytest.approx(ratio)
    for event in incident.events:
        chirp = samples_of(incident)[event.start : event.end]
        turns = chirp[1:] * chirp[:-1].conj()
        spectrum = np.abs(np.fft.fft(turns - turns.mean(), 1 << 18))
        fundamental_hz = abs(np.fft.fftfreq(1 << 18, 1 / RATE)[spectrum.argmax()])
        assert 1 / fundamental_hz == pytest.approx(event.period_s, rel=0.005)
        slope = np.angle(np.vdot(turns[:-8], turns[8:])) / (2 * np.pi * 8) * RATE**2
        assert slope == pytest.approx(event.sweep_hz_per_s, rel=0.1)


def test_automatic_gain_lowers_the_floor_under_a_carrier():
    incident = scenes.carrier_under_agc(0, RATE, SECONDS, FrontEnd(time_constant=(1e-4, 1e-4)))
    (event,) = incident.events
    samples = samples_of(incident)
    assert incident.tuner.time_constant == pytest.approx(1e-4)
    assert power(samples[event.start + 5000 : event.end]) < 2 * power(samples[: event.start])


@pytest.mark.parametrize("seed", range(3))
def test_a_spur_and_a_chirp_get_the_bits_that_they_need(seed):
    incident = scenes.spur_and_chirp(seed, RATE, SECONDS, FrontEnd(bits=(2,), automatic=0))
    spur, chirp = incident.events
    assert (spur.label, spur.length, chirp.label) == ("tone", len(incident.values), "sweep")
    assert 3 < np.abs(incident.values.astype(int)).max() < 127


def test_the_baseline_holds_the_sites_signal_and_no_jammer():
    incident = scenes.site_signal(0, RATE, SECONDS, IDEAL)
    (jammer,) = incident.events
    samples, normal = samples_of(incident), samples_of(incident.baseline)
    _, density = scipy.signal.welch(normal, nperseg=240, return_onesided=False, detrend=False)
    assert np.mean(density > density.max() / 2) * RATE == pytest.approx(1e6, rel=0.05)
    assert power(samples[: jammer.start]) == pytest.approx(power(normal), rel=0.05)
    during = power_between(samples[jammer.start : jammer.end], RATE, *jammer.band())
    assert during > 10 * power_between(normal, RATE, *jammer.band())
    assert not incident.baseline.events


@pytest.mark.parametrize("seed", range(3))
def test_the_floor_rises_by_6_db_or_more_whatever_the_receiver(seed):
    incident = scenes.raised_floor(seed, RATE, SECONDS)
    (event,) = incident.events
    samples = samples_of(incident)
    assert event.label == "noise_floor"
    assert samples[event.start : event.end].var() > 4 * samples[: event.start].var()


def test_one_jammer_has_its_length_and_its_timing():
    def event_of(generator):
        settings = {"generator": generator, "level_db": 20, "lasting": 0.01}
        return scenes.one_jammer(0, 10e6, 0.02, IDEAL, **settings).events[0]

    hopper = event_of(Hopper(dwell=(500, 500)))
    assert (hopper.start, hopper.end, hopper.period_s) == (50_000, 150_000, pytest.approx(50e-6))
    pairs = event_of(Pulsed(pairs=1))
    assert (pairs.period_s, pairs.width_s) == (None, pytest.approx(3.5e-6, abs=1.01e-7))


@pytest.mark.parametrize("real", [0, 1])
@pytest.mark.parametrize("bits", [2, 16])
def test_the_sigmf_library_reads_an_incident_back(tmp_path, real, bits):
    incident = scenes.parked_chirp(0, RATE, 0.005, FrontEnd(real=real, bits=(bits,)))
    file = sigmf.fromfile(incident.write(tmp_path / "visit"), autoscale=False)
    file.validate()
    assert np.array_equal(file.read_samples(), samples_of(incident))
    assert file.get_global_field("core:sample_rate") == RATE * (1 + real)
    assert [note["core:label"] for note in file.get_annotations()] == ["sweep"]
    with pytest.raises(JamscopeError, match="exists"):
        incident.write(tmp_path / "visit.sigmf-meta")


def test_a_seed_decides_the_incident_and_impossible_ones_are_refused():
    first, again, other = (scenes.quiet(seed, RATE, 0.001).values for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    with pytest.raises(JamscopeError, match="check the rate"):
        scenes.quiet(0, 2.4)
    with pytest.raises(JamscopeError, match="higher rate"):
        scenes.site_signal(0, 1e6, SECONDS)
    with pytest.raises(JamscopeError, match="lasting"):
        scenes.one_jammer(0, RATE, SECONDS, generator=Hopper(), level_db=10, lasting=1)
