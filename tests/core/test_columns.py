"""The measured columns of events: their ids, their signatures, and the files that carry them."""

import csv
import json
import os
import threading
from datetime import UTC, datetime
from pathlib import Path

import attrs
import pytest
import sigmf

import jamscope
from jamscope.engine.numbering import Numbering
from jamscope.outputs.event_columns import HEADINGS, HEADINGS_0_2

L1 = 1575.42e6
CHIRP = jamscope.Event(
    start=0, end=1, label="sweep", low_hz=-2e6, high_hz=2e6, period_s=9e-6, sweep_hz_per_s=4.4e11
)
TONE = jamscope.Event(start=0, end=1, label="tone", low_hz=0.997e6, high_hz=1.003e6)
PULSES = attrs.evolve(CHIRP, label="pulsed", sweep_hz_per_s=None, width_s=2e-6)
PLUGIN = '''
import attrs

import jamscope

CHIRP = {"label": "sweep", "low_hz": -2e5, "high_hz": 2e5, "level_db": 12, "period_s": 9.12345e-6}


@attrs.frozen
class Scripted:
    """Three events, of which the first to start is the last to end."""

    name = "scripted"

    def start(self, timeline):
        return self

    def update(self, verdict):
        return []

    def ongoing(self):
        return []

    def finish(self):
        peak = {"peak_db": 31.26, "peak": 1500, "sweep_hz_per_s": -4.38e10, "width_s": 2.5e-7}
        return [
            jamscope.Event(start=2000, end=3000, label="unknown", low_hz=0, high_hz=1e5),
            jamscope.Event(start=3000, end=4000, beyond_band=False, **CHIRP),
            jamscope.Event(start=1000, end=5000, beyond_band=True, **CHIRP, **peak),
        ]


@jamscope.hookimpl
def jamscope_trackers():
    return [Scripted]
'''
RECOGNIZE = "recognize --model gnss --rate 1M --format cf32 --plugin plugin.py"
ROW_0_2 = "-,0.004096000,0.020480000,195000,205000,,12.0,tone,tone,"


@pytest.fixture
def scripted(write, noise):
    write("plugin.py", PLUGIN)
    write("engine.toml", '[pipelines.gnss]\ntrackers = ["scripted"]')
    for name in ("a.cf32", "b.cf32"):
        noise(8192).tofile(name)


@pytest.fixture
def radio(scripted):
    """Each call makes a new pipe `radio`, which sends one recording."""

    def send():
        Path("radio").unlink(missing_ok=True)
        os.mkfifo("radio")
        samples = Path("a.cf32").read_bytes()
        threading.Thread(target=Path("radio").write_bytes, args=[samples], daemon=True).start()

    return send


def rows_in(path):
    with Path(path).open(newline="", encoding="latin-1") as file:
        return list(csv.DictReader(file))


def column(name, path="e.csv"):
    return [row[name] for row in rows_in(path)]


def same_as(*events, centres=(L1, L1)):
    numbering = Numbering()
    timelines = [jamscope.Timeline(10e6, (-5e6, 5e6), centres=[centre]) for centre in centres]
    return [numbering.number(*pair).same_as for pair in zip(events, timelines, strict=False)]


@pytest.mark.parametrize(
    ("first", "changes", "is_same"),
    [
        (CHIRP, {"level_db": 40, "peak_db": 45}, True),
        (CHIRP, {"period_s": 9e-6 * 1.02 / 0.98, "sweep_hz_per_s": 4.4e11 * 1.1 / 0.9}, True),
        (CHIRP, {"period_s": 9e-6 * 1.1 * 0.98 / 1.02}, False),
        (CHIRP, {"sweep_hz_per_s": -4.4e11}, False),
        (CHIRP, {"sweep_hz_per_s": None}, True),
        (CHIRP, {"low_hz": -1.2e6, "high_hz": 1.7e6}, True),
        (CHIRP, {"low_hz": 0.5e6, "high_hz": 4.5e6}, False),
        (CHIRP, {"low_hz": -0.4e6, "high_hz": 0.4e6}, False),
        (CHIRP, {"label": "hopper"}, False),
        (PULSES, {"width_s": 2.2e-6}, True),
        (PULSES, {"width_s": 4e-6}, False),
        (PULSES, {"period_s": None}, False),
        (TONE, {"low_hz": 0.98e6, "high_hz": 1.022e6}, True),
        (TONE, {"low_hz": 1.017e6, "high_hz": 1.023e6}, False),
    ],
)
def test_a_signature_allows_for_the_errors_of_measurement_and_no_more(first, changes, is_same):
    second = attrs.evolve(first, **changes)
    assert same_as(first, second) == same_as(second, first) == [1, 1 if is_same else 2]


def test_a_tone_is_known_by_its_absolute_frequency():
    moved = attrs.evolve(TONE, low_hz=TONE.low_hz - 2e6, high_hz=TONE.high_hz - 2e6)
    assert same_as(TONE, moved, centres=[L1, L1 + 2e6]) == [1, 1]
    assert same_as(TONE, TONE, centres=[L1, L1 + 2e6]) == [1, 2]


@pytest.mark.parametrize("label", ["sweep", "hopper", "pulsed", "unknown", "noise_floor"])
def test_a_band_alone_is_no_signature_of_what_is_not_steady(label):
    event = attrs.evolve(TONE, label=label)
    assert same_as(event, event) == [None, None]


@pytest.mark.slow
def test_every_output_has_the_same_ids_and_values_over_two_files(run, scripted):
    flags = "--centre 1575.42M --start 2025-03-01T15:30+01:00 --events e.csv --annotate out"
    result = run(f"{RECOGNIZE} a.cf32 b.cf32 {flags}")
    assert column("id") == list("123456")
    assert column("label") == ["sweep", "unknown", "sweep"] * 2
    assert column("same_as") == ["1", "", "1"] * 2
    assert column("beyond_band") == ["true", "", "false"] * 2
    assert column("start_utc")[2:] == ["2025-03-01T14:30:00.003000Z", "", "", ""]
    assert "not for b.cf32" in result.err

    row = rows_in("e.csv")[0]
    numbers = {"peak_db": 31.3, "peak_s": 0.0015, "period_s": 9.12345e-6, "width_s": 2.5e-7}
    numbers |= {"sweep_hz_per_s": -4.38e10, "id": 1, "same_as": 1}
    assert {name: float(row[name]) for name in numbers} == numbers

    annotated = sigmf.fromfile("out/a.sigmf-meta")
    annotated.validate()
    first = annotated.get_annotations()[0]
    assert {name: first[f"jamscope:{name}"] for name in numbers} == numbers
    assert (first["jamscope:start_utc"], first["jamscope:beyond_band"]) == (row["start_utc"], True)
    assert first["core:freq_lower_edge"] == float(row["low_hz"]) == L1 - 2e5
    [capture] = annotated.get_captures()
    assert capture["core:frequency"] == L1
    assert capture["core:datetime"] == "2025-03-01T14:30:00.000000Z"
    later = sigmf.fromfile("out/b.sigmf-meta").get_annotations()
    assert [annotation["jamscope:id"] for annotation in later] == [4, 5, 6]

    lines = result.out.splitlines()
    shown = "0.003000 1.00 sweep 1575.22 to 1575.62 12.0 9.123 µs 14:30:00.003 3 1"
    assert shown.split() in [line.split() for line in lines]
    assert max(map(len, lines)) <= 110


def test_a_correction_outlives_a_run_with_other_ids_and_another_start(run, scripted):
    run(f"{RECOGNIZE} a.cf32 --annotate out --start 2025-03-01T14:30Z")
    meta = Path("out/a.sigmf-meta")
    meta.write_text(meta.read_text().replace('"unknown"', '"wifi"').replace("31.3", "33"))
    run(f"{RECOGNIZE} b.cf32 a.cf32 --annotate out --force")
    run(f"{RECOGNIZE} a.cf32 --annotate out --force --start 2025-03-02T14:30Z")
    metadata = json.loads(meta.read_text())
    assert [each["core:label"] for each in metadata["annotations"]] == ["sweep", "wifi", "sweep"]
    assert metadata["annotations"][0]["jamscope:peak_db"] == 33
    assert metadata["captures"][0]["core:datetime"].startswith("2025-03-02")


def test_a_stream_continues_a_log_of_release_0_2_and_then_its_own(run, radio):
    old_rows = [ROW_0_2, ROW_0_2 + ",caf\xe9", "-,0.5"]  # with a note, and cut short
    Path("e.csv").write_bytes("\r\n".join([",".join(HEADINGS_0_2), *old_rows]).encode("cp1252"))
    before = rows_in("e.csv")
    began = datetime.now(UTC)
    for _ in range(2):
        radio()
        result = run(f"{RECOGNIZE} radio --events e.csv")
    after = rows_in("e.csv")
    assert tuple(after[0]) == HEADINGS
    for old, new in zip(before, after, strict=False):
        assert all(new[name] == (cell or "") for name, cell in old.items())
    assert column("id") == list("123456789")
    assert column("same_as")[3:] == ["", "5", "5", "", "8", "8"]
    assert "event 9, the same as 8" in result.out
    assert began < datetime.fromisoformat(after[3]["start_utc"]) < datetime.now(UTC)


def test_a_files_table_of_release_0_2_is_replaced(run, scripted):
    Path("e.csv").write_text(",".join(HEADINGS_0_2) + "\nold.cf32" + ROW_0_2[1:])
    run(f"{RECOGNIZE} a.cf32 --events e.csv")
    assert column("file") == ["a.cf32"] * 3


def test_a_log_that_is_no_longer_csv_is_left_as_it_is(refused, radio):
    broken = f'{",".join(HEADINGS_0_2)}\n"{ROW_0_2}\n{ROW_0_2}\n'
    Path("e.csv").write_text(broken)
    radio()
    refused(f"{RECOGNIZE} radio --events e.csv", "cannot be added to")
    assert Path("e.csv").read_text() == broken


def test_scans_that_were_numbered_apart_get_their_own_ids_in_one_table(scripted):
    recognizer = jamscope.Recognizer("gnss", jamscope.Config(plugins=["plugin.py"]))
    for file in ("a.cf32", "b.cf32"):
        scan = recognizer.open(file, jamscope.ReadOptions(1e6)).run()
        jamscope.EventTable("e.csv", append=True).write(file, scan.recording, scan.summary.events)
    assert (column("id"), column("same_as")) == (list("123456"), ["1", "", "1", "4", "", "4"])
