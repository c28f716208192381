"""Files as other programs write them: their names, their headers, and what is no recording."""

import io
import itertools
import json
import struct
import wave
import zlib
from datetime import UTC, datetime
from pathlib import Path

import hdf5storage
import numpy as np
import pytest
import scipy.io

import jamscope
from jamscope.io.files import open_recording, open_recordings

NOON = datetime(2024, 1, 2, 12, 30, 45, tzinfo=UTC)
COUNT = 8192


@pytest.fixture
def opened(config):
    def opened(path, **options):
        return open_recording(path, jamscope.ReadOptions(**options), config.registry)

    return opened


@pytest.fixture(scope="module")
def iq(noise):
    """(COUNT, 2) whole numbers: a tone at a fifth of the rate, in noise."""
    samples = 30 * np.exp(2j * np.pi * 0.2 * np.arange(COUNT)) + 8 * noise(COUNT)
    return np.rint(samples).view(float).reshape(-1, 2)


def is_read_back(recording, iq):
    samples = recording.read(0, len(recording)).view(np.float32).reshape(-1, 2)
    return samples.shape == iq.shape and np.abs(samples - iq).max() <= 0.5


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data


def write_wav(path, iq, chunks=b""):
    plain = io.BytesIO()
    with wave.open(plain, "wb") as file:
        file.setparams((2, 2, 2_000_000, 0, "NONE", ""))
        file.writeframes(iq.astype("<i2").tobytes())
    head, data, rest = plain.getvalue().partition(b"data")
    Path(path).write_bytes(head + chunks + data + rest)


WAV_NAMES = {
    "SDRSharp_20240102_123045Z_1575420000Hz_IQ.wav": (1575.42e6, NOON),
    "SDRSharp_20240102_123045Z_1575420kHz_IQ.wav": (1575.42e6, NOON),
    "HDSDR_20240102_123045Z_1130kHz_RF.wav": (1130e3, NOON),
    "SDRuno_20240102_123045Z_129535kHz.wav": (129.535e6, NOON),
    "20240102T123045Z_7100000_iq.wav": (7.1e6, NOON),
    "20240102T123045Z_7100000_my_site_iq.wav": (7.1e6, NOON),
    "rec.2024-01-02T12_30_45_000.wav": (None, NOON),
    # These write local time, some in spite of a Z.
    "baseband_137100000Hz_12-30-45_02-01-2024.wav": (137.1e6, None),
    "SDRconnect_IQ_20240102_123045_137110000HZ.wav": (137.11e6, None),
    "02-Jan-2024 123045.012 1575.420MHz.wav": (1575.42e6, None),
    "HackRF_20240102_123045Z_433920kHz_IQ.wav": (433.92e6, None),
    "AirSpy_20240102_123045Z_433920kHz_IQ.wav": (433.92e6, None),
    # No program's.
    "sweep_500kHz_wide.wav": (None, None),
    "HackRF_20240102_123045Z_trimmed.wav": (None, None),
    "tone_1000Hz.wav": (None, None),
    "SDRuno_20241399_123045Z_129535kHz.wav": (129.535e6, None),
}


@pytest.mark.parametrize("name", WAV_NAMES)
def test_a_wav_name_gives_only_what_its_program_means_and_says_so(opened, iq, name, caplog):
    write_wav(name, iq)
    with caplog.at_level("INFO", "jamscope_plugins"):
        timeline = opened(name).timeline
    assert (timeline.centre, timeline.utc_at(0)) == WAV_NAMES[name]
    assert ("its name" in caplog.text) == any(WAV_NAMES[name])


RAW_NAMES = {
    "g001_433.92M_250k.cu8": ("u1", 433.92e6, 250e3, None),
    "g012_868.3M_1000k.cs16": ("<i2", 868.3e6, 1e6, None),
    "x-f1.575420e+09-s2.000000e+06-t20240102123045.cfile": ("<f4", 1575.42e6, 2e6, None),
    "HackRF-20240102_123045-433_92MHz-2MSps-1MHz.complex16s": ("i1", 433.92e6, 2e6, None),
    "RTL-SDR-1_09GHz-250KSps.complex16u": ("u1", 1.09e9, 250e3, None),
    "USRP-868MHz-1MSps-1MHz.complex32s": ("<i2", 868e6, 1e6, None),
    "USRP-868MHz-1MSps-1MHz.complex": ("<f4", 868e6, 1e6, None),
    "2024-01-02_12-30-45_2400000SPS_137100000Hz.cs16": ("<i2", 137.1e6, 2.4e6, NOON),
    "sigdigger_20240102_123045Z_2000000_433920000_float32_iq.raw": ("<f4", 433.92e6, 2e6, NOON),
    "gqrx_20240102_123045_433920000_2000000_fc.raw": ("<f4", 433.92e6, 2e6, NOON),
}


@pytest.mark.parametrize("name", RAW_NAMES)
def test_a_raw_name_gives_the_format_the_centre_and_the_rate(opened, iq, name):
    dtype, *stated = RAW_NAMES[name]
    (iq + 128 * (dtype == "u1")).astype(dtype).tofile(name)
    recording = opened(name)
    assert [recording.timeline.centre, recording.rate, recording.timeline.utc_at(0)] == stated
    assert is_read_back(recording, iq)


def test_a_portapack_capture_has_its_settings_beside_it(opened, iq):
    iq.astype("<i2").tofile("BBD_0001.C16")
    Path("BBD_0001.TXT").write_text("sample_rate=500000\r\ncenter_frequency=433920000\r\n")
    recording = opened("BBD_0001.C16")
    assert (recording.rate, recording.timeline.centre) == (500e3, 433.92e6)
    assert is_read_back(recording, iq)


@pytest.mark.parametrize(
    ("name", "centre"),
    [("x_5800000000Hz_IQ.wav", 5.8e9), ("x_5800MHz.wav", 5.8e9), ("x_9000MHz.wav", 5.8e9 - 2**32)],
)
def test_a_centre_past_32_bits_is_restored_by_a_name_that_agrees(opened, iq, name, centre):
    times = struct.pack("<8H", 2024, 1, 2, 2, 12, 30, 45, 0) * 2
    write_wav(name, iq, chunk(b"auxi", times + struct.pack("<I128x", 5_800_000_000 % 2**32)))
    timeline = opened(name).timeline
    assert (timeline.centre, timeline.utc_at(0)) == (centre, None)


def test_sdr_consoles_xml_beats_its_rounded_name(opened, iq):
    fields = f'RadioCenterFreq="500512500" UTCSeconds="{NOON.timestamp():.0f}"'
    xml = f'<?xml version="1.0"?><SDR-XML-Root><Definition {fields}/></SDR-XML-Root>'
    name = "02-Jan-2024 203045.838 500.512MHz 000.wav"
    write_wav(name, iq, chunk(b"auxi", xml.encode("utf-16-le")))
    timeline = opened(name).timeline
    assert (timeline.centre, timeline.utc_at(0)) == (500_512_500, NOON)


@pytest.mark.slow
def test_a_kiwisdr_wav_of_any_length_is_read_and_one_of_empty_chunks_is_not(opened, iq):
    write_wav("x.wav", iq[:0])
    head = Path("x.wav").read_bytes().partition(b"data")[0]
    block = chunk(b"kiwi", bytes(10)) + chunk(b"data", iq[:512].astype("<i2").tobytes())
    with Path("x.wav").open("wb") as file:
        file.writelines([head, *[block] * 51_000])
    recording = opened("x.wav")
    assert len(recording) == 51_000 * 512
    assert np.array_equal(recording.iq(len(recording) - 1024, 1024), np.tile(iq[:512], (2, 1)))

    Path("x.wav").write_bytes(head + chunk(b"kiwi", b"") * 200_000)
    with pytest.raises(jamscope.JamscopeError, match="limit"):
        opened("x.wav")


def test_sdrangels_header_gives_the_rate_the_centre_and_the_time(opened, iq):
    for start in (NOON.timestamp(), 1000 * NOON.timestamp()):
        header = struct.pack("<IQQII", 2_000_000, 5_800_000_000, int(start), 16, 0)
        header += struct.pack("<I", zlib.crc32(header))
        Path("x.sdriq").write_bytes(header + iq.astype("<i2").tobytes())
        recording = opened("x.sdriq")
        timeline = recording.timeline
        assert (timeline.rate, timeline.centre, timeline.utc_at(0)) == (2e6, 5.8e9, NOON)
        assert is_read_back(recording, iq)


def gnu_radio_header(size, seconds, centre, dictionary_tag):
    """Of `size` bytes of complex shorts at 1 MS/s."""

    def dictionary(**values):
        entries = [
            dictionary_tag + struct.pack(">BBH", 7, 2, len(key)) + key.encode() + value
            for key, value in values.items()
        ]
        return b"".join(entries) + b"\6"

    tags = dictionary(rx_freq=struct.pack(">Bd", 4, centre))
    fixed = dictionary(
        version=struct.pack(">Bi", 3, 0),
        rx_rate=struct.pack(">Bd", 4, 1e6),
        rx_time=struct.pack(">BIBQBd", 12, 2, 11, int(seconds), 4, seconds % 1),
        size=struct.pack(">Bi", 3, 4),
        type=struct.pack(">Bi", 3, 1),
        cplx=b"\0",
        strt=struct.pack(">BQ", 11, 149 + len(tags)),
        bytes=struct.pack(">BQ", 11, size),
    )
    return fixed + tags


@pytest.mark.parametrize("dictionary_tag", [b"\7", b"\x09"], ids=["3.7", "3.9"])
@pytest.mark.parametrize("is_inline", [True, False])
@pytest.mark.parametrize("began", [12, NOON.timestamp()], ids=["uptime", "clock"])
def test_gnu_radios_headers_are_no_samples(opened, iq, dictionary_tag, is_inline, began):
    """The third segment follows an overflow, and was never closed."""
    parts = [part.astype("<i2").tobytes() for part in np.split(iq, [1000, 4096])]
    sizes = [len(parts[0]), len(parts[1]), 0]
    headers = [
        gnu_radio_header(size, began + seconds, 1e9, dictionary_tag)
        for size, seconds in zip(sizes, (0, 0.001, 2), strict=True)
    ]
    if is_inline:
        Path("x.dat").write_bytes(b"".join(itertools.chain(*zip(headers, parts, strict=True))))
    else:
        Path("x.dat").write_bytes(b"".join(parts))
        Path("x.dat.hdr").write_bytes(b"".join(headers))
    recording = opened("x.dat")
    assert is_read_back(recording, iq)
    assert (recording.rate, recording.timeline.centre) == (1e6, 1e9)
    assert (recording.stretches, recording.timeline.pauses) == (
        [range(4096), range(4096, COUNT)],
        [4096],
    )
    assert recording.timeline.utc_at(0) == (NOON if began > 12 else None)


# The value of each code from 0 on, as the ION metadata standard gives its adjusted encodings.
LEVELS = {
    "s1": [1, -1],
    "s2": [1, 3, -1, -3],
    "i2": [1, 3, -3, -1],
    "u2": [-3, -1, 1, 3],
    "s4": [*range(1, 16, 2), *range(-1, -16, -2)],
    "i4": [*range(1, 16, 2), *range(-15, 0, 2)],
    "u4": [*range(-15, 16, 2)],
}


@pytest.mark.parametrize("order", ["", "_lsb"])
@pytest.mark.parametrize("domain", "rc")
@pytest.mark.parametrize("code", LEVELS)
def test_packed_samples_are_read_from_any_place(opened, code, domain, order):
    bits = int(code[1])
    words = np.random.default_rng(0).integers(2**bits, size=(4000, 8 // bits), dtype=np.uint8)
    in_byte = words[:, ::-1] if order else words
    np.packbits(np.unpackbits(in_byte[..., None], axis=-1)[..., -bits:]).tofile("x.bin")
    values = np.take(LEVELS[code], words).reshape(-1, 1 if domain == "r" else 2)
    recording = opened("x.bin", rate=1e6, format=domain + code + order)
    assert len(recording) == len(values)
    assert np.array_equal(recording.iq(1237, 1001), values[1237:2238])


def test_the_wrong_code_or_width_of_packed_samples_gets_a_note(opened, caplog):
    values = np.random.default_rng(0).standard_normal(1 << 17)
    np.packbits(np.column_stack([values < 0, np.abs(values) > 1])).tofile("x.bin")
    opened("x.bin", rate=1e6, format="rs2")
    assert not caplog.text
    for wrong in ("ri2", "ri8"):
        caplog.clear()
        opened("x.bin", rate=1e6, format=wrong)
        assert "--format rs2" in caplog.text


def test_format_is_only_for_files_that_do_not_name_their_own(run, iq):
    Path("d").mkdir()
    (iq + 128).astype("u1").tofile("d/plain.bin")
    iq.astype("<i2").tofile("d/own.ci16")
    write_wav("d/own.wav", iq)
    Path("d/receiver.nmea").write_text("$GPGGA,123519,4807.449,N,01131.123,E,1,08,0.9\n" * 500)
    Path("d/windows.out").write_text("Größe 12; Status ok\r\n" * 900, "utf-16")
    Path("d/track.csv").write_text("time_s,lat,lon,cn0\n" + "1700000000,48.1,11.5,43.1\n" * 900)
    Path("d/old.bak").write_bytes(b"PK\3\4" + np.random.default_rng(0).bytes(20_000))
    result = run("recognize d --format cu8 --rate 2M --json")
    assert result.status == 0, result.err
    assert {Path(row["file"]).name for row in result.rows} == {"plain.bin", "own.ci16", "own.wav"}
    assert {row["label"] for row in result.rows} == {"tone"}
    assert result.err.count("--format cu8 is not used") == 2
    assert result.err.count("left out") == 4


def test_text_that_is_named_as_samples_is_refused(refused):
    Path("x.cu8").write_text("0.12,0.55\n" * 2000)
    refused("recognize x.cu8 --rate 1M", "is text")


def test_a_collection_gives_each_of_its_recordings_once(run, iq, config):
    for name in ("a", "b.v2"):
        iq.astype("i1").tofile(f"{name}.sigmf-data")
        fields = {"core:datatype": "ci8", "core:sample_rate": 1e6}
        Path(f"{name}.sigmf-meta").write_text(json.dumps({"global": fields}))
    streams = [{"name": "a", "hash": ""}, ["b.v2", ""]]
    Path("x.sigmf-collection").write_text(json.dumps({"collection": {"core:streams": streams}}))
    recordings = open_recordings("x.sigmf-collection", jamscope.ReadOptions(), config.registry)
    assert [recording.name for recording in recordings] == ["a.sigmf-data", "b.v2.sigmf-data"]
    assert len(run("recognize . --json").rows) == 2 * COUNT // 4096


def write_mat(version, **variables):
    if version == "7.3":
        hdf5storage.savemat("x.mat", variables, store_python_metadata=False)
    else:
        scipy.io.savemat("x.mat", variables, do_compression=version == "7")


def add_object_store():
    """MATLAB keeps the contents of strings, tables and the like in bytes that have no name."""
    store = io.BytesIO()
    scipy.io.savemat(store, {"q": np.random.default_rng(0).integers(256, size=9000, dtype="u1")})
    nameless = store.getvalue()[128:].replace(b"\1\0\1\0q\0\0\0", b"\1\0\0\0\0\0\0\0", 1)
    with Path("x.mat").open("ab") as file:
        file.write(nameless)


def test_matlabs_objects_and_a_time_axis_are_no_samples(run, refused, iq):
    write_mat("6", fs=1e6)
    add_object_store()
    refused("recognize x.mat", "holds no samples")
    write_mat("6", fs=1e6, t=np.arange(COUNT) / 1e6)
    refused("recognize x.mat", "t only rises")
    write_mat("6", fs=1e6, x=iq)
    add_object_store()
    assert "reading the variable x" in run("recognize x.mat").err


def test_numbers_in_other_names_and_chunks_are_no_frequencies(opened, iq):
    iq.astype("<f4").tofile("sweep_10M_500k.cf32")
    assert opened("sweep_10M_500k.cf32", rate=1e6).timeline.centre is None
    write_wav(
        "x.wav", iq, chunk(b"auxi", b"recorded on the roof, with the long aerial and a filter ")
    )
    assert opened("x.wav").timeline.centre is None
