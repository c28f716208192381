"""The transforms and networks for pulse lists, against other libraries."""

import attrs
import librosa
import numpy as np
import pytest
import scipy.stats
import torch
from scipy.special import expit
from statsmodels.tsa.stattools import acf

from jamscope.plugin import Batch, Dataset
from jamscope_plugins.backbones import LSTM, MLP
from jamscope_plugins.backbones.layers import Layers
from jamscope_plugins.pulse_features.cleaned import cleaned
from jamscope_plugins.pulse_features.harmonics import harmonic_fits
from jamscope_plugins.pulse_features.regularity import chance_of_regularity
from jamscope_plugins.pulse_features.restored import restored
from jamscope_plugins.scenarios.reception import merged
from jamscope_plugins.transforms import ACF, MFCC, Patterns, Profile, Sequence, Statistics

KINDS = "fixed+stable agile+stagger hopping+jitter sine+dwell_switch saw_up+saw_down"


@pytest.fixture
def apply(backend):
    def apply(transform, lists):
        return backend.numpy(transform.apply(Batch(lists, backend)))

    return apply


def scipys_moments(values):
    moments = [np.mean, np.std, scipy.stats.skew, scipy.stats.kurtosis]
    return [moment(sequence) for sequence in values[:3] for moment in moments]


def statsmodels_acf(values):
    return [acf(sequence, nlags=10)[1:] for sequence in values[:2]]


def librosas_mfcc(values):
    sizes = {"n_mfcc": 10, "n_fft": 64, "hop_length": 32, "n_mels": 12}
    cepstra = []
    for sequence in values[:2]:
        by_frame = librosa.feature.mfcc(y=sequence - sequence.mean(), **sizes)
        cepstra.append(by_frame.mean(axis=1))
    return cepstra


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:n_fft")
@pytest.mark.parametrize("pulses", [32, 128, 1001])
@pytest.mark.parametrize(
    ("transform", "reference", "atol"),
    [
        (Statistics(), scipys_moments, 2e-5),
        (ACF(), statsmodels_acf, 2e-5),
        (MFCC(), librosas_mfcc, 2e-3),
    ],
    ids=["statistics", "acf", "mfcc"],
)
def test_the_52_features_are_scipys_statsmodels_and_librosas(
    apply, examples, transform, reference, atol, pulses
):
    lists = examples("pulses", KINDS, 2, pulses=pulses)
    theirs = [np.ravel(reference(pulse_list.values)) for pulse_list in lists]
    np.testing.assert_allclose(apply(transform, lists), theirs, rtol=1e-4, atol=atol)


def test_a_constant_list_has_defined_features(apply, examples):
    (template,) = examples("pulses", "T1", 1)
    means = [9400.1, 100.3, 0.7]
    constant = [attrs.evolve(template, values=np.outer([*means, 0, 0], np.ones(99)))]
    moments = apply(Statistics(), constant).reshape(3, 4)
    np.testing.assert_allclose(moments, np.outer(means, [1, 0, 0, 0]))
    assert not apply(ACF(), constant).any()
    for transform in (MFCC(), Profile(), Patterns(), Sequence(inputs=5)):
        assert np.isfinite(apply(transform, constant)).all()


def test_a_sequence_is_the_list_rescaled_and_repeats_if_short(apply, examples):
    (short,) = examples("pulses", "agile+jitter", 1, pulses=50)
    (sequence,) = apply(Sequence(inputs=5), [short])
    for channel, original in zip(sequence, short.values, strict=True):
        assert np.corrcoef(channel[:50], original)[0, 1] > 0.9999
    assert np.array_equal(sequence[:, 50:], sequence[:, :78])


def test_missed_pulses_get_their_places_back(backend, examples):
    (whole,) = examples("pulses", "agile+sine", 1, pri_swing=(0.15, 0.15))
    heard = np.delete(np.arange(128), [5, 30, 31, 77, 100])
    batch = Batch([whole.keeping(heard)], backend)
    rf, pri = restored(batch).grid[0]
    rf_places = np.flatnonzero(~np.isnan(rf))
    pri_places = np.flatnonzero(~np.isnan(pri))
    np.testing.assert_array_equal(rf_places, heard[:-1])
    np.testing.assert_allclose(pri[pri_places], whole.values[1, pri_places])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["stable", "stagger", "dwell_switch", "saw_up", "saw_down"])
def test_the_times_alone_show_which_pulses_are_spurious_and_which_were_missed(
    backend, examples, kind
):
    rng = np.random.default_rng(0)
    rightly_placed = []
    for whole in examples("pulses", f"agile+{kind}", 20):
        heard = np.r_[0, np.sort(rng.choice(np.arange(1, 128), 105, replace=False))]
        own = whole.keeping(heard)
        copies = own.values[:, rng.integers(len(own), size=10)]
        received = merged(own, copies, rng.uniform(0, own.arrivals_us[-1], 10))
        rf, _ = cleaned(Batch([received], backend)).grid[0]
        # An agile RF is different for every pulse, so it tells which pulse a place holds.
        places = np.flatnonzero(~np.isnan(rf))
        sent_as = np.abs(rf[places, None] - whole.values[0]).argmin(axis=1)
        rightly_placed += list(np.diff(sent_as) == np.diff(places))
    assert len(rightly_placed) == pytest.approx(20 * 105, rel=0.01)
    assert np.mean(rightly_placed) > 0.98


def test_random_times_are_as_regular_as_their_chance_says():
    rng = np.random.default_rng(0)
    chances = [chance_of_regularity(np.sort(rng.random(8))) for _ in range(2000)]
    assert scipy.stats.kstest(chances, "uniform").pvalue > 0.01


def test_a_sine_or_a_saw_explains_itself_best():
    phase = np.arange(192) / 23.3 % 1
    waves = np.array([np.sin(2 * np.pi * phase), phase, -phase])
    shares = harmonic_fits(scipy.stats.zscore(waves, axis=1))[:, :3]
    assert shares.argmax(axis=1).tolist() == [0, 1, 2]
    assert shares[0, 0] == pytest.approx(1, abs=0.05)
    assert shares[1, 0] == pytest.approx(6 / np.pi**2, abs=0.05)  # a saw's first harmonic


def test_the_lstm_follows_its_equations(backend):
    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((4, 9, 3)).astype(np.float32)
    layers = Layers(backend, {}, rng=rng)
    ours = backend.numpy(layers.lstm("a", backend.asarray(inputs), 5))

    kernel = backend.numpy(layers.weights["a.kernel"])
    recurrent = backend.numpy(layers.weights["a.recurrent.kernel"])
    bias = backend.numpy(layers.weights["a.bias"])
    hidden = cell = np.zeros((4, 5))
    for step in range(9):
        gates = inputs[:, step] @ kernel.T + hidden @ recurrent.T + bias
        input_gate, forget_gate, candidate, output_gate = np.split(gates, 4, axis=1)
        cell = expit(forget_gate) * cell + expit(input_gate) * np.tanh(candidate)
        hidden = expit(output_gate) * np.tanh(cell)
    np.testing.assert_allclose(ours[:, -1], hidden, atol=1e-3)


def test_the_papers_lstm_has_the_papers_layers(backend, config):
    features = np.random.default_rng(0).random((4, 3, 6), np.float32)
    data = Dataset(features, {"label": np.eye(8, dtype=np.float32)[:4]})
    backbone = attrs.evolve(config.pipeline("paper_lstm").backbone, epochs=1, min_steps=0)
    weights = backbone.fit(data, None, backend, np.random.default_rng(0))
    our_sizes = [weight.size for name, weight in weights.items() if name.endswith("kernel")]

    layers = torch.nn.ModuleList(
        [torch.nn.LSTM(3, 200, 2), torch.nn.Linear(200, 400), torch.nn.Linear(400, 8)]
    )
    their_sizes = [weight.numel() for weight in layers.parameters() if weight.ndim > 1]
    assert sorted(our_sizes) == sorted(their_sizes)
    assert weights["dense0.variance"].shape == (400,)


def test_dropout_keeps_the_mean_and_acts_in_training_only(backend):
    ones = backend.asarray(np.ones((200, 200), np.float32))
    training = Layers(backend, {}, backend.asarray(np.array([3])))
    first = backend.numpy(training.dropout(ones, 0.25))
    second = backend.numpy(training.dropout(ones, 0.25))
    assert first.mean() == pytest.approx(1, rel=0.05)
    assert np.mean(first == 0) == pytest.approx(0.25, rel=0.05)
    assert np.mean(first * second == 0) == pytest.approx(1 - 0.75**2, rel=0.05)

    inference = Layers(backend, {})
    assert backend.numpy(inference.dropout(ones, 0.25)).min() == 1


def test_clipping_bounds_a_step(backend):
    def steep_loss(weights):
        return 100 * weights["w"].sum(), {}

    optimiser = backend.optimiser("sgd", steep_loss, {"w": np.zeros(4, np.float32)}, 1.0)
    optimiser.step(0.5)
    assert np.linalg.norm(backend.numpy(optimiser.weights["w"])) == pytest.approx(0.5)


@pytest.mark.parametrize("optimiser", ["adam", "sgd", "rmsprop", "adagrad"])
@pytest.mark.parametrize(
    "backbone", [MLP(widths=(32,), activation="tanh"), LSTM(widths=(16,), dense=(16,))], ids=type
)
def test_each_network_learns_with_each_optimiser(backend, backbone, optimiser):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=400)
    ramps = np.outer(2 * labels - 1, np.linspace(-1, 1, 8))  # falling or rising, by label
    features = 1000 + ramps[:, None] + rng.normal(0, 0.3, (400, 1, 8))
    data = Dataset(features.astype(np.float32), {"label": np.eye(2, dtype=np.float32)[labels]})

    settings = {"min_steps": 60, "batch": 50, "learning_rate": 0.02, "dropout": 0.1, "decay": 0.9}
    chosen = attrs.evolve(backbone, optimiser=optimiser, **settings)
    weights = chosen.fit(data[:200], data[200:300], backend, rng)
    network = chosen.bind(weights, backend)
    predicted = network(backend.asarray(data.features[300:])).nearest
    assert np.mean(predicted == labels[300:]) > 0.97
