"""SigMF's captures: when and where each stretch of samples was recorded."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import jamscope
from jamscope.io.files import open_recording
from jamscope.plugin import parse_time

WINDOW = 4096
COUNT = 8 * WINDOW
HALF = COUNT // 2
RATE = 1e6


def core(**fields):
    return {f"core:{key}": value for key, value in fields.items()}


@pytest.fixture
def write_tone(noise):
    def write_tone(captures, annotations=(), **fields):
        samples = noise(COUNT) + 4 * np.exp(2j * np.pi * 0.2 * np.arange(COUNT))
        samples.astype(np.complex64).tofile("x.sigmf-data")
        metadata = {
            "global": core(datatype="cf32_le", sample_rate=RATE, version="1.2.0", **fields),
            "captures": [core(**capture) for capture in captures],
            "annotations": [core(**annotation) for annotation in annotations],
            "acme:track": {},
        }
        Path("x.sigmf-meta").write_text(json.dumps(metadata))

    return write_tone


@pytest.fixture
def events(run):
    def events(flags=""):
        result = run(f"recognize x.sigmf-meta --events e.csv {flags}")
        assert result.status == 0, result.err
        with Path("e.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return events


@pytest.fixture
def opened(config):
    return lambda: open_recording("x.sigmf-meta", jamscope.ReadOptions(), config.registry)


@pytest.mark.parametrize(
    "later", [{"datetime": "2024-01-01T01:00:00Z"}, {"global_index": 3600 * int(RATE)}]
)
def test_captures_an_hour_apart_are_two_events(write_tone, events, later):
    write_tone(
        [{"sample_start": 0, "datetime": "2024-01-01T00:00:00Z"}, {"sample_start": HALF, **later}]
    )
    first, second = (parse_time(row["start_utc"]) for row in events())
    assert (second - first).total_seconds() == 3600


def test_lost_samples_end_a_window_and_only_many_end_an_event(write_tone, events, opened):
    for lost, event_count in ((100, 1), (10**6, 2)):
        write_tone([{"sample_start": 0}, {"sample_start": HALF, "global_index": HALF + lost}])
        assert opened().stretches == [range(HALF), range(HALF, COUNT)]
        assert len(events()) == event_count


@pytest.mark.parametrize("marked_by", ["global_index", "datetime", "nothing"])
def test_packets_are_one_recording(write_tone, opened, marked_by):
    def packet(start):
        marks = {"global_index": 77 + start, "datetime": f"2024-01-01T00:00:00.{start:06}Z"}
        return {"sample_start": start} | {key: marks[key] for key in marks if key == marked_by}

    write_tone([packet(start) for start in range(0, COUNT, 500)])
    assert opened().stretches == [range(COUNT)]


def test_snapshots_get_a_verdict_each(write_tone, run):
    starts = range(0, COUNT, 2048)
    write_tone([{"sample_start": start, "global_index": 1000 * start} for start in starts])
    rows = run("recognize x.sigmf-meta --json").rows
    assert [(row["start"], row["label"]) for row in rows] == [(start, "tone") for start in starts]


@pytest.mark.parametrize("offset", [1000, 10**6])
@pytest.mark.parametrize("is_absolute", [True, False])
def test_sample_numbers_may_count_from_the_offset_or_from_the_file(
    write_tone, opened, events, offset, is_absolute
):
    first = offset if is_absolute else 0
    captures = [{"sample_start": first + HALF * n, "frequency": 1e9 * (n + 1)} for n in (0, 1)]
    label = {"sample_start": first + 5000, "sample_count": 100, "label": "mine"}
    write_tone(captures, [label], offset=offset)
    assert opened().stretches == [range(HALF), range(HALF, COUNT)]
    assert opened().labelled == [(range(5000, 5100), "mine")]
    assert [float(row["centre_hz"]) for row in events("--annotate out")] == [1e9, 2e9]

    for path in Path("out").iterdir():
        if path.suffix == ".sigmf-meta":
            path.replace("x.sigmf-meta")
    assert opened().labelled == [(range(5000, 5100), "mine")]
    assert [span for span, _ in opened().predicted] == opened().stretches


@pytest.mark.parametrize("frequency", [float("nan"), float("inf"), None, 1e30])
def test_a_frequency_that_is_none_gives_no_centre(write_tone, events, frequency):
    write_tone([{"sample_start": 0, "frequency": frequency}])
    (row,) = events("--report r.html")
    assert row["centre_hz"] == ""


def test_fields_that_are_not_used_are_not_checked(write_tone, events):
    write_tone([{"sample_start": 0}], extensions={"ntia-sensor": "v1.0.0"}, geolocation="roof")
    assert len(events("--annotate out")) == 1
    written = json.loads(Path("out/x.sigmf-meta").read_text())
    assert list(written["global"]["core:extensions"]) == ["ntia-sensor", "jamscope"]


def test_start_counts_the_samples_that_were_lost(write_tone, events):
    write_tone([{"sample_start": 0}, {"sample_start": HALF, "global_index": 3600 * int(RATE)}])
    _, second = events("--start 2024-01-01T00:00Z")
    assert second["start_utc"] == "2024-01-01T01:00:00.000000Z"


@pytest.mark.parametrize(
    ("seconds", "pauses"),
    [((0, None, 50, None), [2]), ((0, 0, 5, 5), [2]), ((0, 0, 1, 1), [])],
    ids=["some stamped", "a coarse clock that jumps", "a coarse clock that ticks"],
)
def test_a_pause_shows_against_the_last_new_time(write_tone, opened, seconds, pauses):
    stamps = [None if second is None else f"2024-01-01T00:00:{second:02}Z" for second in seconds]
    write_tone([{"sample_start": n * WINDOW, "datetime": stamp} for n, stamp in enumerate(stamps)])
    assert opened().timeline.pauses == [number * WINDOW for number in pauses]


def test_an_index_that_counts_on_is_no_pause_and_one_that_starts_again_gives_no_time(
    write_tone, opened
):
    first = {"sample_start": 10**6, "datetime": "2024-01-01T00:00:00Z"}
    second = {"sample_start": 10**6 + HALF}
    write_tone([first, second | {"global_index": 10**6 + HALF}], offset=10**6)
    assert opened().stretches == [range(COUNT)]
    write_tone([first | {"global_index": 10**7}, second | {"global_index": 0}], offset=10**6)
    assert (opened().timeline.pauses, opened().timeline.utc_at(HALF)) == ([HALF], None)


def test_packets_keep_the_first_ones_centre_whatever_else_they_say(write_tone, opened):
    packets = [{"sample_start": n, "global_index": n, "count": n} for n in range(0, COUNT, 500)]
    packets[0]["frequency"] = 1e9
    write_tone(packets)
    assert (opened().stretches, opened().centres) == ([range(COUNT)], [1e9])
