"""Other libraries' networks and detectors, as components."""

import numpy as np
import pytest
import torch
from benchmarks.open_set import peers
from scipy.special import logsumexp
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.svm import SVC, OneClassSVM
from torch import nn

import jamscope
from jamscope.plugin import Dataset
from jamscope.testing.made_up import made_up_activations
from jamscope_plugins.backends import Torch

FITTING, CALIBRATION, KNOWN = map(made_up_activations, range(3))
NEW = made_up_activations(3, unknown=True)


def decider_with(base, make):
    class Mine(base):
        """For one test."""

        name = "mine"

        def detector(self):
            return make()

    return Mine


def backbone_with(make, **settings):
    class Mine(jamscope.TorchBackbone):
        def module(self, shape):
            return make()

    return Mine(**{"epochs": 1, "min_steps": 60, "learning_rate": 0.02} | settings)


def two_gaussians(count, seed):
    """Six values of unit deviation, about 10 for one label and 12 for the other."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    features = rng.standard_normal((count, 6)) + 10 + 2 * labels[:, None]
    return Dataset(features.astype(np.float32), {"label": np.eye(2, dtype=np.float32)[labels]})


def fit(backbone, seed=0):
    return backbone.fit(two_gaussians(256, 0), None, Torch(), np.random.default_rng(seed))


def with_every_kind_of_state():
    shared = nn.Linear(6, 6)
    return nn.Sequential(nn.BatchNorm1d(6), shared, nn.Dropout(0.1), shared, nn.LazyLinear(8))


def test_a_module_learns_and_its_embedding_is_what_torch_gives_with_the_stored_weights():
    backbone = backbone_with(with_every_kind_of_state)
    weights = fit(backbone)
    fresh = two_gaussians(200, 1)
    activations = backbone.bind(weights, Torch())(torch.tensor(fresh.features))
    assert np.mean(activations.nearest == fresh.labels) > 0.95  # Bayes' rule gives Φ(√6) = 0.993

    own = {name.removeprefix("module."): array for name, array in weights.items()}
    assert own["0.running_mean"] == pytest.approx(11, abs=0.3)
    assert own["0.num_batches_tracked"] == 64  # eight epochs of eight steps
    x = (fresh.features - own["0.running_mean"]) / np.sqrt(own["0.running_var"] + 1e-5)
    x = x * own["0.weight"] + own["0.bias"]
    for layer in "114":
        x = x @ own[f"{layer}.weight"].T + own[f"{layer}.bias"]
    np.testing.assert_allclose(activations.embedding, x, atol=1e-4)


def test_the_seed_decides_the_weights_and_torchs_own_generator_is_left_alone():
    backbone = backbone_with(with_every_kind_of_state, min_steps=4)
    before = torch.get_rng_state()
    first, again, other = (fit(backbone, seed)["module.1.weight"] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_frozen_layer_stays_as_it_is():
    frozen = nn.Linear(6, 6).requires_grad_(False)
    wanted = frozen.weight.numpy().copy()
    backbone = backbone_with(lambda: frozen, min_steps=4, regularisation="l2", penalty=1)
    assert np.array_equal(fit(backbone)["module.weight"], wanted)


@pytest.mark.parametrize("changed", [nn.Linear(6, 9), nn.Sequential(nn.Linear(6, 8))])
def test_a_plugin_that_has_changed_since_training_is_named(changed):
    weights = fit(backbone_with(lambda: nn.Linear(6, 8), min_steps=1))
    with pytest.raises(jamscope.JamscopeError, match="Mine has other layers"):
        backbone_with(lambda: changed).bind(weights, Torch())


def test_a_module_for_other_features_is_unfit():
    with pytest.raises(jamscope.Unfit, match=r"shape \(6,\)"):
        fit(backbone_with(lambda: nn.Conv2d(1, 4, 3)))


@pytest.mark.parametrize(
    "make", [lambda: IsolationForest(n_estimators=20), LocalOutlierFactor, OneClassSVM]
)
def test_a_scikit_learn_detector_conforms_and_holds_false_reject(make, config):
    cls = decider_with(jamscope.SklearnDecider, make)
    jamscope.assert_conforms(cls, "decider", config)
    decider = cls(false_reject=0.1)
    state = decider.fit(FITTING, CALIBRATION)
    # The threshold and the share are each binomial. This is three deviations of their difference.
    error = 3 * np.sqrt(0.1 * 0.9 * (1 / len(CALIBRATION) + 1 / len(KNOWN)))
    assert decider.apply(state, KNOWN).unknown.mean() == pytest.approx(0.1, abs=error)


def test_a_classifier_is_no_outlier_detector():
    with pytest.raises(jamscope.JamscopeError, match="SVC has no score_samples"):
        decider_with(jamscope.SklearnDecider, SVC)().fit(FITTING, CALIBRATION)


@pytest.fixture
def ood():
    return peers.detectors()


def test_pytorch_oods_energy_is_the_formulas(ood):
    decider = decider_with(jamscope.OODDecider, lambda: ood.EnergyBased(None))()
    scores = decider.score(decider.learn(FITTING), NEW)
    np.testing.assert_allclose(scores, -logsumexp(NEW.logits, axis=1), atol=1e-5)


@pytest.mark.parametrize("name", ["Mahalanobis", "KNN", "MaxSoftmax", "KLMatching"])
def test_a_pytorch_ood_detector_conforms(name, ood, config):
    cls = decider_with(jamscope.OODDecider, lambda: getattr(ood, name)(None))
    jamscope.assert_conforms(cls, "decider", config)


def test_one_that_needs_gradients_is_refused(ood):
    decider = decider_with(jamscope.OODDecider, lambda: ood.ODIN(nn.Linear(2, 2)))()
    with pytest.raises(jamscope.JamscopeError, match="ODIN needs more of a network"):
        decider.fit(FITTING, CALIBRATION)


@pytest.mark.slow
def test_a_model_with_both_stores_arrays_alone_and_opens_with_its_verdicts(
    tiny_toml, write, examples
):
    plugin = write(
        "mine.py",
        """
        import jamscope
        from sklearn.ensemble import IsolationForest
        from torch import nn

        class Net(jamscope.TorchBackbone):
            name = "net"
            def module(self, shape):
                return nn.Sequential(nn.Conv2d(shape[0], 8, 5), nn.ReLU(), nn.AdaptiveMaxPool2d(1))

        class Forest(jamscope.SklearnDecider):
            name = "forest"
            def detector(self):
                return IsolationForest(n_estimators=20)

        @jamscope.hookimpl
        def jamscope_backbones():
            return [Net]

        @jamscope.hookimpl
        def jamscope_deciders():
            return [Forest]
        """,
    )
    text = tiny_toml.read_text().replace('"mahalanobis"', '"forest"')
    tiny_toml.write_text(text.replace('"resnet"\nstem = 8\nwidths = [8, 16]', '"net"'))
    config = jamscope.Config(tiny_toml, plugins=[plugin])
    trained = jamscope.train("tiny", "model", config=config)
    assert {path.suffix for path in tiny_toml.with_name("model").iterdir()} == {
        ".json",
        ".safetensors",
    }
    windows = examples("tiny", "tone narrowband", 200)
    opened = jamscope.load("model", config)
    verdicts = list(opened.judge(windows))
    assert [each.label for each in verdicts] == [each.label for each in trained.judge(windows)]
    right = [
        each.nearest == one.targets["label"] for each, one in zip(verdicts, windows, strict=True)
    ]
    assert np.mean(right) >= 0.9
