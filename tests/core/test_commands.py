"""The main job, as a user runs it."""

import itertools
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import jamscope
from jamscope.cli.options import hertz
from jamscope.parallel import pools

ROOT = Path(__file__).parents[2]
WINDOW = 4096  # samples in a window of the gnss model


@pytest.fixture
def jammed(examples, noise):
    """Noise, a sweep for three windows, and noise to an uneven end. They are also in x.cf32."""
    (window,) = examples("gnss", "sweep", 1, seed=3, jnr_db=(15, 15))
    sweep = np.tile(window.samples, 3)
    samples = np.concatenate([noise(2 * WINDOW), sweep, noise(9000, seed=1)])
    samples.tofile("x.cf32")
    return samples


def python(*arguments, **environment):
    """What another Python process prints. It must succeed."""
    command = [sys.executable, *arguments]
    process = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.slow
def test_the_demo_finds_what_it_simulated_and_writes_a_page_that_needs_nothing_else(run):
    result = run("demo --out here")
    page = Path("here/report.html").read_text("utf-8")
    assert result.status == 0
    for label in [*jamscope.load("radar").labels, "unknown"]:
        assert label in result.out
        assert label in page

    links = re.findall(r'(?:src|href)="([^"]*)', page)
    assert links
    assert all(link.startswith(("data:image/", "#")) for link in links)

    (evaluation,) = run("evaluate --model radar --data here --json").rows
    assert evaluation["accuracy"] > 0.85


@pytest.mark.slow
def test_every_event_of_the_demo_is_what_was_simulated(config):
    scan = jamscope.demo(jamscope.Recognizer(config=config), "here").run()
    visits = []  # the label, start and end of each run of windows
    for label, run in itertools.groupby(scan.recording.labelled, lambda window: window[1]):
        spans = [span for span, _ in run]
        if label != "clear":
            visits.append((label, spans[0].start, spans[-1].stop))
    assert {"rgpo", "comb", "noise_fm+isrj"} <= {label for label, _, _ in visits}

    for event, (label, start, end) in zip(scan.summary.events, visits, strict=True):
        assert event.label == (label if label in scan.model.labels else "unknown")
        assert (event.start, event.end) == (start, end)
        assert list(event.parts or []) == (label.split("+") if "+" in label else [])
        assert event.same_as in (None, event.id)


def test_json_has_a_line_for_each_window_with_every_key(run, jammed):
    result = run("recognize x.cf32 --rate 10M --json")
    assert "gnss model" in result.err
    assert [row["label"] for row in result.rows] == ["clear"] * 2 + ["sweep"] * 3 + ["clear"] * 3
    last = result.rows[-1]
    assert last["start"] + last["count"] == len(jammed)

    quiet, loud = result.rows[1:3]
    assert quiet["source"] == "cfar"
    assert quiet["score"] is None
    assert quiet["file"] == "x.cf32"
    assert quiet["model"] == "gnss"
    assert loud["source"] == loud["decider"]
    assert loud["nearest"] == "sweep"
    assert loud["parts"] is None

    verdicts = jamscope.load("gnss").recognize(jammed, rate=10e6)
    from_python = [verdict.as_dict() | {"file": "x.cf32"} for verdict in verdicts]
    assert from_python == result.rows


def test_people_get_one_row_for_one_jammer(run, jammed):
    lines = run("recognize x.cf32 --rate 10e6").out.splitlines()
    (row,) = [line.split() for line in lines if "sweep" in line]
    assert row[:3] == ["0.000819", "1.23", "sweep"]


@pytest.mark.parametrize("text", ["10e6", "10M", "10MHz", "10 MS/s", "10000k", "1e+7", "0.01G"])
def test_a_rate_as_people_type_it(text):
    assert hertz(text) == 10e6


def test_a_rate_with_a_prefix_is_exact():
    assert all(hertz(f"{khz / 1000}M") == 1000 * khz for khz in range(1, 20_000))


def test_a_model_without_a_site_has_no_live_demo(refused):
    refused("demo --live --model pulses", "no site")


def test_bad_input_gets_one_message_and_status_2(refused, jammed, write):
    Path("empty.cf32").touch()
    jammed[:100].tofile("short.cf32")
    jammed.tofile("x.bin")
    np.zeros(9000, np.complex64).tofile("zeros.cf32")
    refused("recognize missing.cf32 --rate 1M", "missing.cf32", "does not exist")
    refused("recognize empty.cf32 --rate 1M", "is empty")
    refused("recognize short.cf32 --rate 1M", "too short", "1,024")
    refused("recognize zeros.cf32 --rate 1M", "no signal")
    refused("recognize x.cf32", "no sample rate", "--rate")
    refused("recognize x.bin --rate 1M", "--format")
    refused("recognize x.bin --rate 1M --format cf23", "did you mean cf32?")
    refused("recognize x.cf32 --rate 1M --model radar", "10 MS/s or more")
    refused("recognize x.cf32 --rate 1M --model gnns", "did you mean gnss?")
    refused("recognize x.cf32 --rate 1M --config none.toml", "none.toml")
    refused("recognize x.cf32 --rate 1M --report x.bin", "not replaced")
    refused("simulate gnss --out d --types swep", "did you mean sweep?")
    write("engine.toml", '[pipelines.gnss]\ndecidr = "knn"')
    refused("recognize x.cf32 --rate 1M", "did you mean decider?")


def test_one_bad_file_does_not_stop_the_others(run, jammed):
    result = run("recognize missing.cf32 x.cf32 --rate 1M --json")
    assert result.status == 2
    assert len(result.rows) == 8


def test_simulate_replaces_nothing(run, refused):
    run("simulate gnss --out d --count 1")
    refused("simulate gnss --out d --count 1 --seed 9", "exists already")


@pytest.mark.slow
def test_a_files_name_stays_text(run, jammed):
    name = "<script>[red]\x1b[2J.cf32"  # HTML, rich's markup, and a terminal's escape code
    Path("x.cf32").rename(name)
    result = run(["recognize", name, "--rate", "1M", "--report", "r.html"])
    assert "<script>[red]\\x1b[2J" in result.out
    assert "\x1b" not in result.out + result.err
    assert "<script>" not in Path("r.html").read_text("utf-8")


@pytest.mark.slow
def test_memory_does_not_grow_with_the_recording(noise, monkeypatch):
    """Each thread holds a piece. Whether their peaks meet is chance, so the unit is one thread."""
    recognizer = jamscope.Recognizer("gnss")
    block_windows = 512
    samples = noise(block_windows * WINDOW) * 20
    block = samples.view(np.float32).astype(np.int8).tobytes()

    def peak_bytes(block_count, threads):
        monkeypatch.setattr(pools, "MOST_THREADS", threads)
        Path("x.ci8").write_bytes(block * block_count)
        tracemalloc.start()
        scan = recognizer.open("x.ci8", jamscope.ReadOptions(1e6)).run()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert scan.summary.windows == block_windows * block_count
        return peak

    peak_bytes(1, threads=1)  # the first scan also fits the decider
    of_short = peak_bytes(2, threads=1)
    assert peak_bytes(20, threads=1) < 1.1 * of_short
    assert peak_bytes(20, threads=2) < 1.1 * 2 * of_short


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_outside_the_checkout(tmp_path, jammed):
    site = str(tmp_path / "site")
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    python("-m", "pip", "install", *offline, "--target", site, ROOT)

    locate = "import jamscope_plugins; print(jamscope_plugins.__file__)"
    assert python("-c", locate, PYTHONPATH=site).startswith(site)

    recognize = ["recognize", "x.cf32", "--rate", "1M", "--report", "r.html"]
    assert "sweep" in python("-m", "jamscope", *recognize, PYTHONPATH=site)


@pytest.mark.slow
def test_after_its_start_the_command_frees_cycles_as_soon_as_any_program():
    code = """
import gc, time, weakref
import jamscope.__main__ as command, jamscope.cli.app

class Figure:
    pass

def draw_many():
    time.sleep(command.START_UP_S + 1)
    alive = weakref.WeakSet()
    most = 0
    for _ in range(100_000):
        figure = Figure()
        figure.canvas = figure
        alive.add(figure)
        most = max(most, len(alive))
    print(most)

print(gc.get_threshold()[0])
jamscope.cli.app.main = draw_many
command.main()
"""
    usual, most_alive = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    assert most_alive <= usual


@pytest.mark.slow
@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_ctrl_c_during_the_imports_ends_the_command_quietly(module):
    code = f"""
import sys
from jamscope.__main__ import main

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
main()
"""
    ended = subprocess.run([sys.executable, "-c", code, "recognize", "x"], capture_output=True)
    assert (ended.returncode, ended.stderr) == (130, b"")
