"""Parts, discover and enroll."""

import shutil
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace

import attrs
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import jamscope
from jamscope.model.variation import with_varied_copies
from jamscope.plugin import Batch
from jamscope.workflows.clustering import STRAY, cluster
from jamscope_plugins.deciders import jamscope_deciders
from jamscope_plugins.inspectors.parts import Parts, PartsFinder


def share_labelled(model, windows, label):
    return np.mean([verdict.label == label for verdict in model.judge(windows)])


@pytest.mark.slow
def test_a_sum_stays_unknown_and_has_its_parts_and_a_new_waveform_has_none(examples):
    radar = jamscope.load("radar")
    of_sums = list(radar.judge(examples("paper", "rgpo+noise_fm smsp+vgpo", 10)))
    of_combs = list(radar.judge(examples("paper", "comb", 10)))
    assert {verdict.label for verdict in of_sums + of_combs} == {"unknown"}

    true_parts = [{"rgpo", "noise_fm"}] * 10 + [{"smsp", "vgpo"}] * 10
    found_parts = [set(verdict.parts or ()) for verdict in of_sums]
    assert sum(found == true for found, true in zip(found_parts, true_parts, strict=True)) >= 16
    assert sum(verdict.parts is None for verdict in of_combs) >= 8


@pytest.mark.slow
def test_parts_are_learnt_for_any_pipeline(tiny, config, examples):
    model = jamscope.load(tiny, config)
    state = Parts().study(model, 300)
    with_parts = attrs.evolve(model.using(after=(Parts(),)), inspector_states={"parts": state})
    verdicts = with_parts.judge(examples("tiny", "tone+pulsed", 60))
    named = [verdict.parts for verdict in verdicts if verdict.parts]
    assert named.count(("tone", "pulsed")) > max(len(named) / 2, 5)


def test_a_model_whose_types_make_no_pair_finds_no_parts(config):
    radar = jamscope.load("radar", config)
    model = radar.using(known=tuple(config.types(["rgpo", "echo"], radar.pipeline)))
    assert Parts().study(model) == {}


def test_the_echo_under_noise_is_no_pull_off_whichever_type_is_listed_first(examples):
    radar = jamscope.load("radar")
    windows = list(examples("radar", "noise_am+echo", 12))
    verdicts = [attrs.evolve(verdict, label="unknown") for verdict in radar.judge(windows)]
    found = []
    for pair in permutations(["noise_am", "rgpo"]):
        mistaken = SimpleNamespace(
            find_pair=lambda _, pair=pair: pair, pairs=[("noise_am", "echo")]
        )
        fields = PartsFinder("parts", mistaken).inspect(Batch(windows, radar.backend), verdicts)
        found.append(["echo" in own.get("parts", ()) for own in fields])
    assert found[0] == found[1]
    assert any(found[0])


@pytest.mark.parametrize("sizes", [[30], [40, 40, 40, 40], [400, 25, 12], []])
def test_the_number_of_groups_is_found_and_strays_are_left_out(sizes):
    dimensions = 200
    stray_count = 7
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(len(sizes)), sizes).astype(int)
    centres = rng.standard_normal((len(sizes), dimensions))
    members = centres[truth] + rng.standard_normal((len(truth), dimensions))
    strays = rng.standard_normal((stray_count, dimensions))
    points = np.vstack([members, strays])

    found = cluster(points / np.linalg.norm(points, axis=1, keepdims=True))
    of_members, of_strays = np.split(found, [len(members)])
    assert adjusted_rand_score(truth, of_members) == 1
    assert STRAY not in of_members
    assert of_strays.tolist() == [STRAY] * stray_count


@pytest.mark.slow
def test_discover_gives_every_verdict_and_groups_only_the_unknown(run, refused):
    run("simulate radar --types comb,smsp,clear --count 8 --out d")
    rows = run("discover d --json --out g").rows
    assert len(rows) == 24
    comb_groups = [row["group"] for row in rows if "comb" in row["file"]]
    other_groups = [row["group"] for row in rows if "comb" not in row["file"]]
    assert comb_groups.count(1) >= 6
    assert set(comb_groups) <= {1, None}
    assert set(other_groups) == {None}
    refused("discover d --out g", "choose another --out")


@pytest.fixture(scope="module")
def enrolled(config, tmp_path_factory):
    """`radar`, after one type from 20 files, and then another, through a saved model."""
    folder = tmp_path_factory.mktemp("enrolled")
    out = folder / "m"
    types = ["comb", "slow_sweep"]
    jamscope.simulate("radar", folder, types=types, count=20, seed=5, config=config)
    model = jamscope.load("radar", config)
    for label in types:
        jamscope.enroll(model, label, [folder / label], out, force=True)
        model = jamscope.load(out, config)
    return model


@pytest.fixture(scope="module")
def unseen(examples):
    """Windows that no model has learnt from, by type."""
    names = ("comb", "slow_sweep", "isrj", "dense_false_targets")
    return {name: examples("radar", name, 15) for name in names}


@pytest.mark.slow
def test_enrolled_types_are_recognised_and_the_rest_are_judged_as_before(enrolled, unseen, config):
    for name in ("comb", "slow_sweep"):
        assert share_labelled(enrolled, unseen[name], name) >= 0.8, name

    radar = jamscope.load("radar", config)
    for name, array in radar.weights.items():
        assert np.array_equal(array, enrolled.weights[name]), name

    for name in ("isrj", "dense_false_targets"):
        pairs = zip(radar.judge(unseen[name]), enrolled.judge(unseen[name]), strict=True)
        changed_count = sum(before.label != after.label for before, after in pairs)
        assert changed_count <= 1, name


@pytest.mark.slow
@pytest.mark.parametrize("decider", jamscope_deciders())
def test_every_decider_works_on_the_result(enrolled, unseen, decider):
    model = enrolled.using(decider=decider())
    for name in ("comb", "isrj"):
        assert share_labelled(model, unseen[name], name) >= 0.7, name


@pytest.mark.slow
def test_examples_that_an_old_label_missed_are_added_to_it(run, unseen):
    run("simulate radar --types comb --count 20 --seed 5 --out d")
    assert (
        "noise_am (the new examples)" in run("enroll noise_am d --model radar --out m --force").out
    )
    model = jamscope.load("m")
    assert model.labels == jamscope.load("radar").labels
    assert share_labelled(model, unseen["comb"], "noise_am") >= 0.8


def test_a_twin_of_an_old_type_is_saved_only_by_force_and_bad_requests_get_a_message(
    run, refused, tiny, tiny_toml
):
    run("simulate tiny --types tone --count 20 --out d")
    shutil.copytree("d/tone", "twins", ignore=shutil.ignore_patterns("*-meta"))
    twin = f"enroll twin twins --model {tiny} --out m --format cf32 --rate 1M"
    refused(twin, "twin cannot be told from tone", "--force")
    assert not Path("m").exists()
    assert "twin cannot be told from tone" in run(f"{twin} --force").err
    assert "twin" in jamscope.load("m").labels

    assert "warning" not in run(f"enroll tone d --model {tiny} --out more").err
    refused(f"enroll tone d --model {tiny} --out m", "holds a model", "--force")
    refused(f"enroll unknown d --model {tiny} --out n", "cannot be")
    refused(f"enroll absent --model {tiny} --out n", "--plugin")
    run("simulate pulses --types T1 --count 12 --out lists")
    refused("enroll T9 lists/pulses.csv --model pulses --out n --force", "library calls", "T1")
    refused(f"enroll tone d/tone/tone_00000.sigmf-meta --model {tiny} --out n", "1 examples")


def test_a_new_type_is_lent_the_spread_of_the_known_ones_and_not_their_means():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 2000)
    embedding = rng.normal(100 * labels[:, None], [1, 3])
    known = jamscope.Activations(embedding, {"label": np.eye(2)[labels]}, labels)
    new = jamscope.Activations(np.full((2000, 2), 7.0), {"label": np.zeros((2000, 2))})
    varied = with_varied_copies(new, known, rng).embedding
    assert np.all(varied[::2] == 7)
    assert varied[1::2].mean(axis=0) == pytest.approx([7, 7], abs=0.25)
    assert varied[1::2].std(axis=0) == pytest.approx([1, 3], rel=0.06)
