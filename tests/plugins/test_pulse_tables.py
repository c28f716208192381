"""However a table is saved, it gives the same pulses, or a message with the file, the row and the cause."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import jamscope
from jamscope.data.files import open_recording
from jamscope_plugins.readers.tables import numbers, pulse_rows

PRI = np.resize([100.25, 120.5, 90.125], 40)
TOA, RF, PW = np.cumsum(PRI) - PRI, 9400.5 + np.arange(40), np.full(40, 1.5)
HEAD = "toa_us,rf_mhz,pw_us"


def text(head=HEAD, columns=(TOA, RF, PW), separator=",", cell=str):
    return "\n".join([head, *(separator.join(map(cell, row)) for row in zip(*columns, strict=True))]) + "\n"


def german(value):
    return f"{value:,.3f}".translate(str.maketrans(",.", ".,"))


@pytest.fixture
def read(config):
    def read(content=None, name="x.csv", **options):
        if content is not None:
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return open_recording(name, jamscope.ReadOptions(**options), config.registry).lists

    return read


def assert_clean(lists):
    (only,) = lists
    np.testing.assert_allclose(only.values[:3, :-1], np.array([RF, PRI, PW])[:, :-1], rtol=1e-9)


SAME = {
    "clean": text(),
    "intervals": text("PRI [us],RF_MHz,PW_us", (PRI, RF, PW)),
    "intervals since the last": text("pri_us,rf_mhz,pw_us", (["", *PRI[:-1]], RF, PW)),
    "other names and units": text(
        "PulseWidth (ns),Frequency (GHz),Time of Arrival [ms]", (PW * 1e3, RF / 1e3, TOA / 1e3)
    ),
    "nanoseconds since 1970": text(
        "toa_ns,rf_hz,pw_s", ([int(t * 1e3) + 1798 * 10**15 for t in TOA], RF * 1e6, PW / 1e6)
    ),
    "tabs": text("toa_us\trf_mhz\tpw_us", separator="\t"),
    "a title, empty rows, BOM and CRLF": "\ufeffRun 7, morning\n,,\n\n" + text().replace("\n", "\r\n,,\r\n"),
    "German": "Messung;;\n" + text("TOA (µs);RF (MHz);PW (µs)", separator=";", cell=german),
    "German on Windows": text("TOA (µs);RF (MHz);PW (µs)", separator=";", cell=german).encode("cp1252"),
    "thousands": text(cell=lambda value: f'"{value:,}"'),
    "a row of units": text("TOA,RF,PW\nµs,[MHz],us"),
    "no angle": text(f"{HEAD},aoa_deg", (TOA, RF, PW, ["N/A"] * 40)),
    "spaces and other columns": text("#, toa_us, rf_mhz, pw_us, AOA,", (TOA, TOA, RF, PW, PW), ", "),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_the_same_pulses(read, content):
    assert_clean(read(content))


def test_columns_says_what_a_heading_is(read, run, refused):
    content = text("TOA,Träger,pw_us", (TOA * 1e3, RF / 1e3, PW))
    assert_clean(read(content, "X.TSV", columns={"toa": "toa_ns", "Träger": "rf_ghz"}))
    refused("recognize X.TSV --columns Träger=rf_ghz", "X.TSV", "no unit for TOA", "--columns 'TOA=toa_us'")
    refused("recognize X.TSV --columns TOA=toa", "toa_ns")
    refused("recognize X.TSV --columns When=toa_ns", "no column When")
    assert run("recognize X.TSV --columns TOA=toa_ns,Träger=rf_ghz --json").rows[0]["pri_modulation"] == "stagger"


def test_parquet(read):
    late = (TOA * 1e3).astype(np.int64) + 1798 * 10**15
    pq.write_table(pa.table({"TOA_ns": late, "RF (MHz)": RF.astype("f"), "pw_us": PW, "list": [7] * 40}), "x.parquet")
    assert_clean(lists := read(name="x.parquet"))
    assert lists[0].id == "7"
    pq.write_table(pa.table({"toa_us": late.astype("datetime64[ns]"), "rf_mhz": RF, "pw_us": PW}), "x.parquet")
    assert_clean(read(name="x.parquet"))
    pq.write_table(pa.table({"toa_us": (TOA + 1e8).astype("f"), "rf_mhz": RF, "pw_us": PW}), "x.parquet")
    with pytest.raises(jamscope.JamscopeError, match="float32"):
        read(name="x.parquet")
    with pytest.raises(jamscope.JamscopeError, match="Parquet"):
        read(text(), "x.parquet")


@pytest.mark.parametrize("key", ["List", "type", "LABEL"])
def test_rows_gather_into_lists_even_when_interleaved(read, key, monkeypatch):
    monkeypatch.setattr(pulse_rows, "CHUNK", 7)
    first, second = read(text(f"{key},{HEAD}", (["007", "7"] * 40, *(np.repeat(each, 2) for each in (TOA, RF, PW)))))
    assert (first.id, second.id) == ("007", "7")
    assert_clean([first])
    assert_clean([second])


def changed(row, line):
    lines = text().splitlines()
    return "\n".join([*lines[: row - 1], line, *lines[row:]])


BAD = {
    "no column for PW": text("toa_us,rf_mhz", (TOA, RF)),
    "row 9: the cell under rf_mhz is empty": changed(9, f"{TOA[7]},,1.5"),
    "row 9: the cell under pw_us is empty": changed(9, f"{TOA[7]},9400"),
    "row 11: under rf_mhz, 'n/a' is not a number": "A title\n\n" + changed(9, f"{TOA[7]},n/a,1.5"),
    "row 9: time runs backwards": changed(9, "3,9400,1.5"),
    "row 9: pw_us must be above 0": changed(9, f"{TOA[7]},9400,0"),
    "row 9: it has 4 cells": changed(9, f"{TOA[7]},9400,1,5"),
    "row 2: the list x is too short": text(columns=(TOA[:31], RF[:31], PW[:31])),
    "decimal comma or a thousands mark": text("pri_us;rf_mhz;pw_us", ([100] * 40, ["9,400"] * 40, [2] * 40), ";"),
    "row 22: the list a changes its label": text(f"list,label,{HEAD}", ("a" * 40, "x" * 20 + "y" * 20, TOA, RF, PW)),
    "decimal point or a thousands mark": text("pri_us;rf_mhz;pw_us", (["1.250"] * 40, ["9.400"] * 40, [2] * 40), ";"),
    "no unit for RF": text("RF,toa_us,Center Frequency (MHz),pw_us", (RF, TOA, RF, PW)),
    "has lost digits": text(columns=([f"{4e7 + each:.5E}" for each in TOA], RF, PW)),
    "longer than their intervals": text("toa_us,rf_mhz,pw_ms"),
    "could be rf": text(f"RF (GHz),{HEAD}", (RF, TOA, RF, PW)),
    "its label is not UTF-8": text(f"label,{HEAD}", (["Stör"] * 40, TOA, RF, PW)).encode("cp1252"),
    "not UTF-8": text().encode("utf-16"),
    "limit for a row": "x" * 100_000,
    "no pulses": HEAD,
    "is empty": "\n",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_table_gets_its_cause(refused, cause):
    Path("x.csv").write_bytes(BAD[cause] if isinstance(BAD[cause], bytes) else BAD[cause].encode())
    refused("recognize x.csv", "x.csv", cause)


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(pulse_rows, "MOST_PULSES", 39)
    with pytest.raises(jamscope.JamscopeError, match="over 39 pulses"):
        read(text())


@given(st.integers(-(10**12), 10**12), st.sampled_from(["", " ", "'", None]), st.sampled_from(".,"))
def test_a_number_reads_back_in_any_convention(hundredths, group, mark):
    group = {".": ",", ",": "."}[mark] if group is None else group
    cell = f"{hundredths / 100:,.2f}".translate(str.maketrans({",": group, ".": mark}))
    assert numbers.parse([cell], numbers.decimal_mark([cell]))[0] == hundredths / 100
