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

import jamscope
from jamscope.plugin import Activations
from jamscope_plugins import deciders as d
from jamscope_plugins.deciders.confidence import confidence
from jamscope_plugins.deciders.spread import within_labels
from jamscope_plugins.deciders.weibull import cdf, fit_tail

CENTRES = 7 * np.eye(4, 10)
CALIBRATED = [kind for kind in d.jamscope_deciders() if issubclass(kind, jamscope.Calibrated)]
needs_libmr = pytest.mark.skipif(not (importlib.util.find_spec("libmr") or os.getenv("CI")), reason="needs libmr")


def known(each, rng):
    labels = np.repeat(np.arange(4), each)
    embedding = CENTRES[labels] + rng.standard_normal((len(labels), 10)) * (0.5 + labels[:, None] / 4)
    return Activations(embedding, {"label": embedding[:, :4]}, labels)


def strange(count, rng):
    embedding = rng.standard_normal((count, 10)) + 6 * (np.arange(10) > 6)
    return Activations(embedding, {"label": embedding[:, :4]})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", d.jamscope_deciders())
def test_scores_rise_for_the_unknown_whatever_else_is_in_the_batch(kind, rng):
    state, tested = kind().fit(known(80, rng), known(50, rng)), Activations.join([known(50, rng), strange(200, rng)])
    decision = kind().apply(state, tested)
    assert roc_auc_score(tested.labels < 0, decision.score) > 0.9
    assert kind().apply(state, tested[[7]]).score == pytest.approx(decision.score[7])
    assert all(isinstance(each, np.ndarray) for each in state.values())
    assert decision.unknown.any() == (kind is not d.Closed)


@pytest.mark.parametrize("kind", CALIBRATED)
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.1])
def test_the_false_reject_rate_holds(kind, rate, rng):
    """Of 199 calibration scores and a new one, each is as likely as any other to be among the highest."""
    decider, rejected = kind(false_reject=rate), []
    for _ in range(30):
        state = decider.fit(known(30, rng), known(50, rng)[1:])
        rejected.append(decider.apply(state, known(100, rng)).unknown.sum())
    expected = scipy.stats.betabinom(400, round(200 * rate), 200 - round(200 * rate))
    assert abs(np.mean(rejected) - expected.mean()) < 3 * expected.std() / 30**0.5


def test_few_examples_are_cross_validated_and_the_rate_still_holds(rng):
    decider = d.Mahalanobis(false_reject=0.04)
    rates = [
        decider.apply(decider.fit(known(15, rng), known(5, rng)), known(100, rng)).unknown.mean() for _ in range(30)
    ]
    assert 0.01 < np.mean(rates) <= 0.05


@pytest.mark.parametrize(
    ("decider", "each", "fix"),
    [
        (d.Mahalanobis(false_reject=0.01), 10, "needs 99 examples.*false_reject = 0.0124"),
        (d.KNN(false_reject=0.4), 2, "3 examples of each label"),
        (d.OpenMax(), 9, "tail = 10 needs 10 examples"),
    ],
)
def test_too_few_examples_get_the_fix(decider, each, fix, rng):
    with pytest.raises(jamscope.JamscopeError, match=fix):
        decider.fit(known(each, rng), known(each, rng))


def test_mahalanobis_of_gaussian_examples_is_chi_squared(rng):
    decider = d.Mahalanobis(ridge=1e-6, relative=0)
    tested = known(500, rng)
    squared = np.exp(decider.score(decider.learn(known(20_000, rng)), tested))
    assert scipy.stats.kstest(squared, "chi2", (10,)).statistic < 0.04


def test_knn_agrees_with_scikit_learn(rng):
    fitting, tested, decider = known(40, rng), strange(600, rng), d.KNN(k=3)
    unit = within_labels(fitting)
    theirs = NearestNeighbors(n_neighbors=3).fit(fitting.embedding / unit).kneighbors(tested.embedding / unit)[0]
    np.testing.assert_allclose(decider.score(decider.learn(fitting), tested), 2 * np.log(theirs[:, 2]))


def test_the_shallow_head_agrees_with_scikit_learn(rng):
    data = known(30, rng)
    head, z = jamscope.plugin.fit_head(data.embedding, data.labels, 0.01), scipy.stats.zscore(data.embedding)
    theirs = LogisticRegression(C=1 / (2 * 0.01 * len(z)), tol=1e-8).fit(z, data.labels).predict_proba(z)
    ours = scipy.special.softmax(data.embedding @ head["kernel"] + head["bias"], axis=1)
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


def test_confidence_is_equation_3():
    logits = np.log([[1 / 4] * 4, [1 / 2, 1 / 2, 1e-300, 1e-300], [1, 1e-300, 1e-300, 1e-300]])
    assert confidence(logits) == pytest.approx([0, 1 / 2, 1])


@given(st.integers(0, 10_000), st.to_float32(0.2, 5), st.integers(1, 600))
def test_the_genetic_search_and_the_exact_sweep_reach_equation_5s_minimum(seed, weight, count):
    rng = np.random.default_rng(seed)
    ours, others = 1 - rng.beta(0.2, 8, count), 1 - rng.beta(0.7, 3, count)

    def equation_5(threshold):
        return np.sign(threshold - ours).sum() + weight * np.sign(others - threshold).sum()

    exact, genetic = (
        d.Confidence(unknown_weight=weight, search=each).threshold(ours, others, rng) for each in ("exact", "genetic")
    )
    assert equation_5(exact[0]) == pytest.approx(exact[1])
    assert equation_5(genetic[0]) == pytest.approx(exact[1])
    assert exact[1] <= min(map(equation_5, 1 - np.geomspace(1e-9, 1, 500))) + 1e-9


def test_confidence_needs_labels_to_play_unknown(rng):
    two = Activations(np.eye(20), {"label": np.ones((20, 2))}, np.arange(20) % 2)
    with pytest.raises(jamscope.JamscopeError, match="3 labels or more"):
        d.Confidence().fit(two, two)


@given(st.integers(0, 10_000), st.sampled_from([0.1, 1, 30]))
def test_the_weibull_fit_is_scipys(seed, scale):
    distances = np.random.default_rng(seed).gamma(4, scale, 100)
    shift, *fitted = fit_tail(distances, 10, "scipy")
    tail = np.sort(distances)[-10:]
    shape, _, width = scipy.stats.weibull_min.fit(tail - tail.min() + 1, floc=0)
    assert fitted == pytest.approx([width, shape], rel=1e-3)
    assert cdf(tail, shift, *fitted) == pytest.approx(scipy.stats.weibull_min.cdf(tail, shape, shift, width), abs=1e-3)


@needs_libmr
@given(st.integers(0, 10_000), st.sampled_from([0.01, 1, 30]))
def test_libmr_and_scipy_agree(seed, scale):
    import libmr

    distances = np.random.default_rng(seed).gamma(4, scale, 100)
    assert fit_tail(distances, 10, "libmr") == pytest.approx(fit_tail(distances, 10, "scipy"), rel=1e-3)
    theirs = libmr.MR()
    theirs.fit_high(distances, 10)
    assert cdf(distances, *fit_tail(distances, 10, "scipy")) == pytest.approx(
        theirs.w_score_vector(distances), abs=1e-3
    )


@needs_libmr
def test_both_fitters_give_the_same_verdicts(rng):
    sets, tested = (known(80, rng), known(20, rng)), Activations.join([known(100, rng), strange(100, rng)])
    ours, theirs = (d.OpenMax(fitter=each) for each in ("scipy", "libmr"))
    assert np.array_equal(*(each.apply(each.fit(*sets), tested).unknown for each in (ours, theirs)))


@pytest.mark.parametrize("fitter", ["scipy", pytest.param("libmr", marks=needs_libmr)])
def test_a_flat_tail_is_a_step_and_nan_is_left_out(fitter):
    fitted = fit_tail(np.array([np.nan, *[3.0] * 12]), 10, fitter)
    assert cdf(np.array([0, 3, 3.01]), *fitted) == pytest.approx([0, 0, 1])
    with pytest.raises(jamscope.JamscopeError, match="no finite"):
        fit_tail(np.full(12, np.nan), 10, fitter)


def test_a_missing_libmr_gets_the_fix(monkeypatch, rng):
    monkeypatch.setitem(sys.modules, "libmr", None)
    with pytest.raises(jamscope.JamscopeError, match="no-build-isolation libmr"):
        d.OpenMax(fitter="libmr").fit(known(20, rng), known(20, rng))


def test_openmax_is_algorithm_1():
    state = {"means": np.array([[4.0, 0], [0, 4]]), "weibull": np.array([[0.0, 0], [2, 2], [1, 1]])}
    v = np.array([4.0, 1])
    weight = np.exp(-np.array([1, 5]) / 2)
    wanted = scipy.special.softmax([*(v * weight), np.sum(v * (1 - weight))])
    given = d.OpenMax(revise="all").probabilities(state, Activations(v[None], {"label": v[None]}))
    assert given[0] == pytest.approx(wanted)


def test_openmax_by_default_ignores_a_constant_added_to_the_logits(rng):
    sets, decider = [known(80, rng), known(20, rng), strange(50, rng)], d.OpenMax()
    lifted = [attrs.evolve(each, heads={"label": each.logits + 9}) for each in sets]
    plain, moved = (decider.apply(decider.fit(*each[:2]), each[2]).score for each in (sets, lifted))
    assert moved == pytest.approx(plain)
