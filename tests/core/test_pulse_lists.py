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
from jamscope_plugins.inspectors import Library

SMALL = """
[pipelines.pulses]
scenario = { use = "emitters", support = 3000, copies = 4 }
backbone = { use = "staged", epochs = 8, label_steps = 800 }
"""


@pytest.fixture(scope="module")
def model(config):
    return jamscope.load("pulses", config)


def save(lists, folder="."):
    Path(folder).mkdir(exist_ok=True)
    for index, each in enumerate(lists):
        each.write(Path(folder), index)
    return Path(folder, "pulses.csv")


def interleaved(first, second):
    times = np.concatenate([np.cumsum(each.values[1]) for each in (first, second)])
    order = np.argsort(times)[:128]
    values = np.hstack([first.values, second.values])[:, order]
    values[1, :-1] = np.diff(times[order])
    return attrs.evolve(first, values=values)


def test_the_library_knows_exceptions_and_the_network_follows_the_table(model):
    shares = jamscope.evaluate(model, count=150, seed=5).shares()
    assert min(shares[f"seen_types_{key}"].value for key in ("accuracy", "matched")) > 0.99
    assert shares["unseen_types_accuracy"].value > shares["unseen_types_ceiling"].value - 0.03
    assert min(shares[f"unseen_types_{key}_modulation"].value for key in ("rf", "pri")) > 0.97
    assert shares["unseen_types_matched"].value < 0.02


def test_lists_of_mixed_lengths_and_a_long_one_in_windows(run, examples):
    lists = [examples("pulses", "sine+stagger", 1, pulses=each, seed=each)[0] for each in (32, 1024, 128)]
    save([*lists, attrs.evolve(lists[1], values=np.tile(lists[1].values, 5))])
    result = run("recognize pulses.csv --json")
    assert [(row["list"], row["start"]) for row in result.rows] == [
        *((name, None) for name in "012"),
        *(("3", start) for start in (0, 1706, 3413)),
    ]
    answers = {(row["label"], row["rf_modulation"], row["pri_modulation"], row["source"]) for row in result.rows}
    assert answers == {("T7", "sine", "stagger", "knn")}
    assert "invented table" in result.err
    assert re.search(r"3 \(pulses 1 to 5,120\) +T7 +sine +stagger +network", run("recognize pulses.csv").out)


def test_a_verdict_depends_on_its_own_list_alone(model, examples):
    lists = examples("pulses", "T1 T4 T8 agile+sine", 3)
    together, alone = list(model.judge(lists)), [next(model.judge([each])) for each in lists]
    assert [each.adding({"score": 0}) for each in together] == [each.adding({"score": 0}) for each in alone]
    assert [each.score for each in together] == pytest.approx([each.score for each in alone], abs=1e-3)


def test_a_mixture_gets_a_note_and_no_label_but_one_stray_pulse_does_no_harm(model, examples):
    lists = examples("pulses", "T1 T3 T4 T7", 8)
    pairs = [(a, b) for a, b in itertools.pairwise(lists) if 0.1 < a.values[1, 0] / b.values[1, 0] < 10]
    mixed = [interleaved(a, b) for a, b in pairs]
    mixed += [attrs.evolve(a, values=np.hstack([a.values, b.values[:, :20]])) for a, b in pairs]
    assert {(each.label, each.source, "mix" in each.note) for each in model.judge(mixed)} == {
        ("unknown", "mixture", True)
    }
    for each in lists:
        values = np.insert(each.values, 50, [40_000, 0.7 * each.values[1, 49], 900, 0, 0], axis=1)
        values[1, 49] *= 0.3
        assert next(model.judge([attrs.evolve(each, values=values)])).label == next(model.judge([each])).label


def typed(pri, rf=9400.0, pulses=128, name="x"):
    """A list from plain cycles of values, with no errors."""
    rows = [np.resize(np.array(each, float), pulses) for each in (rf, pri, 2, np.nan, np.nan)]
    return jamscope.PulseList(name, np.array(rows))


def test_one_emitter_after_another_is_a_mixture(model):
    lists = [typed(500, np.repeat([9200, 9300], 64)), typed(np.repeat([400, 520], [30, 98]))]
    assert [(each.label, "changes once" in each.note) for each in model.judge(lists)] == [("unknown", True)] * 2


def test_a_coarse_receiver_adds_no_modulation(model):
    rng = np.random.default_rng(0)
    rounded = [typed(np.diff(np.rint(np.arange(129) * pri))) for pri in rng.uniform(30, 400, 50)]
    noisy = [typed(500.3, rng.normal(rf, 4, 128)) for rf in rng.uniform(3000, 10_000, 50)]
    named = [(each.rf_modulation, each.pri_modulation) for each in model.judge(rounded + noisy)]
    assert named.count(("fixed", "stable")) >= 97


@pytest.mark.parametrize("cycle", [[500, 500, 500, 1100], [500, 500, 1000], [400, 500, 900]])
def test_a_wide_stagger_is_not_taken_for_missed_pulses(model, cycle):
    assert next(model.judge([typed(cycle)])).pri_modulation == "stagger"


def test_the_library_knows_a_slow_type_by_a_piece_and_owns_up_to_twins(backend):
    slow = typed(np.repeat([300, 350, 420], 300), pulses=900, name="slow").labelled("a")
    twins = [typed(700, name=name).labelled(name) for name in "bc"]
    lookup = Library().bind(Library().fit(jamscope.Batch(each, backend) for each in ([slow], twins)))
    piece, twin = lookup.inspect(jamscope.Batch([typed(350), typed(700)], backend), [])
    assert (piece["matched_type"], piece["note"]) == ("slow", None)
    assert "about as well" in twin["note"]


def test_a_list_like_nothing_it_knows_is_unknown(model, examples):
    strange = examples("pulses", "T3 T8", 10, rf_mhz=(90e3, 95e3)) + examples("pulses", "T4", 10, pri_us=(2e5, 1e6))
    assert {each.label for each in model.judge(strange)} == {"unknown"}


@pytest.mark.parametrize("dropped", [("list",), ("type", "rf_modulation", "pri_modulation")])
def test_a_users_library_with_one_long_list_of_each_type(run, write, examples, dropped):
    def relabelled(lists):
        return [each.labelled("=calm" if each.targets["rf_modulation"] == "fixed" else "unruhig") for each in lists]

    size = {"types": 60, "unseen": 0, "population": 4}
    stored = relabelled(
        list({each.origin: each for each in examples("pulses", "T1 T2 T4 T6", 30, pulses=900, **size)}.values())
    )
    stored[0] = stored[0].labelled("unruhig")  # an exception
    with save(stored, "all").open(newline="") as file, Path("library.csv").open("w", newline="") as library:
        reader = csv.DictReader(file)
        table = csv.DictWriter(
            library, [each for each in reader.fieldnames if each not in dropped], extrasaction="ignore"
        )
        table.writeheader()
        table.writerows(reader)
    write("engine.toml", SMALL)
    assert run("train pulses --data library.csv --out m").status == 0

    again = examples("pulses", "T1 T2 T4 T6", 30, seed=2, **size)
    new = relabelled(examples("pulses", "fixed+stable fixed+jitter agile+jitter sine+stable", 15))
    result = run(f"recognize {save(again + new)} --model m --json")
    truth = {each.origin: each.targets["label"] for each in stored}
    assert [(row["label"], row["source"]) for row in result.rows[:120]] == [(truth[e.origin], "library") for e in again]
    for key in ("label", "rf_modulation", "pri_modulation"):
        assert np.mean([row[key] == each.targets[key] for row, each in zip(result.rows[120:], new, strict=True)]) > 0.9
    assert "invented" not in result.err


def test_the_report_plots_each_list_and_keeps_its_name_as_text(run):
    run("simulate pulses --out . --types T1,T5 --count 2")
    Path("x.csv").write_text(Path("pulses.csv").read_text().replace("\n0,", "\n<script>,"))
    run("recognize x.csv --report x.html")
    page = Path("x.html").read_text("utf-8")
    plots = [base64.b64decode(each).decode() for each in re.findall(r'svg\+xml;base64,([^"]*)', page)]
    assert [[len(line.split()) for line in re.findall(r'points="([^"]*)', each)] for each in plots] == [[128, 128]] * 4
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert "invented table" in page


def test_each_model_refuses_the_other_kind_of_file(run, refused, noise):
    run("simulate pulses --out . --count 1")
    noise(8192).tofile("x.cf32")
    refused("recognize pulses.csv --model gnss", "IQ samples")
    refused("recognize x.cf32 --rate 1M --model pulses", "pulse lists")
    refused("simulate pulses --out . --count 1", "exists already")


@pytest.mark.parametrize(
    ("kind", "names"),
    [("deciders", {"knn", "openmax"}), ("generators", {"agile", "stagger"}), ("backbones", {"mlp", "staged"})],
)
def test_bench_has_rows_for_what_fits_pulse_lists(run, kind, names):
    rows = run(f"bench {kind} --model pulses --count 5 --json").rows
    assert names <= {row["name"] for row in rows}
    assert not {"resnet", "tone"} & {row["name"] for row in rows}
    assert [row["error"] for row in rows if row["error"]] == []
