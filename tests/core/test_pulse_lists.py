"""Pulse lists, from a file to verdicts."""

import base64
import csv
import itertools
import re
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope
from jamscope.plugin import COLUMNS, Dataset, PulseList, PulseTableWriter
from jamscope_plugins.backbones import Staged
from jamscope_plugins.inspectors import Library

PRI = COLUMNS.index("pri_us")
PULSES = 128  # in a simulated list

SMALL = """
[pipelines.pulses]
scenario = { use = "emitters", support = 3000, copies = 4 }
backbone = { use = "staged", epochs = 8, label_steps = 800 }
"""


@pytest.fixture(scope="module")
def model(config):
    return jamscope.load("pulses", config)


def save(lists, name):
    PulseTableWriter().write(lists, Path(name))


def copy_without_columns(source, target, dropped):
    with Path(source).open(newline="") as old, Path(target).open("w", newline="") as new:
        reader = csv.DictReader(old)
        kept = [heading for heading in reader.fieldnames if heading not in dropped]
        writer = csv.DictWriter(new, kept, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(reader)


def judge_alone(model, pulse_list):
    (verdict,) = model.judge([pulse_list])
    return verdict


def exact_list(pri_us, rf_mhz=9400.0, pulses=PULSES, name="x"):
    """A list without errors. The PRI and the RF are each one value, or a cycle of values."""
    pw_us = 2
    aoa_deg = amp_db = np.nan
    cycles = (rf_mhz, pri_us, pw_us, aoa_deg, amp_db)
    rows = [np.resize(np.array(cycle, float), pulses) for cycle in cycles]
    return PulseList(name, np.array(rows))


def interleaved(first, second):
    """The first pulses of two emitters that are heard at once."""
    times = np.concatenate([np.cumsum(first.values[PRI]), np.cumsum(second.values[PRI])])
    order = np.argsort(times)[:PULSES]
    values = np.hstack([first.values, second.values])[:, order]
    values[PRI, :-1] = np.diff(times[order])
    return attrs.evolve(first, values=values)


def followed_by(first, second):
    """One list, and then 20 pulses of another."""
    return attrs.evolve(first, values=np.hstack([first.values, second.values[:, :20]]))


def with_a_stray_pulse(pulse_list):
    """The stray has an RF and a width of its own, and splits one interval into 30% and 70%."""
    position = 50
    interval = pulse_list.values[PRI, position - 1]
    stray = {"rf_mhz": 40_000, "pri_us": 0.7 * interval, "pw_us": 900, "aoa_deg": 0, "amp_db": 0}
    values = np.insert(pulse_list.values, position, [stray[name] for name in COLUMNS], axis=1)
    values[PRI, position - 1] = 0.3 * interval
    return attrs.evolve(pulse_list, values=values)


@pytest.mark.slow
def test_the_library_knows_exceptions_and_the_network_follows_the_table(model):
    evaluation = jamscope.evaluate(model, count=150, seed=5)
    shares = {key: share.value for key, share in evaluation.shares().items()}
    assert shares["seen_types_accuracy"] > 0.99
    assert shares["seen_types_matched"] > 0.99
    assert shares["unseen_types_accuracy"] > shares["unseen_types_ceiling"] - 0.03
    assert shares["unseen_types_rf_modulation"] > 0.97
    assert shares["unseen_types_pri_modulation"] > 0.97
    assert shares["unseen_types_matched"] < 0.02


@pytest.mark.slow
def test_lists_of_mixed_lengths_and_a_long_one_in_windows(run, examples):
    lists = {}
    for length in (32, 1024, 128):
        (lists[length],) = examples("pulses", "sine+stagger", 1, pulses=length, seed=length)
    long_list = attrs.evolve(lists[1024], values=np.tile(lists[1024].values, 5))
    save([*lists.values(), long_list], "pulses.csv")

    result = run("recognize pulses.csv --json")
    assert [row["list"] for row in result.rows] == ["0", "1", "2", "3", "3", "3"]
    assert [row["start"] for row in result.rows] == [None, None, None, 0, 1706, 3413]
    for row in result.rows:
        assert row["label"] == "T7"
        assert row["rf_modulation"] == "sine"
        assert row["pri_modulation"] == "stagger"
        assert row["source"] == "knn"
    assert "invented table" in result.err

    table = run("recognize pulses.csv").out
    assert re.search(r"3 \(pulses 1 to 5,120\) +T7 +sine +stagger +network", table)


def test_a_verdict_depends_on_its_own_list_alone(model, examples):
    lists = examples("pulses", "T1 T4 T8 agile+sine", 3)
    for pulse_list, together in zip(lists, model.judge(lists), strict=True):
        alone = judge_alone(model, pulse_list)
        scoreless = {"score": None, "found": ()}
        assert together.adding(scoreless) == alone.adding(scoreless)
        assert together.score == pytest.approx(alone.score, abs=1e-3)


def test_a_mixture_gets_a_note_and_no_label_but_one_stray_pulse_does_no_harm(model, examples):
    lists = examples("pulses", "T1 T3 T4 T7", 8)
    mixtures = []
    for first, second in itertools.pairwise(lists):
        pri_ratio = first.values[PRI, 0] / second.values[PRI, 0]
        if 0.1 < pri_ratio < 10:  # or else one emitter has nearly all of the pulses
            mixtures += [interleaved(first, second), followed_by(first, second)]
    verdicts = list(model.judge(mixtures))
    assert {verdict.label for verdict in verdicts} == {"unknown"}
    assert {verdict.source for verdict in verdicts} == {"mixture"}
    assert all("mix" in verdict.note for verdict in verdicts)

    for pulse_list in lists:
        disturbed = judge_alone(model, with_a_stray_pulse(pulse_list))
        assert disturbed.label == judge_alone(model, pulse_list).label


def test_one_emitter_after_another_is_a_mixture(model):
    """One of the two stays for longer than any dwell."""
    rf_changes = exact_list(500, rf_mhz=np.repeat([9200, 9300], [88, 40]))
    pri_changes = exact_list(np.repeat([400, 520], [30, 98]))
    verdicts = list(model.judge([rf_changes, pri_changes]))
    assert [verdict.label for verdict in verdicts] == ["unknown", "unknown"]
    assert all("changes once" in verdict.note for verdict in verdicts)


def test_a_coarse_receiver_adds_no_modulation(model):
    rng = np.random.default_rng(0)
    lists = []
    for pri_us in rng.uniform(30, 400, 50):
        rounded_arrivals = np.rint(np.arange(PULSES + 1) * pri_us)
        lists.append(exact_list(np.diff(rounded_arrivals)))
    for rf_mhz in rng.uniform(3000, 10_000, 50):
        noisy_rf = rng.normal(rf_mhz, 4, PULSES)
        lists.append(exact_list(500.3, noisy_rf))
    verdicts = model.judge(lists)
    modulations = [(verdict.rf_modulation, verdict.pri_modulation) for verdict in verdicts]
    assert modulations.count(("fixed", "stable")) >= 97


@pytest.mark.parametrize("cycle", [[500, 500, 500, 1100], [500, 500, 1000], [400, 500, 900]])
def test_a_wide_stagger_is_not_taken_for_missed_pulses(model, cycle):
    assert judge_alone(model, exact_list(cycle)).pri_modulation == "stagger"


def test_the_library_knows_a_slow_type_by_a_piece_and_owns_up_to_twins(backend):
    dwells = np.repeat([300, 350, 420], 300)
    slow = exact_list(dwells, pulses=len(dwells), name="slow").labelled("a")
    twins = [exact_list(700, name=name).labelled(name) for name in "bc"]
    state = Library().fit([jamscope.Batch([slow], backend), jamscope.Batch(twins, backend)])

    queries = jamscope.Batch([exact_list(350), exact_list(700)], backend)
    of_piece, of_twin = Library().bind(state).inspect(queries, [])
    assert of_piece["matched_type"] == "slow"
    assert of_piece["note"] is None
    assert "about as well" in of_twin["note"]


def test_a_list_like_nothing_it_knows_is_unknown(model, examples):
    high_rf = examples("pulses", "T3 T8", 10, rf_mhz=(90e3, 95e3))
    long_pri = examples("pulses", "T4", 10, pri_us=(2e5, 1e6))
    verdicts = list(model.judge(high_rf + long_pri))
    assert {verdict.label for verdict in verdicts} == {"unknown"}
    assert all(re.match(r"its RF of [89]\d{4} MHz is far", high.note) for high in verdicts[:20])
    assert all(re.match("its (PRI|width) of", long.note) for long in verdicts[20:])


def with_a_users_label(pulse_list):
    is_fixed = pulse_list.targets["rf_modulation"] == "fixed"
    return pulse_list.labelled("=calm" if is_fixed else "unruhig")


@pytest.mark.slow
@pytest.mark.parametrize("dropped", [("list",), ("type", "rf_modulation", "pri_modulation")])
def test_a_users_library_with_one_long_list_of_each_type(run, write, examples, dropped):
    population = {"types": 60, "unseen": 0, "population": 4}
    long_lists = examples("pulses", "T1 T2 T4 T6", 30, pulses=900, **population)
    one_of_each_type = {pulse_list.origin: pulse_list for pulse_list in long_lists}
    stored = [with_a_users_label(pulse_list) for pulse_list in one_of_each_type.values()]
    stored[0] = stored[0].labelled("unruhig")  # an exception to the user's rule
    save(stored, "all_columns.csv")
    copy_without_columns("all_columns.csv", "library.csv", dropped)
    write("engine.toml", SMALL)
    assert run("train pulses --data library.csv --out m").status == 0

    heard_again = examples("pulses", "T1 T2 T4 T6", 30, seed=2, **population)
    new_types = examples("pulses", "fixed+stable fixed+jitter agile+jitter sine+stable", 15)
    new_types = [with_a_users_label(pulse_list) for pulse_list in new_types]
    save(heard_again + new_types, "pulses.csv")
    result = run("recognize pulses.csv --model m --json")
    assert "invented" not in result.err

    stored_labels = {pulse_list.origin: pulse_list.targets["label"] for pulse_list in stored}
    for row, pulse_list in zip(result.rows[: len(heard_again)], heard_again, strict=True):
        assert row["label"] == stored_labels[pulse_list.origin]
        assert row["source"] == "library"

    pairs = list(zip(result.rows[len(heard_again) :], new_types, strict=True))
    for key in ("label", "rf_modulation", "pri_modulation"):
        is_right = [row[key] == pulse_list.targets[key] for row, pulse_list in pairs]
        assert np.mean(is_right) > 0.9, key


def test_the_report_plots_each_list_and_keeps_its_name_as_text(run):
    run("simulate pulses --out . --types T1,T5 --count 2")
    table = Path("pulses.csv").read_text()
    Path("x.csv").write_text(table.replace("\n0,", "\n<script>,"))
    run("recognize x.csv --report x.html")
    page = Path("x.html").read_text("utf-8")

    plots = re.findall(r'svg\+xml;base64,([^"]*)', page)
    assert len(plots) == 4
    for plot in plots:
        svg = base64.b64decode(plot).decode()
        curves = re.findall(r'points="([^"]*)', svg)
        assert [len(points.split()) for points in curves] == [PULSES, PULSES]
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert "invented table" in page


def test_each_model_refuses_the_other_kind_of_file(run, refused, noise):
    run("simulate pulses --out . --count 1")
    noise(8192).tofile("x.cf32")
    refused("recognize pulses.csv --model gnss", "IQ samples")
    refused("recognize x.cf32 --rate 1M --model pulses", "pulse lists")
    refused("simulate pulses --out . --count 1", "exists already")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "wanted"),
    [
        ("deciders", {"knn", "openmax"}),
        ("generators", {"agile", "stagger"}),
        ("backbones", {"mlp", "staged"}),
    ],
)
def test_bench_has_rows_for_what_fits_pulse_lists(run, kind, wanted):
    rows = run(f"bench {kind} --model pulses --count 5 --json").rows
    names = {row["name"] for row in rows}
    assert wanted <= names
    assert names.isdisjoint({"resnet", "tone"})
    assert [row["error"] for row in rows if row["error"]] == []


def test_more_direct_values_than_there_are_is_refused_before_training(backend):
    lists = Dataset(np.ones((8, 2), np.float32), {"label": np.eye(8), "rf_modulation": np.eye(8)})
    with pytest.raises(jamscope.JamscopeError, match="2 values: lower its direct"):
        Staged(direct=3).fit(lists, None, backend, np.random.default_rng(0))


@pytest.mark.slow
def test_deciders_are_compared_although_some_lists_have_no_width(run):
    run("simulate pulses --count 1 --out d")
    copy_without_columns("d/pulses.csv", "d/no_width.csv", {"pw_us"})
    result = run("bench deciders --model pulses --data d --json")
    assert result.status == 0
    assert [row["name"] for row in result.rows if row.get("error")] == []


def test_the_summaries_of_many_tables_hold_no_open_files():
    recognizer = jamscope.Recognizer("pulses")
    save([exact_list(100, name="a"), exact_list(200, name="b")], "x.csv")
    scans = [recognizer.open("x.csv").run()]
    open_files = len(list(Path("/dev/fd").iterdir()))
    scans += [recognizer.open("x.csv").run() for _ in range(5)]
    assert len(list(Path("/dev/fd").iterdir())) <= open_files
    assert [len(scan.summary.rows()) for scan in scans] == [2] * 6
