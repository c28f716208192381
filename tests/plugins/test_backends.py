"""The two backends give one answer."""

import subprocess
import sys

import attrs
import jax
import numpy as np
import pytest
import torch

import jamscope
from jamscope.plugin import Batch, Dataset, IQRecording
from jamscope_plugins.backbones import LSTM, MLP, ResNet
from jamscope_plugins.backends import Jax, Torch

QUICK = {"epochs": 1, "min_steps": 40, "batch": 16, "learning_rate": 0.02}
# Each backbone, with the shape of one example's features.
NETWORKS = {
    "resnet": (
        ResNet(stem=4, stem_pool=True, widths=(8, 8), norm_logits=True, **QUICK),
        (1, 17, 20),
    ),
    "lstm": (LSTM(widths=(8, 8), dense=(8,), dropout=0.1, **QUICK), (3, 12)),
    "mlp": (MLP(widths=(16,), dropout=0.1, **QUICK), (6,)),
}
PRINT_IMPORTED_BACKENDS = """
import sys
from jamscope.cli.app import main

for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as stop:
        assert not stop.code
print("imported:", *sorted({"torch", "jax"} & set(sys.modules)))
"""

on_each_backend = pytest.mark.parametrize("backend", [Torch(), Jax()], ids=["torch", "jax"])


def two_gaussians(shape, count, seed):
    """Unit noise, whose mean is 0 for one label and 2 for the other."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(2, size=count)
    noise = rng.standard_normal((count, *shape))
    features = (noise.T + 2 * labels).T
    one_hot = np.eye(2, dtype=np.float32)[labels]
    return Dataset(features.astype(np.float32), {"label": one_hot})


def fit(backbone, shape, backend):
    train = two_gaussians(shape, 64, seed=0)
    return backbone.fit(train, None, backend, np.random.default_rng(0))


def activate(backbone, weights, features, backend):
    network = backbone.bind(weights, backend)
    return network(backend.asarray(features))


def judge(model, examples, backend):
    return list(attrs.evolve(model, backend=backend).judge(examples))


def features_of(transform, examples, backend):
    return backend.numpy(transform.apply(Batch(examples, backend)))


def backends_imported_by(*command_lines):
    """Runs the commands in a new process, since this one has imported both backends."""
    command = [sys.executable, "-c", PRINT_IMPORTED_BACKENDS, *command_lines]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    _, _, names = process.stdout.rpartition("imported:")
    return names.split()


@pytest.mark.slow
@on_each_backend
@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_trained_on_either_runs_on_both(name, backend):
    backbone, shape = NETWORKS[name]
    weights = fit(backbone, shape, backend.on("auto"))
    fresh = two_gaussians(shape, 64, seed=1)
    on_torch = activate(backbone, weights, fresh.features, Torch())
    on_jax = activate(backbone, weights, fresh.features, Jax())
    assert np.mean(on_torch.nearest == fresh.labels) > 0.9
    np.testing.assert_allclose(on_torch.logits, on_jax.logits, atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(on_torch.embedding, on_jax.embedding, atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["adam", "sgd", "rmsprop", "adagrad"])
def test_the_same_steps_lead_to_the_same_weights(method):
    backbone = ResNet(
        stem=4,
        widths=(4,),
        epochs=1,
        min_steps=4,
        batch=16,
        optimiser=method,
        clip=0.5,
        regularisation="l2",
    )
    on_torch = fit(backbone, (1, 8, 8), Torch())
    on_jax = fit(backbone, (1, 8, 8), Jax())
    for name in on_torch:
        np.testing.assert_allclose(on_torch[name], on_jax[name], atol=2e-3, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["radar", "gnss", "pulses"])
def test_a_shipped_model_says_the_same_on_both(name, config, examples):
    model = jamscope.load(name, config)
    known = examples(name, " ".join(model.labels), 3)
    on_torch = judge(model, known, Torch())
    on_jax = judge(model, known, Jax())
    assert [verdict.label for verdict in on_torch] == [verdict.label for verdict in on_jax]
    torch_scores = [verdict.score for verdict in on_torch]
    jax_scores = [verdict.score for verdict in on_jax]
    assert torch_scores == pytest.approx(jax_scores, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paper", "paper_lstm", "paper_mlp"])
def test_the_papers_transforms_agree(name, config, examples):
    pipeline = config.pipeline(name)
    known = examples(name, pipeline.taught[0].name, 3)
    for transform in pipeline.transforms:
        on_torch = features_of(transform, known, Torch())
        on_jax = features_of(transform, known, Jax())
        np.testing.assert_allclose(on_torch, on_jax, atol=5e-3, rtol=1e-3)


@pytest.mark.slow
def test_help_and_the_list_of_plugins_import_no_backend():
    assert backends_imported_by("--help", "plugins") == []


@pytest.mark.slow
def test_with_jax_chosen_torch_is_never_imported(tiny_toml):
    tiny_toml.write_text('[engine]\nbackend = "jax"\n' + tiny_toml.read_text())
    imported = backends_imported_by(
        "train tiny --out m",
        "evaluate --model m --count 4",
        "demo --model m",
        "demo --model pulses",
    )
    assert imported == ["jax"]


def test_without_jax_the_message_says_how_to_get_it(monkeypatch, write, refused):
    monkeypatch.setitem(sys.modules, "jax", None)
    write("engine.toml", '[engine]\nbackend = "jax"')
    refused("evaluate --model gnss --count 1", 'pip install ".[jax]"')


@on_each_backend
def test_a_missing_gpu_is_an_error_and_never_a_fall_back(monkeypatch, backend):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(jax, "default_backend", lambda: "cpu")
    assert backend.on("auto").device == "cpu"
    with pytest.raises(jamscope.JamscopeError, match="no GPU"):
        backend.on("cuda")


@pytest.fixture
def gpu(backend):
    if backend.on("auto").device == "cpu":
        pytest.skip("needs a GPU")
    return backend.on("cuda")


@pytest.mark.slow
@on_each_backend
@pytest.mark.parametrize("name", ["radar", "gnss", "pulses"])
def test_a_gpu_gives_the_cpus_verdicts(name, backend, gpu, examples, config):
    model = jamscope.load(name, config)
    known = examples(name, " ".join(model.labels), 10)
    on_cpu = judge(model, known, backend)
    on_gpu = judge(model, known, gpu)
    assert [verdict.nearest for verdict in on_cpu] == [verdict.nearest for verdict in on_gpu]
    assert [verdict.label for verdict in on_cpu] == [verdict.label for verdict in on_gpu]
    cpu_scores = [verdict.score for verdict in on_cpu]
    gpu_scores = [verdict.score for verdict in on_gpu]
    assert cpu_scores == pytest.approx(gpu_scores, abs=0.02)


@pytest.mark.slow
@on_each_backend
@pytest.mark.parametrize("name", ["paper", "paper_lstm", "paper_mlp"])
def test_a_gpu_gives_the_cpus_features(name, backend, gpu, config, examples):
    pipeline = config.pipeline(name)
    known = examples(name, pipeline.taught[0].name, 3)
    for transform in pipeline.transforms:
        on_cpu = features_of(transform, known, backend)
        on_gpu = features_of(transform, known, gpu)
        np.testing.assert_allclose(on_cpu, on_gpu, atol=5e-3, rtol=1e-3)


@pytest.mark.slow
@on_each_backend
def test_a_gpu_is_as_exact_in_a_workers_process(backend, gpu, config, examples):
    model = attrs.evolve(jamscope.load("gnss", config), backend=gpu)
    samples = np.concatenate([window.samples for window in examples("gnss", "sweep", 16)])
    piece = next(model.pipeline.segmenter.pieces(IQRecording.of(samples, 10e6)))
    [here] = jamscope.Workers().map(model.judge_piece, [piece])
    [there, _] = jamscope.Workers(2).map(model.judge_piece, [piece, piece])
    scores = [[verdict.score for verdict in result.verdicts] for result in (here, there)]
    assert any(scores[0])
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)
