"""However a table is saved, it gives the same pulses, or a message with its file, row and cause."""

import gc
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope.io.files import open_recording
from jamscope_plugins.readers.tables import delimited, numbers, parquet, pulse_rows, scratch

PULSES = 40
PRI = np.resize([100.25, 120.5, 90.125], PULSES)
TOA = np.cumsum(PRI) - PRI
RF = 9400.5 + np.arange(PULSES)
PW = np.full(PULSES, 1.5)
TOA_NS_SINCE_1970 = (TOA * 1e3).astype(np.int64) + 1798 * 10**15
HEAD = "toa_us,rf_mhz,pw_us"


def text(head=HEAD, columns=(TOA, RF, PW), separator=",", cell=str):
    rows = [separator.join(map(cell, row)) for row in zip(*columns, strict=True)]
    return "\n".join([head, *rows]) + "\n"


def german(value):
    return f"{value:,.3f}".translate(str.maketrans(",.", ".,"))


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def open_lists(config):
    def open_lists(name, **options):
        return open_recording(name, jamscope.ReadOptions(**options), config.registry).lists

    return open_lists


@pytest.fixture
def read(open_lists):
    def read(content, name="x.csv", **options):
        save(name, content)
        return open_lists(name, **options)

    return read


@pytest.fixture
def read_parquet(open_lists):
    def read_parquet(table, **options):
        pq.write_table(pa.table(table), "x.parquet")
        return open_lists("x.parquet", **options)

    return read_parquet


def assert_clean(lists):
    """The last pulse is left out, because a table of arrival times does not give its PRI."""
    (only,) = lists
    expected = np.array([RF, PRI, PW])
    np.testing.assert_allclose(only.values[:3, :-1], expected[:, :-1], rtol=1e-9)


GERMAN = text("TOA (µs);RF (MHz);PW (µs)", separator=";", cell=german)
WITH_EMPTY_ROWS = text().replace("\n", "\r\n,,\r\n")
SAME = {
    "clean": text(),
    "intervals": text("PRI [us],RF_MHz,PW_us", (PRI, RF, PW)),
    "intervals since the last": text("pri_us,rf_mhz,pw_us", (["", *PRI[:-1]], RF, PW)),
    "other names and units": text(
        "PulseWidth (ns),Frequency (GHz),Time of Arrival [ms]", (PW * 1e3, RF / 1e3, TOA / 1e3)
    ),
    "nanoseconds since 1970": text("toa_ns,rf_hz,pw_s", (TOA_NS_SINCE_1970, RF * 1e6, PW / 1e6)),
    "tabs": text("toa_us\trf_mhz\tpw_us", separator="\t"),
    "a title, empty rows, BOM and CRLF": "\ufeffRun 7, morning\n,,\n\n" + WITH_EMPTY_ROWS,
    "German": "Messung;;\n" + GERMAN,
    "German on Windows": GERMAN.encode("cp1252"),
    "thousands": text(cell=lambda value: f'"{value:,}"'),
    "a row of units": text("TOA,RF,PW\nµs,[MHz],us"),
    "a row of units, and a logger's time": text("Time,TOA,RF,PW\ns,us,MHz,us", (RF, TOA, RF, PW)),
    "a closing total": text() + "Total,376800,60\nAverage:,9420,1.5\n",
    "a closing total under list": text(f"list,{HEAD}", (["a"] * PULSES, TOA, RF, PW))
    + "Total,80000,376800,60\n",
    "no angle": text(f"{HEAD},aoa_deg", (TOA, RF, PW, ["N/A"] * PULSES)),
    "spaces and other columns": text(
        "#, toa_us, rf_mhz, pw_us, AOA,", (TOA, TOA, RF, PW, PW), ", "
    ),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_pulses(read, content):
    assert_clean(read(content))


def test_columns_says_what_a_heading_is(read, run, refused):
    content = text("TOA,Träger,pw_us", (TOA * 1e3, RF / 1e3, PW))
    assert_clean(read(content, "X.TSV", columns={"toa": "toa_ns", "Träger": "rf_ghz"}))
    no_unit = ("X.TSV", "no unit for TOA", "--columns 'TOA=toa_us'")
    refused("recognize X.TSV --columns Träger=rf_ghz", *no_unit)
    refused("recognize X.TSV --columns TOA=toa", "toa_ns")
    refused("recognize X.TSV --columns When=toa_ns", "no column When")
    result = run("recognize X.TSV --columns TOA=toa_ns,Träger=rf_ghz --json")
    assert result.rows[0]["pri_modulation"] == "stagger"


def test_parquet_takes_integers_and_float32(read_parquet):
    columns = {"TOA_ns": TOA_NS_SINCE_1970, "RF (MHz)": RF.astype("f"), "pw_us": PW}
    lists = read_parquet(columns | {"list": [7] * PULSES})
    assert_clean(lists)
    assert lists[0].id == "7"


def test_a_parquet_timestamp_carries_its_own_unit(read_parquet):
    timestamps = TOA_NS_SINCE_1970.astype("datetime64[ns]")
    assert_clean(read_parquet({"toa_us": timestamps, "rf_mhz": RF, "pw_us": PW}))
    assert_clean(
        read_parquet({"t": timestamps, "rf_mhz": RF, "pw_us": PW}, columns={"T": "toa_us"})
    )


def test_a_loggers_timestamp_is_no_time_of_arrival(read_parquet):
    logged = np.arange(PULSES).astype("datetime64[ms]")
    assert_clean(read_parquet({"timestamp": logged, "toa_us": TOA, "rf_mhz": RF, "pw_us": PW}))
    with pytest.raises(jamscope.JamscopeError, match="no sign of pulses"):
        read_parquet({"timestamp": logged, "lat": PW, "lon": PW})


def test_late_times_in_float32_are_refused(read_parquet):
    with pytest.raises(jamscope.JamscopeError, match="float32"):
        read_parquet({"toa_us": (TOA + 1e8).astype("f"), "rf_mhz": RF, "pw_us": PW})


def test_text_is_not_parquet(read):
    with pytest.raises(jamscope.JamscopeError, match="Parquet"):
        read(text(), "x.parquet")


def test_a_corrupt_parquet_file_is_refused_by_name(read):
    pq.write_table(pa.table({"toa_us": TOA, "rf_mhz": RF, "pw_us": PW}), "x.parquet")
    whole = Path("x.parquet").read_bytes()
    bad_heading = whole.replace(b"rf_mhz", b"\xfff_mhz")
    bad_page = whole[:4] + bytes(16) + whole[20:]
    for content in (bad_heading, bad_page):
        with pytest.raises(jamscope.JamscopeError, match=r"x\.parquet cannot be read"):
            read(content, "x.parquet")


def test_a_missing_time_does_not_make_another_list_run_backwards(read_parquet, monkeypatch, caplog):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 7)
    toa_ns = TOA_NS_SINCE_1970.tolist()
    toa_ns[9] = None
    columns = {"toa_ns": toa_ns, "rf_mhz": RF, "pw_us": PW, "list": ["a", "b"] * 20}
    read_parquet(columns)
    assert "row 10: the cell under toa_ns is empty" in caplog.text  # its list is a short one
    assert "backwards" not in caplog.text


@pytest.mark.parametrize(
    "toa_ns",
    [TOA_NS_SINCE_1970, TOA_NS_SINCE_1970.astype(np.uint64), TOA * 1e3 + 1e14 + 0.1],
    ids=["int64", "uint64", "float64"],
)
def test_parquet_gives_exactly_what_csv_gives(read, read_parquet, toa_ns, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 7)
    columns = {
        "toa_ns": toa_ns,
        "rf_mhz": (RF + 0.1).astype(np.float32),
        "pw_us": PW.astype(str),
        "aoa_deg": np.resize([10.5, np.inf, np.nan], PULSES),
        "list": np.resize([3, 1, 2, 4], PULSES),
        "label": np.resize(["b", "a"], PULSES),
    }
    from_csv = read(text(",".join(columns), columns.values()))
    for found, expected in zip(read_parquet(columns), from_csv, strict=True):
        assert found.id == expected.id
        assert found.targets == expected.targets
        np.testing.assert_array_equal(found.values, expected.values)


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [
        ("toa_ns", None, "the cell under toa_ns is empty"),
        ("toa_ns", -(2**63), "time runs backwards"),
        ("rf_mhz", None, "the cell under rf_mhz is empty"),
        ("rf_mhz", np.inf, "the cell under rf_mhz is too large"),
        ("pw_us", "n/a", "under pw_us, 'n/a' is not a number"),
    ],
)
def test_a_bad_parquet_cell_gets_its_row(read_parquet, heading, cell, cause, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 7)
    arrays = {"toa_ns": TOA_NS_SINCE_1970, "rf_mhz": RF, "pw_us": PW.astype(str)}
    columns = {name: values.tolist() for name, values in arrays.items()}
    columns[heading][8] = cell
    with pytest.raises(jamscope.JamscopeError, match=f"row 9: {cause}"):
        read_parquet(columns)


@pytest.mark.parametrize("key", ["List", "type", "LABEL"])
def test_rows_gather_into_lists_even_when_interleaved(read, key, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_ROWS", 7)
    names = ["007", "7"] * PULSES
    doubled = [np.repeat(column, 2) for column in (TOA, RF, PW)]
    first, second = read(text(f"{key},{HEAD}", [names, *doubled]))
    assert (first.id, second.id) == ("007", "7")
    assert_clean([first])
    assert_clean([second])


def test_a_list_may_be_named_total(read):
    assert_clean(read(text(f"list,{HEAD}", (["Total"] * PULSES, TOA, RF, PW))))


def test_brackets_make_a_number_negative_and_no_other_number_is_lost_in_silence(read, caplog):
    angles = ["(10.5)", "N/A", "12.5 deg", *["3"] * (PULSES - 3)]
    (only,) = read(text(f"{HEAD},aoa_deg", (TOA, RF, PW, angles)))
    np.testing.assert_array_equal(only.values[3, :4], [-10.5, np.nan, np.nan, 3])
    (warning,) = caplog.messages
    assert "'12.5 deg'" in warning


def test_rf_and_width_may_be_absent_but_a_strange_heading_gets_a_note(read, caplog):
    (only,) = read(text("toa_us", (TOA,)))
    np.testing.assert_allclose(only.values[1, :-1], PRI[:-1])
    assert np.isnan(only.values[[0, 2]]).all()
    assert not caplog.messages
    read(text("toa_us,Träger,pw_us"))
    assert "no column for RF: if one of Träger holds it" in caplog.text


@pytest.mark.parametrize("offset_us", [0, -0.05])
def test_a_pulse_may_come_at_the_time_of_another_or_just_before(read, offset_us):
    columns = [(TOA, TOA[8] + offset_us), (RF, 3000), (PW, 1)]
    (only,) = read(text(columns=[np.insert(own, 9, added) for own, added in columns]))
    is_own = only.values[0] != 3000
    np.testing.assert_allclose(only.arrivals_us[is_own], TOA, atol=1e-5)


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_a_table_is_read_from_a_fifo(open_lists, format):
    save("x.csv", text())
    pq.write_table(pa.table({"toa_us": TOA, "rf_mhz": RF, "pw_us": PW}), "x.parquet")
    os.mkfifo("pipe")
    content = Path(f"x.{format}").read_bytes()
    threading.Thread(target=save, args=(Path("pipe").absolute(), content), daemon=True).start()
    assert_clean(open_lists("pipe", format=format))


@pytest.mark.slow
def test_a_table_is_read_from_standard_input():
    command = [sys.executable, "-m", "jamscope", "recognize", "-", "--format", "csv", "--json"]
    done = subprocess.run(command, input=text(), capture_output=True, text=True, check=True)
    assert '"pri_modulation": "stagger"' in done.stdout


def test_an_open_table_keeps_its_pulses_on_disk(open_lists, monkeypatch):
    monkeypatch.setattr(scratch, "SMALL_BYTES", 1000)
    list_count = 300
    names = np.tile(np.arange(list_count), PULSES)
    columns = [np.repeat(column, list_count) for column in (TOA, RF, PW)]
    save("x.csv", text(f"list,{HEAD}", [names, *columns]))
    open_lists("x.csv")  # which loads the readers
    tracemalloc.start()
    lists = open_lists("x.csv")
    gc.collect()
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(lists) == list_count
    assert_clean(lists[-1:])
    assert held_bytes < list_count * lists[0].values.nbytes / 2


def with_row_9(line):
    lines = text().splitlines()
    lines[8] = line
    return "\n".join(lines)


def with_semicolons(pri, rf):
    """A table with the same cells in every row."""
    return text("pri_us;rf_mhz;pw_us", ([pri] * PULSES, [rf] * PULSES, [2] * PULSES), ";")


TOA_9 = TOA[7]  # the headings are row 1
TWO_LABELS = ["x"] * 20 + ["y"] * 20
UMLAUT_LABELS = text(f"label,{HEAD}", (["Stör"] * PULSES, TOA, RF, PW))
BAD = {
    "no column for TOA": text("rf_mhz,pw_us", (RF, PW)),
    "row 3: time stands still": text(columns=(TOA // 1000, RF, PW)),
    "row 9: the cell under rf_mhz is empty": with_row_9(f"{TOA_9},,1.5"),
    "row 9: the cell under pw_us is empty": with_row_9(f"{TOA_9},9400"),
    "row 11: under rf_mhz, 'n/a' is not a number": "A title\n\n" + with_row_9(f"{TOA_9},n/a,1.5"),
    "row 9: time runs backwards": with_row_9("3,9400,1.5"),
    "row 9: pw_us must be above 0": with_row_9(f"{TOA_9},9400,0"),
    "row 9: it has 4 cells": with_row_9(f"{TOA_9},9400,1,5"),
    "row 2: the list x is too short": text(columns=(TOA[:31], RF[:31], PW[:31])),
    "decimal comma or a thousands mark": with_semicolons(pri="100", rf="9,400"),
    "decimal point or a thousands mark": with_semicolons(pri="1.250", rf="9.400"),
    "row 22: the list a changes its label": text(
        f"list,label,{HEAD}", (["a"] * PULSES, TWO_LABELS, TOA, RF, PW)
    ),
    "no unit for RF": text("RF,toa_us,Center Frequency (MHz),pw_us", (RF, TOA, RF, PW)),
    "has lost digits": text(columns=([f"{4e7 + toa:.5E}" for toa in TOA], RF, PW)),
    "longer than their intervals": text("toa_us,rf_mhz,pw_ms"),
    "could be rf": text(f"RF (GHz),{HEAD}", (RF, TOA, RF, PW)),
    "its label is not UTF-8": UMLAUT_LABELS.encode("cp1252"),
    "not UTF-8": text().encode("utf-16"),
    "limit for a row": "x" * 100_000,
    "no pulses": HEAD,
    "is empty": "\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_gets_its_cause(refused, cause):
    save("x.csv", BAD[cause])
    refused("recognize x.csv", "x.csv", cause)


def test_a_table_past_the_limit_is_refused(read, read_parquet, monkeypatch):
    monkeypatch.setattr(pulse_rows, "MAX_PULSES", 39)
    with pytest.raises(jamscope.JamscopeError, match="over 39 pulses"):
        read(text())
    with pytest.raises(jamscope.JamscopeError, match="over 39 pulses"):
        read_parquet({"toa_us": TOA, "rf_mhz": RF, "pw_us": PW})


@given(
    hundredths=st.integers(-(10**12), 10**12),
    grouping=st.sampled_from(["", " ", "'", "the other mark"]),
    mark=st.sampled_from(".,"),
)
def test_a_number_reads_back_in_any_convention(hundredths, grouping, mark):
    if grouping == "the other mark":
        grouping = "," if mark == "." else "."
    number = hundredths / 100
    cell = f"{number:,.2f}".translate(str.maketrans({",": grouping, ".": mark}))
    (parsed,) = numbers.parse([cell], numbers.decimal_mark([cell]))
    assert parsed == number
