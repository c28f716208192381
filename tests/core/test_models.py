"""Training, and the model store."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import scipy.io
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope.io.labelled import find_labelled
from jamscope.workflows.training.sets import recorded_sets
from jamscope.workflows.training.split import hold_out
from jamscope_plugins.backbones.resnet import ResNet
from jamscope_plugins.deciders import jamscope_deciders


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def copy(tiny):
    return shutil.copytree(tiny, Path("m"))


def test_a_model_learns_its_types_and_rejects_another(tiny, config):
    result = jamscope.evaluate(jamscope.load(tiny, config), count=50).as_dict()
    assert min(result[key] for key in ("known_accuracy", "auroc", "noise_clear")) > 0.85
    assert result["unknown_rejected"] > 5 * result["known_rejected"]


def test_the_same_seed_gives_the_same_model_and_saving_changes_no_verdict(tiny, config, examples):
    windows = examples("tiny", "tone sweep", 10)
    fresh, stored = (list(each.judge(windows)) for each in (jamscope.train("tiny", config=config), jamscope.load(tiny)))
    assert [each.label for each in fresh] == [each.label for each in stored]
    assert [each.score for each in fresh] == pytest.approx([each.score for each in stored], abs=0.05)


@pytest.mark.parametrize("decider", [kind.name for kind in jamscope_deciders()])
@pytest.mark.parametrize("pipeline", ["radar", "gnss", "tiny"])
def test_two_lines_swap_the_decider_of_a_trained_model(pipeline, decider, tiny, write, examples):
    write("engine.toml", f'[pipelines.{pipeline}]\ndecider = "{decider}"')
    model = jamscope.load(tiny if pipeline == "tiny" else pipeline)
    windows = examples(pipeline, " ".join(model.labels), 3)
    verdicts = list(model.judge(windows))
    assert {each.decider for each in verdicts} == {decider}
    assert np.mean([v.nearest == w.targets["label"] for v, w in zip(verdicts, windows, strict=True)]) > 0.75


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "fitting.safetensors"])
@pytest.mark.parametrize("damage", ["missing", "cut", "flipped"])
def test_a_damaged_model_is_refused(copy, refused, name, damage):
    whole = (copy / name).read_bytes()
    (copy / name).write_bytes(whole[:99] if damage == "cut" else whole[:-9] + b"\xff" + whole[-8:])
    if damage == "missing":
        (copy / name).unlink()
    refused("evaluate --model m", "m", "not a model" if (name, damage) == ("model.json", "missing") else "damaged")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: card.update(format=99), "upgrade jamscope"),
        (lambda card: card["targets"]["label"].pop(), "damaged"),
        (lambda card: card["targets"]["label"].reverse(), "damaged"),
        (lambda card: card["pipeline"]["backbone"].update(widths=[8, 16, 32]), "damaged"),
        (lambda card: card.pop("pipeline"), "damaged"),
    ],
)
def test_an_edited_card_is_refused(copy, refused, change, cause):
    card = json.loads((copy / "model.json").read_text())
    change(card)
    (copy / "model.json").write_text(json.dumps(card))
    refused("evaluate --model m", cause)


def test_only_force_replaces_a_model_and_nothing_replaces_other_files(copy, tiny_toml, run, refused):
    (copy / "notes.txt").write_text("mine")
    refused("train tiny --out m", "--force")
    refused("train tiny --out . --force", "not a model")
    tiny_toml.write_text("[engine]\nseed = 1\n" + tiny_toml.read_text())
    before, result = contents(copy), run("train tiny --out m --force")
    assert "tone, narrowband, pulsed" in result.err
    assert [name for name, data in contents(copy).items() if data == before[name]] == ["notes.txt"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize(("owner", "step"), [(ResNet, "fit"), (os, "fsync"), (Path, "rename")])
def test_an_interrupted_or_failed_train_leaves_the_model_untouched(copy, config, monkeypatch, owner, step, failure):
    before, original = contents(copy), getattr(owner, step)

    def fail(first, *others):
        if step == "rename" and first.name != "new":  # fails with the old model already moved aside
            return original(first, *others)
        raise failure

    monkeypatch.setattr(owner, step, fail)
    with pytest.raises(failure):
        jamscope.train("tiny", copy, force=True, config=config)
    assert contents(copy) == before
    assert list(Path().iterdir()) == [copy]


def test_training_on_folders_of_raw_recordings(run, refused, examples, tiny_toml):
    for kind, label in (("tone", "свист"), ("pulsed", "<b>$x^$"), ("clear", "clear")):
        Path("d", label).mkdir(parents=True)
        Path("d", label, ".DS_Store").write_text("stray")
        for index, window in enumerate(examples("tiny", kind, 30)):
            window.samples.tofile(f"d/{label}/{index}.cf32")
    refused("train tiny --out m --data d", "--rate")
    assert run("train tiny --out m --data d --rate 1M").status == 0
    model = jamscope.load("m")
    assert sorted(model.labels) == ["<b>$x^$", "свист"]
    assert [each.label for each in model.judge(examples("tiny", "tone", 30, seed=2))].count("свист") >= 24
    assert run("evaluate --model m --data d --rate 1M --report r.html").status == 0
    assert "&lt;b&gt;$x^$" in Path("r.html").read_text("utf-8")


def test_windows_of_one_recording_stay_on_one_side_of_the_split(config, backend, examples):
    for kind in ("tone", "pulsed"):
        Path("d", kind).mkdir(parents=True)
        for index, window in enumerate(examples("tiny", kind, 8)):
            np.tile(window.samples, 3).tofile(f"d/{kind}/{index}.cf32")
    pipeline = config.pipeline("tiny")
    spans = find_labelled("d", pipeline.scenario, jamscope.ReadOptions(1e6), config.registry)
    sets = recorded_sets(pipeline, spans, backend, 0)
    train, held = ({each.tobytes() for each in part.features} for part in (sets.train, sets.calibration))
    assert (len(train), len(held), train & held) == (12, 4, set())


def test_too_little_data_is_refused_before_training(run, refused, tiny_toml, monkeypatch):
    monkeypatch.setattr(ResNet, "fit", None)
    run("simulate tiny --out few --count 5")
    refused("train tiny --out m --data few", "false_reject = 0.0625")
    run("simulate tiny --out one --types tone")
    refused("train tiny --out m --data one", "two labels")


def test_force_spares_another_programs_model(refused, write, tiny_toml):
    Path("theirs").mkdir()
    card = write("theirs/model.json", '{"keras": 1}')
    refused("train tiny --out theirs --force", "not a model")
    assert "keras" in card.read_text()


def test_data_is_found_through_links_and_notes_are_no_recordings(run, write, tiny, tiny_toml):
    run("simulate tiny --out elsewhere --types tone --count 3")
    Path("d").mkdir()
    Path("d/tone").symlink_to(Path("elsewhere/tone").resolve())
    Path("elsewhere/tone/loop").symlink_to(Path("d").resolve())
    write("d/tone/README.txt", "words " * 2000)
    assert run(f"evaluate --model {tiny} --data d --format cf32 --rate 1M --json").rows[0]["examples"] == 3


@given(st.lists(st.sets(st.sampled_from("abc"), min_size=1), min_size=1, max_size=8), st.integers(0, 9))
def test_a_recording_with_several_labels_is_on_one_side_or_else_it_is_said(recordings, seed):
    rows = [(label, str(origin)) for origin, labels in enumerate(recordings) for label in sorted(labels) * 4]
    truth, origins = zip(*rows, strict=True)
    with mock.patch("jamscope.workflows.training.split.log") as log:
        sides = hold_out(truth, origins, sorted(set(truth)), np.random.default_rng(seed))
    excused = {call.args[1] for call in log.warning.call_args_list}
    assert sorted(sides[0] + sides[1]) == list(range(len(rows)))
    assert all({truth[row] for row in side} == set(truth) for side in sides)
    assert not set.intersection(*({origins[row] for row in side if truth[row] not in excused} for side in sides))


def test_a_real_folder_has_mixed_forms_strays_a_bad_file_and_uneven_labels(run, write, examples, tiny_toml):
    for kind, label, count in (("narrowband", "雑音", 300), ("pulsed", "se\u0301rie", 12)):
        Path("d", label).mkdir(parents=True)
        for index, window in enumerate(examples("tiny", kind, count)):
            if index % 2:
                soundfile.write(f"d/{label}/{index}.WAV", window.iq / 100, 1000 * (1000 + index), "FLOAT")
            else:
                scipy.io.savemat(f"d/{label}/{index}.mat", {"iq": window.samples, "fs": 2e6})
    write("d/雑音/log.csv", "when,what")
    write("d/雑音/Thumbs.db", "stray")
    write("d/雑音/broken.wav", "RIFF")
    result = run("train tiny --out m --data d")
    assert (result.status, result.err.count("error:"), "broken.wav" in result.err) == (2, 1, True)
    nearest = [each.nearest for each in jamscope.load("m").judge(examples("tiny", "pulsed", 40, seed=2))]
    assert nearest.count("série") >= 32
