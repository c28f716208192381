"""The two backends give one answer."""

import subprocess
import sys

import attrs
import jax
import numpy as np
import pytest
import torch

import jamscope
from jamscope.data.batch import Batch
from jamscope_plugins.backbones import LSTM, MLP, ResNet
from jamscope_plugins.backends import Jax, Torch

QUICK = {"epochs": 1, "min_steps": 40, "batch": 16, "learning_rate": 0.02}
NETWORKS = {
    "resnet": (ResNet(stem=4, stem_pool=True, widths=(8, 8), norm_logits=True, **QUICK), (1, 17, 20)),
    "lstm": (LSTM(widths=(8, 8), dense=(8,), dropout=0.1, **QUICK), (3, 12)),
    "mlp": (MLP(widths=(16,), dropout=0.1, **QUICK), (6,)),
}


def shifted(shape, count, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    features = (rng.standard_normal((count, *shape)).T + 2 * labels).T.astype("f")
    return jamscope.plugin.Dataset(features, {"label": np.eye(2, dtype="f")[labels]})


@pytest.mark.parametrize("trainer", [Torch(), Jax()], ids=["torch", "jax"])
@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_trained_on_either_runs_on_both(name, trainer):
    backbone, shape = NETWORKS[name]
    weights, fresh = backbone.fit(shifted(shape, 64, 0), None, trainer, np.random.default_rng(0)), shifted(shape, 64, 1)
    one, other = (backbone.bind(weights, each)(each.asarray(fresh.features)) for each in (Torch(), Jax()))
    assert np.mean(one.nearest == fresh.labels) > 0.9
    np.testing.assert_allclose(one.logits, other.logits, atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(one.embedding, other.embedding, atol=1e-3)


@pytest.mark.parametrize("method", ["adam", "sgd", "rmsprop", "adagrad"])
def test_the_same_steps_lead_to_the_same_weights(method):
    backbone = ResNet(
        stem=4, widths=(4,), epochs=1, min_steps=4, batch=16, optimiser=method, clip=0.5, regularisation="l2"
    )
    one, other = (
        backbone.fit(shifted((1, 8, 8), 64, 0), None, each, np.random.default_rng(0)) for each in (Torch(), Jax())
    )
    for name in one:
        np.testing.assert_allclose(one[name], other[name], atol=2e-3, err_msg=name)


@pytest.mark.parametrize("name", ["radar", "gnss", "pulses"])
def test_a_shipped_model_says_the_same_on_both(name, config, examples):
    model = jamscope.load(name, config)
    given = examples(name, " ".join(model.labels), 3)
    one, other = (list(attrs.evolve(model, backend=each).judge(given)) for each in (Torch(), Jax()))
    assert [each.label for each in one] == [each.label for each in other]
    assert [each.score for each in one] == pytest.approx([each.score for each in other], abs=0.02)


@pytest.mark.parametrize("name", ["paper", "paper_lstm", "paper_mlp"])
def test_the_papers_transforms_agree(name, config, examples):
    pipeline = config.pipeline(name)
    given = examples(name, pipeline.taught[0].name, 3)
    for transform in pipeline.transforms:
        one, other = (each.numpy(transform.apply(Batch(given, each))) for each in (Torch(), Jax()))
        np.testing.assert_allclose(one, other, atol=5e-3, rtol=1e-3)


def imported(*lines):
    script = (
        "import contextlib, sys\nfrom jamscope.cli.app import main\n"
        "for line in sys.argv[1:]:\n"
        "    try: main(line.split())\n"
        "    except SystemExit as stop: assert not stop.code\n"
        "print('imported:', *sorted({'torch', 'jax'} & set(sys.modules)))"
    )
    done = subprocess.run([sys.executable, "-c", script, *lines], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.rpartition("imported:")[2].split()


def test_help_and_the_list_of_plugins_import_no_backend():
    assert imported("--help", "plugins") == []


def test_with_jax_chosen_torch_is_never_imported(tiny_toml):
    tiny_toml.write_text('[engine]\nbackend = "jax"\n' + tiny_toml.read_text())
    lines = ["train tiny --out m", "evaluate --model m --count 4", "demo --model m", "demo --model pulses"]
    assert imported(*lines) == ["jax"]


def test_without_jax_the_message_says_how_to_get_it(monkeypatch, write, refused):
    monkeypatch.setitem(sys.modules, "jax", None)
    write("engine.toml", '[engine]\nbackend = "jax"')
    refused("evaluate --model gnss --count 1", 'pip install ".[jax]"')


@pytest.mark.parametrize("backend", [Torch(), Jax()], ids=["torch", "jax"])
def test_a_missing_gpu_is_an_error_and_never_a_fall_back(monkeypatch, backend):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(jax, "default_backend", lambda: "cpu")
    assert backend.on("auto").device == "cpu"
    with pytest.raises(jamscope.JamscopeError, match="no GPU"):
        backend.on("cuda")


@pytest.mark.parametrize("backend", [Torch(), Jax()], ids=["torch", "jax"])
@pytest.mark.parametrize("name", ["radar", "gnss"])
def test_a_gpu_gives_the_cpus_verdicts(name, backend, examples, config):
    if backend.on("auto").device == "cpu":
        pytest.skip("needs a GPU")
    model = jamscope.load(name, config)
    windows = examples(name, " ".join(model.labels), 10)
    cpu, gpu = (list(attrs.evolve(model, backend=backend.on(each)).judge(windows)) for each in ("cpu", "cuda"))
    assert [each.nearest for each in cpu] == [each.nearest for each in gpu]
