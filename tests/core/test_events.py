import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jamscope import Events, Verdict


def events(text):
    """A window for each letter: "." is clear, and a capital is unknown, nearest to its small letter."""
    found = Events()
    for at, letter in enumerate(text):
        label = "clear" if letter == "." else "unknown" if letter.isupper() else letter
        found.add(Verdict(start=at, count=1, label=label, nearest=letter.lower()))
    return [(each.label, each.start, each.end) for each in found.all()]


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
    assert events(text) == wanted


@given(st.text("abAB.", max_size=60))
def test_every_jammed_window_is_in_exactly_one_event(text):
    covered = [at for _, start, end in events(text) for at in range(start, end) if text[at] != "."]
    assert covered == [at for at, letter in enumerate(text) if letter != "."]


def test_a_jammer_that_moves_or_a_stretch_without_verdicts_starts_another_event():
    found = Events()
    for at, centre in [*((at, -3) for at in range(4)), *((at, 3) for at in (4, 5, 6, 7, 20))]:
        found.add(Verdict(start=at, count=1, label="a", low_hz=centre - 1, high_hz=centre + 1, level_db=at))
    assert [each.band for each in found.all()] == [(-4, -2, 1.5), (2, 4, 5.5), (2, 4, 20)]


@pytest.mark.parametrize("other", ["b", "unknown", "clear"])
@pytest.mark.parametrize("share", [0.02, 0.3])
def test_a_jammer_whose_label_flickers_for_hours_is_one_event(other, share):
    found, given = Events(), []
    for at, draw in enumerate(np.random.default_rng(0).random(30_000)):
        label = other if draw < share else "a"
        found.add(
            Verdict(
                start=at, count=1, label=label, nearest="a" if other != "b" else label, low_hz=0, high_hz=1, level_db=5
            )
        )
        given += found.finished()
    assert [each.label for each in found.all() if each.end > 200] == ["a"]
    assert given + found.finished(ended=True) == found.all()
