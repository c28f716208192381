"""The transforms and networks for pulse lists, against other libraries."""

import attrs
import librosa
import numpy as np
import pytest
import scipy.stats
import torch
from statsmodels.tsa.stattools import acf

from jamscope.plugin import Batch, Dataset
from jamscope_plugins.backbones import LSTM, MLP
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.transforms import ACF, MFCC, Profile, Sequence, Statistics

KINDS = "fixed+stable agile+stagger hopping+jitter sine+dwell_switch saw_up+saw_down"


@pytest.fixture
def apply(backend):
    return lambda transform, lists: backend.numpy(transform.apply(Batch(lists, backend)))


@pytest.mark.filterwarnings("ignore:n_fft")
@pytest.mark.parametrize("pulses", [32, 128, 1001])
def test_the_52_features_are_scipys_statsmodels_and_librosas(apply, examples, pulses):
    lists = examples("pulses", KINDS, 2, pulses=pulses)
    moments = [np.mean, np.std, scipy.stats.skew, scipy.stats.kurtosis]
    sizes = {"n_mfcc": 10, "n_fft": 64, "hop_length": 32, "n_mels": 12}
    references = {
        Statistics(): lambda values: [each(x) for x in values[:3] for each in moments],
        ACF(): lambda values: [acf(x, nlags=10)[1:] for x in values[:2]],
        MFCC(): lambda values: [librosa.feature.mfcc(y=x - x.mean(), **sizes).mean(axis=1) for x in values[:2]],
    }
    for transform, reference in references.items():
        theirs = [np.ravel(reference(each.values)) for each in lists]
        np.testing.assert_allclose(
            apply(transform, lists), theirs, rtol=1e-4, atol=2e-3 if transform == MFCC() else 2e-5
        )


def test_a_constant_list_has_defined_features(apply, examples):
    constant = [attrs.evolve(examples("pulses", "T1", 1)[0], values=np.outer([9400.1, 100.3, 0.7, 0, 0], np.ones(99)))]
    np.testing.assert_allclose(
        apply(Statistics(), constant).reshape(3, 4), np.outer([9400.1, 100.3, 0.7], [1, 0, 0, 0])
    )
    assert not apply(ACF(), constant).any()
    assert all(np.isfinite(apply(each, constant)).all() for each in (MFCC(), Profile(), Sequence(5)))


def test_a_sequence_is_the_list_rescaled_and_repeats_if_short(apply, examples):
    (short,) = examples("pulses", "agile+jitter", 1, pulses=50)
    (sequence,) = apply(Sequence(5), [short])
    assert all(
        np.corrcoef(ours[:50], theirs)[0, 1] > 0.9999 for ours, theirs in zip(sequence, short.values, strict=True)
    )
    assert np.array_equal(sequence[:, 50:], sequence[:, :78])


def test_missed_pulses_get_their_places_back(backend, examples):
    (whole,) = examples("pulses", "agile+sine", 1, pri_swing=(0.15, 0.15))
    heard = np.delete(np.arange(128), [5, 30, 31, 77, 100])
    rf, pri = restored(Batch([whole.keeping(heard)], backend)).grid[0]
    np.testing.assert_array_equal(np.flatnonzero(~np.isnan(rf)), heard[:-1])
    np.testing.assert_allclose(pri[~np.isnan(pri)], whole.values[1, np.flatnonzero(~np.isnan(pri))])


def test_the_lstm_follows_its_equations(backend):
    rng = np.random.default_rng(0)
    x, layers = rng.standard_normal((4, 9, 3)).astype("f"), Layers(backend, {}, rng=rng)
    ours = backend.numpy(layers.lstm("a", backend.asarray(x), 5))
    kernel, recurrent, bias = (
        backend.numpy(layers.weights[f"a.{key}"]) for key in ("kernel", "recurrent.kernel", "bias")
    )
    hidden = cell = np.zeros((4, 5))
    for step in range(9):
        i, f, g, o = np.split(x[:, step] @ kernel.T + hidden @ recurrent.T + bias, 4, axis=1)
        cell = scipy.special.expit(f) * cell + scipy.special.expit(i) * np.tanh(g)
        hidden = scipy.special.expit(o) * np.tanh(cell)
    np.testing.assert_allclose(ours[:, -1], hidden, atol=1e-3)


def test_the_papers_lstm_has_the_papers_layers(backend, config):
    data = Dataset(np.random.default_rng(0).random((4, 3, 6), "f"), {"label": np.eye(8, dtype="f")[:4]})
    backbone = attrs.evolve(config.pipeline("paper_lstm").backbone, epochs=1, min_steps=0)
    weights = backbone.fit(data, None, backend, np.random.default_rng(0))
    theirs = [torch.nn.LSTM(3, 200, 2), torch.nn.Linear(200, 400), torch.nn.Linear(400, 8)]
    wanted = [each.numel() for layer in theirs for each in layer.parameters() if each.ndim > 1]
    assert sorted(each.size for name, each in weights.items() if name.endswith("kernel")) == sorted(wanted)
    assert weights["dense0.variance"].shape == (400,)


def test_dropout_keeps_the_mean_and_acts_in_training_only(backend):
    ones = backend.asarray(np.ones((200, 200), "f"))
    training = Layers(backend, {}, backend.asarray(np.array([3])))
    first, second = (backend.numpy(training.dropout(ones, 0.25)) for _ in range(2))
    assert (first.mean(), np.mean(first == 0), np.mean(first * second == 0)) == pytest.approx((1, 0.25, 7 / 16), 0.05)
    assert backend.numpy(Layers(backend, {}).dropout(ones, 0.25)).min() == 1


def test_clipping_bounds_a_step(backend):
    optimiser = backend.optimiser("sgd", lambda weights: (100 * weights["w"].sum(), {}), {"w": np.zeros(4, "f")}, 1.0)
    optimiser.step(0.5)
    assert np.linalg.norm(backend.numpy(optimiser.weights["w"])) == pytest.approx(0.5)


@pytest.mark.parametrize("optimiser", ["adam", "sgd", "rmsprop", "adagrad"])
@pytest.mark.parametrize("backbone", [MLP(widths=(32,), activation="tanh"), LSTM(widths=(16,), dense=(16,))], ids=type)
def test_each_network_learns_with_each_optimiser(backend, backbone, optimiser):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    rising = 1000 + np.outer(2 * labels - 1, np.linspace(-1, 1, 8))[:, None] + rng.normal(0, 0.3, (400, 1, 8))
    data = Dataset(rising.astype("f"), {"label": np.eye(2, dtype="f")[labels]})
    chosen = attrs.evolve(
        backbone, optimiser=optimiser, min_steps=60, batch=50, learning_rate=0.02, dropout=0.1, decay=0.9
    )
    network = chosen.bind(chosen.fit(data[:200], data[200:300], backend, rng), backend)
    assert np.mean(network(backend.asarray(data.features[300:])).nearest == labels[300:]) > 0.97
