"""Parts, discover and enroll."""

import attrs
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import jamscope
from jamscope.novelty.grouping import group
from jamscope_plugins.deciders import jamscope_deciders
from jamscope_plugins.inspectors.parts import Parts


def share(model, windows, label):
    return np.mean([each.label == label for each in model.judge(windows)])


def test_a_sum_stays_unknown_and_has_its_parts_and_a_new_waveform_has_none(examples):
    radar = jamscope.load("radar")
    sums, new = (list(radar.judge(examples("paper", each, 10))) for each in ("rgpo+noise_fm smsp+vgpo", "comb"))
    assert {each.label for each in sums + new} == {"unknown"}
    assert (
        sum(
            set(v.parts or ()) == each
            for v, each in zip(sums, [{"rgpo", "noise_fm"}] * 10 + [{"smsp", "vgpo"}] * 10, strict=True)
        )
        >= 16
    )
    assert sum(each.parts is None for each in new) >= 8


def test_parts_are_learnt_for_any_pipeline(tiny, config, examples):
    model = jamscope.load(tiny, config)
    pipeline, memory = attrs.evolve(model.pipeline, after=(Parts(),)), Parts().study(model, 300)
    found = attrs.evolve(model, pipeline=pipeline, memories={"parts": memory}).judge(
        examples("tiny", "tone+pulsed", 60)
    )
    named = [each.parts for each in found if each.parts]
    assert named.count(("tone", "pulsed")) > max(len(named) / 2, 5)


@pytest.mark.parametrize("sizes", [[30], [40, 40, 40, 40], [400, 25, 12], []])
def test_the_number_of_groups_is_found_and_strays_are_left_out(sizes):
    rng, truth = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes).astype(int)
    z = np.vstack(
        [
            rng.standard_normal((len(sizes), 200))[truth] + rng.standard_normal((len(truth), 200)),
            rng.standard_normal((7, 200)),
        ]
    )
    found = group(z / np.linalg.norm(z, axis=1, keepdims=True))
    assert adjusted_rand_score(truth, found[:-7]) == 1
    assert (found == -1).tolist() == [False] * len(truth) + [True] * 7


def test_discover_gives_every_verdict_and_groups_only_the_unknown(run, refused):
    run("simulate radar --types comb,smsp,clear --count 8 --out d")
    rows = run("discover d --json --out g").rows
    assert len(rows) == 24
    combs = [row["group"] for row in rows if "comb" in row["file"]]
    assert combs.count(1) >= 6
    assert set(combs) <= {1, None}
    assert {row["group"] for row in rows if "comb" not in row["file"]} == {None}
    refused("discover d --out g", "choose another --out")


@pytest.fixture(scope="module")
def enrolled(config, tmp_path_factory):
    """`radar`, after one type from 20 files, and then another, through a saved model."""
    folder = tmp_path_factory.mktemp("enrolled")
    jamscope.simulate("radar", folder, types=["comb", "slow_sweep"], count=20, seed=5, config=config)
    for label, model in (("comb", "radar"), ("slow_sweep", folder / "m")):
        jamscope.enroll(jamscope.load(model, config), label, [folder / label], folder / "m", force=True)
    return jamscope.load(folder / "m", config)


@pytest.fixture(scope="module")
def fresh(examples):
    return {name: examples("radar", name, 15) for name in ("comb", "slow_sweep", "isrj", "dense_false_targets")}


def test_enrolled_types_are_recognised_and_the_rest_are_judged_as_before(enrolled, fresh, config):
    radar = jamscope.load("radar", config)
    assert min(share(enrolled, fresh[name], name) for name in ("comb", "slow_sweep")) >= 0.8
    assert all(np.array_equal(each, enrolled.weights[name]) for name, each in radar.weights.items())
    for name in ("isrj", "dense_false_targets"):
        assert (
            sum(a.label != b.label for a, b in zip(radar.judge(fresh[name]), enrolled.judge(fresh[name]), strict=True))
            <= 1
        )


@pytest.mark.parametrize("decider", jamscope_deciders())
def test_every_decider_works_on_the_result(enrolled, fresh, decider):
    model = enrolled.deciding_with(decider())
    assert min(share(model, fresh[name], name) for name in ("comb", "isrj")) >= 0.7


def test_examples_that_an_old_label_missed_are_added_to_it(run, fresh):
    run("simulate radar --types comb --count 20 --seed 5 --out d")
    assert "noise_am (the new examples)" in run("enroll noise_am d --model radar --out m").out
    model = jamscope.load("m")
    assert model.labels == jamscope.load("radar").labels
    assert share(model, fresh["comb"], "noise_am") >= 0.8


def test_a_twin_of_an_old_type_gets_a_warning_and_bad_requests_a_message(run, refused, tiny, tiny_toml):
    run("simulate tiny --types tone --count 20 --out d")
    assert "twin cannot be told from tone" in run(f"enroll twin d --model {tiny} --out m").err
    assert "warning" not in run(f"enroll tone d --model {tiny} --out more").err
    refused(f"enroll twin d --model {tiny} --out m", "--force")
    refused(f"enroll unknown d --model {tiny} --out n", "cannot be")
    refused(f"enroll absent --model {tiny} --out n", "--plugin")
    run("simulate pulses --types T1 --count 12 --out lists")
    refused("enroll T9 lists/pulses.csv --model pulses --out n", "library calls", "T1")
    refused(f"enroll few d/tone/tone_00000.sigmf-meta --model {tiny} --out n", "1 examples")
