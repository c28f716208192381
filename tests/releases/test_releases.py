"""What earlier releases stored still opens, and gives the results that they gave.

The files beside this one were written by those releases, from the inputs that are made here.
"""

import csv
import json
import shutil
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope

HERE = Path(__file__).parent
GNSS_0_2 = HERE / "gnss_0_2"  # the model that 0.2 shipped as `gnss`
RADAR_0_2 = HERE / "radar_0_2"  # and as `radar`
PULSES_0_2 = HERE / "pulses_0_2"
SCORE_TOLERANCE = 1e-4
# The STFT rounds differently when it is compiled differently, and pictures are float16, whose step
# is 2⁻¹⁰. So a few scores move further: 0.2 differs from itself by 5e-4 in one window of 60.
OUTLIER_SHARE, OUTLIER_TOLERANCE = 0.05, 2**-10
LEVEL_TOLERANCE_DB = 0.0101  # levels are rounded to 0.01 dB
SEED = 2027


def write_radar(_examples):
    known = "noise_am noise_fm rf_noise rgpo vgpo smsp ci isrj"
    others = "clear comb slow_sweep dense_false_targets noise_product rgpo+noise_fm smsp+vgpo"
    model = jamscope.load(RADAR_0_2)
    windows = stored_examples(model, f"{known} {others}", 4, retuned=1, rates=(100e6,))
    np.concatenate([window.samples for window in windows]).tofile("radar.cf32")
    return "radar.cf32 --rate 100M"


def stored_examples(model, type_names, count, **changes):
    """As the `examples` fixture, but from the pipeline that is stored in the model."""
    types = model.config.types(type_names.split(), model.pipeline)
    scenario = attrs.evolve(model.pipeline.scenario, **changes)
    return [example for make in scenario.plan("export", types, SEED, count) for example in make()]


def write_gnss(_examples):
    """Each window through another receiver, and then steady jammers and steps in the floor."""
    model = jamscope.load(GNSS_0_2)
    varied = stored_examples(model, "tone narrowband clear pulsed sweep tone+pulsed", 15)
    jammers = stored_examples(model, "sweep pulsed", 1, jnr_db=(12, 12))
    noise = np.random.default_rng(SEED).standard_normal(2 * 40 * 4096).view(complex)
    noise[10 * 4096 + 1500 : 25 * 4096] *= 4
    parts = [window.samples for window in varied]
    parts += [np.tile(window.samples, 14) for window in jammers]
    np.concatenate([*parts, noise]).astype(np.complex64).tofile("gnss.cf32")
    return "gnss.cf32 --rate 10M"


def write_pulses(examples):
    lists = examples("pulses", "T1 T2 T3 T4 T5 T6 T7 T8 agile+sine sine+stagger", 4, seed=SEED)
    lists += examples("pulses", "T3", 4, seed=SEED, rf_mhz=(90e3, 95e3))
    with Path("pulses.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["list", "rf_mhz", "pri_us", "pw_us", "aoa_deg", "amp_db"])
        for number, pulse_list in enumerate(lists):
            table.writerows([number, *pulse] for pulse in pulse_list.values.T.round(4).tolist())
    return "pulses.csv"


def write_tiny(examples):
    types = "tone narrowband pulsed sweep clear tone+pulsed"
    windows = examples("tiny", types, 8, seed=SEED)
    np.concatenate([window.samples for window in windows]).tofile("tiny.cf32")
    return "tiny.cf32 --rate 1M"


WRITERS = {"radar": write_radar, "gnss": write_gnss, "pulses": write_pulses}


def assert_same_verdicts(found, saved_file):
    saved = [json.loads(line) for line in saved_file.read_text().splitlines()]
    tolerances = {"score": OUTLIER_TOLERANCE, "level_db": LEVEL_TOLERANCE_DB}
    for key in saved[0]:
        wanted = [row[key] for row in saved]
        if key in tolerances:
            wanted = pytest.approx(wanted, abs=tolerances[key])
        assert [row[key] for row in found] == wanted, key
    scores = np.array([[row["score"] for row in rows] for rows in (found, saved)], float)
    assert np.mean(np.abs(scores[0] - scores[1]) > SCORE_TOLERANCE) <= OUTLIER_SHARE


def assert_same_events(found_file, saved_file):
    """Each line is the saved one, to the letter, but for the columns that follow it."""
    found, saved = (file.read_text().splitlines() for file in (found_file, saved_file))
    column_count = len(saved[0].split(","))
    assert [",".join(line.split(",")[:column_count]) for line in found] == saved


@pytest.mark.parametrize("name", WRITERS)
def test_a_model_that_0_2_shipped_gives_the_verdicts_and_events_of_0_2(name, run, examples):
    source = WRITERS[name](examples)
    shutil.copytree(GNSS_0_2, "gnss")  # a folder comes before the shipped model of its name
    shutil.copytree(RADAR_0_2, "radar")
    shutil.copytree(PULSES_0_2, "pulses")
    result = run(f"recognize {source} --model {name} --json --events events.csv")
    assert_same_verdicts(result.rows, HERE / "shipped_0_2" / f"{name}.jsonl")
    if name != "pulses":
        assert_same_events(Path("events.csv"), HERE / "shipped_0_2" / f"{name}.csv")


def test_a_model_in_format_1_gives_the_verdicts_that_it_gave(examples):
    folder = HERE / "format_1"
    labels, scores = zip(*json.loads((folder / "verdicts.json").read_text()), strict=True)
    verdicts = list(jamscope.load(folder).judge(examples("tiny", "tone pulsed sweep", 4)))
    assert json.loads((folder / "model.json").read_text())["format"] == 1
    assert tuple(verdict.label for verdict in verdicts) == labels
    assert [verdict.score for verdict in verdicts] == pytest.approx(scores, abs=0.02)


def test_a_model_in_format_2_keeps_its_enrolled_type_and_its_parts(run, examples):
    folder = HERE / "format_2"
    rows = run(f"recognize {write_tiny(examples)} --model {folder} --json").rows
    assert json.loads((folder / "model.json").read_text())["format"] == 2
    assert_same_verdicts(rows, folder / "verdicts.jsonl")
    assert "sweep" in [row["label"] for row in rows]
    assert ["tone", "pulsed"] in [row["parts"] for row in rows]


def test_a_pipeline_written_for_0_2_is_the_same_pipeline(write):
    shared = """
        [pipelines.mine]
        scenario = "capture"
        transforms = ["stft"]
        decider = "knn"
    """
    old = """
        before = [{ use = "presence", frame = 32 }, "mixture"]
        backbone = { use = "resnet", doubt = 0.5 }
    """
    new = """
        detector = { use = "presence", frame = 32 }
        before = ["mixture"]
        backbone = { use = "resnet", label_noise = 0.5 }
        trackers = ["runs", "noise_floor"]
    """
    first, second = (jamscope.Config(write("engine.toml", shared + text)) for text in (old, new))
    assert first.pipeline("mine") == second.pipeline("mine")


def test_before_without_presence_still_means_no_detector_and_only_for_training(write, caplog):
    config = jamscope.Config(write("engine.toml", "[pipelines.gnss]\nbefore = []"))
    assert config.pipeline("gnss").detector is None
    assert "so it has none" in caplog.text
    assert jamscope.load(GNSS_0_2, config).pipeline.detector.name == "presence"
    assert "changes that only for training" in caplog.text


def test_an_old_model_saved_again_is_whole():
    jamscope.enroll(jamscope.load(HERE / "format_2"), "tone", out="m")
    old, new = jamscope.load(HERE / "format_2"), jamscope.load("m")
    assert (new.pipeline, new.labels) == (old.pipeline, old.labels)
    assert new.inspector_states["parts"].keys() == old.inspector_states["parts"].keys()
