"""The modulations and the `emitters` scenario, against their definitions."""

import tracemalloc
from collections import Counter

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope.data.simulation import draw
from jamscope_plugins import generators as g

seeds = st.integers(0, 2**32)


def pattern(modulation, seed, chance=0, pulses=1024):
    return modulation.pattern(np.arange(pulses)[None], np.random.default_rng(seed), np.random.default_rng(chance))[0]


@pytest.fixture(scope="module")
def lists(config):
    pipeline = config.pipeline("paper_mlp")

    def lists(split, seed=0, **changes):
        return list(draw(attrs.evolve(pipeline.scenario, **changes).plan(split, pipeline.taught, seed), ""))

    return lists


@given(seeds)
def test_a_stagger_repeats_within_eight_pulses_and_is_the_same_in_every_list(seed):
    values = pattern(g.Stagger(), seed)
    assert 2 <= (levels := len(set(values))) <= 8
    assert np.array_equal(values[levels:], pattern(g.Stagger(), seed, chance=1)[:-levels])


@given(seeds, st.sampled_from([g.Hopping(), g.DwellSwitch(shuffled=1)]))
def test_hopping_dwells_four_to_sixteen_pulses_on_two_to_eight_levels(seed, modulation):
    values = pattern(modulation, seed)
    dwells = np.diff(np.flatnonzero(np.diff(values)))
    assert 2 <= len(set(values)) <= 8
    assert 4 <= dwells.min() <= dwells.max() <= 16


@given(seeds)
def test_sines_and_saws_repeat_every_eight_to_forty_pulses(seed):
    sine, up, down = (pattern(each, seed) for each in (g.Sine(), g.SawUp(), g.SawDown()))
    period = 2 / np.median(np.diff(up))
    assert 8 - 1e-6 <= period <= 40 + 1e-6
    np.testing.assert_allclose(sine[2:] + sine[:-2], 2 * np.cos(2 * np.pi / period) * sine[1:-1], atol=1e-6)
    assert np.array_equal(up, -down)


def test_agility_is_uniform_white_and_new_in_every_list():
    first, second = (pattern(g.Agile(), 0, chance, 20_000) for chance in (1, 2))
    assert first.var() == pytest.approx(1 / 3, abs=0.01)
    assert np.abs(np.corrcoef([first[1:], first[:-1], second[1:]])[0, 1:]).max() < 0.03


def test_the_population_has_the_papers_sizes_and_the_tables_labels(lists):
    def by_the_table(each):
        rf, pri = each.targets["rf_modulation"], each.targets["pri_modulation"]
        if rf == "fixed":
            return "T1" if each.values[1].mean() < 200 else "T2"
        column = 0 if pri in ("stable", "dwell_switch") else 1 if pri in ("jitter", "stagger") else 2
        return f"T{(3 if rf in ('agile', 'hopping') else 6) + column}"

    tested = lists("test", test=1)
    assert Counter(each.tags["group"] for each in tested) == {"seen": 2035, "unseen": 223}
    assert len({(each.targets["rf_modulation"], each.targets["pri_modulation"]) for each in tested}) == 6 * 7
    assert np.mean([each.tags["usual_label"] == by_the_table(each) for each in tested]) > 0.995
    assert np.mean([each.targets["label"] != each.tags["usual_label"] for each in tested]) == pytest.approx(0.05, 0.25)


def test_nothing_learnt_from_is_an_unseen_type_or_a_test_list(lists):
    size = {"types": 60, "unseen": 12, "train": 2, "support": 30, "calibration": 30}
    tested = lists("test", **size)
    learnt = [each for split in ("train", "fit", "calibration", "support") for each in lists(split, **size)]
    unseen = {each.origin for each in tested if each.tags["group"] == "unseen"}
    assert len(unseen) == 12
    assert not unseen & {each.origin for each in learnt}
    assert len({each.values.tobytes() for each in tested + learnt}) == len(tested + learnt)


def test_errors_of_measurement_and_missing_pulses(examples):
    steady = np.array([each.values[:3] for each in examples("pulses", "fixed+stable", 100)])
    errors = steady.std(axis=2) / np.column_stack([np.ones((100, 2)), steady[:, 2].mean(axis=1)])
    np.testing.assert_allclose(errors.mean(axis=0), [1, 0.05, 0.02], rtol=0.03)
    (gappy,) = examples("pulses", "fixed+stable", 1, missing=0.1, pulses=1000)
    steps = gappy.values[1, :-1] / np.median(gappy.values[1])
    assert len(gappy) == 900
    np.testing.assert_allclose(steps, np.rint(steps), atol=0.02)
    assert steps.sum() == pytest.approx(998, abs=3)


def test_the_papers_millions_of_lists_are_streamed(config):
    pipeline = config.pipeline("paper_lstm")
    tracemalloc.start()
    plan = attrs.evolve(pipeline.scenario, test=3043).plan("test", pipeline.taught, 0)
    taken = sum(1 for _ in zip(range(60_000), draw(plan, ""), strict=False))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < taken * 5 * 128 * 8 / 2


def test_a_users_table_and_modulation(run, write, refused):
    write("ours.csv", "Our rules\n\nRF;PRI;Label;Below_PRI_us\nfixed;stable zigzag;slow;\nagile;stable;quick;62,5\n")
    write(
        "zigzag.py",
        """
        import attrs, jamscope

        @attrs.frozen
        class Zigzag:
            name = "zigzag"

            def pattern(self, pulse, design, chance):
                return abs(pulse % 20 - 10) / 5 - 1

        @jamscope.hookimpl
        def jamscope_generators():
            return [Zigzag]
        """,
    )
    table = '[pipelines.pulses]\nknown = ["fixed", "agile", "stable", "zigzag"]\nscenario = {use = "emitters", %s}'
    write("engine.toml", table % 'table = "ours.csv"')
    refused("simulate pulses --out d --plugin zigzag.py", "no label for agile RF with stable PRI")
    write("engine.toml", table % 'table = "ours.csv", pri_us = [20, 60]')
    result = run("simulate pulses --out d --plugin zigzag.py")
    (row,) = run("evaluate --model pulses --data d --json --plugin zigzag.py").rows
    assert "invented" not in result.err
    assert {name: each["count"] for name, each in row["types"].items()} == {"slow": 10, "quick": 10}


def test_a_waveform_is_no_modulation_and_a_modulation_no_waveform(config):
    for pipeline, kind in (("pulses", "tone"), ("gnss", "stagger")):
        with pytest.raises(jamscope.Unfit, match=kind):
            jamscope.simulate(pipeline, "d", types=[kind], config=config)
