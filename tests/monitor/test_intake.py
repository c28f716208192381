"""The ring, the clock and the pace, with times that the tests give."""

import hypothesis.strategies as st
import numpy as np
import pytest
from hypothesis import given

from jamscope.io.live.clock import TOLERANCE_S, StreamClock
from jamscope.io.live.pace import FASTEST_RADIO, PATIENCE_S, Pace
from jamscope.io.live.ring import Ring

RATE, BLOCK, BEGAN = 1000.0, 50, 1.8e9


def played(clock, first, count, time_of):
    """Blocks that arrive when their last sample is taken, and up to 30 ms later."""
    rng = np.random.default_rng(first)
    for start in range(first, first + count, BLOCK):
        clock.note(range(start, start + BLOCK), time_of(start + BLOCK) + rng.uniform(0, 0.03))


def error_s(clock, sample, time_of):
    return abs(clock.utc_at(sample).timestamp() - time_of(sample))


@given(st.lists(st.integers(1, 40), min_size=1, max_size=20), st.integers(1, 64))
def test_the_ring_gives_back_its_latest_samples(sizes, count):
    values = np.arange(2 * sum(sizes)).reshape(-1, 2)
    ring = Ring(64, values)
    for block in np.split(values, np.cumsum(sizes)[:-1]):
        ring.add(block)
    count = min(count, len(values))
    assert np.array_equal(ring(len(values) - count, count), values[-count:])


@pytest.mark.parametrize("ppm", [-300, 300])
def test_the_clock_follows_a_crystal_that_is_off(ppm):
    def time_of(sample):
        return BEGAN + sample / (RATE * (1 + ppm * 1e-6))

    clock = StreamClock(RATE)
    played(clock, 0, 3_600_000, time_of)  # an hour, in which counting alone is off by a second
    assert error_s(clock, 3_600_000, time_of) < TOLERANCE_S + 0.01


def test_samples_that_the_radio_dropped_move_the_clock_on_from_there():
    def time_of(sample):
        return BEGAN + sample / RATE + 1.5 * (sample > 10_000)

    clock = StreamClock(RATE)
    played(clock, 0, 20_000, time_of)
    assert max(error_s(clock, sample, time_of) for sample in (9_900, 10_100, 20_000)) < 0.01
    assert clock.missing_s == pytest.approx(1.5, abs=0.01)


def test_samples_that_were_only_held_up_keep_their_time():
    def time_of(sample):
        return BEGAN + sample / RATE

    clock = StreamClock(RATE)
    played(clock, 0, 1500, lambda _: time_of(1500))  # as while the monitor starts
    played(clock, 1500, 8500, time_of)
    played(clock, 10_000, 1000, lambda _: time_of(11_000))
    played(clock, 11_000, 9000, time_of)
    assert max(error_s(clock, sample, time_of) for sample in (0, 10_500, 20_000)) < 0.01
    assert clock.missing_s == 0


def test_a_radio_is_due_after_the_patience_even_if_its_samples_come_in_a_burst():
    pace = Pace(RATE, replay_s=3)
    for step in range(1, 1001):
        pace.note(step * 10, step / 100)
    assert pace.due(10) == pytest.approx(10_000 - PATIENCE_S * RATE, abs=10)
    pace.note(15_000, 15)
    assert not pace.is_replay(15)
    assert pace.due(15.2) == 15_000


def test_a_replay_is_due_only_as_a_radio_would_send_it():
    pace = Pace(RATE, replay_s=3)
    pace.note(1, 0)
    pace.note(60_000, 0)
    assert pace.is_replay(10)
    assert pace.due(10) == pytest.approx(10 * FASTEST_RADIO * RATE, abs=2)
