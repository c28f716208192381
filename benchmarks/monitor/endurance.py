"""Kills at random moments, and a week of events."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import jamscope
from benchmarks.markdown import Row
from benchmarks.monitor import signals
from benchmarks.monitor.browser import browser_page
from benchmarks.monitor.radio import Session
from benchmarks.monitor.signals import WINDOW

KILLS, KILL_RATE, LONGEST_LIFE_S = 50, 1e6, 2.0
AT_START_SHARE = 0.2  # of the kills come before the first status, while the store is being opened
# A window lasts a second at this rate, and every sixth holds a signal: 100,800 in a week.
WEEK_RATE, HOUR_WINDOWS, WEEK_HOURS, EVENT_EVERY = float(WINDOW), 3600, 168, 6
WEEK_START, DAY = "2026-03-01T00:00Z", ("--from", "2026-03-01", "--to", "2026-03-02")
TIMINGS = 5


def kills(folder: Path, seed: int, scale: float) -> list[Row]:
    """One store, and a signal that comes and goes twice a second."""
    rng = np.random.default_rng(seed)
    quarter = round(KILL_RATE / 4)
    cycle = [signals.quiet(quarter, rng), signals.received(signals.chirp(quarter), rng)]
    announced: set[int] = set()
    count = round(KILLS * scale)
    whole = 0
    for number in range(count):
        with Session(folder, cycle[0], KILL_RATE) as session:
            if number == 0 or rng.random() > AT_START_SHARE:
                session.wait_for("status")
            sender = threading.Thread(target=_send_until_killed, args=(session, cycle * 10))
            sender.start()
            time.sleep(rng.uniform(0, LONGEST_LIFE_S))
        sender.join()
        announced |= {line["id"] for line in session.of_kind("begin")}
        with jamscope.Store(folder) as store:
            is_sound = store.query("PRAGMA integrity_check").fetchone()[0] == "ok"
            whole += is_sound and announced <= {stored.id for stored in store.events()}
    return [
        (
            "the store opens, with every announced event",
            f"{whole} of {count} times; {len(announced)} events",
        )
    ]


def week(folder: Path, seed: int, scale: float) -> list[Row]:
    """Sent as fast as it is taken. The clips' budget is small, so that old ones have to go."""
    rng = np.random.default_rng(seed)
    hour = _busy_hour(rng)
    flags = ["--start", WEEK_START, "--clip-budget", "20MB", "--serve", 0]
    with Session(folder, hour, WEEK_RATE, *flags) as session:
        session.wait_for("status", state="waiting")
        hours = max(round(WEEK_HOURS * scale), 2)
        sender = threading.Thread(target=session.send, args=([hour] * hours, False))
        sender.start()
        memory_mb = []
        for number in range(1, hours + 1):
            while _reached_s(session) < number * HOUR_WINDOWS - 2 * EVENT_EVERY:
                time.sleep(0.2)
            memory_mb.append(_resident_mb(session.process.pid))
        sender.join()
        with browser_page() as page:
            page_s = _median_s(lambda: page.goto(session.url))
        report = [sys.executable, "-m", "jamscope", "report", folder, *DAY]
        outputs = {"--report": folder / "day.html", "--events": folder / "day.csv"}
        run = partial(subprocess.run, capture_output=True, check=True)
        report_s, csv_s = (_median_s(partial(run, [*report, *flag])) for flag in outputs.items())
        session.finish()
    growth = max(memory_mb) / memory_mb[0] - 1
    return [
        ("events", f"{len(session.of_kind('end')):,}"),
        (
            "memory after the first hour; the most",
            f"{memory_mb[0]} MB; {max(memory_mb)} MB ({growth:+.1%})",
        ),
        ("the store", f"{(folder / 'store.sqlite').stat().st_size / 1e6:.0f} MB"),
        ("the page, in a browser", f"{page_s:.2f} s"),
        ("a day's `report`, whole command: as a page; as CSV", f"{report_s:.2f} s; {csv_s:.2f} s"),
    ]


def _busy_hour(rng: np.random.Generator) -> np.ndarray:
    signal = np.zeros((HOUR_WINDOWS, WINDOW), complex)
    for window in signal[1::EVENT_EVERY]:
        level_db = rng.uniform(12, 22)
        if rng.random() < 0.5:
            window += signals.carrier(WINDOW, rng.uniform(-0.4, 0.4), level_db)
        else:
            window += signals.chirp(WINDOW, int(rng.integers(60, 600)), 0.5, level_db)
    return signals.received(signal.ravel(), rng)


def _reached_s(session: Session) -> float:
    if session.process.poll() is not None:
        raise RuntimeError(f"the monitor has stopped: {session.notes}")
    return max((line.get("start_s", 0) for line in session.lines[-5:]), default=0)


def _send_until_killed(session: Session, parts: list[np.ndarray]) -> None:
    with suppress(BrokenPipeError):
        session.send(parts)


def _resident_mb(process_id: int) -> int:
    status = Path(f"/proc/{process_id}/status").read_text()
    return round(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1000)


def _median_s(action: Callable[[], object]) -> float:
    times = []
    for _ in range(TIMINGS):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return float(np.median(times))
