"""What happens in long and imperfect recordings, and what is written about them."""

import csv
import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import jamscope

WINDOW = 4096  # samples in a window of the gnss model
RATE = 1e6
CU8_WINDOW_BYTES = 2 * WINDOW


class Span(NamedTuple):
    """An event, with its start and length in windows."""

    label: str
    start: int
    length: int


class LiveRun(NamedTuple):
    """A process that has been sent three windows of a cu8 `recording`, and has judged them."""

    process: subprocess.Popen
    first_rows: list[dict]
    recording: bytes

    @property
    def unsent(self):
        return self.recording[3 * CU8_WINDOW_BYTES :]


def tone(count):
    """At a fifth of the rate, and 12 dB over unit noise."""
    samples = 4 * np.exp(2j * np.pi * 0.2 * np.arange(count))
    return samples.astype(np.complex64)


def events(run, name="x.cf32", flags="--rate 1M"):
    """The rows of a recording's table of events."""
    result = run(f"recognize {name} --events e.csv {flags}")
    assert result.status == 0, result.err
    with Path("e.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def spans(rows):
    def in_windows(seconds):
        return round(float(seconds) * RATE / WINDOW)

    return [
        Span(row["label"], in_windows(row["start_s"]), in_windows(row["duration_s"]))
        for row in rows
    ]


def write_metadata(captures, annotations=(), **more_global):
    """Writes x.sigmf-meta, and returns what it holds."""
    required = {"core:datatype": "cf32_le", "core:sample_rate": RATE, "core:version": "1.2.0"}
    metadata = {
        "global": required | more_global,
        "captures": captures,
        "annotations": list(annotations),
    }
    Path("x.sigmf-meta").write_text(json.dumps(metadata))
    return metadata


@pytest.mark.slow
@pytest.mark.parametrize("filler", [0, np.nan, np.inf])
def test_a_dropout_is_a_gap_with_its_place_and_no_event(run, noise, filler):
    samples = noise(10 * WINDOW)
    samples[10_000:20_000] = filler
    samples.tofile("x.cf32")
    result = run("recognize x.cf32 --rate 1M --json --report r.html")
    assert [row["start"] // WINDOW for row in result.rows] == [0, 1, 5, 6, 7, 8, 9]
    assert {row["label"] for row in result.rows} == {"clear"}
    assert "from sample 10,000 to 20,000" in result.err
    assert "from sample 10,000 to 20,000" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(("gain", "is_clipped"), [(0.3, False), (20, False), (200, True)])
def test_heavy_clipping_and_half_a_sample_are_noted(run, noise, gain, is_clipped):
    iq = noise(4 * WINDOW).view(np.float32) * gain
    quantised = np.clip(np.rint(iq), -128, 127).astype(np.int8)
    half_a_sample = b"\1"
    Path("x.ci8").write_bytes(quantised.tobytes() + half_a_sample)
    result = run("recognize x.ci8 --rate 1M --json")
    assert len(result.rows) == 4
    assert ("clipping" in result.err) == is_clipped
    assert "part of a sample" in result.err


@pytest.mark.parametrize("offset", [0, 1500])
@pytest.mark.parametrize("step_db", [6, 20])
def test_a_step_in_the_floor_is_one_event(run, noise, step_db, offset):
    samples = noise(60 * WINDOW)
    samples[20 * WINDOW + offset : 40 * WINDOW + offset] *= 10 ** (step_db / 20)
    samples.tofile("x.cf32")
    (row,) = events(run)
    (span,) = spans([row])
    assert span.label == "noise_floor"
    assert span.start == pytest.approx(20, abs=1)
    assert span.length == pytest.approx(20, abs=1)
    assert float(row["level_db"]) == pytest.approx(step_db, abs=0.4)


@pytest.fixture
def spans_in_noise(run, noise):
    """The events in noise with a level in dB for each window, to which a signal may be added."""

    def spans_in_noise(levels_db, added=0):
        gains = np.repeat(10 ** (np.array(levels_db) / 20), WINDOW)
        samples = noise(len(gains)) * gains + added
        samples.astype(np.complex64).tofile("x.cf32")
        return spans(events(run))

    return spans_in_noise


def test_a_floor_that_starts_high_is_an_event(spans_in_noise):
    assert spans_in_noise([8] * 10 + [0] * 10) == [Span("noise_floor", 0, 10)]


def test_a_floor_that_rises_beside_a_tone_is_an_event_of_its_own(spans_in_noise):
    found = spans_in_noise([0] * 10 + [8] * 10, added=tone(20 * WINDOW))
    assert found == [Span("tone", 0, 20), Span("noise_floor", 10, 10)]


def test_a_floor_that_flickers_is_one_event(spans_in_noise):
    levels_db = [0] * 10 + [15, 15, 0, 0] * 5 + [0] * 10
    assert spans_in_noise(levels_db) == [Span("noise_floor", 10, 18)]


@pytest.mark.parametrize(
    "levels_db",
    [
        pytest.param([0] * 10 + [*np.linspace(3, 0, 100)] * 4, id="sawtooth"),
        pytest.param([0] * 10 + [4.5] * 10, id="small step"),
        pytest.param(np.linspace(0, 10, 300), id="drift"),
    ],
)
def test_drift_and_small_steps_in_the_floor_are_no_events(spans_in_noise, levels_db):
    assert spans_in_noise(levels_db) == []


def test_a_retune_ends_an_event_and_people_see_absolute_frequencies(run, noise):
    samples = noise(20 * WINDOW) + tone(20 * WINDOW)
    samples.tofile("x.sigmf-data")
    captures = [
        {"core:sample_start": 0, "core:frequency": 1e9},
        {"core:sample_start": 10 * WINDOW, "core:frequency": 2e9},
    ]
    write_metadata(captures)
    rows = events(run, "x.sigmf-meta", flags="")
    assert spans(rows) == [Span("tone", 0, 10), Span("tone", 10, 10)]
    lows_hz = [float(row["low_hz"]) for row in rows]
    assert lows_hz == pytest.approx([1e9 + 2e5, 2e9 + 2e5], abs=5e4)
    assert "2000.1" in run("recognize x.sigmf-meta").out


def test_the_events_table_runs_no_formula_and_replaces_no_other_table(run, refused, noise, write):
    samples = noise(4 * WINDOW) + tone(4 * WINDOW)
    samples.tofile("=cmd.cf32")
    assert events(run, "=cmd.cf32")[0]["file"] == "'=cmd.cf32"
    assert len(events(run, "=cmd.cf32")) == 1  # a second run replaces its own table
    write("pulses.csv", "toa_us,rf_mhz,pw_us")
    refused("recognize =cmd.cf32 --rate 1M --events pulses.csv", "not replaced")


@pytest.fixture
def metadata(noise):
    """That of x.sigmf-data, in which a tone comes on twice. The user has labelled the second time.

    Its samples are numbered from 500, and it has fields of the user's own at every level.
    """
    is_on = np.repeat([0, 1, 0, 1], 5 * WINDOW)
    samples = noise(20 * WINDOW) + tone(20 * WINDOW) * is_on
    samples.astype(np.complex64).tofile("x.sigmf-data")
    capture = {"core:sample_start": 500, "my:gain": 3}
    annotation = {
        "core:sample_start": 500 + 16 * WINDOW,
        "core:sample_count": WINDOW,
        "core:label": "mine",
        "my:note": [1],
    }
    slow = {"core:sample_rate": 50e3}  # so that the pause lasts 0.4 s
    return write_metadata(
        [capture], [annotation], **slow, **{"core:offset": 500, "my:site": "roof"}
    )


@pytest.mark.slow
def test_annotations_keep_what_was_there_and_yield_to_the_users_own_labels(run, metadata):
    run("recognize x.sigmf-meta --annotate out")
    written = json.loads(Path("out/x.sigmf-meta").read_text())
    first, second, mine = written["annotations"]
    assert [each["name"] for each in written["global"].pop("core:extensions")][-1] == "jamscope"
    assert written | {"annotations": [mine]} == metadata
    assert first["core:sample_start"] == 500 + 5 * WINDOW
    assert second["core:sample_start"] == 500 + 15 * WINDOW
    assert Path("out/x.sigmf-data").samefile("x.sigmf-data")

    result = run("evaluate --model gnss --data out --json")
    assert result.rows[0]["examples"] == 1


@pytest.mark.slow
def test_annotating_replaces_nothing_unasked_and_a_full_disk_leaves_no_half_file(
    run, refused, metadata, monkeypatch
):
    refused("recognize x.sigmf-meta --annotate . --force", "never changed")
    run("recognize x.sigmf-meta --annotate out")
    refused("recognize x.sigmf-meta --annotate out", "--force")
    Path("day2").mkdir()
    Path("day2/x.sigmf-data").write_text("another recording")
    refused("recognize x.sigmf-meta --annotate day2 --force", "may be a recording of yours")
    refused("recognize out/x.sigmf-meta --annotate out --force", "never changed")

    def contents():
        return {path: path.read_bytes() for path in Path("out").iterdir()}

    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents()
    monkeypatch.setattr(os, "fsync", disk_full)
    refused("recognize x.sigmf-meta --annotate out --force", "x.sigmf-meta", "No space")
    assert contents() == before


def heed_interrupts():
    """Tests that run in the background ignore SIGINT, and a child would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def live(noise):
    count = 9000 + 8 * WINDOW
    iq = (noise(count) + tone(count)).view(np.float32)
    recording = np.rint(iq * 10 + 127.5).astype(np.uint8).tobytes()
    command = "jamscope recognize - --format cu8 --rate 1M --json --events e.csv --report r.html"
    with subprocess.Popen(
        [sys.executable, "-m", *command.split()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=heed_interrupts,
    ) as process:
        process.stdin.write(recording[: 3 * CU8_WINDOW_BYTES])
        first_rows = [json.loads(process.stdout.readline()) for _ in range(3)]
        yield LiveRun(process, first_rows, recording)
        process.kill()


@pytest.mark.slow
def test_a_stream_gives_verdicts_as_it_comes_and_the_same_as_a_file(live):
    out, _ = live.process.communicate(live.unsent, timeout=60)
    rows = live.first_rows + [json.loads(line) for line in out.splitlines()]
    Path("x.cu8").write_bytes(live.recording)
    verdicts = jamscope.load("gnss").recognize("x.cu8", RATE)
    of_file = [(verdict.start, verdict.label) for verdict in verdicts]
    assert [(row["start"], row["label"]) for row in rows] == of_file


@pytest.mark.slow
@pytest.mark.parametrize(
    "ending",
    [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, None],
    ids=["Ctrl-C", "kill", "hang-up", "closed pipe"],
)
def test_a_stream_ends_quietly_and_keeps_what_it_found(live, ending):
    process = live.process
    if ending:
        process.send_signal(ending)
    else:
        process.stdout.close()
        process.stdin.write(live.unsent[: 2 * CU8_WINDOW_BYTES])  # so that it tries to print
    process.wait(timeout=60)
    messages = process.stderr.read().decode().splitlines()
    assert messages == ["-: using the gnss model", "the report is r.html"]
    assert Path("e.csv").read_text().count("tone,tone") == 1


@pytest.mark.parametrize(("method", "locked"), [("iterdir", "d/b"), ("open", "d/b/x.cf32")])
def test_what_cannot_be_read_in_a_folder_is_named_and_the_rest_analysed(
    run, noise, monkeypatch, method, locked
):
    for folder in ("d/a", "d/b", "d/c"):
        Path(folder).mkdir(parents=True)
        noise(WINDOW).tofile(f"{folder}/x.cf32")
    unlocked = getattr(Path, method)

    def refusing(path, *arguments, **options):
        if path == Path(locked):
            raise PermissionError(errno.EACCES, "Permission denied", locked)
        return unlocked(path, *arguments, **options)

    monkeypatch.setattr(Path, method, refusing)
    result = run("recognize d --rate 1M --json")
    assert [row["file"] for row in result.rows] == ["d/a/x.cf32", "d/c/x.cf32"]
    assert result.status == 2
    assert f"error: {locked}: Permission denied" in result.err


def test_a_file_that_is_named_beside_its_folder_is_analysed_once(run, noise):
    Path("d").mkdir()
    noise(WINDOW).tofile("d/x.cf32")
    assert len(run(f"recognize d d/x.cf32 {Path.cwd()}/d --rate 1M --json").rows) == 1
