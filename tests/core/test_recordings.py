"""What happens in long and imperfect recordings, and what is written about them."""

import csv
import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import jamscope

W = 4096


def tone(count, level=4):
    return (level * np.exp(2j * np.pi * 0.2 * np.arange(count))).astype("F")


def events(run, name="x.cf32", flags="--rate 1M"):
    result = run(f"recognize {name} --events e.csv {flags}")
    assert result.status == 0, result.err
    with Path("e.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def spans(rows):
    return [(row["label"], *(round(float(row[key]) * 1e6 / W) for key in ("start_s", "duration_s"))) for row in rows]


def describe(captures, annotations=(), **facts):
    facts = {"core:datatype": "cf32_le", "core:sample_rate": 1e6, "core:version": "1.2.0", **facts}
    metadata = {"global": facts, "captures": captures, "annotations": list(annotations)}
    Path("x.sigmf-meta").write_text(json.dumps(metadata))
    return metadata


@pytest.mark.parametrize("filler", [0, np.nan, np.inf])
def test_a_dropout_is_a_gap_with_its_place_and_no_event(run, noise, filler):
    samples = noise(10 * W)
    samples[10_000:20_000] = filler
    samples.tofile("x.cf32")
    result = run("recognize x.cf32 --rate 1M --json --report r.html")
    assert [(row["start"] // W, row["label"]) for row in result.rows] == [(at, "clear") for at in (0, 1, 5, 6, 7, 8, 9)]
    assert "from sample 10,000 to 20,000" in result.err
    assert "from sample 10,000 to 20,000" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(("gain", "clipped"), [(0.3, False), (20, False), (200, True)])
def test_heavy_clipping_and_half_a_sample_are_noted(run, noise, gain, clipped):
    rails = np.clip(np.rint(noise(4 * W).view("f") * gain), -128, 127).astype("i1")
    Path("x.ci8").write_bytes(rails.tobytes() + b"\1")
    result = run("recognize x.ci8 --rate 1M --json")
    assert (len(result.rows), "clipping" in result.err, "part of a sample" in result.err) == (4, clipped, True)


@pytest.mark.parametrize("edge", [0, 1500])
@pytest.mark.parametrize("step_db", [6, 20])
def test_a_step_in_the_floor_is_one_event(run, noise, step_db, edge):
    samples = noise(60 * W)
    samples[20 * W + edge : 40 * W + edge] *= 10 ** (step_db / 20)
    samples.tofile("x.cf32")
    ((label, start, length),) = spans(rows := events(run))
    assert (label, start, length) == ("noise_floor", pytest.approx(20, abs=1), pytest.approx(20, abs=1))
    assert float(rows[0]["level_db"]) == pytest.approx(step_db, abs=0.4)


def test_a_floor_that_starts_high_or_rises_beside_a_tone_is_an_event_but_drift_and_a_small_step_are_not(run, noise):
    def found(decibels, added=0):
        (noise(len(decibels) * W) * np.repeat(10 ** (np.array(decibels) / 20), W) + added).astype("F").tofile("x.cf32")
        return spans(events(run))

    assert found([8] * 10 + [0] * 10) == [("noise_floor", 0, 10)]
    assert found([0] * 10 + [8] * 10, tone(20 * W)) == [("tone", 0, 20), ("noise_floor", 10, 10)]
    assert found([0] * 10 + [15, 15, 0, 0] * 5 + [0] * 10) == [("noise_floor", 10, 18)]
    assert found([0] * 10 + [*np.linspace(3, 0, 100)] * 4) == []
    assert found([0] * 10 + [4.5] * 10) == found(np.linspace(0, 10, 300)) == []


def test_a_retune_ends_an_event_and_people_see_absolute_frequencies(run, noise):
    (noise(20 * W) + tone(20 * W)).tofile("x.sigmf-data")
    describe([{"core:sample_start": 0, "core:frequency": 1e9}, {"core:sample_start": 10 * W, "core:frequency": 2e9}])
    rows = events(run, "x.sigmf-meta", "")
    assert spans(rows) == [("tone", 0, 10), ("tone", 10, 10)]
    assert [float(row["low_hz"]) for row in rows] == pytest.approx([1e9 + 2e5, 2e9 + 2e5], abs=5e4)
    assert "2000.1" in run("recognize x.sigmf-meta").out


def test_the_events_table_runs_no_formula_and_replaces_no_other_table(run, refused, noise, write):
    (noise(4 * W) + tone(4 * W)).tofile("=cmd.cf32")
    assert events(run, "=cmd.cf32")[0]["file"] == "'=cmd.cf32"
    assert len(events(run, "=cmd.cf32")) == 1
    write("pulses.csv", "toa_us,rf_mhz,pw_us")
    refused("recognize =cmd.cf32 --rate 1M --events pulses.csv", "not replaced")


@pytest.fixture
def annotated(noise):
    (noise(20 * W) + tone(20 * W) * np.repeat([0, 1, 0, 1], 5 * W)).astype("F").tofile("x.sigmf-data")
    mine = {"core:sample_start": 500 + 16 * W, "core:sample_count": W, "core:label": "mine", "my:note": [1]}
    return describe([{"core:sample_start": 500, "my:gain": 3}], [mine], **{"core:offset": 500, "my:site": "roof"})


def test_annotations_keep_what_was_there_and_yield_to_the_users_own_labels(run, annotated):
    run("recognize x.sigmf-meta --annotate out")
    written = json.loads(Path("out/x.sigmf-meta").read_text())
    first, second, mine = written.pop("annotations")
    assert written | {"annotations": [mine]} == annotated
    assert [each["core:sample_start"] for each in (first, second)] == [500 + 5 * W, 500 + 15 * W]
    assert Path("out/x.sigmf-data").samefile("x.sigmf-data")
    result = run("evaluate --model gnss --data out --json")
    assert "1 of the 2 labelled spans are jamscope's own predictions" in result.err
    assert result.rows[0]["examples"] == 6


def test_annotating_replaces_nothing_unasked_and_a_full_disk_leaves_no_half_file(run, refused, annotated, monkeypatch):
    refused("recognize x.sigmf-meta --annotate . --force", "never changed")
    run("recognize x.sigmf-meta --annotate out")
    refused("recognize x.sigmf-meta --annotate out", "--force")
    Path("day2").mkdir()
    Path("day2/x.sigmf-data").write_text("another recording")
    refused("recognize x.sigmf-meta --annotate day2 --force", "may be a recording of yours")
    refused("recognize out/x.sigmf-meta --annotate out --force", "never changed")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    refused("recognize x.sigmf-meta --annotate out --force", "x.sigmf-meta", "No space")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.fixture
def live(noise):
    samples = np.rint((noise(9000 + 8 * W) + tone(9000 + 8 * W)).view("f") * 10 + 127.5).astype("u1").tobytes()
    line = "-m jamscope recognize - --format cu8 --rate 1M --json --events e.csv --report r.html"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([sys.executable, *line.split()], preexec_fn=listen, bufsize=0, **pipes) as process:
        process.stdin.write(samples[: 6 * W])
        yield process, [json.loads(process.stdout.readline()) for _ in range(3)], samples
        process.kill()


def test_a_stream_gives_verdicts_as_it_comes_and_the_same_as_a_file(live):
    process, first, samples = live
    rows = first + [json.loads(each) for each in process.communicate(samples[6 * W :], 60)[0].splitlines()]
    Path("x.cu8").write_bytes(samples)
    wanted = [(each.start, each.label) for each in jamscope.load("gnss").recognize("x.cu8", 1e6)]
    assert [(row["start"], row["label"]) for row in rows] == wanted


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, None], ids=["Ctrl-C", "kill", "closed pipe"])
def test_a_stream_ends_quietly_and_keeps_what_it_found(live, ending):
    process, _, samples = live
    if ending:
        process.send_signal(ending)
    else:
        process.stdout.close()
        process.stdin.write(samples[6 * W : 10 * W])
    process.wait(60)
    assert process.stderr.read().decode().splitlines() == ["-: using the gnss model", "the report is r.html"]
    assert Path("e.csv").read_text().count("tone,tone") == 1
