"""A quiet recording, whose spectrum and signals are normal."""

import os
from pathlib import Path

import attrs
import numpy as np
import pytest
import scipy.signal

import jamscope
from jamscope.model.site_signals import joined, new_signals
from jamscope.plugin import Baseline, Carrier

RATE = 1e6
WINDOW = 1024  # of the tiny model
AT_RATE = jamscope.ReadOptions(RATE)
TIMELINE = jamscope.Timeline(RATE, (-RATE / 2, RATE / 2))
NAMING = {"label": "narrowband", "nearest": "narrowband"}
LINK = jamscope.Signal(low_hz=100e3, high_hz=200e3, level_db=10, **NAMING)


@attrs.frozen
class Lines(jamscope.plugin.Detector):
    """Each bin that stands 20 dB over the median is a signal."""

    name = "lines"
    baselines: list = attrs.Factory(list)

    def detect(self, batch):
        self.baselines.append(batch.baseline)
        return [jamscope.Detection(list(self.lines(window)), 0.0) for window in batch.examples]

    def lines(self, window):
        power = np.abs(np.fft.fft(window.samples, norm="forward")) ** 2
        for line in np.flatnonzero(power > 100 * np.median(power)):
            hz = np.fft.fftfreq(WINDOW, 1 / RATE)[line]
            level_db = 10 * np.log10(power[line])
            yield jamscope.Signal(low_hz=hz - 500, high_hz=hz + 500, level_db=level_db)


def tone(hz, level_db, windows):
    time = np.arange(windows * WINDOW) / RATE
    return (10 ** (level_db / 20) * np.exp(2j * np.pi * hz * time)).astype(np.complex64)


def carriers(*pairs):
    lines = tuple(Carrier(*pair) for pair in pairs)
    band = {"low_hz": lines[0].hz - 1e3, "high_hz": lines[-1].hz + 1e3}
    return jamscope.Signal(carriers=lines, label="tone", nearest="tone", level_db=30, **band)


def new_beside(own, signal):
    signals = joined(own, RATE / WINDOW)
    baseline = Baseline(spectrum=np.ones(WINDOW), signals=signals, timeline=TIMELINE)
    return [part for _, part in new_signals([signal], baseline)]


@pytest.fixture(scope="module")
def model(tiny, config):
    return jamscope.load(tiny, config)


@pytest.fixture
def site(noise):
    """quiet.cf32 has the site's carrier. In x.cf32 a stronger one joins it for the second half."""
    (noise(32 * WINDOW) + tone(125e3, 15, 32)).tofile("quiet.cf32")
    samples = noise(32 * WINDOW, seed=1) + tone(125e3, 15, 32)
    samples[16 * WINDOW :] += tone(-250e3, 25, 16)
    samples.tofile("x.cf32")


def test_the_spectrum_is_welchs_and_its_mean_is_the_power(model, noise):
    samples = 3 * noise(64 * WINDOW) + tone(-200e3, 10, 64) + 5
    spectrum = model.with_baseline(samples, AT_RATE).baseline.spectrum
    _, expected = scipy.signal.welch(samples, nperseg=WINDOW, noverlap=0, return_onesided=False)
    np.testing.assert_allclose(spectrum, np.fft.fftshift(expected), rtol=1e-3)
    assert spectrum.mean() == pytest.approx(3**2 + 10, rel=0.02)


def test_a_long_baseline_is_sampled_from_end_to_end(model, noise, monkeypatch):
    monkeypatch.setattr("jamscope.io.baseline.MOST_WINDOWS", 20)
    samples = noise(200 * WINDOW)
    samples[100 * WINDOW :] *= 3
    spectrum = model.with_baseline(samples, AT_RATE).baseline.spectrum
    assert spectrum.mean() == pytest.approx((1 + 3**2) / 2, rel=0.05)


def test_a_weaker_signal_beside_the_sites_own_becomes_the_verdict(model, noise):
    detector = Lines()
    quiet = noise(16 * WINDOW) + tone(125e3, 25, 16)
    model = model.using(detector=detector).with_baseline(quiet, AT_RATE)
    samples = noise(2 * WINDOW, seed=1) + tone(125e3, 25, 2)
    samples[WINDOW:] += tone(-250e3, 5, 1)
    alone, beside = model.recognize(samples, RATE)
    assert (alone.label, alone.source, alone.signals) == ("clear", "baseline", ())
    assert (alone.level_db, alone.nearest, alone.activations) == (None, None, None)
    assert alone.floor_db == 0
    assert (beside.low_hz, beside.level_db) == (-250.5e3, pytest.approx(5, abs=0.5))
    assert len(beside.signals) == len(beside.activations) == 1
    assert detector.baselines[-1] is model.baseline


@pytest.mark.parametrize(
    ("changes", "is_new"),
    [
        ({"low_hz": 95e3, "high_hz": 255e3, "level_db": 14.5}, False),
        ({"label": "unknown"}, False),
        ({"level_db": 15.5}, True),
        ({"low_hz": 50e3}, True),
        ({"label": "sweep", "nearest": "sweep"}, True),
    ],
)
def test_the_sites_signal_has_its_band_its_name_and_up_to_twice_its_power(changes, is_new):
    own = [LINK, attrs.evolve(LINK, low_hz=150e3, high_hz=250e3, level_db=12)]
    assert bool(new_beside(own, attrs.evolve(LINK, **changes))) == is_new


def test_a_faint_and_wide_signal_of_the_site_lends_its_band_to_no_stronger_one():
    faint = attrs.evolve(LINK, low_hz=-400e3, level_db=-20)
    beside = attrs.evolve(LINK, low_hz=-300e3, high_hz=-200e3, level_db=5)
    assert new_beside([LINK, faint], beside) == [beside]


def test_a_carrier_between_the_sites_own_is_new_and_is_measured_alone():
    own = [carriers((-100e3, 25), (100e3, 25))]
    assert new_beside(own, carriers((100.5e3, 27))) == []
    assert new_beside(own, carriers((100e3, 29))) != []
    [new] = new_beside(own, carriers((-100e3, 25), (30e3, 6), (100e3, 25)))
    assert (new.low_hz, new.high_hz, new.level_db) == (29e3, 31e3, pytest.approx(6))


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_only_the_jammer_is_left_on_any_worker(run, tiny, site, jobs):
    line = f"recognize x.cf32 --rate 1M --model {tiny} --json --baseline quiet.cf32 --jobs {jobs}"
    rows = run(line).rows
    assert {(row["label"], row["source"]) for row in rows[:16]} == {("clear", "baseline")}
    assert all(row["low_hz"] < -250e3 < row["high_hz"] for row in rows[16:])


def test_a_baseline_that_does_not_fit_is_refused(run, refused, tiny, site, write):
    quiet = np.fromfile("quiet.cf32", np.complex64)
    quiet.tofile("gqrx_20250301_143000_1227600000_2000000_fc.raw")
    quiet.tofile("gqrx_20250301_143000_1227600000_1000000_fc.raw")
    quiet.real.tofile("real.rf32")
    np.rint(100 * quiet.view("f")).astype("<i2").tofile("counts.ci16")
    quiet[: 15 * WINDOW].tofile("short.cf32")
    os.mkfifo("radio")
    run("simulate pulses --out . --count 1")
    causes = {
        "gqrx_20250301_143000_1227600000_2000000_fc.raw": "2 MS/s",
        "gqrx_20250301_143000_1227600000_1000000_fc.raw": "1227.6 MHz",
        "real.rf32": "real samples",
        "counts.ci16": "ci16 samples",
        "short.cf32": "15 windows",
        "radio": "a stream",
        "pulses.csv": "IQ samples",
        "missing.cf32": "does not exist",
    }
    for file, cause in causes.items():
        line = f"recognize x.cf32 --rate 1M --centre 1575.42M --model {tiny} --baseline {file}"
        refused(line, "baseline", cause)


def test_no_output_replaces_the_baseline(run, refused, tiny, site):
    line = f"recognize quiet.cf32 --rate 1M --model {tiny}"
    run(f"{line} --annotate out")
    files = [Path("quiet.cf32"), Path("out/quiet.sigmf-meta")]
    before = [file.read_bytes() for file in files]
    refused(f"{line} --baseline out/quiet.sigmf-meta --annotate out --force", "is the baseline")
    for flag in ("--events", "--report"):
        refused(f"{line} --baseline quiet.cf32 {flag} quiet.cf32 --force", "not replaced")
    assert [file.read_bytes() for file in files] == before
