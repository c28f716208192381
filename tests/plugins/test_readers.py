import json
from pathlib import Path

import numpy as np
import pytest
import sigmf

import jamscope
from jamscope.data.files import open_recording

RAILS = np.arange(-100, 100)
SAMPLES = RAILS[::2] + 1j * RAILS[1::2]
STORED = {"cf32": RAILS.astype("<f4"), "ci16": RAILS.astype("<i2"), "ci8": RAILS.astype("i1")}


@pytest.fixture
def opened(config):
    return lambda path, **options: open_recording(path, jamscope.ReadOptions(**options), config.registry)


def pair(data, datatype="ci8", captures=(), annotations=(), **facts):
    facts = {"datatype": datatype, "sample_rate": 1e6, "version": "1.2.0", **facts}

    def core(table):
        return {f"core:{key}": value for key, value in table.items() if value is not None}

    metadata = {"global": core(facts), "captures": [*map(core, captures)], "annotations": [*map(core, annotations)]}
    Path("x.sigmf-meta").write_text(json.dumps(metadata))
    Path("x.sigmf-data").write_bytes(bytes(data))
    return "x.sigmf-meta"


@pytest.mark.parametrize("name", STORED)
def test_raw_formats_by_ending_or_by_flag(opened, name):
    for path, options in ((f"x.{name}", {}), (f"y.{name.upper()}", {}), ("x.bin", {"format": name.upper()})):
        STORED[name].tofile(path)
        assert np.array_equal(opened(path, rate=1e6, **options).read(3, 90), SAMPLES[3:93])


def test_unsigned_samples_are_centred(opened):
    np.uint8([0, 255, 127, 128]).tofile("x.cu8")
    assert opened("x.cu8", rate=1e6).read(0, 2).tolist() == [-127.5 + 127.5j, -0.5 + 0.5j]


@pytest.mark.parametrize(
    ("datatype", "rail"), [("cf32_le", "<f4"), ("cf64_be", ">f8"), ("ci32_le", "<i4"), ("ci16_be", ">i2")]
)
def test_sigmf_datatypes_by_either_file(opened, datatype, rail):
    pair(RAILS.astype(rail).tobytes(), datatype)
    for path in ("x.sigmf-meta", "x.sigmf-data"):
        assert np.array_equal(opened(path).read(0, 100), SAMPLES)


def test_we_read_what_the_sigmf_package_writes_and_it_reads_what_we_write(opened, config):
    STORED["cf32"].tofile("a.sigmf-data")
    theirs = sigmf.SigMFFile(
        data_file="a.sigmf-data", global_info={"core:datatype": "cf32_le", "core:sample_rate": 2e6}
    )
    theirs.add_capture(0)
    theirs.tofile("a.sigmf-meta")
    assert (opened("a.sigmf-meta").rate, opened("a.sigmf-meta").read(0, 100).tolist()) == (2e6, SAMPLES.tolist())

    jamscope.simulate("gnss", "out", types=["tone+pulsed"], count=1, config=config)
    (path,) = Path("out").rglob("*.sigmf-meta")
    ours = sigmf.fromfile(path)
    ours.validate()
    assert np.array_equal(ours.read_samples(), opened(path).read(0, 4096))
    assert opened(path).labelled == [(range(4096), "tone+pulsed")]


def test_headers_trailers_and_the_offset_are_not_samples(opened):
    data = STORED["ci8"].tobytes()
    captures = [{"sample_start": 1000, "header_bytes": 3}, {"sample_start": 1040, "header_bytes": 5}]
    notes = [{"sample_start": 1010, "label": "a"}, {"sample_start": 1050, "sample_count": 999, "label": "b"}]
    stored = b"hhh" + data[:80] + b"hhhhh" + data[80:] + b"tt"
    recording = opened(pair(stored, captures=captures, annotations=notes, offset=1000, trailing_bytes=2))
    assert np.array_equal(recording.read(0, 100), SAMPLES)
    assert recording.stretches == [range(40), range(40, 100)]
    assert recording.labelled == [(range(10, 40), "a"), (range(50, 100), "b")]


def test_a_channel_must_be_chosen(opened):
    path = pair(STORED["ci8"].tobytes(), num_channels=2)
    assert np.array_equal(opened(path, channel=1).read(0, 50), SAMPLES[1::2])
    with pytest.raises(jamscope.JamscopeError, match="--channel, from 0 to 1"):
        opened(path)


def test_metadata_beside_a_raw_file_gives_its_rate_and_a_flag_wins(opened, caplog):
    pair(STORED["ci8"].tobytes())
    Path("x.sigmf-data").rename("x.bin")
    assert (opened("x.bin").rate, opened("x.bin", rate=5e6).rate) == (1e6, 5e6)
    assert "wins" in caplog.text


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"sample_rate": None}, "--rate"),
        ({"sample_rate": "fast"}, "not valid SigMF"),
        ({"sample_rate": float("nan")}, "sample rate"),
        ({"datatype": "ci16"}, "ci16_le"),
        ({"num_channels": 10**9}, "limit"),
        ({"trailing_bytes": 10**15}, "shorter"),
        ({"dataset": "other.bin"}, "missing"),
    ],
)
def test_bad_metadata_is_refused_with_its_cause(opened, facts, cause):
    with pytest.raises(jamscope.JamscopeError, match=cause):
        opened(pair(STORED["ci8"].tobytes(), **facts))


def test_cut_off_or_corrupt_metadata_never_gives_a_traceback(opened):
    text = Path(pair(STORED["ci8"].tobytes(), captures=[{"sample_start": 0}])).read_bytes()
    for at in range(0, len(text), 7):
        for broken in (text[:at], text[:at] + b"\xff" + text[at + 1 :], b"[" * 100_000):
            Path("x.sigmf-meta").write_bytes(broken)
            with pytest.raises(jamscope.JamscopeError):
                opened("x.sigmf-meta")
