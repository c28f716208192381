"""The user's labels and settings are heeded, and predictions never stand in for them."""

import json
import os
import shutil
import threading
import time
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope
from jamscope.io.files import open_recording


def annotations(meta):
    return json.loads(Path(meta).read_text())["annotations"]


@pytest.fixture
def annotated(run, tiny, tiny_toml, examples):
    """Four tones, which the user has filed under `pulsed` after jamscope annotated them."""
    Path("raw").mkdir()
    for number, window in enumerate(examples("tiny", "tone", 4)):
        window.samples.astype(np.complex64).tofile(f"raw/{number}.cf32")
    assert run(f"recognize raw --rate 1M --model {tiny} --annotate d/pulsed").status == 0
    assert annotations("d/pulsed/0.sigmf-meta")[0]["core:label"] == "tone"


def test_evaluate_scores_against_the_folder_and_never_against_predictions(
    run, refused, tiny, annotated
):
    assert "pulsed  0.0% (0 of 4)" in run(f"evaluate --model {tiny} --data d").out
    refused(f"evaluate --model {tiny} --data d/pulsed", "no labelled recordings")


def test_annotating_again_with_another_model_replaces_the_predictions(run, annotated):
    assert run("recognize d/pulsed/0.sigmf-meta --model gnss --annotate again").status == 0
    assert run("recognize raw/0.cf32 --rate 1M --model gnss --annotate fresh").status == 0
    assert annotations("again/0.sigmf-meta") != annotations("d/pulsed/0.sigmf-meta")
    assert annotations("again/0.sigmf-meta") == annotations("fresh/0.sigmf-meta")


def test_the_same_command_works_twice_on_its_own_outputs(run, refused, noise):
    Path("f").mkdir()
    samples = noise(8192) + 4 * np.exp(2j * np.pi * 0.2 * np.arange(8192))
    np.save("f/x", np.array([samples.real, samples.imag]))  # which SigMF can only copy
    for _ in range(2):
        result = run("recognize f --rate 1M --events f/events.csv --annotate out --force")
        assert result.status == 0, result.err
    np.save("f/x", np.array([samples.imag, samples.real]))
    refused("recognize f/x.npy --rate 1M --annotate out --force", "may be a recording of yours")


@pytest.mark.slow
def test_the_annotations_of_seventy_thousand_events_are_read_back(config, noise):
    noise(70_000).tofile("x.cf32")
    scan = jamscope.Recognizer("gnss", config).open("x.cf32", jamscope.ReadOptions(1e6)).run()
    event = jamscope.Event(start=0, end=1, label="tone", low_hz=1e3, high_hz=2e3, level_db=9.0)
    scan.summary.events.add(attrs.evolve(event, start=n, end=n + 1) for n in range(70_000))
    meta = jamscope.Annotator("out").write(scan.summary)
    assert len(open_recording(meta, jamscope.ReadOptions(), config.registry).predicted) == 70_000


@pytest.mark.parametrize("labelled_by", ["annotations", "folders"])
def test_enroll_learns_only_what_is_labelled_for_it(run, tiny, tiny_toml, labelled_by):
    run("simulate tiny --types sweep,tone,pulsed --count 20 --out d")
    for path in list(Path("d").glob("*/*")):
        if labelled_by == "annotations":
            path.rename(Path("d", path.name))
        elif path.suffix == ".sigmf-meta":
            path.unlink()
    result = run(f"enroll sweep d --model {tiny} --out m --format cf32 --rate 1M --force")
    assert "left out 40 recordings labelled pulsed, tone" in result.err
    assert "from 20 examples" in result.err


def test_enroll_takes_another_label_only_by_force(refused, run, tiny, tiny_toml):
    run("simulate tiny --types sweep --count 20 --out d")
    refused(f"enroll mine d --model {tiny} --out m", "labelled sweep", "--force")
    assert "from 20 examples" in run(f"enroll mine d --model {tiny} --out m --force").err


def test_enroll_reads_a_pipe_to_its_end(run, refused, tiny, tiny_toml, examples):
    os.mkfifo("pipe")

    def send():
        with Path("pipe").open("wb", buffering=0) as pipe:
            for window in examples("tiny", "sweep", 20):
                pipe.write(window.samples.astype(np.complex64).tobytes())
                time.sleep(0.01)

    threading.Thread(target=send, daemon=True).start()
    flags = f"--model {tiny} --format cf32 --rate 1M"
    assert "from 20 examples" in run(f"enroll sweep pipe --out m --force {flags}").err
    refused(f"discover pipe {flags}", "stream")


@pytest.mark.slow
def test_four_types_enrolled_in_turn_keep_their_labels_and_the_table_says_so(config, examples):
    names = ["comb", "slow_sweep", "dense_false_targets", "noise_product"]
    jamscope.simulate("radar", "d", types=names, count=20, seed=5, config=config)
    model = jamscope.load("radar", config)
    shares_at_first = {}

    def share(name):
        return np.mean([verdict.label == name for verdict in model.judge(unseen[name])])

    unseen = {name: examples("radar", name, 40) for name in names}
    for name in names:
        enrolment = jamscope.enroll(model, name, ["d"])
        model = enrolment.model
        shares_at_first[name] = share(name)
    for name in names[:-1]:
        assert share(name) >= min(shares_at_first[name], 0.9) - 0.05, name
        assert enrolment.after[name].count <= 20  # its own examples, and no copies of them
        assert enrolment.after[name].value == pytest.approx(share(name), abs=0.2)


@pytest.mark.slow
def test_training_holds_out_what_the_users_file_calls_unknown(run, write, tiny_toml):
    run("simulate tiny --types tone,pulsed,sweep --count 20 --out d")
    assert run("train tiny --data d --out m").status == 0
    assert jamscope.load("m").labels == ["pulsed", "tone"]
    assert jamscope.Config().held_out("gnss") == set()  # the shipped file holds nothing out


def test_evaluate_simulates_the_users_scenario(run, tiny, tiny_toml):
    command = f"evaluate --model {tiny} --count 10 --json"
    loud = run(command)
    tiny_toml.write_text(tiny_toml.read_text().replace("[10, 25]", "[-60, -50]"))
    faint = run(command)
    assert "engine.toml" not in loud.err
    assert "simulating with the scenario of engine.toml" in faint.err
    assert faint.rows[0]["known_accuracy"] < 0.1
    assert loud.rows[0]["known_accuracy"] > 0.8


def test_a_file_that_changes_verdicts_is_named_and_one_that_does_not_is_not(run, write, noise):
    noise(4096).tofile("x.cf32")
    command = "recognize x.cf32 --rate 1M --model gnss"
    run("init")
    assert "engine.toml" not in run(command).err
    write("engine.toml", "[pipelines.gnss]\ndecider = 'knn'\nbackbone = 'resnet'")
    notes = run(command).err
    assert "engine.toml sets gnss's decider to knn" in notes
    assert "gnss keeps its own backbone" in notes


def test_a_missing_plugin_stops_only_the_pipeline_that_needs_it(run, refused, write, noise):
    write("engine.toml", "[pipelines.radar]\ndecider = 'absent'")
    noise(60_000).tofile("x.cf32")
    assert run("recognize x.cf32 --rate 1M").status == 0
    assert run("simulate gnss --count 1 --out d").status == 0
    refused("recognize x.cf32 --rate 100M", "no decider is called absent")


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("recognize x.cf32 --rate 1M --variable x", "--variable"),
        ("recognize x.cf32 --rate 1M --columns a=toa_us", "--columns"),
        ("recognize lists/pulses.csv --rate 1M", "--rate"),
        ("evaluate --model gnss --count 1 --rate 1M", "--rate"),
        ("evaluate --model gnss --data d --rate 1M --count 5", "--count"),
    ],
)
def test_a_flag_that_does_not_apply_gets_a_note(run, noise, command, flag):
    noise(4096).tofile("x.cf32")
    Path("d/clear").mkdir(parents=True)
    shutil.copy("x.cf32", "d/clear")
    if "pulses" in command:
        run("simulate pulses --types T1 --count 1 --out lists")
    notes = run(command).err.splitlines()
    assert any(flag in note and "not used" in note for note in notes), notes


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_error_in_a_plugin_names_the_plugin_its_file_and_its_line(refused, write, jobs):
    source = """\
        import attrs, jamscope
        @attrs.frozen
        class Broken:
            name = "broken"
            def generate(self, scene, rng):
                return scene.time.reshape(7, -1, 13)
        @jamscope.hookimpl
        def jamscope_generators():
            return [Broken]
    """
    write("mine.py", source)
    command = f"simulate gnss --types broken --out d --plugin mine.py --jobs {jobs}"
    refused(command, "ValueError", "the plugin broken", "mine.py, line 6")


def test_a_method_with_the_wrong_arguments_is_named_too(refused, write, noise):
    source = """\
        import attrs, jamscope
        @attrs.frozen
        class Lazy:
            name = "lazy"
            def start(self):
                pass
        @jamscope.hookimpl
        def jamscope_trackers():
            return [Lazy]
    """
    write("lazy.py", source)
    write("engine.toml", "[pipelines.gnss]\ntrackers = ['lazy']")
    noise(4096).tofile("x.cf32")
    refused("recognize x.cf32 --rate 1M --plugin lazy.py", "the plugin lazy", "lazy.py, line 5")


def test_annotations_within_the_folder_are_not_read_as_more_recordings(run, noise):
    Path("d").mkdir()
    noise(4096).tofile("d/x.cf32")
    for _ in range(2):
        assert len(run("recognize d --rate 1M --annotate d/out --force --json").rows) == 1


@pytest.mark.parametrize("folders", ["d/site/sweep d/site/tone", "d"])
def test_enroll_heeds_label_folders_at_any_depth_and_spans_marked_clear(
    run, tiny, tiny_toml, examples, folders
):
    for name in ("sweep", "tone"):
        Path("d/site", name).mkdir(parents=True)
        samples = np.concatenate([window.samples for window in examples("tiny", name, 20)])
        samples.astype(np.complex64).tofile(f"d/site/{name}/x.sigmf-data")
        clear = {"core:sample_start": 0, "core:sample_count": 5 * 1024, "core:label": "clear"}
        fields = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        metadata = {"global": fields, "annotations": [clear]}
        Path(f"d/site/{name}/x.sigmf-meta").write_text(json.dumps(metadata))
    assert "from 15 examples" in run(f"enroll sweep {folders} --model {tiny} --out m --force").err
