"""A recording's centre and its time in UTC: from its metadata, from its name, or from flags."""

import json
import struct
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import jamscope
from jamscope.io.files import open_recording

RATE = 1_000_000
L1 = 1575.42e6
THEN = datetime(2025, 3, 1, 14, 30, tzinfo=UTC)
XML = f'<?xml version="1.0"?><Definition Sequence="0" UTCSeconds="{THEN.timestamp():.0f}"/>'


@pytest.fixture
def opened(config):
    def opened(path, **options):
        return open_recording(path, jamscope.ReadOptions(RATE, **options), config.registry)

    return opened


@pytest.fixture
def save(noise):
    """In the format that the name says. SigMF takes `captures`, and WAV an `auxi` chunk."""

    def save(name, captures=(), auxi=b""):
        samples = noise(8192)
        if name.endswith(".wav"):
            scipy.io.wavfile.write(name, RATE, samples.view(np.float32).reshape(-1, 2))
            with Path(name).open("ab") as file:
                file.write(struct.pack("<4sI", b"auxi", len(auxi)) + auxi)
        elif name.endswith(".mat"):
            scipy.io.savemat(name, {"x": samples})
        elif name.endswith(".npy"):
            np.save(name, samples)
        else:
            samples.tofile(name)
        if name.endswith(".sigmf-data"):
            fields = {"core:datatype": "cf32_le", "core:version": "1.2.0"}
            listed = [{f"core:{key}": value for key, value in each.items()} for each in captures]
            metadata = {"global": fields, "captures": listed}
            Path(name).with_suffix(".sigmf-meta").write_text(json.dumps(metadata))
        return name

    return save


@pytest.mark.parametrize(
    ("name", "auxi", "start"),
    [
        ("gqrx_20250301_143000_1575420000_1000000_fc.raw", b"", THEN),
        ("gqrx_20251301_143000_1575420000_1000000_fc.raw", b"", None),
        ("SDRSharp_20250301_143000Z_1575420000Hz_IQ.wav", b"", THEN),
        ("SDRuno_20250301_143000Z_1575420kHz.wav", b"", THEN),
        ("roof_2025-03-01T14-30-00Z.cf32", b"", THEN),
        ("01-Mar-2025 223000.000 1575.420MHz.wav", XML.encode("utf-16"), THEN),
        ("second part.wav", XML.replace('"0"', '"1"').encode("utf-16"), None),
        ("SDRconnect_IQ_20250301_143000_1575420000HZ.wav", b"", None),
        ("baseband_1575420000Hz_14-30-00_01-03-2025.wav", b"", None),
        ("no zone.wav", struct.pack("<8H20x", 2025, 3, 6, 1, 14, 30, 0, 0), None),
    ],
)
def test_a_files_time_counts_only_where_it_is_utc(opened, save, name, auxi, start):
    assert opened(save(name, auxi=auxi)).timeline.utc_at(0) == start


def test_each_capture_keeps_its_own_time_and_start_moves_them_together(opened, save):
    captures = [
        {"sample_start": 0, "datetime": "2025-03-01T14:30:00Z", "global_index": 500},
        {"sample_start": 1000, "global_index": 500 + 1000 + RATE},  # a second was dropped
        {"sample_start": 2000},
        {"sample_start": 3000, "datetime": "2025-03-01T14:31:00.123456789Z"},
    ]
    file = save("x.sigmf-data", captures)
    seconds = {10: 0.00001, 1000: 1.001, 2500: 1.0025, 4000: 60.124456}
    for start in (None, THEN + timedelta(days=1)):
        timeline = opened(file, start=start).timeline
        for sample, elapsed in seconds.items():
            assert timeline.utc_at(sample) == (start or THEN) + timedelta(seconds=elapsed)


def test_a_time_that_is_none_costs_only_the_times(opened, save, caplog):
    file = save("x.sigmf-data", [{"sample_start": 0, "datetime": "2025-02-30T14:30:00Z"}])
    assert opened(file).timeline.utc_at(0) is None
    assert "times are not used" in caplog.text


@pytest.mark.parametrize("name", ["x.cf32", "x.npy", "x.mat", "x_1000kHz.wav", "x.sigmf-data"])
def test_the_flags_place_a_recording_of_any_format_and_its_sigmf(opened, save, name):
    recording = opened(save(name), centre=L1, start=THEN)
    assert (recording.timeline.centre, recording.timeline.utc_at(0)) == (L1, THEN)
    [capture] = recording.sigmf.metadata["captures"]
    assert capture["core:frequency"] == L1
    assert datetime.fromisoformat(capture["core:datetime"]) == THEN


@pytest.mark.parametrize(
    "typed",
    [
        "2025-03-01T14:30:00Z",
        "2025-03-01t14:30:00,000z",
        " 2025-03-01  14:30 UTC",
        "2025-03-01 14:30",
        "2025-03-01 16:00:00 +0130",
        "2025-02-28T23:30-15",
        "20250301T143000Z",
        "20250301_143000",
    ],
)
def test_start_is_read_as_people_type_it(typed):
    assert jamscope.ReadOptions(start=typed).start == THEN


@pytest.mark.parametrize(
    "typed", ["", "14:30", "2025-03-01", "01/03/2025 14:30", "2025-03-01 14:30 CET", "1740839400"]
)
def test_a_start_that_would_be_a_guess_is_refused(typed):
    with pytest.raises(jamscope.JamscopeError, match="such as 2025"):
        jamscope.ReadOptions(start=typed)


def test_no_flag_is_applied_or_dropped_in_silence(run, refused, save):
    first = {"sample_start": 0, "frequency": 1e9, "datetime": "2020-01-01T00:00:00Z"}
    save("x.sigmf-data", [first])
    notes = run("recognize x.sigmf-data --rate 1M --centre 1575.42 --start 2025-03-01T14:30").err
    for phrase in ("--centre 1575.42 wins", "--centre 1575.42M", "taken as UTC", "says 2020-01-01"):
        assert phrase in notes
    save("x.sigmf-data", [first, {"sample_start": 4096, "frequency": 2e9}])
    refused("recognize x.sigmf-data --rate 1M --centre 1G", "2 frequencies")
    run("simulate pulses --out . --count 1")
    assert "--centre is not used" in run("recognize pulses.csv --centre 1G").err
