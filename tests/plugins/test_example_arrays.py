"""Data sets with an example in each row, written here by NumPy, SciPy, h5py and hdf5storage."""

import itertools
import struct
import tracemalloc
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io

import jamscope
from jamscope.io.array_writers import write_array
from jamscope.io.files import open_recording
from jamscope.plugin import Window
from jamscope_plugins.readers.arrays import readers as array_readers
from jamscope_plugins.readers.arrays import rows as row_reading

RATE = 2e6
NAMES = ["tone", "sweep", "größe"]


def save_npy(path, variables):
    for name, values in variables.items():
        np.save(name, values)


def save_hdf5(path, variables, **storage):
    with h5py.File(path, "w") as file:
        for name, values in variables.items():
            values = np.asarray(values)
            if values.dtype.kind == "U":
                values = values.astype(h5py.string_dtype())
            file.create_dataset(name, data=values, **(storage if values.ndim > 1 else {}))


def as_cells(variables):
    is_text = {name: np.asarray(values).dtype.kind == "U" for name, values in variables.items()}
    return {
        name: np.array(values, object) if is_text[name] else values
        for name, values in variables.items()
    }


FORMS = {
    "npy": ("X.npy", save_npy),
    "npz": ("x.npz", lambda path, variables: np.savez(path, **variables)),
    "packed npz": ("x.npz", lambda path, variables: np.savez_compressed(path, **variables)),
    "v6": ("x.mat", scipy.io.savemat),
    "v7": ("x.mat", lambda path, own: scipy.io.savemat(path, as_cells(own), do_compression=True)),
    "v7.3": (
        "x.mat",
        lambda path, own: hdf5storage.savemat(path, as_cells(own), store_python_metadata=False),
    ),
    "hdf5": ("x.h5", save_hdf5),
    "packed hdf5": ("x.hdf5", lambda path, own: save_hdf5(path, own, compression="gzip")),
}


def save(form, **variables):
    path, write = FORMS[form]
    write(path, variables)
    return path


@pytest.fixture
def opened(config):
    def opened(path, **options):
        return open_recording(path, jamscope.ReadOptions(**options), config.registry)

    return opened


@pytest.fixture
def matrix(noise):
    return lambda count, length=1024: noise(count * length).reshape(count, length)


def all_rows(array):
    rows = map(array.row, range(len(array.lengths)))
    return np.array([row.read(0, len(row)) for row in rows])


def findings(verdicts):
    """All but where each is from, and its scores, whose rounding depends on the batch."""
    return [
        {
            **verdict,
            "file": None,
            "example": None,
            "score": None,
            "signals": len(verdict["signals"]),
        }
        for verdict in verdicts
    ]


@pytest.mark.parametrize("form", FORMS)
def test_every_order_of_the_axes_gives_the_same_examples(opened, matrix, form, monkeypatch):
    monkeypatch.setattr(row_reading, "TILE_SAMPLES", 1000)  # so that tiles have ragged edges
    monkeypatch.setattr(row_reading, "TILE_EXAMPLES", 50)
    examples = matrix(130, 260)
    pairs = np.stack([examples.real, examples.imag], axis=2)
    layouts = [examples, examples.T, np.asfortranarray(examples), examples[:, None]]
    layouts += [pairs.transpose(order).copy() for order in itertools.permutations(range(3))]
    for values in layouts:
        path = save(form, X=values, y=np.arange(130) % 3, fs=RATE)
        array = opened(path)
        assert np.array_equal(all_rows(array), examples), values.shape
        assert np.array_equal(array.row(7).read(100, 50), examples[7, 100:150])
        assert set(array.rates) == {RATE}
        del array  # which closes its file, so that it can be written again


NUMBERS = np.arange(12) % 3
LABELS = {
    "names": {"y": np.array(NAMES)[NUMBERS]},
    "from 0": {"y": NUMBERS, "classes": np.array(NAMES)},
    "from 1": {"labels": NUMBERS[:, None] + 1.0, "class_names": np.array(NAMES)},
    "one-hot rows": {"Y": np.eye(3)[NUMBERS], "classes": np.array(NAMES)},
    "logical columns": {"y": np.eye(3, dtype=bool)[NUMBERS].T, "labels": np.array(NAMES)},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("labels", LABELS)
def test_every_form_of_labels_gives_the_same_names(opened, matrix, form, labels):
    array = opened(save(form, X=matrix(12), fs=RATE, **LABELS[labels]))
    assert array.labels == NAMES * 4


@pytest.mark.parametrize(
    ("y", "wanted"),
    [
        ([3, 7, np.nan, -1], ["3", "7", "", "unknown"]),
        ([1, -1, 1, -1], ["1", "-1", "1", "-1"]),
        ([[1, 0], [0, 1], [1, 1], [0, 0]], ["0", "1", "0+1", ""]),
    ],
)
def test_numbers_without_names(opened, matrix, y, wanted):
    assert opened(save("npz", X=matrix(4), y=np.array(y), fs=RATE)).labels == wanted


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"y": np.arange(99)}, "99 values for 100 examples"),
        ({"y": np.arange(100) / 2}, "not whole numbers"),
        ({"y": np.full((100, 4), 0.25)}, "only zeros and ones"),
        ({"y": np.array(["tone"] * 100, object)}, "y.astype(str)"),
        ({"y": np.arange(100) % 2 + 1, "classes": np.array([*NAMES, "prn"])}, "from 0 or from 1"),
    ],
)
def test_bad_labels_are_named_and_never_guessed(run, opened, matrix, variables, cause):
    path = save("npz", X=matrix(100), fs=RATE, **variables)
    result = run(f"evaluate --model gnss --data {path}")
    assert result.status == 2
    assert cause in result.err
    assert opened(path).labels == []


def test_matlabs_own_strings_get_a_remedy(run, matrix):
    """As MATLAB writes an object: flags, its name, its type system and its class."""
    path = save("v6", X=matrix(100), fs=RATE)
    texts = [struct.pack("<HH4s", 1, len(text), text) for text in (b"y", b"MCOS", b"cat")]
    body = struct.pack("<IIII", 6, 8, 17, 0) + b"".join(texts)
    with Path(path).open("ab") as file:
        file.write(struct.pack("<II", 14, len(body)) + body)
    assert "cellstr(y)" in run(f"evaluate --model gnss --data {path}").err


def test_an_ambiguous_layout_names_the_flag(refused, opened, matrix):
    examples = matrix(300, 400)
    path = save("npz", X=examples, fs=RATE)
    refused(f"recognize {path}", "X is 300×400", "--examples rows or --examples columns")
    assert np.array_equal(all_rows(opened(path, examples="rows")), examples)
    assert np.array_equal(all_rows(opened(path, examples="Columns")), examples.T)
    path = save("v6", X=matrix(300, 300), y=np.arange(300), fs=RATE)
    refused(f"recognize {path}", "--examples rows")
    refused(f"recognize {path} --examples diagonals", "rows or columns")


def test_a_few_rows_without_labels_may_be_channels(refused, opened, matrix):
    examples = matrix(4)
    path = save("npy", X=examples)
    refused(f"recognize {path} --rate 2M", "--channel", "--examples rows")
    assert np.array_equal(opened(path, rate=RATE, channel=2).read(0, 1024), examples[2])
    assert np.array_equal(all_rows(opened(path, rate=RATE, examples="rows")), examples)


@pytest.mark.parametrize(
    ("form", "names"),
    [
        ("npz", "X_{} y_{}"),
        ("v7", "X{} Y{}"),
        ("hdf5", "{}/data {}/labels"),
        ("npy", "{}_x {}_y"),
    ],
)
def test_each_of_several_sets_keeps_its_own_labels(opened, refused, matrix, form, names):
    variables = {"fs": RATE}
    for number, part in enumerate(["Train", "Test"]):
        samples, labels = (name.format(part) for name in names.split())
        variables |= {samples: matrix(5), labels: np.full(5, number)}
    path = save(form, **variables)
    if form == "npy":
        assert opened(f"{samples}.npy").labels == ["1"] * 5
    else:
        refused(f"recognize {path}", samples, "--variable")
        assert opened(path, variable=samples).labels == ["1"] * 5


def test_variables_of_other_names(opened, refused, matrix):
    path = save("npz", wave=matrix(3), kind=np.array(NAMES), clock=RATE, Z=np.arange(3))
    meanings = {"kind": "label", "clock": "rate", "Z": "jnr_db"}
    array = opened(path, columns=meanings)
    assert (array.labels, array.rates[0], array.columns["jnr_db"][2]) == (NAMES, RATE, 2)
    refused(f"recognize {path} --columns knid=label", "did you mean kind?")
    refused(f"recognize {path} --columns kind=lable", "did you mean label?")


def test_hdf5_attributes_count_as_variables(opened, matrix):
    with h5py.File("x.h5", "w") as file:
        file["set/X"], file["set/y"] = matrix(3), np.arange(3)
        file["set/X"].attrs["sample_rate"] = RATE
        file.attrs["classes"] = NAMES
        file["set/loop"] = file["set"]
    array = opened("x.h5")
    assert (array.labels, array.rates[0]) == (NAMES, RATE)


def test_each_hdf5_group_keeps_its_own_attributes(opened, matrix):
    with h5py.File("x.h5", "w") as file:
        file.attrs["fs"] = 1e6
        for group, step in [("a", 1), ("b", -1)]:
            file[f"{group}/wave"], file[f"{group}/y"] = matrix(3), np.arange(3)
            file[group].attrs["classes"] = NAMES[::step]
        file["b"].attrs["fs"] = RATE
    first, second = (opened("x.h5", variable=f"{group}/wave") for group in "ab")
    assert (first.labels, first.rates[0]) == (NAMES, 1e6)
    assert (second.labels, second.rates[0]) == (NAMES[::-1], RATE)


def test_no_set_gets_the_labels_of_another(opened, matrix):
    sets = dict.fromkeys(["X", "X_test", "X_val"], matrix(100))
    path = save(
        "npz", **sets, y=np.zeros(100), jnr=np.zeros(100), test_labels=np.ones(100), fs=RATE
    )
    arrays = [opened(path, variable=name) for name in sets]
    assert [array.labels[:1] for array in arrays] == [["0"], ["1"], []]
    assert ["jnr_db" in array.columns for array in arrays] == [True, False, False]


@pytest.mark.parametrize("form", ["npz", "hdf5", "v7", "v7.3"])
@pytest.mark.parametrize("kind", ["complex", "pairs", "real"])
def test_one_recording_is_still_one_beside_its_times_and_its_picture(opened, noise, form, kind):
    samples = noise(9000)
    stored = {"complex": samples[None], "pairs": samples.view("f4").reshape(-1, 2)}
    others = {"t": np.arange(9000.0), "S": np.ones((256, 300)), "y": np.array(["tone"])}
    path = save(form, wave=stored.get(kind, samples.real), **others, fs=RATE, fc=1e9)
    recording = opened(path)
    assert np.array_equal(recording.read(0, 9000), samples.real if kind == "real" else samples)
    assert recording.timeline.centre == 1e9


@pytest.mark.parametrize("width", [2, 4])
def test_a_recording_is_not_taken_for_the_labels_of_its_neighbour(opened, noise, width):
    np.save("roof", noise(9000).view("f4").reshape(-1, width))
    np.save("roof_quiet", noise(4000).view("f4").reshape(-1, width))
    assert len(opened("roof_quiet.npy", rate=RATE, channel=0)) == 8000 // width


def test_i_and_q_apart_are_not_read_as_two_recordings(refused, matrix):
    path = save("npz", I=matrix(100).real, Q=matrix(100).imag, fs=RATE)
    refused(f"recognize {path}", "one complex array")


@pytest.mark.parametrize("pipeline", ["gnss", "radar"])
def test_the_same_examples_get_the_same_verdicts_in_every_form(run, pipeline):
    types = {"gnss": "sweep,tone,clear", "radar": "isrj,noise_fm,comb"}[pipeline]
    simulate = f"simulate {pipeline} --types {types} --count 2 --out"
    run(f"{simulate} sigmf")
    files = sorted(Path("sigmf").rglob("*-meta"), key=lambda path: path.stem[-5:])
    wanted = run(["recognize", "--json", *files]).rows
    assert len({verdict["label"] for verdict in wanted}) > 2  # so that the comparison can fail
    for path in ("set.npy", "set.npz", "set.mat", "set.h5"):
        run(f"{simulate} {path}")
        verdicts = run(f"recognize {path} --json").rows
        assert [verdict["example"] for verdict in verdicts] == list(range(6))
        assert findings(verdicts) == findings(wanted)
        scores = [verdict["score"] for verdict in verdicts]
        assert scores == pytest.approx([verdict["score"] for verdict in wanted], abs=1e-4)


def test_other_programs_read_what_simulate_writes(run, refused):
    wanted = jamscope.dataset("gnss", types=["tone", "prn"], count=2, seed=3)
    simulate = "simulate gnss --types tone,prn --count 2 --seed 3 --out"
    for path in ("set.npz", "set.mat", "set.h5"):
        run(f"{simulate} {path}")
    hdf5 = h5py.File("set.h5")
    matlab = scipy.io.loadmat("set.mat", squeeze_me=True)
    for variables in (np.load("set.npz"), matlab, {**hdf5, "y": hdf5["y"].asstr()}):
        assert np.array_equal(variables["X"], wanted.samples)
        assert list(variables["y"][:]) == list(wanted.labels)
        assert np.array_equal(variables["jnr_db"], wanted.parameters["jnr_db"])
    refused(f"{simulate} set.npz", "set.npz")
    refused("simulate pulses --count 1 --out lists.npz", "name a folder")
    assert sorted(path.name for path in Path().iterdir()) == ["set.h5", "set.mat", "set.npz"]


@pytest.mark.parametrize("path", ["one.npy", "one.mat", "one.h5"])
def test_a_set_of_one_example_keeps_its_label(run, opened, path):
    run(f"simulate gnss --types tone --count 1 --out {path}")
    assert opened(path).labels == ["tone"]


def test_a_recording_saved_as_one_row_opens_without_a_listing_of_its_folder(
    run, matrix, monkeypatch
):
    Path("d").mkdir()
    for number, row in enumerate(matrix(3)):
        np.save(f"d/take_{number}", row[None])
    monkeypatch.setattr(array_readers, "siblings_of", None)  # it lists the folder, once a file
    assert len({verdict["file"] for verdict in run("recognize d --rate 2M --json").rows}) == 3


def test_a_folder_gives_no_verdicts_on_the_labels_beside_an_array(run, matrix):
    Path("d").mkdir()
    variables = {
        "X": matrix(300),
        "y": np.arange(300) % 2,
        "snr": np.random.default_rng(0).random(300),
    }
    for name, values in variables.items():
        np.save(f"d/{name}", values)
    result = run("recognize d --rate 2M --json")
    assert result.status == 0
    assert [verdict["file"] for verdict in result.rows] == [str(Path("d/X.npy"))] * 300


def test_a_long_row_gets_one_verdict_and_a_broken_one_a_note(run, matrix):
    examples = matrix(4, 30_000)
    examples[0, 16_384:24_576] += 4 * np.exp(1j * np.arange(8192))
    examples[1, 2000:] = 0
    examples[2] = np.nan
    path = save("npz", X=examples, y=np.arange(4), fs=RATE, length=[30_000, 30_000, 30_000, 500])
    result = run(f"recognize {path} --json")
    found = [(row["example"], row["start"], row["label"]) for row in result.rows]
    assert found == [(0, 16_384, "tone"), (1, 0, "clear")]
    assert "example 2: a gap of NaN" in result.err
    assert "example 3 is too short" in result.err


def test_the_table_and_the_report_have_a_row_for_each_example(run, matrix):
    path = save("npz", X=matrix(3), y=np.array(["<b>a", "b", "c"]), fs=RATE)
    out = run(f"recognize {path} --report r.html").out
    assert "3 examples: clear ×3" in out
    page = Path("r.html").read_text("utf-8")
    assert page.count("<img") == 3
    assert "&lt;b&gt;a" in page


def test_evaluate_by_the_files_own_columns(matrix):
    samples = matrix(8, 4096)
    samples += 5 * np.exp(1j * np.arange(4096))
    y = np.repeat(["sweep", "tone"], [1, 7])  # of which the first is wrong
    site = np.array(["roof"] * 2 + ["yard"] * 6)
    path = save("v7", X=samples, y=y, fs=RATE, JNR=np.repeat([5, 9], 4), site=site)
    evaluation = jamscope.evaluate(jamscope.load("gnss"), data=path, by=["site"])
    for name, wanted in [("site", ["1 of 2", "6 of 6"]), ("jnr_db", ["3 of 4", "4 of 4"])]:
        for row, share in zip(evaluation.by(name), wanted, strict=True):
            assert share in str(row[1])


@pytest.mark.slow
def test_every_command_takes_an_array_file(run):
    run("simulate gnss --types tone,sweep,prn --count 30 --out known.mat")
    run("simulate gnss --types ofdm,tone --count 40 --seed 1 --out new.h5")
    trained = run("train gnss --data known.mat --out mine")
    assert "one recording" not in trained.err  # each row may be held out by itself
    [result] = run("evaluate --model mine --data new.h5 --json").rows
    assert result["known_accuracy"] > 0.8
    rows = run("bench deciders knn energy --model mine --data new.h5 --json").rows
    assert [row["name"] for row in rows] == ["knn", "energy"]
    run("simulate gnss --types ofdm,tone --count 40 --seed 1 --out new")
    groups = [
        [row["group"] for row in run(f"discover {new} --json").rows] for new in ("new.h5", "new")
    ]
    assert groups[0] == groups[1]
    run("discover new.h5 --out groups")
    assert len(list(Path("groups/group_1").glob("*-meta"))) == groups[0].count(1) > 0
    enrolled = run("enroll ofdm new.h5 --model gnss --out more")
    assert enrolled.status == 0
    assert "learning ofdm from" in enrolled.err


@pytest.mark.parametrize("form", ["npy", "packed npz", "v6", "hdf5"])
def test_memory_does_not_grow_with_the_file(opened, form, monkeypatch):
    monkeypatch.setattr(row_reading, "TILE_SAMPLES", 1 << 16)
    examples = np.ones((512, 8192), np.complex64)
    path = save(form, X=examples, y=np.zeros(512), fs=RATE)
    tracemalloc.start()
    array = opened(path)
    total = sum(array.row(row).read(0, 8192).real.sum() for row in range(512))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert total == examples.size
    assert peak < examples.nbytes / 4


@pytest.mark.parametrize("form", ["npz", "packed npz", "v6", "v7", "v7.3", "hdf5"])
def test_a_damaged_file_gets_a_message(opened, matrix, form):
    rng = np.random.default_rng(0)
    path = Path(save(form, X=matrix(3, 256), y=np.array(NAMES), fs=RATE))
    whole = path.read_bytes()
    refusals = 0
    for number in range(60):
        broken = bytearray(whole if number % 4 else whole[: rng.integers(len(whole))])
        for distance in (len(broken) ** rng.random(3)).astype(int) - 1:
            broken[rng.choice([distance, -1 - distance])] = rng.integers(256)
        copy = Path(f"{number}{path.suffix}")
        copy.write_bytes(broken)
        try:
            all_rows(opened(copy))
        except jamscope.JamscopeError:
            refusals += 1
    assert refusals >= 15  # those that are cut off


@pytest.mark.parametrize("ending", ["h5", "mat", "npz"])
def test_a_drawn_value_may_be_text(config, noise, ending):
    targets = {"label": "tone"}
    sites = ["roof", "cellar"] * 8
    windows = [Window(noise(4096), 1e6, targets=targets, drawn={"site": site}) for site in sites]
    path = Path(f"set.{ending}")
    write_array(windows, path)
    array = open_recording(path, jamscope.ReadOptions(), config.registry)
    assert array.columns["site"].tolist() == sites


def test_a_missing_rate_gets_advice_that_works_whatever_lies_beside_the_file(run, refused, noise):
    Path("x.sigmf-meta").write_text('{"global": {"core:datatype": "cf32_le"}}')
    np.savez("x.npz", iq=noise(8192))
    refused("recognize x.npz", "pass --rate 10e6, or save it in the file as fs")
    np.savez("x.npz", iq=noise(8192), fs=1e6)
    assert len(run("recognize x.npz --json").rows) == 2
