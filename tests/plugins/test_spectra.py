"""The STFT picture, and `presence`."""

from pathlib import Path

import attrs
import numpy as np
import pytest
import scipy.signal
from hypothesis import example, given
from hypothesis import strategies as st

import jamscope
from jamscope.plugin import Batch, SignalType, Window, phasor
from jamscope.workflows.simulate import run_plan
from jamscope_plugins.spectra.spectrogram import PowerSTFT

RATE = 400e6
SAMPLES = 240_000  # in a radar window at that rate


@pytest.fixture(scope="module")
def released():
    """The pipeline that 0.2 shipped as `radar`, which has `stft` and `presence`."""
    return jamscope.load(Path(__file__).parents[1] / "releases" / "radar_0_2").pipeline


@pytest.fixture(scope="module")
def picture(released, backend):
    """That pipeline's picture (64, 480) of some samples."""
    (stft,) = released.transforms

    def picture(samples, rate=RATE):
        features = stft.apply(Batch([Window(samples, rate)], backend))
        return backend.numpy(features)[0, 0].astype(float)

    return picture


@pytest.fixture(scope="module")
def presence(config, released, backend):
    """What a pipeline's `presence` finds in each window."""

    def detect(pipeline, windows):
        detector = (released if pipeline == "radar" else config.pipeline(pipeline)).detector
        detections = []
        for window in windows:
            detections += detector.detect(Batch([window], backend))
        return detections

    return detect


def count_clear(detections):
    return sum(not detection.signals for detection in detections)


def tone(frequency):
    """A unit tone as long as a radar window, at this share of the rate."""
    return phasor(np.arange(SAMPLES) * frequency)


@given(
    length=st.integers(8, 100),
    hop=st.integers(1, 100),
    padding=st.integers(0, 30),
    taper=st.sampled_from(["hann", "hamming"]),
)
@example(length=64, hop=12, padding=0, taper="hann")
@example(length=20, hop=3, padding=44, taper="hann")
@example(length=90, hop=90, padding=0, taper="hamming")
def test_the_kernel_agrees_with_scipy(backend, noise, length, hop, padding, taper):
    hop = min(hop, length)
    bins = length + padding
    signals = [noise(2000, seed) * 7 + 3 for seed in range(3)]
    windows = [Window(samples, 1.0) for samples in signals]
    ours = PowerSTFT(length, hop, bins, taper)(Batch(windows, backend))

    standardised = np.array([(samples - samples.mean()) / samples.std() for samples in signals])
    _, _, theirs = scipy.signal.spectrogram(
        standardised,
        window=taper,
        nperseg=length,
        noverlap=length - hop,
        nfft=bins,
        detrend=False,
        return_onesided=False,
    )
    their_square = np.fft.fftshift(np.mean(theirs**2, axis=2), axes=1)
    np.testing.assert_allclose(ours.power.tolist(), theirs, rtol=1e-3, atol=1e-4)
    np.testing.assert_allclose(ours.square, their_square, rtol=1e-3)
    np.testing.assert_allclose(ours.scale_db, 10 * np.log10(7**2), atol=0.3)


@pytest.mark.parametrize("frame", [64, 77], ids=["compiled", "on the backend"])
@pytest.mark.parametrize(
    ("dtype", "zero"), [("i1", 0), ("u1", 127.5), ("i2", 0), ("u2", 32767.5), ("i4", 0)]
)
def test_integers_give_the_cells_of_the_numbers_that_they_stand_for(
    backend, noise, frame, dtype, zero
):
    samples = noise(4096) * 20 + 9
    iq = samples.view(np.float32).reshape(-1, 2)
    stored = np.rint(iq + zero).astype(dtype)
    numbers = (stored - zero) @ [1, 1j]

    kernel = PowerSTFT(frame, frame, frame)
    of_stored = kernel(Batch([Window(stored, 1.0)], backend))
    of_numbers = kernel(Batch([Window(numbers, 1.0)], backend))
    np.testing.assert_allclose(
        of_stored.power.tolist(), of_numbers.power.tolist(), rtol=1e-2, atol=1e-4
    )
    assert of_stored.dc == pytest.approx(9**2 / 20**2, rel=0.15)


def test_the_floor_is_the_noise_even_under_a_strong_signal(backend, noise):
    window = Window(noise(SAMPLES) + 10 * tone(0.2), 1.0)
    spectrogram = PowerSTFT(500, 500, 500)(Batch([window], backend))
    assert spectrogram.floor == pytest.approx(1 / 101, rel=0.1)


@pytest.mark.parametrize("rate", [80e6, 122.88e6, 400e6])
def test_the_picture_is_in_hertz_and_seconds(picture, noise, rate):
    time = np.arange(round(600e-6 * rate)) / rate
    slope = 20e6 / 600e-6  # 25 rows of 0.8 MHz, around the middle one
    chirp = 10 * phasor(5e6 * time + slope / 2 * time**2)
    ridge = picture(noise(len(time)) + chirp, rate).argmax(axis=0)
    line = np.polyfit(np.arange(480), ridge, 1)
    assert np.polyval(line, [0, 480]) == pytest.approx([19.5, 44.5], abs=1.1)


@pytest.mark.parametrize("kind", ["noise_am", "rgpo", "ci"])
def test_the_picture_does_not_depend_on_gain_tuning_or_rate(picture, examples, kind):
    (window,) = examples("paper", kind, 1, jnr_db=(5, 5))
    plain = picture(window.samples)
    for gain in (1e-20, 1e20):
        np.testing.assert_allclose(picture(window.samples * gain), plain, atol=2e-3)

    retuned = window.samples * tone(-0.25)
    np.testing.assert_allclose(picture(retuned), plain, atol=0.02)

    slower = picture(scipy.signal.resample(retuned, SAMPLES // 4), RATE / 4)
    correlations = []
    for rows in (-1, 0, 1):
        shifted = np.roll(slower, rows, axis=0)
        correlations.append(np.corrcoef(shifted.ravel(), plain.ravel())[0, 1])
    assert max(correlations) > 0.98


def test_a_spur_and_a_dc_offset_leave_the_picture(picture, examples):
    (window,) = examples("paper", "rgpo", 1, jnr_db=(0, 0), carrier=(10e6, 10e6))
    spoilt = window.samples + 3 + 0.3 * tone(27e6 / RATE)
    clean_rows = picture(window.samples).mean(axis=1)
    spoilt_rows = picture(spoilt).mean(axis=1)
    np.testing.assert_allclose(spoilt_rows, clean_rows, atol=0.02)


def test_a_carrier_at_dc_stays_in_the_picture(picture, examples):
    (window,) = examples("paper", "noise_am", 1, jnr_db=(5, 5), carrier=(0, 0))
    middle_rows = picture(window.samples)[31:34].mean(axis=1)
    assert middle_rows.max() > 0.8


@pytest.mark.slow
def test_noise_alone_is_clear(presence, examples, released):
    assert count_clear(presence("radar", examples("paper", "clear", 40))) == 40
    through_receiver = run_plan(released.scenario.plan("export", [SignalType("clear", ())], 1, 100))
    assert count_clear(presence("radar", through_receiver)) >= 98
    assert count_clear(presence("gnss", examples("gnss", "clear", 1000))) >= 999


def test_no_radar_jamming_at_0_db_is_clear(presence, released):
    scenario = attrs.evolve(released.scenario, jnr_db=(0, 0))
    windows = run_plan(scenario.plan("export", released.known + released.unknown, 1, 5))
    assert count_clear(presence("radar", windows)) == 0


@pytest.mark.parametrize("width", [1, 2, 4])
def test_a_fast_sweep_that_fills_the_band_is_not_clear(presence, noise, width):
    phase = (np.arange(4096) / 23.3) % 1
    frequency = width * (phase - 0.5)
    in_band = np.abs(frequency) <= 0.5
    sweep = 2 * phasor(np.cumsum(frequency)) * in_band
    windows = [Window(noise(4096, seed) + sweep, 2.4e6) for seed in range(10)]
    assert count_clear(presence("gnss", windows)) == 0


def test_the_band_and_the_level_are_the_signals(presence, config):
    paper = config.pipeline("paper")
    (rf_noise,) = (signal for signal in paper.known if signal.name == "rf_noise")
    (generator,) = rf_noise.parts
    ten_mhz_wide = attrs.evolve(generator, width=(10e6, 10e6))
    signal = attrs.evolve(rf_noise, parts=(ten_mhz_wide,))
    scenario = attrs.evolve(paper.scenario, carrier=(-90e6, -90e6), jnr_db=(7, 7))
    (make,) = scenario.plan("export", [signal], 0, 1)

    (detection,) = presence("radar", make())
    (found,) = detection.signals
    assert found.low_hz == pytest.approx(-95e6, abs=1.7e6)
    assert found.high_hz == pytest.approx(-85e6, abs=1.7e6)
    assert found.level_db == pytest.approx(7, abs=0.5)
