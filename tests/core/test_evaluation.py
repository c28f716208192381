"""The measures of an evaluation."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from jamscope.workflows.metrics import Evaluation
from jamscope.workflows.ranking import Ranking, mean_curve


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


def test_a_mean_curve_has_the_mean_area():
    rng = np.random.default_rng(0)
    rankings = [
        Ranking(rng.normal(0, scale, 50), rng.normal(2, scale, 40), np.ones(50, bool))
        for scale in (1, 3)
    ]
    area = np.mean([ranking.auroc().value for ranking in rankings])
    assert mean_curve([ranking.roc() for ranking in rankings]).area == pytest.approx(area, abs=1e-3)
