"""Periods, widths and slopes, against waveforms that are built from them."""

import numpy as np
import pytest
import scipy.signal

from jamscope.plugin import Batch, Carrier, Signal, Timing, Verdict, Window
from jamscope_plugins.inspectors.timing import TimingInspector, timing_of
from jamscope_plugins.timing.rhythm import Rhythm, measure, motion

RATE = 10e6
WINDOW = 4096
PERIOD_TOLERANCE = 0.02
SLOPE_TOLERANCE = 0.1
RISING_SHARE = {"up": 1, "down": 0, "triangle": 0.5}


def noisy(samples, level_db=10):
    """Noise of power 1, under a signal whose amplitude of 1 is at `level_db`."""
    noise = np.random.default_rng(0).standard_normal((len(samples), 2)) @ [1, 1j] / np.sqrt(2)
    return (10 ** (level_db / 20) * samples + noise).astype(np.complex64)


def carrier(cycles):
    """At these cycles a sample, and off while it is outside the band."""
    return np.exp(2j * np.pi * np.cumsum(cycles)) * (np.abs(cycles) < 0.5)


def sweep_cycles(samples, period, width, shape):
    phase = 2 * np.pi * (samples / period + 0.3)
    if shape == "sine":
        return width / 2 * np.sin(phase)
    return width / 2 * scipy.signal.sawtooth(phase, RISING_SHARE[shape])


def hop_cycles(samples, dwell):
    """Among 8 channels, so that one hop in 8 stays where it is."""
    hops = (samples / dwell + 0.3).astype(int)
    return np.random.default_rng(1).choice(np.linspace(-0.3, 0.3, 8), hops.max() + 1)[hops]


def in_band(label, width, middle=0.0, **fields):
    low, high = (middle - width / 2) * RATE, (middle + width / 2) * RATE
    return Signal(label=label, low_hz=low, high_hz=high, **fields)


def sightings_of(samples, signal, seen=lambda start: True):
    sightings = []
    for start in filter(seen, range(0, len(samples) - WINDOW + 1, WINDOW)):
        window = Window(samples[start : start + WINDOW], RATE, start)
        sightings.append((window.place.span, timing_of(window, signal)))
    return sightings


def traces_of(cycles_at, starts):
    """What windows at these `starts` show of a carrier, to within a bin of their spectrum."""
    samples = np.array(starts)[:, None] + (np.arange(16) + 0.5) * WINDOW / 16
    cycles = cycles_at(samples) + np.random.default_rng(2).normal(0, 1 / WINDOW, samples.shape)
    traces = np.where(np.abs(cycles) < 0.5, cycles * RATE, np.nan)
    return [
        (range(start, start + WINDOW), Timing(trace_hz=trace))
        for start, trace in zip(starts, traces, strict=True)
        if np.isfinite(trace).any()
    ]


def with_misses(count):
    """The starts of 4 in 5 of this many windows."""
    return WINDOW * np.flatnonzero(np.random.default_rng(3).random(count) < 0.8)


def pulse_sightings(centres, width, windows, is_gaussian=False):
    time = np.arange(windows * WINDOW)
    envelope = np.zeros(len(time))
    for centre in centres:
        near = slice(max(int(centre - 2 * width), 0), int(centre + 2 * width))
        offsets = 2 * np.abs(time[near] - centre) / width
        envelope[near] += 0.5 ** (offsets**2) if is_gaussian else offsets < 1
    samples = noisy(envelope * carrier(np.full(len(time), 0.1)), 15)
    signal = in_band("pulsed", 4 / width, middle=0.1)
    return sightings_of(samples, signal, lambda start: envelope[start:][:WINDOW].max() > 0.5)


@pytest.mark.parametrize("shape", ["up", "down", "triangle", "sine"])
@pytest.mark.parametrize("period", [90.4, 700, 2100, 4096, 9000])
@pytest.mark.parametrize("width", [0.4, 3])
def test_a_sweep_gives_its_period_and_slope(shape, period, width):
    samples = noisy(carrier(sweep_cycles(np.arange(10 * WINDOW), period, width, shape)))
    rhythm = measure("sweep", sightings_of(samples, in_band("sweep", min(width, 1))), RATE)
    assert rhythm.period_s == pytest.approx(period / RATE, rel=PERIOD_TOLERANCE)
    assert rhythm.width_s is None
    ramps_in_period = {"up": 1, "down": -1, "triangle": 2}
    if shape in ramps_in_period:
        slope = ramps_in_period[shape] * width / period * RATE**2
        assert rhythm.sweep_hz_per_s == pytest.approx(slope, rel=SLOPE_TOLERANCE)


@pytest.mark.parametrize("period", [16.5, 90, 99])
def test_a_weak_sweep_in_one_bit_gives_its_period(period):
    samples = noisy(carrier(sweep_cycles(np.arange(4 * WINDOW), period, 0.8, "up")), -2)
    signs = np.sign(samples.view(np.float32)).view(np.complex64)
    rhythm = measure("sweep", sightings_of(signs, in_band("sweep", 0.8)), RATE)
    assert rhythm.period_s == pytest.approx(period / RATE, rel=PERIOD_TOLERANCE)


@pytest.mark.parametrize("period_s", [20e-6, 2e-3])
def test_a_real_recording_of_scipys_chirp(period_s):
    time = np.arange(20 * WINDOW) / RATE
    values = scipy.signal.chirp(time % period_s, 4e6, period_s, 1e6)
    signal = Signal(label="sweep", low_hz=1e6, high_hz=4e6)
    sightings = []
    for start in range(0, len(values), 2 * WINDOW):
        window = Window.of_real(values[start : start + 2 * WINDOW], RATE, start=start)
        sightings.append((window.place.span, timing_of(window, signal)))
    rhythm = measure("sweep", sightings, RATE)
    assert rhythm.period_s == pytest.approx(period_s, rel=PERIOD_TOLERANCE)
    assert rhythm.sweep_hz_per_s == pytest.approx(-3e6 / period_s, rel=SLOPE_TOLERANCE)


@pytest.mark.parametrize("dwell", [7.3, 50, 170, 600, 4096])
def test_a_hopper_gives_its_dwell(dwell):
    samples = noisy(carrier(hop_cycles(np.arange(16 * WINDOW), dwell)))
    rhythm = measure("hopper", sightings_of(samples, in_band("hopper", 0.6)), RATE)
    assert rhythm == (pytest.approx(dwell / RATE, rel=PERIOD_TOLERANCE), None, None)


def test_hops_at_random_times_have_no_dwell():
    rng = np.random.default_rng(4)
    hops = np.cumsum(rng.random(16 * WINDOW) < 1 / 100)
    samples = noisy(carrier(rng.uniform(-0.3, 0.3, hops[-1] + 1)[hops]))
    assert measure("hopper", sightings_of(samples, in_band("hopper", 0.6)), RATE) == Rhythm()


def test_a_cycle_of_unequal_rests_has_no_dwell():
    cycle = np.repeat([-0.3, 0.1, -0.1, 0.3, 0.0, 0.2, -0.2], [23, 71, 38, 110, 52, 17, 86])
    samples = noisy(carrier(np.resize(cycle, 16 * WINDOW)))
    assert measure("hopper", sightings_of(samples, in_band("hopper", 0.6)), RATE) == Rhythm()


@pytest.mark.parametrize(("interval", "width"), [(41.5, 10), (4100, 1500), (25_000, 30)])
def test_regular_pulses_give_their_interval_and_width(interval, width):
    windows = 4 + int(8 * interval / WINDOW)
    centres = np.arange(2000.25, windows * WINDOW, interval)
    rhythm = measure("pulsed", pulse_sightings(centres, width, windows), RATE)
    assert rhythm.period_s == pytest.approx(interval / RATE, rel=PERIOD_TOLERANCE)
    assert rhythm.width_s == pytest.approx(width / RATE, rel=0.1)


@pytest.mark.parametrize("width", [12, 200, 1500])
def test_a_pulse_that_a_window_cuts_does_not_spoil_the_width(width):
    centres = WINDOW * np.array([1, 2, 2.5, 3, 4]) + 0.5
    rhythm = measure("pulsed", pulse_sightings(centres, width, 5), RATE)
    assert rhythm.width_s == pytest.approx(width / RATE, rel=0.1)


def test_pairs_at_random_times_have_a_width_and_no_period():
    firsts = np.cumsum(np.random.default_rng(5).exponential(RATE / 2700, 40))
    centres = np.concatenate([firsts, firsts + 12e-6 * RATE])
    sightings = pulse_sightings(centres, 3.5e-6 * RATE, 30, is_gaussian=True)
    assert measure("pulsed", sightings, RATE) == (None, pytest.approx(3.5e-6, rel=0.1), None)


@pytest.mark.parametrize("shape", ["up", "down", "triangle", "sine"])
@pytest.mark.parametrize(("period", "width"), [(50e3, 0.8), (3e6, 0.2), (500e3, 6)])
def test_a_slow_sweep_shows_over_many_windows(shape, period, width):
    starts = with_misses(min(int(20 * period / WINDOW), 4000))
    sightings = traces_of(lambda samples: sweep_cycles(samples, period, width, shape), starts)
    assert motion(sightings, RATE) == "sweep"
    rhythm = measure("sweep", sightings, RATE)
    assert rhythm.period_s == pytest.approx(period / RATE, rel=PERIOD_TOLERANCE)


def test_blocks_from_far_apart_times_and_an_overlapping_window():
    block = WINDOW * np.arange(100)
    starts = [*block, *(block + 10**9), *(block + 10**12), block[-1] + 10**12 + 1000]
    sightings = traces_of(lambda samples: sweep_cycles(samples, 70e3, 0.5, "up"), starts)
    rhythm = measure("sweep", sightings, RATE)
    assert rhythm.period_s == pytest.approx(70e3 / RATE, rel=PERIOD_TOLERANCE)


def test_one_ramp_has_a_slope_and_no_period():
    sightings = traces_of(lambda samples: samples * 1e-6, with_misses(100))
    slope = pytest.approx(1e-6 * RATE**2, rel=SLOPE_TOLERANCE)
    assert measure("sweep", sightings, RATE) == (None, None, slope)


@pytest.mark.parametrize("dwell", [10_000, 300_000])
def test_a_slow_hopper_shows_over_many_windows(dwell):
    starts = with_misses(30 * dwell // WINDOW)
    sightings = traces_of(lambda samples: hop_cycles(samples, dwell), starts)
    assert motion(sightings, RATE) == "hopper"
    rhythm = measure("hopper", sightings, RATE)
    assert rhythm.period_s == pytest.approx(dwell / RATE, rel=PERIOD_TOLERANCE)


@pytest.mark.parametrize(
    ("cycles_at", "spacing"),
    [
        (lambda samples: 0.002 * np.sqrt(2) * np.sin(samples / 20e3), 1),  # wanders
        (lambda samples: 0.01 * samples / RATE, 100),  # warms up
        (lambda samples: 0.2 * (samples > 1e6), 1),  # is retuned once
    ],
)
def test_a_tone_has_no_motion(cycles_at, spacing):
    assert motion(traces_of(cycles_at, spacing * with_misses(1000)), RATE) is None


def test_two_steady_carriers_are_no_hopper():
    time = np.arange(30 * WINDOW)
    samples = noisy(np.exp(0.7j * time) + np.exp(-0.7j * time), -5)
    carriers = (Carrier(-1.1e6, -5), Carrier(1.1e6, -5))
    assert motion(sightings_of(samples, in_band("tone", 0.23, carriers=carriers)), RATE) is None


def test_windows_that_disagree_give_nothing():
    periods = [1e-5, 3e-5] * 5
    sightings = [(range(WINDOW), Timing(period_s=period)) for period in periods]
    assert measure("sweep", sightings, RATE) == Rhythm()


@pytest.mark.parametrize("label", ["sweep", "hopper", "pulsed"])
def test_noise_has_no_rhythm(label):
    sightings = sightings_of(noisy(np.zeros(30 * WINDOW)), in_band(label, 0.5))
    assert measure(label, sightings, RATE) == Rhythm()
    assert motion(sightings, RATE) is None
    assert measure(label, [], RATE) == Rhythm()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("label", ["sweep", "hopper", "pulsed", "tone"])
@pytest.mark.parametrize("count", [16, 128, 1001])
def test_degenerate_windows_raise_nothing(label, count):
    time = np.arange(count)
    for values in (0 * time, 1 + 0 * time, time == 0, time == 9, (-1) ** time, noisy(0 * time)):
        for scale in (1e-30, 1, 1e30):
            window = Window((scale * values).astype(np.complex64), RATE)
            for signal in (Signal(label=label), in_band(label, 0, others=((1e6, 2e6),))):
                timing = timing_of(window, signal) or Timing()
                assert measure(label, [(window.place.span, timing)], RATE).period_s != 0


def test_the_inspector_times_each_signal_by_its_label():
    time = np.arange(WINDOW)
    samples = noisy(carrier(sweep_cycles(time, 200, 0.3, "up")) + carrier(0.4 + 0 * time))
    tone = in_band("tone", 0.001, middle=0.4)
    found = (in_band("sweep", 0.3), tone, in_band("prn", 0.1, middle=-0.4))
    jammed = Verdict(label="sweep", low_hz=-1.5e6, high_hz=1.5e6, found=found)
    batch = Batch([Window(samples, RATE)] * 2, backend=None)
    fields, of_clear = TimingInspector().inspect(batch, [jammed, Verdict(label="clear")])
    of_sweep, of_tone, of_prn = (signal.timing for signal in jammed.adding(fields).signals)
    assert of_sweep.period_s == pytest.approx(200 / RATE, rel=PERIOD_TOLERANCE)
    assert of_tone.trace_hz == pytest.approx(4e6, abs=RATE / WINDOW)
    assert of_prn is None
    assert of_clear == {}
