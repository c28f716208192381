"""Events are the same when only a part of a stream is examined, and few windows are named."""

import time
from functools import partial

import attrs
import numpy as np
import pytest
from benchmarks.monitor.signals import WINDOW, carrier, chirp

import jamscope
from jamscope.engine.sampling import Sampler
from jamscope.engine.tracking import Tracking
from jamscope.io.live.intake import Intake
from jamscope.io.live.loop import Loop
from jamscope.io.live.pace import LATE_S, PATIENCE_S, Pace
from jamscope.io.live.windows import LiveWindows
from jamscope.model.steady import Sparing
from jamscope.plugin import IQRecording

pytestmark = pytest.mark.slow
RATE, RUN, SKIP = 1e6, 8, 24  # windows: a quarter is examined
TONE = partial(carrier, share=-0.35)


@pytest.fixture(scope="module")
def model():
    return jamscope.load("gnss")


def judged(model, values, sparing=Sparing.NONE):
    windows = model.pipeline.segmenter.cut(IQRecording.of(values, RATE))
    return list(model.judge(windows, sparing=sparing))


def count_named(verdicts):
    return sum(not verdict.signals[0].is_inherited for verdict in verdicts)


def tracked(model, values, trackers=None, sparing=Sparing.STEADY):
    recording = IQRecording.of(values, RATE)
    tracking = Tracking(trackers or model.pipeline.trackers, recording.timeline)
    events = []
    for number, start in enumerate(range(0, len(values) - RUN * WINDOW, (RUN + SKIP) * WINDOW)):
        windows = model.pipeline.segmenter.cut(recording, range(start, start + RUN * WINDOW))
        for verdict in model.judge(windows, sparing=sparing):
            events += tracking.update(attrs.evolve(verdict, skipped=number * SKIP * WINDOW))
    return sorted(events + tracking.finish(), key=lambda event: event.start)


@pytest.mark.parametrize("sparing", [Sparing.STEADY, Sparing.HURRIED])
def test_each_visit_is_one_event_at_its_true_time_and_level(model, scene, sparing):
    visits = [(chirp, 0.5, 1.5), (TONE, 1.0, 2.0), (chirp, 2.6, 3.4)]
    events = tracked(model, scene(4, *visits), sparing=sparing)
    assert [event.label for event in events] == ["sweep", "tone", "sweep"]
    for event, (_, start_s, end_s) in zip(events, visits, strict=True):
        assert 0 <= event.start + WINDOW - start_s * RATE <= (SKIP + 1) * WINDOW
        assert 0 <= end_s * RATE + WINDOW - event.end <= (SKIP + 1) * WINDOW
        assert event.level_db == pytest.approx(15, abs=1.5)
        assert event.start <= event.peak < event.end
        assert event.start <= event.example.start < event.end
        assert all(event.start <= sample <= event.end for sample, _ in event.levels)
    assert events[0].period_s == pytest.approx(200 / RATE, rel=0.02)


def test_runs_takes_a_skip_for_no_gap(model, scene, config):
    trackers = config.pipeline("radar").trackers[:1]
    events = tracked(model, scene(2, (chirp, 0.3, 1.7)), trackers)
    assert [event.label for event in events] == ["sweep"]


def test_a_sweep_that_is_slower_than_a_run_gets_no_false_period(model, scene):
    period = (RUN + SKIP) * WINDOW // 2  # every other one is skipped whole
    [event] = tracked(model, scene(3, (partial(chirp, period=period), 0.2, 2.8)))
    assert event.label == "sweep"
    assert event.period_s is None or event.period_s == pytest.approx(period / RATE, rel=0.02)


def test_a_steady_signal_is_named_three_times_and_a_change_at_once(model, scene):
    steady = judged(model, scene(32 * WINDOW / RATE, (TONE, 0, 1)), sparing=Sparing.STEADY)
    assert {verdict.label for verdict in steady} == {"tone"}
    assert count_named(steady) == 3
    changing = scene(32 * WINDOW / RATE, (TONE, 0, 0.02), (chirp, 0.02, 0.04), (TONE, 0.04, 1))
    labels = [verdict.label for verdict in judged(model, changing, sparing=Sparing.STEADY)]
    assert labels == [verdict.label for verdict in judged(model, changing)]
    assert "sweep" in labels


def in_windows(*makers):
    """Visits of one window each."""
    return [(make, i * WINDOW / RATE, (i + 1) * WINDOW / RATE) for i, make in enumerate(makers)]


def test_in_a_hurry_a_signal_that_moves_or_flickers_is_named_three_times(model, scene):
    hops = [partial(carrier, share=share) for share in np.linspace(0.05, 0.4, 32)]
    moving = scene(32 * WINDOW / RATE, *in_windows(*hops))
    flickering = scene(32 * WINDOW / RATE, *in_windows(*[TONE, chirp] * 16))
    for values in (moving, flickering):
        assert count_named(judged(model, values, Sparing.STEADY)) == 32
    hurried = judged(model, moving, Sparing.HURRIED)
    assert count_named(hurried) == 3
    assert {verdict.label for verdict in hurried} == {"tone"}
    # A carrier never takes a wide signal's name, so each kind is named where the other is sampled.
    hurried = judged(model, flickering, Sparing.HURRIED)
    assert count_named(hurried) < 20
    assert [verdict.label for verdict in hurried] == ["tone", "sweep"] * 16


def test_a_faint_signal_is_not_hurried(model, scene):
    hops = [partial(carrier, share=share, level_db=0) for share in np.linspace(0.05, 0.4, 32)]
    values = scene(32 * WINDOW / RATE, *in_windows(*hops))
    assert count_named(judged(model, values, Sparing.HURRIED)) == 32


def test_in_a_hurry_a_signal_that_joins_or_is_stronger_is_still_named(model, scene):
    burst = (partial(chirp, level_db=25), 5 * WINDOW / RATE, 6 * WINDOW / RATE)
    values = scene(32 * WINDOW / RATE, (TONE, 0, 1), burst)
    hurried = judged(model, values, Sparing.HURRIED)
    assert hurried[5].label == "sweep"
    assert count_named(hurried) == 4


def test_in_a_hurry_a_sites_spur_does_not_take_a_jammers_name(model, scene):
    seconds, spur = 32 * WINDOW / RATE, partial(carrier, share=0.2)
    at_site = model.with_baseline(IQRecording.of(scene(0.2, (spur, 0, 1), seed=1), RATE))
    values = scene(seconds, (spur, 0, 1), (TONE, 0, 3 * WINDOW / RATE))
    labels = [verdict.label for verdict in judged(at_site, values, Sparing.HURRIED)]
    assert labels == ["tone"] * 3 + ["clear"] * 29


def test_a_jammer_beside_a_sites_spur_is_named_three_times(model, scene):
    spur = partial(carrier, share=0.3)
    at_site = model.with_baseline(IQRecording.of(scene(0.2, (spur, 0, 1), seed=1), RATE))
    values = scene(32 * WINDOW / RATE, (spur, 0, 1), (partial(chirp, width=0.2), 0, 1))
    verdicts = judged(at_site, values, Sparing.STEADY)
    assert {signal.label for verdict in verdicts for signal in verdict.signals} == {"sweep"}
    assert count_named(verdicts) == 3


def test_naming_is_shed_before_any_sample_is_skipped():
    pace = Pace(RATE, replay_s=3)
    pace.note(1000, now=0)
    assert not pace.is_late(0, now=LATE_S / 2)
    between = (LATE_S + PATIENCE_S) / 2
    assert pace.is_late(0, between)
    assert pace.due(between) == 0
    assert pace.is_late(0, now=2 * PATIENCE_S)
    assert not pace.is_late(1000, now=2 * PATIENCE_S)  # it has not come


def test_a_replay_is_late_only_when_a_radio_would_have_sent_it():
    pace = Pace(RATE, replay_s=3)
    pace.note(round(10 * RATE), now=0)
    assert not pace.is_late(round(5 * RATE), now=1)


def test_an_overloaded_sampler_counts_every_sample_and_still_sees_a_brief_burst(model, scene):
    first_s, last_s = 301 * WINDOW / RATE, 302 * WINDOW / RATE
    values = scene(2, (chirp, first_s, last_s))
    intake = Intake(IQRecording.of(values, RATE))
    while not intake.has_ended:
        time.sleep(0.01)
    intake.due = lambda: len(values)  # as if all had come long ago
    steps = list(Sampler(model, LiveWindows(intake, model.pipeline.segmenter)).steps())
    verdicts = [verdict for step in steps for verdict in step.verdicts]
    assert sum(len(step.span) for step in steps) == len(values) // WINDOW * WINDOW
    assert verdicts[-1].skipped > 0
    assert [verdict.examined.start for verdict in verdicts] == list(
        np.arange(len(verdicts)) * WINDOW
    )
    assert [verdict.start for verdict in verdicts if verdict.signals] == [301 * WINDOW]


def test_overwritten_samples_are_in_no_step(model, scene, monkeypatch):
    monkeypatch.setattr("jamscope.io.live.intake.RING_S", 0)  # it is then half a second
    intake = Intake(Loop.playing(IQRecording.of(scene(0.1), 8 * RATE)))
    while not intake.held.start:
        time.sleep(0.01)
    steps = Sampler(model, LiveWindows(intake, model.pipeline.segmenter)).steps()
    assert next(filter(None, steps)).span.start > 0
    intake.close()
