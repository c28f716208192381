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
from jamscope.model.store import FILES, save
from jamscope.workflows.training.sets import recorded_sets
from jamscope.workflows.training.split import hold_out
from jamscope_plugins.backbones.resnet import ResNet
from jamscope_plugins.deciders import jamscope_deciders

FAILURES = [KeyboardInterrupt, OSError]


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def fail_one_call(monkeypatch, owner, name, failure, number=1):
    """Makes the call of this number, counted from 1, raise. The others work as usual."""
    original = getattr(owner, name)
    call_count = 0

    def failing(*arguments):
        nonlocal call_count
        call_count += 1
        if call_count == number:
            raise failure
        return original(*arguments)

    monkeypatch.setattr(owner, name, failing)


@pytest.fixture
def copy(tiny):
    """A copy of the tiny model, in ./m."""
    return shutil.copytree(tiny, Path("m"))


@pytest.fixture(scope="module")
def another_model(config):
    """None of its files equals the tiny model's, so a save that is half done would show."""
    return jamscope.load("gnss", config)


def test_a_model_learns_its_types_and_rejects_another(tiny, config):
    figures = jamscope.evaluate(jamscope.load(tiny, config), count=50).as_dict()
    for key in ("known_accuracy", "auroc", "noise_clear"):
        assert figures[key] > 0.85, key
    assert figures["unknown_rejected"] > 5 * figures["known_rejected"]


@pytest.mark.slow
def test_the_same_seed_gives_the_same_model_and_saving_changes_no_verdict(tiny, config, examples):
    windows = examples("tiny", "tone sweep", 10)
    of_fresh = jamscope.train("tiny", config=config).judge(windows)
    of_stored = jamscope.load(tiny).judge(windows)
    for fresh, stored in zip(of_fresh, of_stored, strict=True):
        assert fresh.label == stored.label
        assert fresh.score == pytest.approx(stored.score, abs=0.05)


@pytest.mark.parametrize("decider", [cls.name for cls in jamscope_deciders()])
@pytest.mark.parametrize(
    "pipeline", [pytest.param("radar", marks=pytest.mark.slow), "gnss", "tiny"]
)
def test_two_lines_swap_the_decider_of_a_trained_model(pipeline, decider, tiny, write, examples):
    write("engine.toml", f'[pipelines.{pipeline}]\ndecider = "{decider}"')
    model = jamscope.load(tiny if pipeline == "tiny" else pipeline)
    windows = examples(pipeline, " ".join(model.labels), 3)
    verdicts = list(model.judge(windows))
    assert {verdict.decider for verdict in verdicts} == {decider}
    is_right = [
        verdict.nearest == window.targets["label"]
        for verdict, window in zip(verdicts, windows, strict=True)
    ]
    assert np.mean(is_right) > 0.75


def cut_short(path):
    path.write_bytes(path.read_bytes()[:99])


def change_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-9] = 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors", "fitting.safetensors"])
@pytest.mark.parametrize("damage", [Path.unlink, cut_short, change_a_byte])
def test_a_damaged_model_is_refused(copy, refused, name, damage):
    damage(copy / name)
    cause = "damaged" if (copy / "model.json").exists() else "not a model"
    refused("evaluate --model m", "m", cause)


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
    path = copy / "model.json"
    card = json.loads(path.read_text())
    change(card)
    path.write_text(json.dumps(card))
    refused("evaluate --model m", cause)


@pytest.mark.slow
def test_only_force_replaces_a_model_and_nothing_replaces_other_files(
    copy, tiny_toml, run, refused
):
    (copy / "notes.txt").write_text("mine")
    refused("train tiny --out m", "--force")
    refused("train tiny --out . --force", "not a model")

    tiny_toml.write_text("[engine]\nseed = 1\n" + tiny_toml.read_text())
    before = contents(copy)
    result = run("train tiny --out m --force")
    assert "tone, narrowband, pulsed" in result.err
    unchanged = [name for name, data in contents(copy).items() if data == before[name]]
    assert unchanged == ["notes.txt"]


@pytest.mark.parametrize("failure", FAILURES)
def test_an_interrupted_or_failed_train_leaves_the_model_untouched(
    copy, config, monkeypatch, failure
):
    before = contents(copy)
    fail_one_call(monkeypatch, ResNet, "fit", failure)
    with pytest.raises(failure):
        jamscope.train("tiny", copy, force=True, config=config)
    assert contents(copy) == before
    assert list(Path().iterdir()) == [copy]


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize(
    ("owner", "step", "call_count"),
    [(os, "fsync", len(FILES)), (Path, "replace", len(FILES))],
    ids=["fsync", "replace"],
)
def test_a_save_that_fails_at_any_step_leaves_the_model_untouched(
    copy, another_model, monkeypatch, owner, step, call_count, failure
):
    before = contents(copy)
    for number in range(1, call_count + 1):
        with monkeypatch.context() as patch:
            fail_one_call(patch, owner, step, failure, number)
            with pytest.raises(failure):
                save(another_model, copy, force=True)
        assert contents(copy) == before, f"call {number}"
        assert list(Path().iterdir()) == [copy]

    # No further call is made, so every one has been tried.
    fail_one_call(monkeypatch, owner, step, failure, call_count + 1)
    save(another_model, copy, force=True)
    after = contents(copy)
    assert all(after[name] != before[name] for name in FILES)


@pytest.mark.slow
def test_training_on_folders_of_raw_recordings(run, refused, examples, tiny_toml):
    labels = {"tone": "свист", "pulsed": "<b>$x^$", "clear": "clear"}
    for kind, label in labels.items():
        folder = Path("d", label)
        folder.mkdir(parents=True)
        (folder / ".DS_Store").write_text("stray")
        for index, window in enumerate(examples("tiny", kind, 30)):
            window.samples.tofile(folder / f"{index}.cf32")
    refused("train tiny --out m --data d", "--rate")
    assert run("train tiny --out m --data d --rate 1M").status == 0

    model = jamscope.load("m")
    assert sorted(model.labels) == ["<b>$x^$", "свист"]
    tones = examples("tiny", "tone", 30, seed=2)
    given_labels = [verdict.label for verdict in model.judge(tones)]
    assert given_labels.count("свист") >= 24

    assert run("evaluate --model m --data d --rate 1M --report r.html").status == 0
    assert "&lt;b&gt;$x^$" in Path("r.html").read_text("utf-8")


def test_windows_of_one_recording_stay_on_one_side_of_the_split(config, backend, examples):
    for kind in ("tone", "pulsed"):
        Path("d", kind).mkdir(parents=True)
        for index, window in enumerate(examples("tiny", kind, 8)):
            # The three windows are equal, so their features tell which recording they came from.
            np.tile(window.samples, 3).tofile(f"d/{kind}/{index}.cf32")
    pipeline = config.pipeline("tiny")
    spans = find_labelled("d", pipeline.segmenter, jamscope.ReadOptions(1e6), config.registry)
    sets = recorded_sets(pipeline, spans, backend, seed=0)
    trained_on = {features.tobytes() for features in sets.train.features}
    held_out = {features.tobytes() for features in sets.calibration.features}
    assert len(trained_on) == 12
    assert len(held_out) == 4
    assert trained_on.isdisjoint(held_out)


def test_too_little_data_is_refused_before_training(run, refused, tiny_toml, monkeypatch):
    monkeypatch.setattr(ResNet, "fit", None)  # so that any training fails the test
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
    (evaluation,) = run(f"evaluate --model {tiny} --data d --format cf32 --rate 1M --json").rows
    assert evaluation["examples"] == 3


@given(
    recordings=st.lists(st.sets(st.sampled_from("abc"), min_size=1), min_size=1, max_size=8),
    seed=st.integers(0, 9),
)
def test_a_recording_with_several_labels_is_on_one_side_or_else_it_is_said(recordings, seed):
    """Each recording is a set of labels, and has four examples of each."""
    truth = []
    origins = []
    for origin, own_labels in enumerate(recordings):
        for label in sorted(own_labels) * 4:
            truth.append(label)
            origins.append(str(origin))
    labels = sorted(set(truth))

    with mock.patch("jamscope.workflows.training.split.log") as log:
        train_rows, held_rows = hold_out(truth, origins, labels, np.random.default_rng(seed))
    warned_of = set()
    for call in log.warning.call_args_list:
        _message, label, _cause = call.args
        warned_of.add(label)

    assert sorted(train_rows + held_rows) == list(range(len(truth)))
    assert {truth[row] for row in train_rows} == set(labels)
    assert {truth[row] for row in held_rows} == set(labels)
    train_origins = {origins[row] for row in train_rows if truth[row] not in warned_of}
    held_origins = {origins[row] for row in held_rows if truth[row] not in warned_of}
    assert train_origins.isdisjoint(held_origins)


@pytest.mark.slow
def test_a_real_folder_has_mixed_forms_strays_a_bad_file_and_uneven_labels(
    run, write, examples, tiny_toml
):
    decomposed = "se\u0301rie"  # as macOS stores the name of a folder
    for kind, label, count in (("narrowband", "雑音", 300), ("pulsed", decomposed, 12)):
        Path("d", label).mkdir(parents=True)
        for index, window in enumerate(examples("tiny", kind, count)):
            if index % 2:
                rate = 1000 * (1000 + index)
                soundfile.write(f"d/{label}/{index}.WAV", window.iq / 100, rate, "FLOAT")
            else:
                scipy.io.savemat(f"d/{label}/{index}.mat", {"iq": window.samples, "fs": 2e6})
    write("d/雑音/log.csv", "when,what")
    write("d/雑音/Thumbs.db", "stray")
    write("d/雑音/broken.wav", "RIFF")

    result = run("train tiny --out m --data d")
    assert result.status == 2
    assert result.err.count("error:") == 1
    assert "broken.wav" in result.err

    verdicts = jamscope.load("m").judge(examples("tiny", "pulsed", 40, seed=2))
    nearest = [verdict.nearest for verdict in verdicts]
    assert nearest.count("s\u00e9rie") >= 32
