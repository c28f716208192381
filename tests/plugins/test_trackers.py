"""The shipped trackers, on made-up verdicts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamscope import Signal, Timeline, Verdict
from jamscope.plugin import Timing
from jamscope_plugins.trackers import NoiseFloor, Runs

TIMELINE = Timeline(rate=1, band=(-5, 5))


def track(verdicts, tracker=None):
    tracks = (tracker or Runs()).start(TIMELINE)
    events = [event for verdict in verdicts for event in tracks.update(verdict)]
    return sorted([*events, *tracks.finish()], key=lambda event: event.start)


def spelt(text):
    """A window for each letter. "." is clear; a capital is unknown, nearest to its small letter.

    A "p" holds a pulse.
    """
    pulse = Signal(span=range(1), timing=Timing(pulses=np.array([[0.0, 0.5]])))
    for start, letter in enumerate(text):
        label = "unknown" if letter.isupper() else letter.replace(".", "clear")
        found = (pulse,) if letter in "pP" else ()
        yield Verdict(start=start, count=1, label=label, nearest=letter.lower(), found=found)


def spans(events):
    return [(event.label, event.start, event.end) for event in events]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("....", []),
        ("aaaAaab..aaAAAAaa", [("a", 0, 17)]),
        ("baaaaa", [("a", 0, 6)]),
        ("aaa...aaa", [("a", 0, 3), ("a", 6, 9)]),
        ("aaaabbbb", [("a", 0, 4), ("b", 4, 8)]),
        ("a.b.A", [("a", 0, 1), ("b", 2, 3), ("unknown", 4, 5)]),
        ("aaaaBBBB", [("a", 0, 4), ("unknown", 4, 8)]),
        ("AABBBCCCAB", [("unknown", 0, 10)]),
        ("aaaa" + "A" * 12, [("a", 0, 4), ("unknown", 4, 16)]),
    ],
)
def test_a_steady_jammer_is_one_event_and_a_change_is_another(text, wanted):
    assert spans(track(spelt(text))) == wanted


def test_the_settings_move_those_limits():
    assert spans(track(spelt("aaa...aaa"), Runs(bridge=3))) == [("a", 0, 9)]
    assert spans(track(spelt("aaaaabbbb"), Runs(take_over=5))) == [("a", 0, 9)]


def test_an_odd_window_after_a_pulse_stays_with_it_when_a_jammer_follows():
    assert spans(track(spelt("pa.aaa"), Runs(hold_s=10))) == [("p", 0, 2), ("a", 3, 6)]


@given(st.text("abpABP.", max_size=60))
def test_every_jammed_window_is_in_exactly_one_event(text):
    events = track(spelt(text), Runs(hold_s=10))
    covered = [index for event in events for index in range(event.start, event.end)]
    jammed = [index for index, letter in enumerate(text) if letter != "."]
    assert [index for index in covered if text[index] != "."] == jammed


def test_an_event_is_handed_on_as_soon_as_no_window_can_join_it():
    tracks = Runs().start(TIMELINE)
    ended = [len(tracks.update(verdict)) for verdict in spelt("aaa....")]
    assert (ended, tracks.ongoing(), tracks.finish()) == ([0, 0, 0, 0, 0, 1, 0], [], [])


def test_a_jammer_that_moves_or_a_stretch_without_verdicts_starts_another_event():
    centres = dict.fromkeys((0, 1, 2, 3), -3) | dict.fromkeys((4, 5, 6, 7, 20), 3)
    events = track(
        Verdict(start=start, count=1, label="a", low_hz=hz - 1, high_hz=hz + 1, level_db=start)
        for start, hz in centres.items()
    )
    measured = [(*event.band(), event.level_db) for event in events]
    assert measured == [(-4, -2, 1.5), (2, 4, 5.5), (2, 4, 20)]


@pytest.mark.parametrize("other", ["b", "unknown", "clear"])
@pytest.mark.parametrize("share", [0.02, 0.3])
def test_a_jammer_whose_label_flickers_for_hours_is_one_event(other, share):
    verdicts = []
    for start, draw in enumerate(np.random.default_rng(0).random(30_000)):
        label = other if draw < share else "a"
        nearest = "b" if label == "b" else "a"
        band = {"low_hz": 0, "high_hz": 1, "level_db": 5}
        verdicts.append(Verdict(start=start, count=1, label=label, nearest=nearest, **band))
    assert [event.label for event in track(verdicts) if event.end > 200] == ["a"]


def test_a_rise_of_the_floor_is_an_event_and_the_window_in_which_it_steps_is_none():
    floors_db = [0] * 10 + [4] + [8] * 10 + [0] * 10
    verdicts = [
        Verdict(start=start, count=1, label="pulsed" if level == 4 else "clear", floor_db=level)
        for start, level in enumerate(floors_db)
    ]
    [rise] = track(verdicts, NoiseFloor())
    assert (rise.label, rise.start, rise.end, rise.level_db) == ("noise_floor", 11, 21, 8)
    assert track(verdicts, NoiseFloor(step_db=9)) == []
    assert track(verdicts, Runs()) == []
