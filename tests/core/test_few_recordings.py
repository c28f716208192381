"""Training on a few recordings keeps the shipped backbone, and is a whole model all the same."""

import attrs
import numpy as np
import onnxruntime
import pytest

import jamscope
from jamscope.workflows.training import train as training

RATE = 10e6
QUICK = "[pipelines.gnss]\nbackbone = { use = 'resnet', widths = [8], epochs = 1, min_steps = 1 }"


@pytest.fixture
def recordings(examples):
    """Saves 20 of each type, under the user's own names."""

    def recordings(**types):
        windows = examples("gnss", " ".join(types.values()), 20, jnr_db=(15, 30))
        labels = np.repeat(list(types), 20)
        np.savez("set.npz", X=[window.samples for window in windows], y=labels, fs=RATE)
        return "set.npz"

    return recordings


def has_shipped_backbone(model):
    shipped = jamscope.load("gnss").weights
    return all(np.array_equal(model.weights.get(name), shipped[name]) for name in shipped)


def test_twenty_recordings_a_label_give_a_model_that_can_be_saved_and_exported(
    recordings, examples
):
    trained = jamscope.train("gnss", "mine", data=recordings(car="sweep", mast="prn", hum="tone"))
    model = jamscope.load("mine")
    assert has_shipped_backbone(model)
    assert model.labels == ["car", "hum", "mast"]

    fresh = examples("gnss", "sweep prn tone", 30, seed=2, jnr_db=(15, 30))
    labels = [verdict.label for verdict in model.judge(fresh)]
    assert np.mean(labels == np.repeat(["car", "mast", "hum"], 30)) > 0.9
    assert labels == [verdict.label for verdict in trained.judge(fresh)]

    jamscope.export(model, "mine.onnx")
    session = onnxruntime.InferenceSession("mine.onnx")
    [logits] = session.run(["logits"], {"features": model.features(fresh)})
    assert logits == pytest.approx(model.activations(fresh).logits, abs=1e-4)


@pytest.mark.slow
def test_types_that_the_shipped_radar_knows_are_unknown_unless_they_were_recorded(examples):
    jamscope.simulate("radar", "few", types=["isrj", "noise_am", "echo"], count=20)
    model = jamscope.train("radar", data="few")
    others = examples("radar", "smsp rf_noise", 20, seed=2)
    assert np.mean([verdict.label == "unknown" for verdict in model.judge(others)]) > 0.85


def test_a_new_type_borrows_nothing_and_what_is_left_out_is_counted(run, recordings, noise):
    data = recordings(car="sweep", mast="prn")
    variables = dict(np.load(data))
    variables["X"][:3] = noise(3 * 4096).reshape(3, -1)
    variables["X"][20:32] += 30 * np.std(variables["X"]) * np.exp(1j * np.arange(4096))
    np.savez(data, **variables)
    notes = run(f"train gnss --data {data} --out mine").err
    assert "recognises car as sweep, so" in notes  # and not mast, of which 60% look like tones
    assert "3 of 20 of car" in notes


@pytest.fixture
def new_backbones(monkeypatch):
    """Those that were trained, each for one step."""
    pipelines = []
    fit_model = training.fit_model

    def fit_briefly(pipeline, *arguments):
        pipelines.append(pipeline)
        backbone = attrs.evolve(pipeline.backbone, epochs=1, min_steps=0)
        return fit_model(attrs.evolve(pipeline, backbone=backbone), *arguments)

    monkeypatch.setattr(training, "fit_model", fit_briefly)
    return pipelines


@pytest.mark.parametrize(
    ("flags", "settings"),
    [("--from-scratch", ""), ("", QUICK), ("", "[pipelines.gnss]\nunknown = ['hopper']")],
    ids=["asked for", "another backbone", "the shipped one knows a held-out type"],
)
def test_when_the_backbone_is_new(run, write, recordings, new_backbones, flags, settings):
    write("engine.toml", settings)
    data = recordings(car="sweep", mast="prn", hum="tone", hiss="narrowband")
    assert run(f"train gnss --data {data} --out mine {flags}").status == 0
    assert not has_shipped_backbone(jamscope.load("mine"))


def test_a_new_backbone_is_tried_where_the_shipped_one_cannot_part_the_labels(
    run, recordings, new_backbones
):
    data = recordings(car="sweep", mast="prn", hum="tone", hiss="narrowband")
    variables = dict(np.load(data))
    np.savez(data, **variables | {"y": np.arange(80) % 2})
    assert "a new backbone names" in run(f"train gnss --data {data} --out mine").err
    assert len(new_backbones) == 1
