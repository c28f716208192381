"""Whatever is written is whole or absent, and replaces nothing that jamscope did not make."""

import contextlib
import csv
import json
import os
import resource
import threading
from pathlib import Path

import numpy as np
import pytest

import jamscope
from jamscope_plugins.readers.extent import Extent

WINDOW = 4096
MINE = b"the only copy of a recording"


def snapshot(folder="."):
    """Every file and link, hidden ones too."""
    paths = [path for path in Path(folder).rglob("*") if path.is_file() or path.is_symlink()]
    return {path: path.readlink() if path.is_symlink() else path.read_bytes() for path in paths}


def table(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@contextlib.contextmanager
def disk_full_at(size):
    """The system itself refuses to let any file grow past this size."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


@pytest.fixture
def bursts(noise):
    """x.cf32, with four visits of a tone, 0.33 s apart. Returns the flags that read it."""
    is_on = np.repeat([0, 1] * 4, 4 * WINDOW)
    tone = 4 * np.exp(2j * np.pi * 0.2 * np.arange(len(is_on)))
    (noise(len(is_on)) + tone * is_on).astype(np.complex64).tofile("x.cf32")
    return "--rate 50k --model gnss"


@pytest.fixture
def stream(run, bursts):
    """Runs recognize on the same samples, as they come through a pipe."""
    os.mkfifo("radio")
    samples = Path("x.cf32").read_bytes()

    def send():
        with contextlib.suppress(BrokenPipeError), Path("radio").open("wb") as pipe:
            pipe.write(samples)

    def stream(flags):
        threading.Thread(target=send, daemon=True).start()
        return run(f"recognize radio --format cf32 {bursts} {flags}")

    return stream


@pytest.mark.parametrize("name", ["demo.sigmf-data", "demo.sigmf-meta", "report.html"])
@pytest.mark.parametrize("form", ["file", "link", "dangling link"])
def test_the_demo_spares_a_file_or_a_link_of_the_same_name(refused, tiny, name, form):
    Path("d").mkdir()
    Path("original").write_bytes(MINE)
    if form == "file":
        Path("d", name).write_bytes(MINE)
    else:
        Path("d", name).symlink_to(Path("original" if form == "link" else "gone").resolve())
    before = snapshot()
    refused(f"demo --out d --model {tiny}", name, "not replaced")
    assert snapshot() == before


@pytest.mark.slow
def test_the_demo_replaces_an_earlier_demo_until_someone_changes_it(run, refused, write, tiny):
    assert run(f"demo --model {tiny}").status == 0
    first = Path("demo/demo.sigmf-data").read_bytes()
    write("engine.toml", "[engine]\nseed = 1")
    assert run(f"demo --model {tiny}").status == 0
    assert Path("demo/demo.sigmf-data").read_bytes() != first
    Path("demo/demo.sigmf-data").write_bytes(MINE)
    refused(f"demo --model {tiny}", "may be a recording of yours")
    assert Path("demo/demo.sigmf-data").read_bytes() == MINE


def test_the_demo_spares_a_pulse_table_of_the_same_name(run, refused):
    run("simulate pulses --out d --count 1")
    Path("d/pulses.csv").rename("d/demo.csv")
    before = snapshot()
    refused("demo --out d --model pulses", "demo.csv", "not replaced")
    assert snapshot() == before


@pytest.mark.parametrize(
    "line",
    [
        "recognize x.cf32 --rate 1M --events out.csv",
        "recognize x.cf32 --rate 1M --report out.html",
        "evaluate --model gnss --count 1 --report out.html",
        "discover x.cf32 --rate 1M --report out.html",
        "bench deciders --model gnss --count 1 --scores out.csv",
        "bench deciders --model gnss --count 1 --report out.html",
        "plugins preview tone --out out.png",
    ],
)
@pytest.mark.parametrize("form", ["file", "link"])
def test_no_output_replaces_a_file_of_the_users_or_follows_a_link(refused, bursts, line, form):
    out = Path(line.split()[-1])
    if form == "file":
        out.write_bytes(MINE)
    else:
        out.symlink_to("elsewhere")
    before = snapshot()
    refused(line, out.name, "not replaced")
    assert snapshot() == before


def test_init_keeps_the_settings_that_it_replaces_and_follows_no_link(run, refused, write):
    for seed in (1, 2):
        write("engine.toml", f"[engine]\nseed = {seed}")
        assert run("init --force").status == 0
    assert [Path(f"engine.toml.{seed}").read_text()[-1] for seed in (1, 2)] == ["1", "2"]
    Path("engine.toml").unlink()
    Path("engine.toml").symlink_to("engine.toml.1")
    refused("init --force", "link")


def test_a_replaced_table_stays_private(run, bursts):
    run(f"recognize x.cf32 {bursts} --events e.csv")
    Path("e.csv").chmod(0o600)
    assert run(f"recognize x.cf32 {bursts} --events e.csv").status == 0
    assert Path("e.csv").stat().st_mode & 0o777 == 0o600


def test_a_restarted_stream_adds_to_its_log(stream):
    stream("--events log.csv")
    first = table("log.csv")
    Path("log.csv").write_bytes(Path("log.csv").read_bytes().rstrip())  # as an editor saves it
    stream("--events log.csv")
    assert [row["label"] for row in first] == ["tone"] * 4
    rows = table("log.csv")
    assert rows[: len(first)] == first
    own_to_a_run = dict.fromkeys(["id", "start_utc", "same_as"])
    assert [row | own_to_a_run for row in rows] == [row | own_to_a_run for row in first] * 2
    assert [int(row["id"]) for row in rows] == list(range(1, len(rows) + 1))


def test_only_force_lets_a_file_replace_a_streams_log(run, refused, stream, bursts):
    stream("--events log.csv")
    refused(f"recognize x.cf32 {bursts} --events log.csv", "log of a stream", "--force")
    assert {row["file"] for row in table("log.csv")} == {"radio"}
    run(f"recognize x.cf32 {bursts} --events log.csv --force")
    assert {row["file"] for row in table("log.csv")} == {"x.cf32"}


def test_ctrl_c_in_a_file_leaves_the_whole_outputs_of_the_last_run(run, bursts, monkeypatch):
    line = f"recognize x.cf32 {bursts} --json --events e.csv --report r.html"
    run(line)
    before = snapshot()

    def interrupting(verdict):
        if verdict.start == 10 * WINDOW:
            raise KeyboardInterrupt
        return {}

    monkeypatch.setattr(jamscope.Verdict, "as_dict", interrupting)
    assert run(line).status == 130
    assert snapshot() == before


def test_a_report_that_does_not_fit_is_named_and_costs_no_other_output(run, bursts):
    run(f"recognize x.cf32 {bursts} --report first.html")  # Matplotlib may write its caches
    with disk_full_at(20_000):
        result = run(f"recognize x.cf32 {bursts} --events e.csv --report r.html --annotate out")
    assert (result.status, "error: r.html: " in result.err) == (2, True)
    assert (len(table("e.csv")), Path("out/x.sigmf-meta").read_text().count("tone")) == (4, 4)
    assert not Path("r.html").exists()


def test_a_full_disk_leaves_a_streams_log_with_whole_rows(stream):
    stream("--events log.csv")
    before = Path("log.csv").read_bytes()
    with disk_full_at(len(before) + 20):
        result = stream("--events log.csv")
    assert (result.status, "log.csv" in result.err) == (2, True)
    assert Path("log.csv").read_bytes() == before


@pytest.mark.parametrize("written_by", ["this release", "0.2"])
def test_corrections_by_hand_outlast_annotating_again(run, bursts, written_by):
    meta = Path("out/x.sigmf-meta")
    run(f"recognize x.cf32 {bursts} --annotate out")
    metadata = json.loads(meta.read_text())
    relabelled, commented, *_ = metadata["annotations"]
    relabelled["core:label"] = "beacon"
    commented["core:comment"] = "a lorry went by"
    metadata["annotations"].insert(0, {"core:sample_start": 0, "core:label": "clear"})
    metadata["global"] |= {"core:author": "the night shift", "core:version": "1.2.5"}
    if written_by == "0.2":
        for annotation in metadata["annotations"]:
            annotation.pop("core:uuid", None)
    meta.write_text(json.dumps(metadata))
    assert run(f"recognize x.cf32 {bursts} --annotate out --force").status == 0
    assert json.loads(meta.read_text()) == metadata


def test_a_corrected_label_is_the_users_own_and_untouched_predictions_are_replaced(
    run, write, bursts
):
    meta = Path("out/x.sigmf-meta")
    run(f"recognize x.cf32 {bursts} --annotate out")
    meta.write_text(meta.read_text().replace('"tone"', '"beacon"', 1))
    scored = run("evaluate --model gnss --data out").out
    assert "beacon" in scored
    assert "tone" not in scored
    write("engine.toml", "[pipelines.gnss]\ntrackers = []")
    run(f"recognize x.cf32 {bursts} --annotate out --force")
    annotations = json.loads(meta.read_text())["annotations"]
    assert [annotation["core:label"] for annotation in annotations] == ["beacon"]


def test_annotating_again_takes_the_recordings_own_checksum(run, bursts):
    Path("x.cf32").rename("x.sigmf-data")
    for checksum in ("a" * 128, "b" * 128):
        fields = {"core:datatype": "cf32_le", "core:version": "1.2.0", "core:sha512": checksum}
        Path("x.sigmf-meta").write_text(json.dumps({"global": fields}))
        assert run(f"recognize x.sigmf-meta {bursts} --annotate out --force").status == 0
        assert checksum in Path("out/x.sigmf-meta").read_text()


def test_annotations_that_an_edit_has_broken_are_not_replaced(run, refused, bursts):
    run(f"recognize x.cf32 {bursts} --annotate out")
    meta = Path("out/x.sigmf-meta")
    meta.write_text(meta.read_text().replace('"tone"', "beacon"))
    before = snapshot()
    refused(f"recognize x.cf32 {bursts} --annotate out --force", "your corrections")
    assert snapshot() == before


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["truncated", "deleted", "zeroed"])
def test_a_file_that_goes_during_the_run_costs_only_its_pictures(run, bursts, monkeypatch, damage):
    samples = Path("x.cf32").read_bytes()
    Path("y.cf32").write_bytes(samples)
    as_dict = jamscope.Verdict.as_dict

    def damaging(verdict):
        if verdict.file == "x.cf32" and verdict.start == 31 * WINDOW:
            Path("x.cf32").write_bytes(bytes(len(samples) if damage == "zeroed" else 800))
            if damage == "deleted":
                Path("x.cf32").unlink()
        return as_dict(verdict)

    monkeypatch.setattr(jamscope.Verdict, "as_dict", damaging)
    run(f"recognize x.cf32 y.cf32 {bursts} --json --report r.html")
    _, lost, whole = Path("r.html").read_text("utf-8").split("<section ")
    assert [section.count(": tone</h3>") for section in (lost, whole)] == [4, 4]
    assert "could not be read again" in lost
    assert whole.count('aria-label="Spectrogram"') == 4


def test_a_model_saved_in_the_working_directory_is_in_it(run, tiny, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir("empty")
    assert run(f"enroll sweep --model {tiny} --out .").status == 0
    assert Path().samefile(tmp_path / "empty")
    assert "sweep" in jamscope.load(".").labels


def test_a_model_is_not_replaced_through_a_link(refused, tiny):
    Path("current").symlink_to(tiny)
    before = snapshot(tiny)
    refused(f"enroll sweep --model {tiny} --out current --force", "link")
    assert snapshot(tiny) == before


@pytest.mark.slow
def test_ctrl_c_in_discover_leaves_no_half_group_and_the_rerun_works(run, monkeypatch):
    run("simulate radar --types comb --count 8 --out d")
    read = Extent.read

    def interrupting(*arguments):
        if len(list(Path().glob("g/**/group_1/*.sigmf-meta"))) == 2:
            raise KeyboardInterrupt
        return read(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Extent, "read", interrupting)
        assert run("discover d --model radar --out g").status == 130
    assert list(Path("g").rglob("*.sigmf-*")) == []
    assert run("discover d --model radar --out g").status == 0
    assert len(list(Path("g/group_1").glob("*.sigmf-meta"))) >= 6


def test_a_full_disk_leaves_the_old_table_of_events_and_still_prints_the_new(run, bursts):
    run(f"recognize x.cf32 {bursts} --events e.csv")
    before = snapshot()
    with disk_full_at(len(before[Path("e.csv")]) + 20):  # the second file's rows do not fit
        result = run(f"recognize x.cf32 x.cf32 {bursts} --events e.csv")
    assert (result.status, result.out.count("tone")) == (2, 8)
    assert "error: e.csv: File too large" in result.err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("pipeline", "named"), [("gnss", "d/tone/tone_00000.sigmf-data"), ("pulses", "d/pulses.csv")]
)
def test_a_full_disk_leaves_nothing_of_a_simulation_and_the_rerun_works(run, pipeline, named):
    line = f"simulate {pipeline} --out d --count 2"
    with disk_full_at(20_000):
        result = run(line)
    assert (result.status, f"error: {named}: " in result.err) == (2, True)
    assert list(Path().iterdir()) == []
    assert run(line).status == 0


@pytest.mark.parametrize("output", ["--events {}/e.csv", "--report {}/r.html", "--annotate {}/a"])
def test_a_folder_that_cannot_be_written_is_refused_before_the_scan(run, bursts, output):
    Path("locked").mkdir(mode=0o500)
    folder = "/proc" if os.geteuid() == 0 else "locked"  # permissions do not bind root
    result = run(f"recognize x.cf32 {bursts} --json {output.format(folder)}")
    assert (result.status, result.rows) == (2, [])
    assert f"error: {output.format(folder).split()[-1]}: " in result.err
