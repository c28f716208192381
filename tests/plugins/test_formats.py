"""One recording, in every form that people have it, written by each format's own library."""

import gzip
import io
import json
import pickle
import resource
import struct
import subprocess
import sys
import tarfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import attrs
import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io
import scipy.signal
import sigmf
import soundfile

import jamscope
from jamscope.io.files import open_recordings
from jamscope_plugins.scenarios.receivers.front_end import IDEAL

RATE = 2_000_000
WINDOW = 4096
LABELS = ["clear", "tone", "clear", "sweep", "narrowband", "pulsed"]
MAT_HEADER_BYTES = 128


@pytest.fixture(scope="module")
def samples(examples):
    """Whole numbers that fit in 8 bits, so that every form holds the same samples."""
    # An offset would be a true carrier, once the band is moved up to make real samples.
    clean = {"jnr_db": (12, 12), "carrier": (-2e6, 2e6), "receiver": IDEAL}
    windows = []
    for seed, label in enumerate(LABELS, 3):
        windows += examples("gnss", label, 1, seed=seed, **clean)
    joined = np.concatenate([window.samples for window in windows])
    return np.rint(joined * 100 / np.abs(joined).max())


@pytest.fixture(scope="module")
def recognizer(config):
    return jamscope.Recognizer("gnss", config)


def iq(samples, dtype="f4"):
    """(samples, 2). An unsigned type has its zero in the middle of its range."""
    dtype = np.dtype(dtype)
    pairs = np.column_stack([samples.real, samples.imag]).astype(float)
    zero = 2.0 ** (8 * dtype.itemsize - 1) if dtype.kind == "u" else 0.0
    return (pairs + zero).astype(dtype)


def real_valued(samples):
    """At twice the rate, with the band moved up to lie between 0 and half of that."""
    upsampled = scipy.signal.resample(samples, 2 * len(samples))
    quarter_rate_carrier = 1j ** (np.arange(len(upsampled)) % 4)
    return (upsampled * quarter_rate_carrier).real.astype("f")


def write_sigmf(values, datatype="cf32_le", name="x", **fields):
    values.tofile(f"{name}.sigmf-data")
    fields = {"datatype": datatype, "sample_rate": RATE, **fields}
    global_info = {f"core:{key}": value for key, value in fields.items() if value}
    meta = sigmf.SigMFFile(data_file=f"{name}.sigmf-data", global_info=global_info)
    meta.add_capture(0, {"core:frequency": 1575.42e6})
    meta.tofile(f"{name}.sigmf-meta")
    return meta


def write_archive(values, path):
    write_sigmf(values).archive(path)


def write_two_channels(samples):
    interleaved = np.column_stack([samples[::-1], samples]).ravel()
    write_sigmf(iq(interleaved), num_channels=2)


def write_wav(values, subtype="PCM_16", container="WAV"):
    soundfile.write("x.wav", values / 256, RATE, subtype, format=container)


def wav_header_and_data(values):
    write_wav(values)
    header, _, chunk = Path("x.wav").read_bytes().partition(b"data")
    return header, chunk[4:]  # after its length


def data_chunk(data, length):
    return b"data" + struct.pack("<I", length) + data


def write_split_wav(values):
    header, data = wav_header_and_data(values)
    chunks = [data_chunk(part, len(part)) for part in (data[:40_000], data[40_000:])]
    Path("x.wav").write_bytes(header + b"".join(chunks))


def write_misstated_wav(values, length):
    header, data = wav_header_and_data(values)
    Path("x.wav").write_bytes(header + data_chunk(data, length))


def write_v5(compressed=False, **variables):
    scipy.io.savemat("x.mat", variables, do_compression=compressed)


def write_v73(**variables):
    hdf5storage.savemat("x.mat", variables, store_python_metadata=False)


@attrs.frozen
class Form:
    """How to write complex samples, the file to open then, and the flags that it needs."""

    write: Callable
    path: str
    flags: dict = attrs.field(factory=dict)


def iq_form(write, path, dtype="f4", **flags):
    """A form whose writer takes I and Q as two columns."""
    return Form(lambda samples: write(iq(samples, dtype)), path, flags)


def raw_form(path, dtype, **flags):
    return iq_form(lambda values: values.tofile(path), path, dtype, **flags)


def npy_form(arrange):
    return Form(lambda samples: np.save("x", arrange(samples)), "x.npy", {"rate": RATE})


def sigmf_forms():
    dtypes = {"ci8": "i1", "cu8": "u1"}
    wide = {"f32": "f4", "f64": "f8", "i32": "i4", "i16": "i2", "u32": "u4", "u16": "u2"}
    for name, dtype in wide.items():
        dtypes[f"c{name}_le"] = f"<{dtype}"
        dtypes[f"c{name}_be"] = f">{dtype}"

    meta = "x.sigmf-meta"
    forms = {
        "sigmf by its data": iq_form(write_sigmf, "x.sigmf-data"),
        "sigmf with no rate": iq_form(partial(write_sigmf, sample_rate=None), meta, rate=RATE),
        "sigmf channels": Form(write_two_channels, meta, {"channel": 1}),
        "sigmf real": Form(lambda samples: write_sigmf(real_valued(samples), "rf32_le"), meta),
    }
    for datatype, dtype in dtypes.items():
        forms[datatype] = iq_form(partial(write_sigmf, datatype=datatype), meta, dtype)
    for ending in ("sigmf", "sigmf.gz", "sigmf.xz", "sigmf.zip"):
        path = f"a.{ending}"
        forms[f"archive {ending}"] = iq_form(partial(write_archive, path=path), path)
    return forms


def raw_forms():
    forms = {
        ".bin": raw_form("x.bin", "<i2", format="SC16", rate=RATE),
        "gqrx": raw_form(f"gqrx_20240131_235959_1575420000_{RATE}_fc.raw", "f4"),
    }
    endings = {
        "<f4": ["cf32", "FC32", "cfile"],
        "<i2": ["cs16", "Ci16", "sc16"],
        "i1": ["cs8", "ci8"],
        "u1": ["CU8"],
    }
    for dtype, names in endings.items():
        for ending in names:
            forms[f".{ending}"] = raw_form(f"x.{ending}", dtype, rate=RATE)
    return forms


def wav_forms():
    forms = {
        "rf64": iq_form(partial(write_wav, container="RF64"), "x.wav"),
        "wav extensible": iq_form(partial(write_wav, subtype="FLOAT", container="WAVEX"), "x.wav"),
        "wav real": Form(lambda samples: write_wav(real_valued(samples)), "x.wav"),
        "wav in two chunks": iq_form(write_split_wav, "x.wav"),
    }
    for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"):
        forms[f"wav {subtype}"] = iq_form(partial(write_wav, subtype=subtype), "x.wav")
    for length in (0, 40_000, 2**32 - 1):
        write = partial(write_misstated_wav, length=length)
        forms[f"wav claiming {length}"] = iq_form(write, "x.wav")
    return forms


def npy_forms():
    return {
        "npy complex": npy_form(np.asarray),
        "npy big-endian row": npy_form(lambda samples: samples.astype(">c16")[None]),
        "npy N×2": npy_form(lambda samples: iq(samples, "i8")),
        "npy N×2 by columns": npy_form(lambda samples: np.asfortranarray(iq(samples, "i2"))),
        "npy 2×N": npy_form(lambda samples: iq(samples).T.copy()),
        "npy real": npy_form(real_valued),
    }


def matlab_forms():
    def mat_form(write, **flags):
        return Form(write, "x.mat", flags)

    def column(samples):
        return samples[:, None].astype(np.complex128)

    return {
        "v5 row": mat_form(
            lambda samples: write_v5(t=np.arange(len(samples)), iq=samples, Fs=RATE, by="me")
        ),
        "v5 packed column": mat_form(
            lambda samples: write_v5(iq=column(samples), compressed=True), rate=RATE
        ),
        "v5 N×2 of several": mat_form(
            lambda samples: write_v5(a=samples[::-1], b=iq(samples, "i2")), variable="b", rate=RATE
        ),
        "v7.3 row": mat_form(
            lambda samples: write_v73(iq=samples[None], fs=float(RATE), by="me" * 200)
        ),
        "v7.3 column": mat_form(lambda samples: write_v73(iq=column(samples)), rate=RATE),
        "v7.3 N×2": mat_form(lambda samples: write_v73(iq=iq(samples, "i2")), rate=RATE),
    }


FORMS = sigmf_forms() | raw_forms() | wav_forms() | npy_forms() | matlab_forms()


def correlation(first, second):
    covariance = np.vdot(first - first.mean(), second - second.mean()) / len(first)
    return covariance / first.std() / second.std()


@pytest.mark.parametrize("title", FORMS)
def test_every_form_gives_the_same_labels(title, samples, recognizer):
    form = FORMS[title]
    form.write(samples)
    scan = recognizer.open(form.path, jamscope.ReadOptions(**form.flags))

    window = 2 * WINDOW if "real" in title else WINDOW
    expected = [(label, index * window, window) for index, label in enumerate(LABELS)]
    assert [(verdict.label, verdict.start, verdict.count) for verdict in scan] == expected
    assert scan.recording.rate == RATE
    if "real" not in title:
        read_back = scan.recording.read(0, len(samples))
        assert correlation(read_back, samples) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "title",
    [
        "cf32_le",
        "archive sigmf",
        ".CU8",
        "gqrx",
        "wav PCM_16",
        "wav PCM_24",
        "npy complex",
        "v5 row",
        "sigmf real",
    ],
)
def test_annotations_are_valid_and_lie_beside_the_same_samples(title, samples, run, recognizer):
    form = FORMS[title]
    form.write(samples)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    flags = " ".join(f"--{flag} {value}" for flag, value in form.flags.items())
    assert run(f"recognize {form.path} --model gnss --annotate out {flags}").status == 0

    (meta,) = Path("out").glob("*.sigmf-meta")
    sigmf.validate.validate(json.loads(meta.read_text()))
    count = 2 * len(samples) if "real" in title else len(samples)
    assert len(sigmf.fromfile(meta)) == count
    assert [verdict.label for verdict in recognizer.open(meta)] == LABELS
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("hertz", [0.2e6, 0.5e6, 0.83e6])
def test_a_real_tone_is_one_tone_at_its_own_frequency(recognizer, noise, hertz):
    count = 40_960
    tone = 4 * np.cos(2 * np.pi * hertz * np.arange(count) / RATE)
    dc_offset = 7
    np.save("x", noise(count).real + tone + dc_offset)
    for verdict in recognizer.open("x.npy", jamscope.ReadOptions(RATE)):
        assert verdict.label == "tone"
        assert (verdict.low_hz, verdict.high_hz) == pytest.approx((hertz, hertz), abs=5e4)


def test_an_archive_of_several_recordings_gives_each_its_samples_and_writes_nothing(samples, run):
    with tarfile.open("a.sigmf", "w") as archive:
        for name, part in (("one", samples), ("two", samples[: 2 * WINDOW])):
            write_sigmf(iq(part), name=name)
            for ending in ("data", "meta"):
                archive.add(f"{name}.sigmf-{ending}", f"../escaped/{name}.sigmf-{ending}")
    rows = run("recognize a.sigmf --json").rows
    expected = [("one", label) for label in LABELS] + [("two", label) for label in LABELS[:2]]
    assert [(Path(row["file"]).name, row["label"]) for row in rows] == expected
    assert not Path("../escaped").exists()


RAW_DTYPES = {"cf32": "<f4", "cf64": "<f8", "ci16": "<i2", "ci8": "i1", "cu8": "u1"}


def write_raw(samples, raw_format, path):
    dtype = np.dtype(RAW_DTYPES[raw_format])
    iq(samples if dtype.kind == "f" else np.rint(samples), dtype).tofile(path)


@pytest.mark.parametrize("level", [3, 5, 12, 30])
@pytest.mark.parametrize("true_format", RAW_DTYPES)
def test_bytes_of_another_format_are_refused_and_the_right_one_is_named(
    true_format, level, noise, config
):
    scale = {"cf32": 1e-3, "cf64": 1e-3, "ci16": level}.get(true_format, 1)
    fill_low_bits = 1 + 1e-9  # of a float64
    samples = noise(20_000).astype(np.complex128) * level * scale * fill_low_bits
    write_raw(samples, true_format, "x.bin")

    open_recordings("x.bin", jamscope.ReadOptions(RATE, true_format), config.registry)
    for wrong_format in RAW_DTYPES.keys() - {true_format}:
        with pytest.raises(jamscope.JamscopeError, match=f"--format {true_format}"):
            open_recordings("x.bin", jamscope.ReadOptions(RATE, wrong_format), config.registry)


@pytest.mark.slow
@pytest.mark.parametrize("raw_format", ["cf32", "ci16", "ci8", "cu8"])
def test_no_true_recording_is_taken_for_a_misread(raw_format, examples, config):
    rng = np.random.default_rng(0)
    full_scale = {"cf32": 1, "ci16": 32767}.get(raw_format, 127)
    path = f"x.{raw_format}"
    for window in examples("gnss", "clear tone narrowband pulsed sweep", 40):
        gain = 10 ** rng.uniform(-2.5, 1)  # up to deep clipping
        scaled = window.samples / window.samples.std() * full_scale * gain
        clipped = np.clip(scaled.view(np.float32), -full_scale, full_scale).view(np.complex64)
        write_raw(np.tile(clipped, 2), raw_format, path)
        (recording,) = open_recordings(path, jamscope.ReadOptions(RATE), config.registry)
        assert len(recording) == 2 * WINDOW


def damaged(whole, wrong_bytes, rng):
    """With so many wrong bytes, or else cut short. Places are log-uniform, to favour headers."""

    def place():
        return int(len(whole) ** rng.random())

    if not wrong_bytes:
        return whole[: place()]
    broken = bytearray(whole)
    for _ in range(wrong_bytes):
        value = rng.choice([0, 255, rng.integers(256)])
        broken[place() - 1] = value
    return broken


@pytest.mark.parametrize(
    "title",
    [
        "ci16_le",
        "archive sigmf",
        "archive sigmf.gz",
        "archive sigmf.xz",
        "archive sigmf.zip",
        ".cf32",
        "wav PCM_24",
        "rf64",
        "npy complex",
        "v5 row",
        "v5 packed column",
        "v7.3 row",
    ],
)
def test_a_cut_or_corrupt_file_gives_verdicts_or_a_message(title, samples, recognizer):
    form = FORMS[title]
    form.write(samples[:WINDOW])
    path = Path(form.path)
    whole = path.read_bytes()
    rng = np.random.default_rng(0)
    refusals = 0
    for wrong_bytes in [0, 2, 4] * 20:
        path.unlink()
        path.write_bytes(damaged(whole, wrong_bytes, rng))
        try:
            verdicts = list(recognizer.open(form.path, jamscope.ReadOptions(**form.flags)))
            assert len(verdicts) > 0
        except jamscope.JamscopeError:
            refusals += 1
    assert refusals > 10


def test_matlab_values_of_an_unknown_type_are_refused(samples, refused):
    """This one wrong byte crashes scipy.io.loadmat."""
    write_v5(iq=samples)
    content = bytearray(Path("x.mat").read_bytes())
    values_tag = content.index(b"iq\0\0", MAT_HEADER_BYTES) + 4
    content[values_tag] = 0
    Path("x.mat").write_bytes(content)
    refused("recognize x.mat --rate 1M", "damaged MATLAB file")


class Bomb:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_objects_and_pickles_are_refused_unopened(refused):
    np.save("objects", np.array([Bomb()] * 300), allow_pickle=True)
    Path("pickle.npy").write_bytes(pickle.dumps(Bomb()))
    refused("recognize objects.npy --rate 1M", "Python objects")
    refused("recognize pickle.npy --rate 1M", "pickle")
    assert not Path("ran").exists()


def test_several_variables_need_a_choice(samples, refused):
    write_v5(before=samples, after=samples)
    refused("recognize x.mat --rate 1M", "before, after", "--variable")
    refused("recognize x.mat --rate 1M --variable aftr", "did you mean after?")


def write_npy_claiming(path, count):
    header = {"descr": "<c8", "fortran_order": False, "shape": (count,)}
    with Path(path).open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)


def write_tar_claiming(path, size, member_type):
    member = tarfile.TarInfo("x.sigmf-data")
    member.size = size
    member.type = member_type
    Path(path).write_bytes(member.tobuf() + bytes(2048))


def write_v5_claiming(path, size, samples):
    mi_matrix = 14
    mi_compressed = 15
    tag = struct.Struct("<II")
    honest = io.BytesIO()
    scipy.io.savemat(honest, {"iq": samples})
    header = honest.getvalue()[:MAT_HEADER_BYTES]
    variable = honest.getvalue()[MAT_HEADER_BYTES + tag.size :]
    packed = zlib.compress(tag.pack(mi_matrix, size) + variable)
    Path(path).write_bytes(header + tag.pack(mi_compressed, len(packed)) + packed)


def write_v73_claiming(count):
    write_v73(fs=1e6)
    with h5py.File("x.mat", "a") as file:
        file.create_dataset("iq", (1, count), "c8", chunks=(1, 4096))


def write_sparse(path, size):
    with Path(path).open("wb") as file:
        file.truncate(size)


def errors_under_a_memory_cap(*arguments):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))

    command = [sys.executable, "-m", "jamscope", "recognize", *arguments, "--rate", "1M"]
    done = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=cap_memory, timeout=120
    )
    assert done.returncode == 2
    return done.stderr.splitlines()


@pytest.mark.slow
def test_claims_and_sizes_past_a_limit_are_refused_under_a_memory_cap(samples):
    write_npy_claiming("claim.npy", 10**12)
    write_tar_claiming("member.sigmf", 7 << 30, tarfile.REGTYPE)
    write_tar_claiming("name.sigmf", 7 << 30, tarfile.GNUTYPE_LONGNAME)
    Path("bomb.sigmf.gz").write_bytes(gzip.compress(bytes(1 << 24)) * 200)
    write_v5_claiming("big.mat", 3 << 30, samples)
    write_v73_claiming(10**13)
    write_sparse("big.sigmf-meta", 129 << 20)
    write_sparse("big.csv", 3 << 30)
    write_sparse("big.toml", 3 << 30)
    causes = {
        "claim.npy": "claims",
        "member.sigmf": "claims",
        "name.sigmf": "claims",
        "bomb.sigmf.gz": "limit",
        "big.mat": "limit",
        "x.mat": "claims",
        "big.sigmf-meta": "limit",
        "big.csv": "limit",
    }

    errors = errors_under_a_memory_cap(*causes)
    for error, (name, cause) in zip(errors, causes.items(), strict=True):
        assert error.startswith(f"error: {name}")
        assert cause in error
    errors = errors_under_a_memory_cap(*causes, "--config", "big.toml")
    assert errors == ["error: big.toml is over 1 MB, the limit for a config file"]
