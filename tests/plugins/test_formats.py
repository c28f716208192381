"""One recording, in every form that people have it, written by each format's own library."""

import contextlib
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
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io
import scipy.signal
import sigmf
import soundfile

import jamscope
from jamscope.data.files import open_recordings

RATE = 2_000_000
LABELS = ["clear", "tone", "clear", "sweep", "narrowband", "pulsed"]


@pytest.fixture(scope="module")
def x(examples):
    """Whole numbers that fit in 8 bits, so that every form holds the same samples."""
    clean = {"jnr_db": (12, 12), "carrier": (-2e6, 2e6)}
    samples = np.concatenate(
        [examples("gnss", each, 1, seed=at + 3, **clean)[0].samples for at, each in enumerate(LABELS)]
    )
    return np.rint(samples * 100 / np.abs(samples).max())


@pytest.fixture(scope="module")
def recognizer(config):
    return jamscope.Recognizer("gnss", config)


def iq(x, kind="f4"):
    kind, pairs = np.dtype(kind), np.column_stack([x.real, x.imag]).astype(float)
    return (pairs + (kind.kind == "u") * 2.0 ** (8 * kind.itemsize - 1)).astype(kind)


def real(x):
    """At twice the rate, with the band moved up to lie between 0 and half of that."""
    return (scipy.signal.resample(x, 2 * len(x)) * 1j ** (np.arange(2 * len(x)) % 4)).real.astype("f")


def pair(values, datatype, name="x", **facts):
    values.tofile(f"{name}.sigmf-data")
    facts = {"datatype": datatype, "sample_rate": RATE, **facts}
    meta = sigmf.SigMFFile(data_file=f"{name}.sigmf-data", global_info={f"core:{k}": v for k, v in facts.items() if v})
    meta.add_capture(0, {"core:frequency": 1575.42e6})
    meta.tofile(f"{name}.sigmf-meta")
    return meta


def wav(values, subtype, kind="WAV"):
    soundfile.write("x.wav", values / 256, RATE, subtype, format=kind)


def split_wav(x):
    wav(rails(x), "PCM_16")
    head, _, data = Path("x.wav").read_bytes().partition(b"data")
    Path("x.wav").write_bytes(
        head + b"".join(b"data" + struct.pack("<I", len(e)) + e for e in (data[4:40_004], data[40_004:]))
    )


def misstated_wav(x, length):
    wav(rails(x), "PCM_16")
    head, _, data = Path("x.wav").read_bytes().partition(b"data")
    Path("x.wav").write_bytes(head + b"data" + struct.pack("<I", length) + data[4:])


def v73(**variables):
    hdf5storage.savemat("x.mat", variables, store_python_metadata=False)


TOLD = {"rate": RATE}
KINDS = {"f32": "f4", "f64": "f8", "i32": "i4", "i16": "i2", "u32": "u4", "u16": "u2"}
DATATYPES = {f"c{name}_{end}": mark + kind for name, kind in KINDS.items() for end, mark in (("le", "<"), ("be", ">"))}
DATATYPES |= {"ci8": "i1", "cu8": "u1"}
ENDINGS = {
    "cf32": "<f4",
    "FC32": "<f4",
    "cfile": "<f4",
    "cs16": "<i2",
    "Ci16": "<i2",
    "sc16": "<i2",
    "cs8": "i1",
    "ci8": "i1",
    "CU8": "u1",
}
GQRX = f"gqrx_20240131_235959_1575420000_{RATE}_fc.raw"
# By title: how to write it, the file to open, and the flags that it needs.
FORMS = {
    **{name: (lambda x, n=name: pair(rails(x, DATATYPES[n]), n), "x.sigmf-meta", {}) for name in DATATYPES},
    **{f".{name}": (lambda x, n=name: rails(x, ENDINGS[n]).tofile(f"x.{n}"), f"x.{name}", TOLD) for name in ENDINGS},
    **{
        f"wav {name}": (lambda x, n=name: wav(rails(x), n), "x.wav", {})
        for name in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
    },
    **{
        f"archive {name}": (lambda x, n=name: pair(rails(x), "cf32_le").archive(f"a.{n}"), f"a.{name}", {})
        for name in ("sigmf", "sigmf.gz", "sigmf.xz", "sigmf.zip")
    },
    "sigmf by its data": (lambda x: pair(rails(x), "cf32_le"), "x.sigmf-data", {}),
    "sigmf with no rate": (lambda x: pair(rails(x), "cf32_le", sample_rate=None), "x.sigmf-meta", TOLD),
    "sigmf channels": (
        lambda x: pair(rails(np.column_stack([x[::-1], x]).ravel()), "cf32_le", num_channels=2),
        "x.sigmf-meta",
        {"channel": 1},
    ),
    "sigmf real": (lambda x: pair(real(x), "rf32_le"), "x.sigmf-meta", {}),
    ".bin": (lambda x: rails(x, "<i2").tofile("x.bin"), "x.bin", {"format": "SC16", **TOLD}),
    "gqrx": (lambda x: rails(x).tofile(GQRX), GQRX, {}),
    "rf64": (lambda x: wav(rails(x), "PCM_16", "RF64"), "x.wav", {}),
    "wav extensible": (lambda x: wav(rails(x), "FLOAT", "WAVEX"), "x.wav", {}),
    "wav real": (lambda x: wav(real(x), "PCM_16"), "x.wav", {}),
    "wav in two chunks": (split_wav, "x.wav", {}),
    **{f"wav claiming {size}": (lambda x, n=size: misstated_wav(x, n), "x.wav", {}) for size in (0, 40_000, 2**32 - 1)},
    "npy complex": (lambda x: np.save("x", x), "x.npy", TOLD),
    "npy big-endian row": (lambda x: np.save("x", x.astype(">c16")[None]), "x.npy", TOLD),
    "npy N×2": (lambda x: np.save("x", rails(x, "i8")), "x.npy", TOLD),
    "npy N×2 by columns": (lambda x: np.save("x", np.asfortranarray(rails(x, "i2"))), "x.npy", TOLD),
    "npy 2×N": (lambda x: np.save("x", rails(x).T.copy()), "x.npy", TOLD),
    "npy real": (lambda x: np.save("x", real(x)), "x.npy", TOLD),
    "v5 row": (
        lambda x: scipy.io.savemat("x.mat", {"t": np.arange(len(x)), "iq": x, "Fs": RATE, "by": "me"}),
        "x.mat",
        {},
    ),
    "v5 packed column": (
        lambda x: scipy.io.savemat("x.mat", {"iq": x[:, None].astype("D")}, do_compression=True),
        "x.mat",
        TOLD,
    ),
    "v5 N×2 of several": (
        lambda x: scipy.io.savemat("x.mat", {"a": x[::-1], "b": rails(x, "i2")}),
        "x.mat",
        {"variable": "b", **TOLD},
    ),
    "v7.3 row": (lambda x: v73(iq=x[None], fs=float(RATE), by="me" * 200), "x.mat", {}),
    "v7.3 column": (lambda x: v73(iq=x[:, None].astype("D")), "x.mat", TOLD),
    "v7.3 N×2": (lambda x: v73(iq=rails(x, "i2")), "x.mat", TOLD),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_labels(form, x, recognizer):
    write, name, flags = FORMS[form]
    write(x)
    scan = recognizer.open(name, jamscope.ReadOptions(**flags))
    verdicts, window = list(scan), 8192 if "real" in form else 4096
    assert [(each.label, each.start, each.count) for each in verdicts] == [
        (each, at * window, window) for at, each in enumerate(LABELS)
    ]
    assert scan.recording.rate == RATE
    if "real" not in form:
        ours = scan.recording.read(0, len(x))
        assert np.vdot(ours - ours.mean(), x - x.mean()) / ours.std() / x.std() / len(x) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    "form",
    ["cf32_le", "archive sigmf", ".CU8", "gqrx", "wav PCM_16", "wav PCM_24", "npy complex", "v5 row", "sigmf real"],
)
def test_annotations_are_valid_and_lie_beside_the_same_samples(form, x, run, recognizer):
    write, name, flags = FORMS[form]
    write(x)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert (
        run(f"recognize {name} --model gnss --annotate out {' '.join(f'--{k} {v}' for k, v in flags.items())}").status
        == 0
    )
    (meta,) = Path("out").glob("*.sigmf-meta")
    sigmf.validate.validate(json.loads(meta.read_text()))
    assert len(sigmf.fromfile(meta)) == len(x) * (1 + ("real" in form))
    assert [each.label for each in recognizer.open(meta)] == LABELS
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("hertz", [0.2e6, 0.5e6, 0.83e6])
def test_a_real_tone_is_one_tone_at_its_own_frequency(recognizer, noise, hertz):
    np.save("x", noise(40_960).real + 4 * np.cos(2 * np.pi * hertz * np.arange(40_960) / RATE) + 7)
    for verdict in recognizer.open("x.npy", jamscope.ReadOptions(RATE)):
        assert verdict.label == "tone"
        assert (verdict.low_hz, verdict.high_hz) == pytest.approx((hertz, hertz), abs=5e4)


def test_an_archive_of_several_recordings_gives_each_its_own_samples_and_writes_nothing(x, run):
    with tarfile.open("a.sigmf", "w") as archive:
        for name, samples in (("one", x), ("two", x[:8192])):
            pair(rails(samples), "cf32_le", name)
            for ending in ("data", "meta"):
                archive.add(f"{name}.sigmf-{ending}", f"../escaped/{name}.sigmf-{ending}")
    rows = run("recognize a.sigmf --json").rows
    assert [(row["file"][-3:], row["label"]) for row in rows] == [("one", e) for e in LABELS] + [
        ("two", e) for e in LABELS[:2]
    ]
    assert not Path("../escaped").exists()


MISREADS = {"cf32": "<f4", "cf64": "<f8", "ci16": "<i2", "ci8": "i1", "cu8": "u1"}


@pytest.mark.parametrize("level", [3, 5, 12, 30])
@pytest.mark.parametrize("true", MISREADS)
def test_bytes_of_another_format_are_refused_and_the_right_one_is_named(true, level, noise, config):
    scale = {"cf32": 1e-3, "cf64": 1e-3, "ci16": level}.get(true, 1)
    samples = noise(20_000).astype("D") * level * scale * (1 + 1e-9)
    rails(samples if "f" in true else np.rint(samples), MISREADS[true]).tofile("x.bin")
    for told in MISREADS:
        with (
            contextlib.nullcontext()
            if told == true
            else pytest.raises(jamscope.JamscopeError, match=f"--format {true}")
        ):
            open_recordings("x.bin", jamscope.ReadOptions(RATE, told), config.registry)


@pytest.mark.parametrize("name", ["cf32", "ci16", "ci8", "cu8"])
def test_no_true_recording_is_taken_for_a_misread(name, examples, config):
    rng, top = np.random.default_rng(0), {"cf32": 1, "ci16": 32767}.get(name, 127)
    for window in examples("gnss", "clear tone narrowband pulsed sweep", 40):
        values = window.samples / window.samples.std() * top * 10 ** rng.uniform(-2.5, 1)  # up to deep clipping
        values = np.clip(values.view("f"), -top, top).astype("f").view("F")
        np.tile(rails(values if name == "cf32" else np.rint(values), MISREADS[name]), (2, 1)).tofile(f"x.{name}")
        assert len(open_recordings(f"x.{name}", jamscope.ReadOptions(RATE), config.registry)[0]) == 8192


@pytest.mark.parametrize(
    "form",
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
def test_a_cut_or_corrupt_file_gives_verdicts_or_a_message(form, x, recognizer):
    write, name, flags = FORMS[form]
    write(x[:4096])
    whole, rng, refusals = Path(name).read_bytes(), np.random.default_rng(0), 0
    for trial in range(60):
        broken = bytearray(whole[: int(len(whole) ** rng.random())] if trial % 3 == 0 else whole)
        for _ in range(trial % 3 * 2):
            broken[int(len(whole) ** rng.random()) - 1] = rng.choice([0, 255, rng.integers(256)])
        Path(name).unlink()
        Path(name).write_bytes(broken)
        try:
            assert len(list(recognizer.open(name, jamscope.ReadOptions(**flags)))) > 0
        except jamscope.JamscopeError:
            refusals += 1
    assert refusals > 10


class Bomb:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_objects_and_pickles_are_refused_unopened(refused):
    np.save("objects", np.array([Bomb()] * 300), allow_pickle=True)
    Path("pickle.npy").write_bytes(pickle.dumps(Bomb()))
    refused("recognize objects.npy --rate 1M", "Python objects")
    refused("recognize pickle.npy --rate 1M", "pickle")
    assert not Path("ran").exists()


def test_several_variables_need_a_choice(x, refused):
    scipy.io.savemat("x.mat", {"before": x, "after": x})
    refused("recognize x.mat --rate 1M", "before, after", "--variable")
    refused("recognize x.mat --rate 1M --variable aftr", "did you mean after?")


def test_claims_and_sizes_past_a_limit_are_refused_under_a_memory_cap(x):
    with Path("claim.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<c8", "fortran_order": False, "shape": (10**12,)})
    for name, kind in (("member", tarfile.REGTYPE), ("name", tarfile.GNUTYPE_LONGNAME)):
        member = tarfile.TarInfo("x.sigmf-data")
        member.size, member.type = 7 << 30, kind
        Path(f"{name}.sigmf").write_bytes(member.tobuf() + bytes(2048))
    Path("bomb.sigmf.gz").write_bytes(gzip.compress(bytes(1 << 24)) * 200)
    scipy.io.savemat(whole := io.BytesIO(), {"iq": x})
    packed = zlib.compress(struct.pack("<II", 14, 3 << 30) + whole.getvalue()[136:])
    Path("big.mat").write_bytes(whole.getvalue()[:128] + struct.pack("<II", 15, len(packed)) + packed)
    v73(fs=1e6)
    with h5py.File("x.mat", "a") as file:
        file.create_dataset("iq", (1, 10**13), "c8", chunks=(1, 4096))
    for name, size in (("big.sigmf-meta", 17 << 20), ("big.csv", 3 << 30), ("big.toml", 3 << 30)):
        with Path(name).open("wb") as file:
            file.truncate(size)
    causes = {"claim.npy": "claims", "member.sigmf": "claims", "name.sigmf": "claims", "bomb.sigmf.gz": "limit"}
    causes |= {"big.mat": "limit", "x.mat": "claims", "big.sigmf-meta": "limit", "big.csv": "limit"}

    def errors(*arguments):
        command = [sys.executable, "-m", "jamscope", "recognize", *causes, "--rate", "1M", *arguments]
        cap = lambda: resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)  # noqa: E731
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)
        assert done.returncode == 2
        return done.stderr.splitlines()

    for line, (name, cause) in zip(errors(), causes.items(), strict=True):
        assert line.startswith(f"error: {name}") and cause in line
    assert errors("--config", "big.toml") == ["error: big.toml is over 1 MB, the limit for a config file"]
