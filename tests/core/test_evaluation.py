"""Metrics, and `bench`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from jamscope import Evaluation

STRANGERS = """
import attrs, jamscope, numpy as np

@attrs.frozen
class Margin(jamscope.Calibrated):
    name = "=margin"

    def score(self, state, activations):
        return -np.ptp(activations.logits, axis=1)

@attrs.frozen
class Vandal:
    name = "vandal"

    def fit(self, fitting, calibration):
        fitting.embedding[:] = fitting.logits[:] = 0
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
        return jamscope.fit_head(self.pool(train.features), train.labels)

    def bind(self, weights, backend):
        def network(features):
            x = self.pool(backend.numpy(features))
            return jamscope.Activations(x, {"label": x @ weights["kernel"] + weights["bias"]})
        return network

    def pool(self, pictures):
        return np.sort(pictures[:, 0].astype(float).std(axis=2))

@jamscope.hookimpl
def jamscope_deciders():
    return [Vandal, Blank, Margin]

@jamscope.hookimpl
def jamscope_backbones():
    return [Linear]
"""


def test_the_figures_of_a_worked_example():
    truth = np.array(["a", "a", "a", "b", "new", "new", "clear", "clear"])
    given = np.array(["a", "a", "unknown", "clear", "unknown", "b", "clear", "a"])
    result = Evaluation("m", "d", ["a", "b"], truth, given, np.array([0, 1, 3, np.nan, 4, 2, np.nan, 9])).as_dict()
    wanted = {"accuracy": 3 / 6, "known_accuracy": 2 / 4, "known_rejected": 1 / 4, "unknown_rejected": 1 / 2}
    wanted |= {"noise_clear": 1 / 2, "jamming_clear": 1 / 6, "auroc": 5 / 6}
    wanted |= {"precision": (1 + 0 + 1 / 2) / 3, "recall": (2 / 3 + 0 + 1 / 2) / 3, "f_score": (4 / 5 + 0 + 1 / 2) / 3}
    assert {key: result[key] for key in wanted} == pytest.approx(wanted)
    assert result["confusion"]["new"] == {"a": 0, "b": 1, "unknown": 1, "clear": 0}


def test_auroc_is_scikit_learns_and_its_interval_covers_the_truth():
    rng, truth, covered = np.random.default_rng(0), np.repeat(["a", "new"], 150), []
    for _ in range(300):
        scores = (rng.standard_normal(300) + (truth == "new") * 2**0.5).round(1)
        area, (low, high) = Evaluation("m", "d", ["a"], truth, truth, scores).auroc()
        covered.append(low < 0.8413 < high)
    assert area == pytest.approx(roc_auc_score(truth == "new", scores))
    assert 0.91 < np.mean(covered) < 0.98


def test_every_decider_gets_a_row_on_the_same_terms_and_a_failure_says_so(run, write, tiny):
    write("strangers.py", STRANGERS)
    line = f"bench deciders --model {tiny} --plugin strangers.py --count 30"
    rows = {row["name"]: row for row in run(f"{line} --json --scores s.csv").rows}
    assert {name for name, row in rows.items() if row["error"]} == {"vandal", "blank"}
    assert (rows["vandal"]["error"], rows["vandal"]["auroc"]) == ("RuntimeError: sorry", None)
    assert [rows[name]["false_reject"] for name in ("mahalanobis", "knn", "=margin", "closed")] == [0.05] * 3 + [None]
    assert rows["=margin"]["known_accuracy"] > 0.8
    assert rows["closed"]["unknown_rejected"] == 0

    with Path("s.csv").open(newline="") as file:
        table = list(csv.DictReader(file))
    scored = [row for row in table if row["name"] == "knn" and row["score"]]
    theirs = roc_auc_score([row["truth"] == "sweep" for row in scored], [float(row["score"]) for row in scored])
    assert rows["knn"]["auroc"] == pytest.approx(theirs)
    assert table[-1]["name"] == "'=margin"
    assert "RuntimeError: sorry" in run(line).out


def test_a_benchs_row_is_what_evaluate_gives_on_the_same_recordings(run, tiny, tiny_toml):
    run("simulate tiny --out d --types tone,pulsed,sweep,clear")
    (whole,) = run(f"evaluate --model {tiny} --data d --json").rows
    (row,) = [row for row in run(f"bench deciders --model {tiny} --data d --json").rows if row["name"] == "mahalanobis"]
    assert all(row[key] == pytest.approx(whole[key]) for key in ("known_accuracy", "unknown_rejected", "auroc"))


@pytest.mark.parametrize(
    ("kind", "names"), [("backbones", ["resnet", "linear"]), ("transforms", ["stft"]), ("backends", ["torch", "jax"])]
)
@pytest.mark.parametrize("data", ["", "--data d"])
def test_the_other_kinds(run, write, tiny, tiny_toml, kind, names, data):
    write("strangers.py", STRANGERS)
    if data:
        run("simulate tiny --out d --count 30")
    rows = run(f"bench {kind} --model {tiny} --plugin strangers.py --count 15 --json {data}").rows
    assert [(row["name"], row["error"]) for row in rows] == [(name, None) for name in names]
    assert all(row["known_accuracy"] > 0.5 and row["ms_per_example"] > 0 for row in rows)


def test_a_generators_row_says_what_the_model_makes_of_it(run, tiny):
    rows = {row["name"]: row for row in run(f"bench generators --model {tiny} --count 10 --json").rows}
    assert [rows[name]["commonest_label"] for name in ("tone", "narrowband")] == ["tone", "narrowband"]
    assert rows["sweep"]["counts"]["unknown_rejected"] == 10
    assert (rows["tone"]["unknown_rejected"], rows["sweep"]["known_accuracy"]) == (None, None)


def test_a_fault_in_the_request_is_an_error_and_not_a_row(refused, run, tiny, tiny_toml):
    refused("bench decider", "did you mean deciders?")
    refused("bench deciders --data nowhere", "nowhere")
    Path("d/tone").mkdir(parents=True)
    np.full(2048, np.nan, np.complex64).tofile("d/tone/x.cf32")
    refused(f"bench deciders --model {tiny} --data d --rate 1M", "nothing to evaluate", "gap")
