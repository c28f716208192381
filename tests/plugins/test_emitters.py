"""The modulations and the `emitters` scenario, against their definitions."""

import itertools
import tracemalloc
from collections import Counter

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope.plugin import draw
from jamscope_plugins import generators

SEEDS = st.integers(0, 2**32)

ZIGZAG_PLUGIN = """
import attrs, jamscope

@attrs.frozen
class Zigzag:
    name = "zigzag"

    def pattern(self, pulse, design, chance):
        return abs(pulse % 20 - 10) / 5 - 1

@jamscope.hookimpl
def jamscope_generators():
    return [Zigzag]
"""

USERS_TABLE = """\
Our rules

RF;PRI;Label;Below_PRI_us
fixed;stable zigzag;slow;
agile;stable;quick;62,5
"""

USERS_CONFIG = """
[pipelines.pulses]
known = ["fixed", "agile", "stable", "zigzag"]
scenario = {use = "emitters", %s}
"""


def pattern(modulation, seed, chance_seed=0, pulses=1024):
    design = np.random.default_rng(seed)
    chance = np.random.default_rng(chance_seed)
    (values,) = modulation.pattern(np.arange(pulses)[None], design, chance)
    return values


def modulations_of(pulse_list):
    return pulse_list.targets["rf_modulation"], pulse_list.targets["pri_modulation"]


def label_by_the_table(pulse_list):
    """The rule of labels.csv, written out."""
    rf, pri = modulations_of(pulse_list)
    if rf == "fixed":
        mean_pri_us = pulse_list.values[1].mean()
        return "T1" if mean_pri_us < 200 else "T2"
    is_agile = rf in ("agile", "hopping")
    if pri in ("stable", "dwell_switch"):
        return "T3" if is_agile else "T6"
    if pri in ("jitter", "stagger"):
        return "T4" if is_agile else "T7"
    return "T5" if is_agile else "T8"


@pytest.fixture(scope="module")
def lists(config):
    pipeline = config.pipeline("paper_mlp")

    def lists(split, seed=0, **changes):
        scenario = attrs.evolve(pipeline.scenario, **changes)
        plan = scenario.plan(split, pipeline.taught, seed)
        return [pulse_list for make in plan for pulse_list in make()]

    return lists


@given(SEEDS)
def test_a_stagger_repeats_within_eight_pulses_and_is_the_same_in_every_list(seed):
    values = pattern(generators.Stagger(), seed)
    another_list = pattern(generators.Stagger(), seed, chance_seed=1)
    levels = len(set(values))
    assert 2 <= levels <= 8
    assert np.array_equal(values[levels:], another_list[:-levels])


@given(SEEDS, st.sampled_from([generators.Hopping(), generators.DwellSwitch(shuffled=1)]))
def test_hopping_dwells_four_to_sixteen_pulses_on_two_to_eight_levels(seed, modulation):
    values = pattern(modulation, seed)
    switches = np.flatnonzero(np.diff(values))
    dwells = np.diff(switches)
    assert 2 <= len(set(values)) <= 8
    assert 4 <= dwells.min() <= dwells.max() <= 16


@given(SEEDS)
def test_sines_and_saws_repeat_every_eight_to_forty_pulses(seed):
    sine = pattern(generators.Sine(), seed)
    up = pattern(generators.SawUp(), seed)
    down = pattern(generators.SawDown(), seed)
    period = 2 / np.median(np.diff(up))
    assert 8 - 1e-6 <= period <= 40 + 1e-6
    # sin(x + d) + sin(x − d) = 2 cos(d) sin(x)
    neighbours = sine[2:] + sine[:-2]
    np.testing.assert_allclose(neighbours, 2 * np.cos(2 * np.pi / period) * sine[1:-1], atol=1e-6)
    assert np.array_equal(up, -down)


def test_agility_is_uniform_white_and_new_in_every_list():
    first = pattern(generators.Agile(), 0, chance_seed=1, pulses=20_000)
    second = pattern(generators.Agile(), 0, chance_seed=2, pulses=20_000)
    assert first.var() == pytest.approx(1 / 3, abs=0.01)
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.03
    assert abs(np.corrcoef(first[1:], second[1:])[0, 1]) < 0.03


def test_the_population_has_the_papers_sizes_and_the_tables_labels(lists):
    tested = lists("test", test=1)
    groups = Counter(pulse_list.tags["group"] for pulse_list in tested)
    assert groups == {"seen": 2035, "unseen": 223}
    assert len({modulations_of(pulse_list) for pulse_list in tested}) == 6 * 7

    given_labels = np.array([pulse_list.targets["label"] for pulse_list in tested])
    usual_labels = np.array([pulse_list.tags["usual_label"] for pulse_list in tested])
    table_labels = np.array([label_by_the_table(pulse_list) for pulse_list in tested])
    assert np.mean(usual_labels == table_labels) > 0.995
    assert np.mean(given_labels != usual_labels) == pytest.approx(0.05, rel=0.25)


def test_nothing_learnt_from_is_an_unseen_type_or_a_test_list(lists):
    sizes = {"types": 60, "unseen": 12, "train": 2, "support": 30, "calibration": 30}
    tested = lists("test", **sizes)
    learnt = []
    for split in ("train", "fit", "calibration", "support"):
        learnt += lists(split, **sizes)

    unseen = {pulse_list.origin for pulse_list in tested if pulse_list.tags["group"] == "unseen"}
    assert len(unseen) == 12
    assert not unseen & {pulse_list.origin for pulse_list in learnt}
    distinct = {pulse_list.values.tobytes() for pulse_list in tested + learnt}
    assert len(distinct) == len(tested + learnt)


def test_errors_of_measurement(examples):
    steady = examples("pulses", "fixed+stable", 100)
    rf, pri, pw, _, _ = np.stack([pulse_list.values for pulse_list in steady], axis=1)
    errors = [rf.std(axis=1), pri.std(axis=1), pw.std(axis=1) / pw.mean(axis=1)]
    np.testing.assert_allclose(np.mean(errors, axis=1), [1, 0.05, 0.02], rtol=0.03)


def test_missing_pulses_join_whole_intervals(examples):
    (thinned,) = examples("pulses", "fixed+stable", 1, missing=0.1, pulses=1000)
    pri = thinned.values[1]
    intervals_spanned = pri[:-1] / np.median(pri)
    assert len(thinned) == 900
    np.testing.assert_allclose(intervals_spanned, np.rint(intervals_spanned), atol=0.02)
    assert intervals_spanned.sum() == pytest.approx(998, abs=3)


def test_spurious_pulses_leave_the_emitters_own_where_they_were(examples):
    (whole,) = examples("pulses", "fixed+jitter", 1, pulses=900)
    (received,) = examples("pulses", "fixed+jitter", 1, pulses=900, spurious=0.1)
    distances = np.abs(whole.arrivals_us[:, None] - received.arrivals_us).min(axis=1)
    assert len(received) == 1000
    assert distances.max() < 1e-6


def test_as_received_spans_the_ranges_and_the_faults_of_real_tables(examples):
    steady = examples("pulses", "fixed+stable", 400, as_received=True)
    rf_quartiles = np.array([np.quantile(heard.values[0], [0.25, 0.75]) for heard in steady])
    rf_errors = np.diff(np.log(rf_quartiles)) / 1.35  # a Gaussian's quartiles are 1.35σ apart
    lengths = [len(heard) for heard in steady]
    assert 4 < min(np.median(heard.values[1]) for heard in steady) < 4.5
    assert np.median(rf_errors) == pytest.approx(0.005, rel=0.15)
    assert 0.8 * 128 - 1 <= min(lengths) < 108
    assert 136 < max(lengths) <= 128 / 0.9 + 1


@pytest.mark.slow
def test_the_papers_millions_of_lists_are_streamed(config):
    pipeline = config.pipeline("paper_lstm")
    tracemalloc.start()
    plan = attrs.evolve(pipeline.scenario, test=3043).plan("test", pipeline.taught, 0)
    taken = sum(1 for _ in itertools.islice(draw(plan, ""), 60_000))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    bytes_in_a_list = 5 * 128 * 8
    assert peak_bytes < taken * bytes_in_a_list / 2


def test_a_users_table_and_modulation(run, write, refused):
    write("ours.csv", USERS_TABLE)
    write("zigzag.py", ZIGZAG_PLUGIN)
    simulate = "simulate pulses --out d --plugin zigzag.py"

    write("engine.toml", USERS_CONFIG % 'table = "ours.csv"')
    refused(simulate, "no label for agile RF with stable PRI")

    write("engine.toml", USERS_CONFIG % 'table = "ours.csv", pri_us = [20, 60]')
    result = run(simulate)
    (row,) = run("evaluate --model pulses --data d --json --plugin zigzag.py").rows
    counts = {label: figures["count"] for label, figures in row["types"].items()}
    assert "invented" not in result.err
    assert counts == {"slow": 10, "quick": 10}


@pytest.mark.parametrize(("pipeline", "kind"), [("pulses", "tone"), ("gnss", "stagger")])
def test_a_waveform_is_no_modulation_and_a_modulation_no_waveform(config, pipeline, kind):
    with pytest.raises(jamscope.Unfit, match=kind):
        jamscope.simulate(pipeline, "d", types=[kind], config=config)
