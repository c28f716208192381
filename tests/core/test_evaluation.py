"""Metrics, and `bench`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from jamscope.workflows.metrics import Evaluation
from jamscope.workflows.ranking import Ranking

# Three deciders, of which one spoils its input and fails and one scores nothing, and a backbone.
CANDIDATES = """
import attrs
import numpy as np

import jamscope
from jamscope.plugin import fit_head


@attrs.frozen
class Margin(jamscope.Calibrated):
    name = "=margin"  # a spreadsheet would take this for a formula

    def score(self, state, activations):
        return -np.ptp(activations.logits, axis=1)


@attrs.frozen
class Vandal:
    name = "vandal"

    def fit(self, fitting, calibration):
        fitting.embedding[:] = 0
        fitting.logits[:] = 0
        raise RuntimeError("sorry")


@attrs.frozen
class Blank(jamscope.Calibrated):
    name = "blank"

    def score(self, state, activations):
        return np.full(len(activations), np.nan)


@attrs.frozen
class Linear:
    name = "linear"
    backends = ()

    def fit(self, train, validation, backend, rng):
        return fit_head(self.pool(train.features), train.labels)

    def bind(self, weights, backend):
        def network(features):
            embedding = self.pool(backend.numpy(features))
            logits = embedding @ weights["kernel"] + weights["bias"]
            return jamscope.Activations(embedding, {"label": logits})

        return network

    def pool(self, pictures):
        spread_over_time = pictures[:, 0].astype(float).std(axis=2)
        return np.sort(spread_over_time)


@jamscope.hookimpl
def jamscope_deciders():
    return [Vandal, Blank, Margin]


@jamscope.hookimpl
def jamscope_backbones():
    return [Linear]
"""


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_the_figures_of_a_worked_example():
    truth = np.array(["a", "a", "a", "b", "new", "new", "clear", "clear"])
    given = np.array(["a", "a", "unknown", "clear", "unknown", "b", "clear", "a"])
    scores = np.array([0, 1, 3, np.nan, 4, 2, np.nan, 9])
    figures = Evaluation("model", "decider", ["a", "b"], truth, given, scores, given).as_dict()
    wanted = {
        "accuracy": 3 / 6,
        "known_accuracy": 2 / 4,
        "known_rejected": 1 / 4,
        "unknown_rejected": 1 / 2,
        "noise_clear": 1 / 2,
        "jamming_clear": 1 / 6,
        "auroc": 5 / 6,
        # Each of these is the mean over a, b and unknown.
        "precision": (1 + 0 + 1 / 2) / 3,
        "recall": (2 / 3 + 0 + 1 / 2) / 3,
        "f_score": (4 / 5 + 0 + 1 / 2) / 3,
    }
    assert {key: figures[key] for key in wanted} == pytest.approx(wanted)
    assert figures["confusion"]["new"] == {"a": 0, "b": 1, "unknown": 1, "clear": 0}


def test_auroc_is_scikit_learns_and_its_interval_covers_the_truth():
    # Unit Gaussians whose means are d apart have an AUROC of Φ(d / √2), which is Φ(1) here.
    separation = 2**0.5
    true_area = 0.8413
    rng = np.random.default_rng(0)
    truth = np.repeat(["a", "new"], 150)
    is_new = truth == "new"
    is_covered = []
    for _ in range(300):
        scores = rng.standard_normal(len(truth)) + separation * is_new
        scores = scores.round(1)  # so that there are ties
        estimate = Evaluation("model", "decider", ["a"], truth, truth, scores, truth).auroc()
        low, high = estimate.interval
        is_covered.append(low < true_area < high)
    assert estimate.value == pytest.approx(roc_auc_score(is_new, scores))
    assert 0.91 < np.mean(is_covered) < 0.98


def test_every_decider_gets_a_row_on_the_same_terms_and_a_failure_says_so(run, write, tiny):
    write("candidates.py", CANDIDATES)
    command = f"bench deciders --model {tiny} --plugin candidates.py --count 30"
    rows = by_name(run(f"{command} --json --scores s.csv").rows)
    assert {name for name, row in rows.items() if row["error"]} == {"vandal", "blank"}
    assert rows["vandal"]["error"].startswith("RuntimeError: sorry, in the plugin vandal")
    assert rows["vandal"]["auroc"] is None
    for name in ("mahalanobis", "knn", "=margin"):
        assert rows[name]["false_reject"] == 0.05
    assert rows["=margin"]["known_accuracy"] > 0.8
    assert rows["closed"]["false_reject"] is None
    assert rows["closed"]["unknown_rejected"] == 0

    with Path("s.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    scored = [row for row in table if row["name"] == "knn" and row["score"]]
    is_unknown = [row["truth"] == "sweep" for row in scored]
    scores = [float(row["score"]) for row in scored]
    assert rows["knn"]["auroc"] == pytest.approx(roc_auc_score(is_unknown, scores))
    assert table[-1]["name"] == "'=margin"

    assert "RuntimeError: sorry" in run(command).out


def test_a_benchs_row_is_what_evaluate_gives_on_the_same_recordings(run, tiny, tiny_toml):
    run("simulate tiny --out d --types tone,pulsed,sweep,clear")
    (evaluation,) = run(f"evaluate --model {tiny} --data d --json").rows
    rows = run(f"bench deciders --model {tiny} --data d --json").rows
    (row,) = [row for row in rows if row["name"] == "mahalanobis"]
    for key in ("known_accuracy", "unknown_rejected", "auroc"):
        assert row[key] == pytest.approx(evaluation[key])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("backbones", ["resnet", "linear"]),
        ("transforms", ["stft", "zoom", "close_up"]),
        ("backends", ["torch", "jax"]),
    ],
)
@pytest.mark.parametrize("data", ["", "--data d"], ids=["simulated", "recorded"])
def test_the_other_kinds(run, write, tiny, tiny_toml, kind, names, data):
    write("candidates.py", CANDIDATES)
    if data:
        run("simulate tiny --out d --count 30")
    rows = run(f"bench {kind} --model {tiny} --plugin candidates.py --count 15 --json {data}").rows
    assert [row["name"] for row in rows] == names
    for row in rows:
        assert row["error"] is None
        assert row["known_accuracy"] > 0.5
        assert row["ms_per_example"] > 0


def test_a_generators_row_says_what_the_model_makes_of_it(run, tiny):
    rows = by_name(run(f"bench generators --model {tiny} --count 10 --json").rows)
    assert rows["tone"]["commonest_label"] == "tone"
    assert rows["narrowband"]["commonest_label"] == "narrowband"
    assert rows["sweep"]["counts"]["unknown_rejected"] == 10
    assert rows["tone"]["unknown_rejected"] is None
    assert rows["sweep"]["known_accuracy"] is None


def test_a_fault_in_the_request_is_an_error_and_not_a_row(refused, tiny, tiny_toml):
    refused("bench decider", "did you mean deciders?")
    refused("bench deciders --data nowhere", "nowhere")
    Path("d/tone").mkdir(parents=True)
    np.full(2048, np.nan, np.complex64).tofile("d/tone/x.cf32")
    refused(f"bench deciders --model {tiny} --data d --rate 1M", "nothing to evaluate", "gap")


def test_the_open_set_measures_of_a_worked_example():
    """By score: a, x, b (taken for a), a, x. One more, called clear, has no score."""
    truth = np.array(["a", "x", "b", "a", "x", "a"])
    nearest = np.array(["a", "a", "a", "a", "b", None])
    scores = np.array([1, 2, 3, 4, 5, np.nan])
    figures = Evaluation("m", "d", ["a", "b"], truth, truth, scores, nearest).as_dict()
    assert figures["auroc"] == pytest.approx((1 + 3) / 6)  # the known ones under each x
    assert figures["oscr"] == pytest.approx((1 + 2) / 6)  # and those of them that are right
    assert figures["fpr95"] == 1 / 2
    assert figures["aupr"] == pytest.approx((1 / 1 + 2 / 4) / 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_curves_agree_with_scikit_learn_even_with_ties(seed):
    rng = np.random.default_rng(seed)
    known, unknown = rng.normal(0, 1, 200).round(1), rng.normal(1.5, 1, 90).round(1)
    is_named = rng.random(200) < 0.8
    ranking = Ranking(known, unknown, is_named)
    is_known = np.repeat([True, False], [200, 90])
    likeness = -np.append(known, unknown)
    false_rates, true_rates, _ = roc_curve(is_known, likeness, drop_intermediate=False)
    assert np.allclose(ranking.roc(), [false_rates, true_rates])
    assert ranking.fpr95() == pytest.approx(false_rates[true_rates >= 0.95].min())
    # OSCR's area is the AUROC of the known examples that are right, times their share.
    kept = np.append(is_named, [True] * 90)
    area = is_named.mean() * roc_auc_score(is_known[kept], likeness[kept])
    assert ranking.oscr().area == pytest.approx(area)
