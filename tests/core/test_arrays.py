"""Examples, features and networks, as other tools take them."""

import json
from pathlib import Path

import attrs
import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.utils.data import DataLoader

import jamscope
from jamscope.plugin import Dataset
from jamscope.workflows.grouping import MOST_VALUES, RANGES, groups_of
from jamscope_plugins.backbones import LSTM, MLP
from jamscope_plugins.transforms import Sequence

slow = pytest.mark.slow


@slow
def test_a_dataset_holds_what_simulate_writes(run, tiny_toml):
    run("simulate tiny --out files --types tone --count 3 --seed 5")
    written = [np.fromfile(path, np.complex64) for path in sorted(Path().rglob("*.sigmf-data"))]
    data = jamscope.dataset("tiny", types=["tone"], count=3, seed=5)
    np.testing.assert_array_equal(data.samples, written)
    assert (data.labels.tolist(), data.rates.tolist()) == (["tone"] * 3, [1e6] * 3)


def test_the_parameters_are_those_of_the_samples(write):
    scenario = (
        '{ use = "capture", rate = 1e6, samples = 8192, carrier = [-3e5, 3e5], jnr_db = [0, 20] }'
    )
    write("engine.toml", f'[pipelines.gnss]\nscenario = {scenario}\nknown = ["narrowband", "prn"]')
    data = jamscope.dataset("gnss", types=["narrowband", "clear"], count=10)
    power = np.mean(np.abs(data.samples) ** 2, axis=1)
    jnr = 10 ** (data.parameters["jnr_db"] / 10)
    np.testing.assert_allclose(power[:10], 1 + jnr[:10], rtol=0.05)
    assert np.isnan(jnr[10:]).all()


def test_a_lists_parameters_are_its_emitters():
    data = jamscope.dataset("pulses", count=2)
    rf_mhz = np.median(data.samples[:, 0], axis=1)
    errors = np.abs(rf_mhz / data.parameters["rf_mhz"] - 1)
    assert (errors <= data.parameters["rf_swing"] + 0.01).all()


@slow
def test_a_data_loader_takes_windows_of_many_lengths():
    data = jamscope.dataset("radar", types=["smsp", "echo"], count=3)
    assert len({len(row) for row in data.samples}) > 1
    [(samples, numbers)] = DataLoader(data, batch_size=6)
    assert [data.classes[number] for number in numbers] == data.labels.tolist()
    for filled, own in zip(samples.numpy(), data.samples, strict=True):
        np.testing.assert_array_equal(filled[: len(own)], own)
        assert not filled[len(own) :].any()


@slow
@pytest.mark.parametrize("name", ["gnss", "radar"])
def test_activations_are_those_of_the_verdicts_and_noise_has_them_too(name):
    model = jamscope.load(name)
    data = jamscope.dataset(name, types=["clear", model.labels[0]], count=3)
    logits = model.activations(data.examples).logits
    judged = [verdict.activations.logits[0] for verdict in list(model.judge(data.examples))[3:]]
    np.testing.assert_allclose(logits[3:], judged, atol=1e-4)
    assert np.isfinite(logits[:3]).all()


def assert_onnx_agrees(model, examples):
    session = onnxruntime.InferenceSession("x.onnx")
    ours = model.activations(examples)
    for count in (1, len(examples)):
        features = model.features(examples[:count])
        embedding, logits = session.run(["embedding", "logits"], {"features": features})
        np.testing.assert_allclose(logits, ours.logits[:count], atol=1e-4, rtol=0)
        np.testing.assert_allclose(embedding, ours.embedding[:count], atol=1e-3)
    return session


@slow
@pytest.mark.parametrize("name", ["gnss", "radar", "pulses"])
def test_onnxruntime_gives_our_logits(name, run):
    assert run(f"export --model {name} --out x.onnx").status == 0
    model = jamscope.load(name)
    session = assert_onnx_agrees(model, jamscope.dataset(name, count=2, seed=9).examples)
    assert json.loads(session.get_modelmeta().custom_metadata_map["logits"]) == model.classes


class Mine(jamscope.TorchBackbone):
    name = "mine"

    def module(self, shape):
        return nn.Sequential(nn.Conv1d(shape[0], 4, 3), nn.BatchNorm1d(4), nn.Dropout())


def briefly_trained(kind):
    model = jamscope.load("pulses")
    if kind is not MLP:
        model = model.using(transforms=(Sequence(),))
    examples = jamscope.dataset("pulses", count=1).examples
    vocabulary = {"label": model.classes}
    targets = [{"label": example.targets["label"]} for example in examples]
    data = Dataset.encode(model.features(examples), targets, vocabulary)
    backbone = kind(epochs=1, min_steps=2)
    trainer = model.config.backend(model.pipeline)
    weights = backbone.fit(data, None, trainer, np.random.default_rng(0))
    model = attrs.evolve(model.using(backbone=backbone), weights=weights, vocabulary=vocabulary)
    return model, examples


@slow
@pytest.mark.parametrize("kind", [LSTM, MLP, Mine])
def test_other_backbones_export_too(kind):
    model, examples = briefly_trained(kind)
    jamscope.export(model, "x.onnx")
    assert_onnx_agrees(model, examples)


class ThroughNumPy(nn.Module):
    def forward(self, x):
        return x + torch.from_numpy(x.detach().numpy().copy()).mean(0)


class Untraceable(jamscope.TorchBackbone):
    name = "untraceable"

    def module(self, shape):
        return ThroughNumPy()


@slow
def test_a_network_that_a_trace_would_change_is_refused():
    model, _ = briefly_trained(Untraceable)
    with pytest.raises(jamscope.JamscopeError, match="untraceable cannot be written"):
        jamscope.export(model, "x.onnx")
    assert not Path("x.onnx").exists()


@slow
def test_export_replaces_only_its_own_file(run, refused, write):
    assert [run("export --model pulses --out x.onnx").status for _ in range(2)] == [0, 0]
    theirs = write("theirs.onnx", "a network")
    refused("export --model pulses --out theirs.onnx", "not replaced")
    assert theirs.read_text() == "a network"


def test_export_does_not_drop_enrolled_types_in_silence():
    enrolled = attrs.evolve(jamscope.load("pulses"), gates={"bias": np.zeros(1)})
    with pytest.raises(jamscope.JamscopeError, match="enrolled types"):
        jamscope.export(enrolled, "x.onnx")


@given(st.lists(st.floats(-1e9, 1e9) | st.sampled_from([0.0, 1.0, np.nan]), max_size=200))
def test_each_number_is_in_the_one_group_whose_range_holds_it(values):
    groups = groups_of(values)
    assert len(groups) <= MOST_VALUES
    for row, value in enumerate(values):
        holding = [group for group in groups if group.low <= value <= group.high]
        assert holding == [group for group in groups if row in group.rows]
        assert len(holding) == (not np.isnan(value))


def test_ranges_hold_equal_counts():
    assert [len(group.rows) for group in groups_of(np.geomspace(1, 1e6, 80))] == [10] * RANGES


@slow
def test_evaluate_by_a_parameter_counts_each_example_once(run, refused):
    command = "evaluate --model gnss --count 8 --by jnr_db --by label --json --report r.html"
    [row] = run(command).rows
    for key in ("known_accuracy", "unknown_rejected"):
        groups = [group for group in row["by"]["jnr_db"] if group["counts"][key]]
        assert sum(group["counts"][key] for group in groups) == row["counts"][key]
        hits = sum(group["counts"][key] * group[key] for group in groups)
        assert hits == pytest.approx(row[key] * row["counts"][key])
    by_label = {group["low"]: group["known_accuracy"] for group in row["by"]["label"]}
    assert by_label["sweep"] == row["types"]["sweep"]["right"]
    assert 'alt="Accuracy against jnr_db"' in Path("r.html").read_text("utf-8")
    refused("evaluate --model gnss --count 1 --by jnr", "did you mean jnr_db?")
