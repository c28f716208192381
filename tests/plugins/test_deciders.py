"""Each decider follows its formula, and a calibrated one keeps to its false-reject rate."""

import importlib.util
import os
import sys

import attrs
import numpy as np
import pytest
import scipy.special
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

from jamscope.plugin import Activations, Calibrated, JamscopeError, fit_head, within_class_spread
from jamscope_plugins.deciders import (
    KNN,
    Closed,
    Confidence,
    Mahalanobis,
    OpenMax,
    jamscope_deciders,
)
from jamscope_plugins.deciders.confidence import confidence
from jamscope_plugins.deciders.weibull import cdf, fit_tail

LABELS = 4
SIZE = 10  # of the embedding, whose first values also serve as the logits
CENTRES = 7 * np.eye(LABELS, SIZE)
CALIBRATED = [kind for kind in jamscope_deciders() if issubclass(kind, Calibrated)]
SEEDS = st.integers(0, 10_000)

# In CI a missing libmr is a failure.
needs_libmr = pytest.mark.skipif(
    not (importlib.util.find_spec("libmr") or os.getenv("CI")), reason="needs libmr"
)


def known(per_label, rng):
    """A Gaussian cluster for each label, each wider than the last."""
    labels = np.repeat(np.arange(LABELS), per_label)
    deviation = 0.5 + labels[:, None] / 4
    embedding = CENTRES[labels] + rng.standard_normal((len(labels), SIZE)) * deviation
    return Activations(embedding, {"label": embedding[:, :LABELS]}, labels)


def unknown(count, rng):
    """A cluster that lies along axes which no label uses."""
    embedding = rng.standard_normal((count, SIZE))
    embedding[:, 7:] += 6
    return Activations(embedding, {"label": embedding[:, :LABELS]})


def gamma_distances(seed, scale):
    return np.random.default_rng(seed).gamma(4, scale, 100)


def decide(decider, fitting, calibration, tested):
    state = decider.fit(fitting, calibration)
    return decider.apply(state, tested)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", jamscope_deciders())
def test_scores_rise_for_the_unknown_whatever_else_is_in_the_batch(kind, rng):
    state = kind().fit(known(80, rng), known(50, rng))
    tested = Activations.join([known(50, rng), unknown(200, rng)])
    decision = kind().apply(state, tested)
    alone = kind().apply(state, tested[[7]])
    assert roc_auc_score(tested.labels < 0, decision.score) > 0.9
    assert alone.score == pytest.approx(decision.score[7])
    assert all(isinstance(array, np.ndarray) for array in state.values())
    assert decision.unknown.any() == (kind is not Closed)


@pytest.mark.parametrize("kind", CALIBRATED)
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.1])
def test_the_false_reject_rate_holds(kind, rate, rng):
    """Of 199 calibration scores and a new one, each is as likely as any to be among the highest.

    So the number that is rejected of 400 new examples is beta-binomial.
    """
    trials = 30
    decider = kind(false_reject=rate)
    rejected = []
    for _ in range(trials):
        fitting = known(30, rng)
        calibration = known(50, rng)[1:]
        decision = decide(decider, fitting, calibration, known(100, rng))
        rejected.append(decision.unknown.sum())
    rejected_ranks = round(200 * rate)
    expected = scipy.stats.betabinom(400, rejected_ranks, 200 - rejected_ranks)
    standard_error = expected.std() / trials**0.5
    assert abs(np.mean(rejected) - expected.mean()) < 3 * standard_error


def test_few_examples_are_cross_validated_and_the_rate_still_holds(rng):
    decider = Mahalanobis(false_reject=0.04)
    rates = []
    for _ in range(30):
        decision = decide(decider, known(15, rng), known(5, rng), known(100, rng))
        rates.append(decision.unknown.mean())
    assert 0.01 < np.mean(rates) <= 0.05


@pytest.mark.parametrize(
    ("decider", "per_label", "fix"),
    [
        (Mahalanobis(false_reject=0.01), 10, "needs 99 examples.*false_reject = 0.0124"),
        (KNN(false_reject=0.4), 2, "3 examples of each label"),
        (OpenMax(), 4, "tail = 10 needs 10 examples"),
    ],
)
def test_too_few_examples_get_the_fix(decider, per_label, fix, rng):
    with pytest.raises(JamscopeError, match=fix):
        decider.fit(known(per_label, rng), known(per_label, rng))


def test_mahalanobis_of_gaussian_examples_is_chi_squared(rng):
    decider = Mahalanobis(ridge=1e-6, relative=0)
    tested = known(500, rng)
    state = decider.learn(known(20_000, rng))
    squared_distances = np.exp(decider.score(state, tested))
    assert scipy.stats.kstest(squared_distances, "chi2", (SIZE,)).statistic < 0.04


def test_evenness_counts_even_logits_and_not_doubt_between_two_labels(rng):
    state = Mahalanobis().learn(known(50, rng))
    logits = np.zeros((2, LABELS))
    logits[1, :2] = 30
    tested = Activations(np.ones((2, SIZE)), {"label": logits})
    added = Mahalanobis(evenness=3).score(state, tested) - Mahalanobis().score(state, tested)
    assert added == pytest.approx([3, 0], abs=1e-6)


def test_knn_agrees_with_scikit_learn(rng):
    fitting = known(40, rng)
    tested = unknown(600, rng)
    decider = KNN(k=3)
    scores = decider.score(decider.learn(fitting), tested)

    unit = within_class_spread(fitting)
    neighbours = NearestNeighbors(n_neighbors=3).fit(fitting.embedding / unit)
    distances, _ = neighbours.kneighbors(tested.embedding / unit)
    np.testing.assert_allclose(scores, 2 * np.log(distances[:, -1]))


def test_the_shallow_head_agrees_with_scikit_learn(rng):
    penalty = 0.01
    data = known(30, rng)
    head = fit_head(data.embedding, data.labels, penalty)
    ours = scipy.special.softmax(data.embedding @ head["kernel"] + head["bias"], axis=1)

    z = scipy.stats.zscore(data.embedding)
    regression = LogisticRegression(C=1 / (2 * penalty * len(z)), tol=1e-8)
    theirs = regression.fit(z, data.labels).predict_proba(z)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_confidence_is_equation_3():
    never = 1e-300
    probabilities = [
        [1 / 4, 1 / 4, 1 / 4, 1 / 4],
        [1 / 2, 1 / 2, never, never],
        [1, never, never, never],
    ]
    assert confidence(np.log(probabilities)) == pytest.approx([0, 1 / 2, 1])


@given(SEEDS, st.floats(0.2, 5), st.integers(1, 600))
def test_the_genetic_search_and_the_exact_sweep_reach_equation_5s_minimum(seed, weight, count):
    rng = np.random.default_rng(seed)
    of_known = 1 - rng.beta(0.2, 8, count)
    of_unknown = 1 - rng.beta(0.7, 3, count)

    def equation_5(threshold):
        return np.sign(threshold - of_known).sum() + weight * np.sign(of_unknown - threshold).sum()

    def search(method):
        decider = Confidence(known_weight=1, unknown_weight=weight, search=method)
        return decider.threshold(of_known, of_unknown, rng)

    exact = search("exact")
    genetic = search("genetic")
    grid = 1 - np.geomspace(1e-9, 1, 500)
    assert equation_5(exact.value) == pytest.approx(exact.penalty)
    assert equation_5(genetic.value) == pytest.approx(exact.penalty)
    assert exact.penalty <= min(map(equation_5, grid)) + 1e-9


def test_confidence_needs_labels_to_play_unknown():
    two_labels = Activations(np.eye(20), {"label": np.ones((20, 2))}, np.arange(20) % 2)
    with pytest.raises(JamscopeError, match="3 labels or more"):
        Confidence().fit(two_labels, two_labels)


@given(SEEDS, st.sampled_from([0.1, 1, 30]))
def test_the_weibull_fit_is_scipys(seed, spread):
    distances = gamma_distances(seed, spread)
    ours = fit_tail(distances, 10, "scipy")
    tail = np.sort(distances)[-10:]
    shape, _, scale = scipy.stats.weibull_min.fit(tail - tail.min() + 1, floc=0)
    their_cdf = scipy.stats.weibull_min.cdf(tail, shape, ours.shift, scale)
    assert [ours.scale, ours.shape] == pytest.approx([scale, shape], rel=1e-3)
    assert cdf(tail, *ours) == pytest.approx(their_cdf, abs=1e-3)


@needs_libmr
@given(SEEDS, st.sampled_from([0.01, 1, 30]))
def test_libmr_and_scipy_agree(seed, spread):
    import libmr

    distances = gamma_distances(seed, spread)
    by_scipy = fit_tail(distances, 10, "scipy")
    assert fit_tail(distances, 10, "libmr") == pytest.approx(by_scipy, rel=1e-3)

    recogniser = libmr.MR()
    recogniser.fit_high(distances, 10)
    their_cdf = recogniser.w_score_vector(distances)
    assert cdf(distances, *by_scipy) == pytest.approx(their_cdf, abs=1e-3)


@needs_libmr
def test_both_fitters_give_the_same_verdicts(rng):
    fitting = known(80, rng)
    calibration = known(20, rng)
    tested = Activations.join([known(100, rng), unknown(100, rng)])
    by_scipy = decide(OpenMax(fitter="scipy"), fitting, calibration, tested)
    by_libmr = decide(OpenMax(fitter="libmr"), fitting, calibration, tested)
    assert np.array_equal(by_scipy.unknown, by_libmr.unknown)


@pytest.mark.parametrize("fitter", ["scipy", pytest.param("libmr", marks=needs_libmr)])
def test_a_flat_tail_is_a_step_and_nan_is_left_out(fitter):
    distances = np.append(np.nan, np.full(12, 3.0))
    fitted = fit_tail(distances, 10, fitter)
    assert cdf(np.array([0, 3, 3.01]), *fitted) == pytest.approx([0, 0, 1])
    with pytest.raises(JamscopeError, match="no finite"):
        fit_tail(np.full(12, np.nan), 10, fitter)


def test_a_missing_libmr_gets_the_fix(monkeypatch, rng):
    monkeypatch.setitem(sys.modules, "libmr", None)
    with pytest.raises(JamscopeError, match="no-build-isolation libmr"):
        OpenMax(fitter="libmr").fit(known(20, rng), known(20, rng))


def test_openmax_is_algorithm_1():
    """With no shift, a scale of 2 and a shape of 1, ω = exp(−distance / 2)."""
    state = {
        "means": np.array([[4.0, 0], [0, 4]]),
        "weibull": np.array([[0.0, 0], [2, 2], [1, 1]]),
    }
    logits = np.array([4.0, 1])
    distances = np.array([1, 5])
    omega = np.exp(-distances / 2)
    revised = np.append(logits * omega, np.sum(logits * (1 - omega)))

    activations = Activations(logits[None], {"label": logits[None]})
    (probabilities,) = OpenMax(revise="all").probabilities(state, activations)
    assert probabilities == pytest.approx(scipy.special.softmax(revised))


def test_openmax_fits_its_tails_to_every_example_as_the_paper_does(rng):
    """A tail of 10 in 100 has about half of its examples past the Weibull's median."""
    fitting, calibration = known(75, rng), known(25, rng)
    state = OpenMax(centre=False).fit(fitting, calibration)
    every = Activations.join([fitting, calibration])
    assert state["means"][2] == pytest.approx(every.logits[every.labels == 2].mean(axis=0))
    assert 0.03 < OpenMax(centre=False).apply(state, every).unknown.mean() < 0.07


def test_more_divisions_of_the_labels_steady_the_threshold_of_confidence(rng):
    """Two of the labels overlap, so it matters whether one plays unknown beside the other."""
    fitting, calibration = known(80, rng), known(80, rng)
    for part in (fitting, calibration):
        part.embedding[part.labels == 1] += 0.7 * (CENTRES[0] - CENTRES[1])

    def spread(divisions):
        deciders = [Confidence(divisions=divisions, seed=seed) for seed in range(8)]
        decisions = [decide(decider, fitting, calibration, calibration) for decider in deciders]
        return np.std([decision.unknown.mean() for decision in decisions])

    assert spread(16) < spread(1) / 2


def test_naming_by_distance_is_right_where_the_logits_are_not(rng):
    sets = [known(80, rng), known(80, rng), known(200, rng)]
    *sets, tested = [attrs.evolve(part, heads={"label": -part.logits}) for part in sets]
    decision = decide(Mahalanobis(names_by="distance", false_reject=0.05), *sets, tested)
    assert np.mean(decision.nearest == tested.labels) > 0.99
    assert 0.02 < decision.unknown.mean() < 0.09


def test_openmax_by_default_ignores_a_constant_added_to_the_logits(rng):
    sets = [known(80, rng), known(20, rng), unknown(50, rng)]
    raised_sets = [attrs.evolve(part, heads={"label": part.logits + 9}) for part in sets]
    plain = decide(OpenMax(), *sets)
    raised = decide(OpenMax(), *raised_sets)
    assert raised.score == pytest.approx(plain.score)
