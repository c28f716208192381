"""Pulse tables as receivers give them, through the shipped model.

The lists are made here, and not by the simulator that the model learnt from.
"""

import collections
import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope
from jamscope.plugin import PulseList, PulseTableWriter

pytestmark = pytest.mark.slow  # each needs the model, and its compiled loops

PULSES = 128
LISTS = 100
NUMBERS = np.arange(PULSES)
PULSES_0_2 = Path(__file__).parents[1] / "releases" / "pulses_0_2"


@pytest.fixture(scope="module")
def model(config):
    return jamscope.load("pulses", config)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def train(pri_us, rf_mhz=9400.0, pw_us=0.5, pulses=PULSES, start_us=0.0):
    """(3, pulses): times, RF and width. Each argument is one value, or a cycle of values."""
    pri, rf, pw = (np.resize(np.array(cycle, float), pulses) for cycle in (pri_us, rf_mhz, pw_us))
    return np.array([start_us + np.cumsum(pri) - pri, rf, pw])


def with_spurious(pulses, count, rng, at_any_rf=False):
    times = rng.uniform(0, pulses[0, -1], count)
    rf = rng.uniform(2000, 12_000, count) if at_any_rf else np.full(count, pulses[1, 0])
    return np.hstack([pulses, [times, rf, np.full(count, pulses[2, 0])]])


def measured(pulses, rng):
    """With errors of 0.05 µs in each time of arrival, 1 MHz, and 2% of the width."""
    errors = rng.standard_normal(pulses.shape)
    times, rf, pw = pulses
    heard = np.array([times + 0.05 * errors[0], rf + errors[1], pw * (1 + 0.02 * errors[2])])
    times, rf, pw = heard[:, np.argsort(heard[0])]
    absent = np.full(len(times), np.nan)
    return PulseList("x", np.array([rf, np.diff(times, append=times[-1] + 1), pw, absent, absent]))


def judge(model, trains, rng):
    return list(model.judge([measured(pulses, rng) for pulses in trains]))


def share_of(verdicts, rf_modulation, pri_modulation):
    wanted = (rf_modulation, pri_modulation)
    return np.mean([(found.rf_modulation, found.pri_modulation) == wanted for found in verdicts])


def save(trains, rng, name="x.csv"):
    PulseTableWriter().write([measured(pulses, rng) for pulses in trains], Path(name))


def pri_patterns(rng):
    """Each modulation's values around 1, swinging by a fifth."""
    phase = NUMBERS / rng.uniform(10, 30) % 1
    levels = rng.permutation([-1, -0.2, 0.5, 1])
    patterns = {
        "stable": 0 * phase,
        "jitter": rng.uniform(-1, 1, PULSES),
        "stagger": levels[NUMBERS % 4],
        "dwell_switch": levels[NUMBERS // 9 % 4],
        "sine": np.sin(2 * np.pi * phase),
        "saw_up": 2 * phase - 1,
        "saw_down": 1 - 2 * phase,
    }
    return {name: 1 + 0.2 * pattern for name, pattern in patterns.items()}


@pytest.mark.parametrize("at_any_rf", [True, False])
def test_five_percent_of_spurious_pulses_are_set_aside_and_counted(model, rng, at_any_rf):
    cases = [case for _ in range(25) for case in pri_patterns(rng).items()]
    own = [train(rng.uniform(50, 900) * pattern) for _, pattern in cases]
    verdicts = judge(model, [with_spurious(pulses, 7, rng, at_any_rf) for pulses in own], rng)
    found = [(verdict.rf_modulation, verdict.pri_modulation) for verdict in verdicts]
    wanted = [("fixed", name) for name, _ in cases]
    assert np.mean(np.all(np.equal(found, wanted), axis=1)) >= 0.98
    assert np.mean([verdict.spurious == 7 for verdict in verdicts]) > 0.9


def test_a_clean_list_has_no_spurious_pulses(model, rng):
    trains = [train(300 * pattern) for _ in range(10) for pattern in pri_patterns(rng).values()]
    assert {verdict.spurious for verdict in judge(model, trains, rng)} == {0}


@pytest.mark.parametrize("pulses", [80, 128, 2000])
def test_a_tenth_spurious_and_a_fifth_missing_at_any_length(model, rng, pulses):
    trains = []
    for _ in range(30):
        sent = train(rng.uniform(8, 900) * np.array([0.4, 1.6, 0.9]), pulses=pulses)
        heard = sent[:, np.sort(rng.permutation(pulses)[pulses // 5 :])]
        trains.append(with_spurious(heard, round(heard.shape[1] / 9), rng))
    assert share_of(judge(model, trains, rng), "fixed", "stagger") >= 0.95


def test_spurious_pulses_at_its_own_rf_leave_a_stable_pri_stable(model, rng):
    trains = [with_spurious(train(pri), 3, rng) for pri in rng.uniform(20, 2000, LISTS)]
    assert share_of(judge(model, trains, rng), "fixed", "stable") >= 0.98


def test_errors_in_a_fast_interval_are_no_modulation(model, rng):
    verdicts = judge(model, [train(pri) for pri in rng.uniform(4, 10, LISTS)], rng)
    assert share_of(verdicts, "fixed", "stable") >= 0.95
    assert collections.Counter(verdict.label for verdict in verdicts)["T1"] >= 0.95 * LISTS


def test_errors_in_rf_are_no_agility_but_a_uniform_draw_as_wide_is(model, rng):
    deviation = 0.008
    swing = np.sqrt(3) * deviation
    steady = 9400 * (1 + rng.normal(0, deviation, (3 * LISTS, PULSES)))
    agile = 9400 * (1 + rng.uniform(-swing, swing, (LISTS, PULSES)))
    assert share_of(judge(model, [train(300, rf) for rf in steady], rng), "fixed", "stable") >= 0.95
    assert share_of(judge(model, [train(300, rf) for rf in agile], rng), "agile", "stable") >= 0.95


@pytest.mark.parametrize("pulses", [128, 400])
def test_dwells_of_64_pulses_are_one_emitter(model, rng, pulses):
    dwells = [np.roll(np.repeat([1, 1.2, 0.85], 64), shift) for shift in range(0, 192, 8)]
    in_pri = judge(model, [train(300 * dwell, pulses=pulses) for dwell in dwells], rng)
    in_rf = judge(model, [train(300, 9000 + 900 * dwell, pulses=pulses) for dwell in dwells], rng)
    assert share_of(in_pri, "fixed", "dwell_switch") >= 0.95
    assert share_of(in_rf, "hopping", "stable") >= 0.95


@pytest.mark.parametrize(("modulation", "ends"), [("saw_up", (1, 4)), ("saw_down", (4, 1))])
def test_a_slide_over_one_to_four_is_one_emitter(model, rng, modulation, ends):
    trains = [train(100 * np.linspace(*ends, period)) for period in range(8, 65)]
    assert share_of(judge(model, trains, rng), "fixed", modulation) >= 0.95


def test_a_pause_while_the_beam_is_away_does_no_harm(model, rng):
    stagger = [200, 260, 230]
    bursts = [train(stagger, pulses=40, start_us=start) for start in (0, 2e6, 4.1e6)]
    (verdict,) = judge(model, [np.hstack(bursts)], rng)
    assert (verdict.pri_modulation, verdict.spurious) == ("stagger", 0)


@pytest.mark.parametrize(
    ("rf_mhz", "pw_us", "pri_ratio"),
    [(3000, 2, (1, 20)), (9450, 0.5, (1, 10)), (9400, 2, (1, 10)), (9400, 0.5, (1.1, 3))],
    ids=["unlike", "near in RF", "unlike in width", "alike"],
)
def test_two_interleaved_emitters_are_a_mixture(model, rng, rf_mhz, pw_us, pri_ratio):
    mixtures = []
    for number in range(LISTS):
        first = train(300 * list(pri_patterns(rng).values())[number % 7])
        second = train(300 * rng.uniform(*pri_ratio), rf_mhz, pw_us, start_us=rng.uniform(0, 300))
        both = np.hstack([first, second])
        mixtures.append(both[:, np.argsort(both[0])[:PULSES]])
    verdicts = judge(model, mixtures, rng)
    assert np.mean([verdict.source == "mixture" for verdict in verdicts]) >= 0.98
    assert all(verdict.note for verdict in verdicts if verdict.label == "unknown")


def test_the_library_knows_its_types_through_spurious_pulses(model, examples):
    lists = examples("pulses", "T1 T2 T3 T4 T5 T6 T7 T8", 40, spurious=0.05)
    known = [pulse_list for pulse_list in lists if pulse_list.tags["group"] == "seen"]
    pairs = zip(known, model.judge(known), strict=True)
    assert np.mean([found.matched_type == sent.origin for sent, found in pairs]) >= 0.98


def test_the_table_the_json_and_the_report_count_the_spurious_pulses(run, rng):
    save([with_spurious(train(300), 6, rng, at_any_rf=True), train(500)], rng)
    assert [row["spurious"] for row in run("recognize x.csv --json").rows] == [6, 0]
    headline, headings, _, first, _ = run("recognize x.csv --report x.html").out.splitlines()
    assert "6 spurious pulses set aside" in headline
    assert "spurious" in headings
    assert first.split()[-1] == "6"
    assert "<td>6</td>" in Path("x.html").read_text("utf-8")


def test_a_short_list_gets_a_note_and_the_others_get_verdicts(run, rng):
    save([train(300), train(400, pulses=25), train(500)], rng)
    result = run("recognize x.csv --json --report x.html")
    note = "row 130: the list 1 is too short, with 25 pulses"
    assert result.status == 0
    assert [row["list"] for row in result.rows] == ["0", "2"]
    assert note in result.err
    assert note in Path("x.html").read_text("utf-8")


def test_arrival_times_alone_give_the_pri_modulation_alone(run, refused, write, rng):
    patterns = pri_patterns(rng)
    rows = [f"{name},{time}" for name, pri in patterns.items() for time in np.cumsum(300 * pri)]
    write("x.csv", "\n".join(["list,toa_us", *rows]))
    found = run("recognize x.csv --json --report x.html").rows
    assert [row["pri_modulation"] for row in found] == list(patterns)
    for row in found:
        assert row["label"] == "unknown"
        assert row["rf_modulation"] is row["nearest"] is row["matched_type"] is None
        assert "no RF or width" in row["note"]

    shutil.copytree(PULSES_0_2, "earlier")
    refused("recognize x.csv --model earlier", "needs each pulse's RF and width")


def test_without_widths_there_are_both_modulations_and_no_label(model, rng):
    whole = measured(train([300, 350], rng.uniform(9000, 9400, PULSES)), rng)
    values = whole.values.copy()
    values[2] = np.nan
    (verdict,) = model.judge([attrs.evolve(whole, values=values)])
    assert (verdict.rf_modulation, verdict.pri_modulation) == ("agile", "stagger")
    assert (verdict.label, verdict.note) == ("unknown", "it has no width, which a label needs")


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_list_gets_a_label_or_a_reason(model, rng):
    lists = []
    for _ in range(400):
        pulses = rng.choice([32, 33, 100])
        centres = rng.uniform(-6, 20, (5, 1))
        spreads = rng.choice([0, 0.01, 1, 6], (5, 1))
        draws = rng.standard_normal((5, pulses)) * (rng.random((5, pulses)) < rng.random((5, 1)))
        lists.append(PulseList("x", np.exp(centres + spreads * draws)))
    for verdict in model.judge(sorted(lists, key=len)):
        assert verdict.label != "unknown" or verdict.note
        assert verdict.score is None or np.isfinite(verdict.score)


@pytest.mark.parametrize("dwell", [1, 64])
def test_an_rf_that_jumps_far_in_a_steady_train_is_one_emitter(model, rng, dwell):
    pulses = measured(train(100, np.repeat([8200, 9400], dwell), pulses=160), rng)
    (verdict,) = model.judge([pulses])
    assert (verdict.as_dict()["pri_modulation"], verdict.as_dict()["spurious"]) == ("stable", 0)


def test_a_fault_in_a_short_list_and_a_word_in_a_spare_column_cost_no_other_pulse(run):
    good = [f"a,{100 * number},9400,1,max" for number in range(32)]
    short = [f"b,{time},9400,1,max" for time in (0, 100, 100, 200)]
    Path("x.csv").write_text("\n".join(["list,toa_us,rf_mhz,pw_us,gain", *short, *good]))
    result = run("recognize x.csv --json")
    assert [row["list"] for row in result.rows] == ["a"]
    assert "time stands still in the list b" in result.err
