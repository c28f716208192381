"""A monitor's store of each version still opens, whole, and a monitor goes on with it.

store_1 watched a chirp, a carrier, the chirp again and a slower one, which a crash left open. The
carrier is marked as normal, and its baseline holds another. store_1.jsonl is its `report --json`.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from benchmarks.monitor.signals import WINDOW, carrier, chirp, received

HERE = Path(__file__).parent


@pytest.fixture(params=["store_1"])
def store(request):
    shutil.copytree(HERE / request.param, request.param)
    return request.param


@pytest.fixture
def stored_rows(store):
    return [json.loads(line) for line in (HERE / f"{store}.jsonl").read_text().splitlines()]


def test_its_events_its_watch_and_its_clip_are_all_there(store, stored_rows, run):
    rows = run(f"report {store} --json --report r.html").rows
    for row, stored in zip(rows, stored_rows, strict=True):
        assert stored.items() <= row.items()
    page = Path("r.html").read_text("utf-8")
    assert "<h2>Roof</h2>" in page and "2.458 s, or 100% of the time" in page
    assert page.count('aria-label="Level"') == 4 and 'aria-label="Spectrogram"' in page


@pytest.mark.slow
def test_a_monitor_goes_on_with_its_visitors_its_marks_and_its_baseline(store, run):
    signal = carrier(40 * WINDOW, -0.35) + carrier(40 * WINDOW, 0.4)
    signal[30 * WINDOW :] = chirp(10 * WINDOW)
    received(signal, np.random.default_rng(1)).tofile("later.ci8")
    run(f"monitor later.ci8 --rate 100k --centre 1575.42M --start 2026-03-02T10:00Z --out {store}")
    rows = run(f"report {store} --json").rows
    later = [(row["id"], row["same_as"], row["ending"]) for row in rows[3:]]
    assert later == [(4, 4, "crash"), (5, 1, "stream")]
