"""Short windows, and the margins around a window."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamscope.plugin import IQRecording, JamscopeError, Notice, Signal, Windowing

RATE = 1e6
WINDOWING = Windowing(1000 / RATE, shortest=300, margin=200 / RATE)


def surroundings(windows):
    return [(window.surroundings or window).place.span for window in windows]


def test_margins_hold_the_samples_beside_the_window(noise):
    samples = noise(2500)
    windows = list(WINDOWING.cut(IQRecording.of(samples, RATE)))
    assert surroundings(windows) == [range(1200), range(800, 2200), range(1300, 2500)]
    for window in windows:
        own = window.surroundings.samples[window.lead :][: len(window)]
        assert np.array_equal(own, samples[window.start : window.start + 1000])


def test_a_margin_stops_at_a_retune_at_a_gap_and_at_the_end_of_a_labelled_span(noise):
    samples = noise(4000)

    def read(start, count):
        return samples[start : start + count]

    retuned = IQRecording("retuned", RATE, [range(2000), range(2000, 4000)], read)
    assert surroundings(WINDOWING.cut(retuned))[1:3] == [range(800, 2000), range(2000, 3200)]
    assert surroundings(WINDOWING.cut(retuned, range(500, 1600)))[0] == range(500, 1600)
    samples[1100:1150] = np.nan
    assert surroundings(WINDOWING.cut(retuned))[0] == range(1000)


def test_fewer_samples_than_a_window_are_one_window_down_to_the_shortest(noise):
    [window] = WINDOWING.cut(IQRecording.of(noise(301), RATE))
    assert window.place.span == range(301)
    with pytest.raises(JamscopeError, match="at least 300"):
        WINDOWING.check(IQRecording.of(noise(299), RATE))


def test_a_window_is_saved_with_the_whole_of_a_pulse_that_its_edge_cuts(noise):
    samples = noise(3000)
    _, window, _ = WINDOWING.cut(IQRecording.of(samples, RATE))
    assert window.standalone(Signal(span=range(100, 200))) is window
    moved = window.standalone(Signal(span=range(950, 1100)))
    assert moved.place.span == range(1200, 2200)
    assert np.array_equal(moved.samples, samples[1200:2200])


@given(seed=st.integers(0, 1000), dtype=st.sampled_from([np.int16, np.float32]))
def test_windows_read_in_blocks_are_those_read_one_by_one(seed, dtype):
    rng = np.random.default_rng(seed)
    iq = (1000 * rng.standard_normal((6000, 2))).astype(dtype)
    start = rng.integers(len(iq))
    iq[start : start + rng.integers(200)] = 0 if dtype == np.int16 else rng.choice([0, np.nan])
    samples = iq if dtype == np.int16 else iq.view(np.complex64)[:, 0]
    reader = WINDOWING.windows_of(IQRecording.of(samples, RATE)).reader()
    spans = [range(first, first + 1000) for first in range(0, len(iq), 1000)]
    one_by_one = [item for span in spans for item in reader.run([span])]
    for together, alone in zip(reader.run(spans), one_by_one, strict=True):
        if isinstance(alone, Notice):
            assert together == alone
        else:
            assert surroundings([together]) == surroundings([alone])
            assert np.array_equal(together.samples, alone.samples)


@given(capture_windows=st.integers(1, 12), count=st.integers(2, 30))
def test_a_baseline_is_measured_all_through_its_captures(capture_windows, count):
    samples = np.random.default_rng(0).standard_normal(2 * 120_000, np.float32).view(np.complex64)
    whole = range(len(samples))
    length = 1000 * capture_windows
    captures = [whole[first : first + length] for first in whole[::length]]
    recording = IQRecording("quiet", RATE, captures, lambda first, n: samples[first : first + n])
    starts = [window.start for window in WINDOWING.windows_of(recording).spread(count)]
    step = 1000 * math.ceil(120 / count)
    assert starts == list(whole[::step])
