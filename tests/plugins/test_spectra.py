"""The STFT picture, and `presence`."""

import attrs
import numpy as np
import pytest
import scipy.signal
from hypothesis import example, given
from hypothesis import strategies as st

from jamscope.plugin import Batch, Verdict, Window, phasor
from jamscope_plugins.spectra.spectrogram import PowerSTFT


@pytest.fixture(scope="module")
def picture(config, backend):
    (stft,) = config.pipeline("radar").transforms
    return lambda samples, rate: backend.numpy(stft.apply(Batch([Window(samples, rate)], backend)))[0, 0].astype(float)


@pytest.fixture(scope="module")
def presence(config, backend):
    def inspect(pipeline, windows):
        (inspector,) = config.pipeline(pipeline).before
        return [inspector.inspect(Batch([window], backend), [Verdict()])[0] for window in windows]

    return inspect


def clear(found):
    return sum(each.get("label") == "clear" for each in found)


@given(st.integers(8, 100), st.integers(1, 100), st.integers(0, 30), st.sampled_from(["hann", "hamming"]))
@example(64, 12, 0, "hann")
@example(20, 3, 44, "hann")
@example(90, 90, 0, "hamming")
def test_the_kernel_agrees_with_scipy(backend, noise, length, hop, padding, taper):
    windows, hop = [Window(noise(2000, seed) * 7 + 3, 1.0) for seed in range(3)], min(hop, length)
    ours = PowerSTFT(length, hop, length + padding, taper)(Batch(windows, backend))
    x = np.array([(each.samples - each.samples.mean()) / each.samples.std() for each in windows])
    theirs = scipy.signal.spectrogram(x, 1, taper, length, length - hop, length + padding, False, False)[2]
    np.testing.assert_allclose(ours.power.tolist(), theirs, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(ours.square, np.fft.fftshift(np.mean(theirs**2, axis=2), 1), rtol=1e-3)
    np.testing.assert_allclose(ours.scale_db, 10 * np.log10(49), atol=0.3)


@pytest.mark.parametrize("frame", [64, 77], ids=["compiled", "on the backend"])
@pytest.mark.parametrize(("rail", "zero"), [("i1", 0), ("u1", 127.5), ("i2", 0), ("u2", 32767.5), ("i4", 0)])
def test_integers_give_the_cells_of_the_numbers_that_they_stand_for(backend, noise, frame, rail, zero):
    stored = np.rint((noise(4096) * 20 + 9).view("f").reshape(-1, 2) + zero).astype(rail)
    numbers = (stored - zero) @ [1, 1j]
    ours, theirs = (PowerSTFT(frame, frame, frame)(Batch([Window(each, 1.0)], backend)) for each in (stored, numbers))
    np.testing.assert_allclose(ours.power.tolist(), theirs.power.tolist(), rtol=1e-2, atol=1e-4)
    assert ours.dc == pytest.approx(81 / 400, rel=0.15)


def test_the_floor_is_the_noise_even_under_a_strong_signal(backend, noise):
    samples = noise(240_000) + 10 * phasor(np.arange(240_000) * 0.2)
    assert PowerSTFT(500, 500, 500)(Batch([Window(samples, 1.0)], backend)).floor == pytest.approx(1 / 101, rel=0.1)


def test_the_picture_is_in_hertz_and_seconds(picture, noise):
    for rate in (80e6, 122.88e6, 400e6):
        time = np.arange(round(600e-6 * rate)) / rate
        ridge = picture(noise(len(time)) + 10 * phasor(5e6 * time + 20e6 / 600e-6 / 2 * time**2), rate).argmax(axis=0)
        assert np.polyval(np.polyfit(np.arange(480), ridge, 1), [0, 480]) == pytest.approx([19.5, 44.5], abs=1.1)


@pytest.mark.parametrize("kind", ["noise_am", "rgpo", "ci"])
def test_the_picture_does_not_depend_on_gain_tuning_or_rate(picture, examples, kind):
    samples = examples("paper", kind, 1, jnr_db=(5, 5))[0].samples
    plain, shifted = picture(samples, 400e6), samples * phasor(np.arange(240_000) * -0.25)
    for gain in (1e-20, 1e20):
        np.testing.assert_allclose(picture(samples * gain, 400e6), plain, atol=2e-3)
    np.testing.assert_allclose(picture(shifted, 400e6), plain, atol=0.02)
    slower = picture(scipy.signal.resample(shifted, 60_000), 100e6)
    assert max(np.corrcoef(np.roll(slower, step, 0).ravel(), plain.ravel())[0, 1] for step in (-1, 0, 1)) > 0.98


def test_a_spur_and_a_dc_offset_leave_the_picture_but_a_carrier_at_dc_stays(picture, examples):
    samples = examples("paper", "rgpo", 1, jnr_db=(0, 0), carrier=(10e6, 10e6))[0].samples
    spoilt = samples + 3 + 0.3 * phasor(np.arange(240_000) * (27e6 / 400e6))
    np.testing.assert_allclose(picture(spoilt, 400e6).mean(axis=1), picture(samples, 400e6).mean(axis=1), atol=0.02)
    tuned = examples("paper", "noise_am", 1, jnr_db=(5, 5), carrier=(0, 0))[0].samples
    assert picture(tuned, 400e6)[31:34].mean(axis=1).max() > 0.8


def test_noise_alone_is_clear(presence, examples):
    assert clear(presence("radar", examples("paper", "clear", 40))) == 40
    assert clear(presence("radar", examples("radar", "clear", 100))) >= 98
    assert clear(presence("gnss", examples("gnss", "clear", 1000))) >= 999


def test_no_radar_jamming_at_0_db_is_clear(presence, examples, config):
    radar = config.pipeline("radar")
    names = " ".join(each.name for each in radar.known + radar.unknown)
    assert clear(presence("radar", examples("radar", names, 5, jnr_db=(0, 0)))) == 0


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_fast_sweep_that_fills_the_band_is_not_clear(presence, noise, width):
    frequency = width * ((np.arange(4096) / 23.3) % 1 - 0.5)
    sweep = 2 * phasor(np.cumsum(frequency)) * (np.abs(frequency) <= 0.5)
    assert clear(presence("gnss", [Window(noise(4096, seed) + sweep, 2.4e6) for seed in range(10)])) == 0


def test_the_band_and_the_level_are_the_signals(presence, config):
    paper = config.pipeline("paper")
    (generator,) = paper.known[2].parts
    signal = attrs.evolve(paper.known[2], parts=(attrs.evolve(generator, width=(10e6, 10e6)),))
    scenario = attrs.evolve(paper.scenario, carrier=(-90e6, -90e6), jnr_db=(7, 7))
    (found,) = presence("radar", scenario.plan("export", [signal], 0, 1)[0]())
    assert (found["low_hz"], found["high_hz"]) == pytest.approx((-95e6, -85e6), abs=1.7e6)
    assert found["level_db"] == pytest.approx(7, abs=0.5)
