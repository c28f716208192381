"""The scenario `radars`, and the generators at a radar's own scale."""

import attrs
import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from jamscope.plugin import Radar, Scene
from jamscope_plugins.generators.echo import Echo
from jamscope_plugins.generators.isrj import ISRJ
from jamscope_plugins.generators.noise_fm import NoiseFM
from jamscope_plugins.generators.radar_stand_in import PULSED, STEADY, RadarStandIn
from jamscope_plugins.generators.rf_noise import RFNoise
from jamscope_plugins.scenarios.radars.looks import AnyRadar
from jamscope_plugins.scenarios.radars.pull_offs import engagement

SEEDS = st.integers(0, 2**32)


def scene_of(scale=1.0, samples=6000):
    """A pulse of 1,000 samples, with a time-bandwidth product of 200, for any `scale` of time."""
    rate = 50e6 / scale
    radar = Radar(20e-6 * scale, 10e6 / scale, np.array([100.25 / rate]))
    return Scene(rate, np.arange(samples) / rate, 0.0, radar)


@given(SEEDS)
def test_a_radar_keeps_within_its_ranges_and_one_pulse_is_whole(seed):
    look = AnyRadar().train(np.random.default_rng(seed))
    radar = look.radar
    assert 100 <= radar.width * radar.bandwidth <= 2000
    assert radar.bandwidth <= 1.001 * look.rate / 2
    assert np.diff(radar.starts).min(initial=1) >= 3.999 * radar.width
    ends = radar.starts + radar.width
    assert ((radar.starts >= -1e-12) & (ends <= look.length / look.rate)).any()


def test_ranges_that_hold_no_radar_are_refused():
    with pytest.raises(ValueError, match="no chirp"):
        AnyRadar(rate=(2e6, 3e6))


@pytest.mark.parametrize(
    ("settings", "command", "cause"),
    [
        ("radar = { bandwidth = [2e6, 2.5e6] }", "simulate radar --types rgpo", "up to 3.75e-05 s"),
        (
            "radar = { bandwidth = [5e7, 8e7] }, export_rate = [1e7, 9e7]",
            "simulate radar",
            "raise its",
        ),
    ],
)
def test_ranges_that_hold_no_radar_for_one_job_get_a_message(
    refused, write, settings, command, cause
):
    write("engine.toml", f'[pipelines.radar]\nscenario = {{ use = "radars", {settings} }}')
    refused(f"{command} --out made", "no chirp", cause)


@pytest.mark.parametrize("name", ["smsp", "ci", "isrj", "echo", "rf_noise", "noise_am", "comb"])
def test_a_scaled_type_is_the_same_waveform_for_a_radar_four_times_as_slow(name, config):
    [signal] = config.types([name], config.pipeline("radar"))
    generator = attrs.evolve(signal.parts[0], formations=0) if name == "echo" else signal.parts[0]
    fast, slow = (generator.generate(scene_of(scale), np.random.default_rng(1)) for scale in (1, 4))
    assert np.abs(fast - slow).max() < 1e-3 * np.abs(fast).max()


@pytest.mark.parametrize(("slices", "resends"), [(2, 1), (5, 4), (10, 3)])
def test_isrj_is_silent_while_it_samples(slices, resends):
    isrj = ISRJ(echo=False, lag=(0, 0), slices=(slices, slices), resends=(resends, resends))
    is_on = isrj.generate(scene_of(), np.random.default_rng(0)) != 0
    assert np.count_nonzero(np.diff(is_on.astype(int)) == 1) == slices
    assert is_on.sum() == pytest.approx(1000 * resends / (resends + 1), abs=slices)


def test_fm_with_a_small_swing_keeps_its_envelope_and_the_carrier_that_its_phase_leaves():
    generator = NoiseFM(scaled=True, width=(1, 1), small_swing=1)
    scene = scene_of(samples=50_000)
    waveforms = [generator.generate(scene, np.random.default_rng(seed)) for seed in range(20)]
    assert np.abs(np.abs(waveforms) - 1).max() < 1e-5
    variances = np.unwrap(np.angle(waveforms)).var(axis=1)
    stays = variances < 1.6**2  # in the others the phase wanders, and the line is broad
    assert stays.sum() >= 5
    carriers = np.abs(np.mean(waveforms, axis=1)) ** 2
    assert carriers[stays] == pytest.approx(np.exp(-variances[stays]), abs=0.02)


@given(SEEDS)
def test_barrage_noise_leaves_a_fifth_of_the_rate_at_least(seed):
    generator = RFNoise(scaled=True, width=(1, 1), order=(1.5, 32), barrage=1)
    waveform = generator.generate(scene_of(samples=60_000), np.random.default_rng(seed))
    _, spectrum = scipy.signal.welch(waveform, detrend=False, return_onesided=False)
    assert np.mean(spectrum > spectrum[:8].mean() / 2) < 0.82


def test_a_formation_has_as_many_compressed_peaks_as_targets():
    scene = scene_of()
    echo = Echo(formations=1, targets=(3, 3), spacing=(0.2, 0.5), level_db=(-3, 0))
    waveform = echo.generate(scene, np.random.default_rng(0))
    compressed = np.abs(scipy.signal.correlate(waveform, scene.echo()))
    peaks, _ = scipy.signal.find_peaks(compressed, height=compressed.max() / 2)
    assert len(peaks) == 3


@pytest.mark.parametrize("family", [*STEADY, *PULSED])
def test_a_stand_in_is_steady_or_the_same_in_each_pulse(family):
    scene = scene_of()
    scene = attrs.evolve(scene, radar=attrs.evolve(scene.radar, starts=np.array([1e-8, 60.01e-6])))
    first, second = RadarStandIn((family,)).generate(scene, np.random.default_rng(2)).reshape(2, -1)
    if family in PULSED:
        assert np.mean(np.abs(first - second) < 1e-2) > 0.99
        assert not first[2000:].any()
    else:
        assert first[2000:].any()


def test_the_jnr_is_within_the_radars_own_band(examples):
    radar = AnyRadar(rate=(100e6, 100e6), width=(50e-6, 50e-6), bandwidth=(10e6, 10e6))
    changes = {"radar": radar, "export_rate": None, "ideal": 1, "with_echo": 0, "single": 1}
    for window in examples("radar", "smsp", 5, jnr_db=(20, 20), **changes):
        energy = np.sum(np.abs(window.samples) ** 2) - len(window)  # the noise has unit power
        assert energy / 5000 == pytest.approx(100 * 10e6 / 100e6, rel=0.05)


def test_both_directions_are_simulated(examples):
    windows = examples("radar", "echo", 20, jnr_db=(40, 40), single=1, ideal=1)
    turns = [window.samples[1:] * window.samples[:-1].conj() for window in windows]
    rising = sum(np.angle(np.vdot(turn[:-20], turn[20:])) > 0 for turn in turns)
    assert 4 <= rising <= 16


def test_a_long_recording_does_not_depend_on_how_it_is_read():
    scene = engagement("vgpo", seed=1)
    whole = scene.read(10_000_000, 60_000)
    parts = [scene.read(10_000_000, 25_001), scene.read(10_025_001, 34_999)]
    assert np.allclose(np.concatenate(parts), whole)
