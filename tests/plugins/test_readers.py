"""Raw files and SigMF pairs, sample by sample."""

import json
from pathlib import Path

import numpy as np
import pytest
import sigmf

import jamscope
from jamscope.io.files import open_recording

IQ = np.arange(-100, 100)
SAMPLES = IQ[::2] + 1j * IQ[1::2]
STORED = {"cf32": IQ.astype("<f4"), "ci16": IQ.astype("<i2"), "ci8": IQ.astype("i1")}
CI8_BYTES = STORED["ci8"].tobytes()


@pytest.fixture
def opened(config):
    def opened(path, **options):
        return open_recording(path, jamscope.ReadOptions(**options), config.registry)

    return opened


def core_fields(fields):
    return {f"core:{key}": value for key, value in fields.items() if value is not None}


def write_sigmf(data, datatype="ci8", captures=(), annotations=(), **fields):
    fields = {"datatype": datatype, "sample_rate": 1e6, "version": "1.2.0", **fields}
    metadata = {
        "global": core_fields(fields),
        "captures": [core_fields(capture) for capture in captures],
        "annotations": [core_fields(annotation) for annotation in annotations],
    }
    Path("x.sigmf-meta").write_text(json.dumps(metadata))
    Path("x.sigmf-data").write_bytes(data)
    return "x.sigmf-meta"


@pytest.mark.parametrize("name", STORED)
def test_raw_formats_by_ending_or_by_flag(opened, name):
    flags = {f"x.{name}": None, f"y.{name.upper()}": None, "x.bin": name.upper()}
    for path, flag in flags.items():
        STORED[name].tofile(path)
        recording = opened(path, rate=1e6, format=flag)
        assert np.array_equal(recording.read(3, 90), SAMPLES[3:93])


def test_unsigned_samples_are_centred(opened):
    np.uint8([0, 255, 127, 128]).tofile("x.cu8")
    assert opened("x.cu8", rate=1e6).read(0, 2).tolist() == [-127.5 + 127.5j, -0.5 + 0.5j]


@pytest.mark.parametrize(
    ("datatype", "dtype"),
    [("cf32_le", "<f4"), ("cf64_be", ">f8"), ("ci32_le", "<i4"), ("ci16_be", ">i2")],
)
def test_sigmf_datatypes_by_either_file(opened, datatype, dtype):
    write_sigmf(IQ.astype(dtype).tobytes(), datatype)
    for path in ("x.sigmf-meta", "x.sigmf-data"):
        assert np.array_equal(opened(path).read(0, 100), SAMPLES)


def test_we_read_what_the_sigmf_package_writes(opened):
    STORED["cf32"].tofile("a.sigmf-data")
    fields = {"core:datatype": "cf32_le", "core:sample_rate": 2e6}
    theirs = sigmf.SigMFFile(data_file="a.sigmf-data", global_info=fields)
    theirs.add_capture(0)
    theirs.tofile("a.sigmf-meta")
    recording = opened("a.sigmf-meta")
    assert recording.rate == 2e6
    assert recording.read(0, 100).tolist() == SAMPLES.tolist()


def test_the_sigmf_package_reads_what_we_write(opened, config):
    jamscope.simulate("gnss", "out", types=["tone+pulsed"], count=1, config=config)
    (path,) = Path("out").rglob("*.sigmf-meta")
    ours = sigmf.fromfile(path)
    ours.validate()
    recording = opened(path)
    assert np.array_equal(ours.read_samples(), recording.read(0, 4096))
    assert recording.labelled == [(range(4096), "tone+pulsed")]


def test_headers_trailers_and_the_offset_are_not_samples(opened):
    data = b"hhh" + CI8_BYTES[:80] + b"hhhhh" + CI8_BYTES[80:] + b"tt"
    captures = [
        {"sample_start": 1000, "header_bytes": 3},
        {"sample_start": 1040, "header_bytes": 5, "frequency": 1e9},
    ]
    annotations = [
        {"sample_start": 1010, "label": "a"},
        {"sample_start": 1050, "sample_count": 999, "label": "b"},
    ]
    path = write_sigmf(data, "ci8", captures, annotations, offset=1000, trailing_bytes=2)
    recording = opened(path)
    assert np.array_equal(recording.read(0, 100), SAMPLES)
    assert recording.stretches == [range(40), range(40, 100)]
    assert recording.labelled == [(range(10, 40), "a"), (range(50, 100), "b")]


def test_a_channel_must_be_chosen(opened):
    path = write_sigmf(CI8_BYTES, num_channels=2)
    assert np.array_equal(opened(path, channel=1).read(0, 50), SAMPLES[1::2])
    with pytest.raises(jamscope.JamscopeError, match="--channel, from 0 to 1"):
        opened(path)


def test_metadata_beside_a_raw_file_gives_its_rate_and_a_flag_wins(opened, caplog):
    write_sigmf(CI8_BYTES)
    Path("x.sigmf-data").rename("x.bin")
    assert opened("x.bin").rate == 1e6
    assert opened("x.bin", rate=5e6).rate == 5e6
    assert "wins" in caplog.text


@pytest.mark.parametrize(
    ("fields", "cause"),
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
def test_bad_metadata_is_refused_with_its_cause(opened, fields, cause):
    with pytest.raises(jamscope.JamscopeError, match=cause):
        opened(write_sigmf(CI8_BYTES, **fields))


def test_cut_off_or_corrupt_metadata_never_gives_a_traceback(opened):
    path = write_sigmf(CI8_BYTES, captures=[{"sample_start": 0}])
    whole = Path(path).read_bytes()
    too_deep = b"[" * 100_000
    for offset in range(0, len(whole), 7):
        cut_off = whole[:offset]
        corrupt = cut_off + b"\xff" + whole[offset + 1 :]
        for broken in (cut_off, corrupt, too_deep):
            Path(path).write_bytes(broken)
            with pytest.raises(jamscope.JamscopeError):
                opened(path)
