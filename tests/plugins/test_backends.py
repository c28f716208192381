"""All backends give one answer."""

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
from jamscope_plugins.backends import Jax, Numba, Torch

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
PRINT_HEAVY_IMPORTS = """
import sys
from jamscope.cli.app import main

for line in sys.argv[1:]:
    try:
        main(line.split())
    except SystemExit as stop:
        assert not stop.code
heavy = {"torch", "jax", "numba.np.arraymath", "matplotlib", "sklearn"}
heavy |= {"scipy.linalg", "scipy.special"}
print("imported:", *sorted(heavy & set(sys.modules)))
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


def heavy_imports_of(*command_lines):
    """Runs the commands in a new process, since this one has imported them all."""
    command = [sys.executable, "-c", PRINT_HEAVY_IMPORTS, *command_lines]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    _, _, names = process.stdout.rpartition("imported:")
    return names.split()


@pytest.mark.slow
@on_each_backend
@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_trained_on_either_runs_on_all(name, backend):
    backbone, shape = NETWORKS[name]
    weights = fit(backbone, shape, backend.on("auto"))
    fresh = two_gaussians(shape, 64, seed=1)
    on_torch = activate(backbone, weights, fresh.features, Torch())
    assert np.mean(on_torch.nearest == fresh.labels) > 0.9
    for other in (Jax(), Numba()):
        found = activate(backbone, weights, fresh.features, other)
        np.testing.assert_allclose(found.logits, on_torch.logits, atol=1e-4, rtol=1e-4)
        np.testing.assert_allclose(found.embedding, on_torch.embedding, atol=1e-3)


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
def test_a_shipped_model_says_the_same_on_all(name, config, examples):
    model = jamscope.load(name, config)
    known = examples(name, " ".join(model.labels), 3)
    on_torch = judge(model, known, Torch())
    torch_scores = [verdict.score for verdict in on_torch]
    for other in (Jax(), Numba()):
        found = judge(model, known, other)
        assert [verdict.label for verdict in found] == [verdict.label for verdict in on_torch]
        assert [verdict.score for verdict in found] == pytest.approx(torch_scores, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["paper", "paper_lstm", "paper_mlp"])
def test_the_papers_transforms_agree(name, config, examples):
    pipeline = config.pipeline(name)
    known = examples(name, pipeline.taught[0].name, 3)
    for transform in pipeline.transforms:
        on_torch = features_of(transform, known, Torch())
        for other in (Jax(), Numba()):
            found = features_of(transform, known, other)
            np.testing.assert_allclose(on_torch, found, atol=5e-3, rtol=1e-3)


@pytest.mark.slow
def test_help_and_the_list_of_plugins_import_no_backend():
    assert heavy_imports_of("--help", "plugins") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pipeline", "types", "rate"),
    [("gnss", "tone sweep pulsed", "10M"), ("paper", "noise_fm isrj rgpo", "400M")],
)
def test_after_its_first_run_recognize_imports_no_compiler_trainer_or_scipy(
    pipeline, types, rate, examples
):
    """Numba imports its `arraymath` before it compiles anything."""
    windows = examples(pipeline, types, 2)
    np.concatenate([window.samples for window in windows]).tofile("x.cf32")
    command = f"recognize x.cf32 --rate {rate}"
    heavy_imports_of(command)
    assert heavy_imports_of(command) == []


def test_auto_takes_the_first_backend_that_can_do_the_job(config):
    pipeline = config.pipeline("gnss")
    assert config.backend(pipeline, training=False).name == "numba"
    assert config.backend(pipeline, training=True).name == "torch"

    @attrs.frozen
    class OnlyJax:
        name = "only_jax"
        backends = ("jax",)

    pipeline = attrs.evolve(pipeline, transforms=(OnlyJax(),))
    assert config.backend(pipeline, training=False).name == "jax"


def test_numba_refuses_to_train_before_any_work_is_done(tiny_toml, refused):
    tiny_toml.write_text('[engine]\nbackend = "numba"\n' + tiny_toml.read_text())
    refused("train tiny --out m", "numba does not train", "auto")


@pytest.mark.slow
def test_with_jax_chosen_torch_is_never_imported(tiny_toml):
    tiny_toml.write_text('[engine]\nbackend = "jax"\n' + tiny_toml.read_text())
    imported = heavy_imports_of(
        "train tiny --out m",
        "evaluate --model m --count 4",
        "demo --model m",
        "demo --model pulses",
    )
    assert "jax" in imported
    assert "torch" not in imported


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
