"""Whether the monitor keeps up with a radio, and what it finds while it does."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import jamscope
from benchmarks.markdown import Row
from benchmarks.monitor import signals
from benchmarks.monitor.browser import browser_page
from benchmarks.monitor.radio import BLOCK_BYTES, Session
from benchmarks.real_receivers import cases, scoring

LOAD_RATE, LOAD_S = 20e6, 60
SCENE_RATE, SCENE_S, SCENE_RUNS = 10e6, 2.0, 3
SAME_TIME_S = 0.15  # a faint signal's edge is found in few windows, and a skip may follow each


def load(folder: Path, seed: int, scale: float) -> list[Row]:
    """A chirp throughout, while a browser has the page open."""
    second = signals.received(signals.chirp(round(LOAD_RATE)), np.random.default_rng(seed))
    seconds = round(LOAD_S * scale)
    with Session(folder, second, LOAD_RATE, "--serve", 0) as session, browser_page() as page:
        session.wait_for("status", state="waiting")
        page.goto(session.url)
        session.send([second] * seconds)
        session.finish()
    ends = session.of_kind("end")
    last = session.of_kind("status")[-1]
    waits = f"{len(session.waits_s)} of {seconds * second.nbytes // BLOCK_BYTES:,}"
    waited_ms = 1e3 * sum(session.waits_s)
    lengths = ", ".join(f"{end['duration_s']:.2f} s" for end in ends)
    return [
        ("events; their lengths", f"{len(ends)}; {lengths} of {seconds} s"),
        ("samples counted", f"{last['samples']:,} of {session.sent:,}"),
        ("writes that found the pipe full; all their waiting", f"{waits}; {waited_ms:.0f} ms"),
        ("examined", f"{last['examined_s'] / last['watched_s']:.1%}"),
    ]


def incidents(folder: Path, seed: int, scale: float) -> list[Row]:
    """Each scene goes to `recognize` as a recording, and to the monitor at a radio's pace."""
    model = jamscope.load("gnss")
    rows, delays_s, shares = [], [], []
    runs = max(round(SCENE_RUNS * scale), 1)
    for index, (name, scene) in enumerate(cases.SCENES.items()):
        same = 0
        for number in range(runs):
            incident = scene(np.random.default_rng([seed, index, number]), SCENE_RATE, SCENE_S)
            from_file = list(scoring.Run.of(model, incident).summary.events)
            session = _monitored(incident, folder / f"{index}-{number}")
            is_same = _are_same(session.of_kind("end"), from_file, incident.rate)
            same += is_same
            if not is_same:
                _show(name, session.of_kind("end"), from_file, incident.rate)
            delays_s += _delays_s(session, incident.events)
            last = session.of_kind("status")[-1]
            shares.append(last["examined_s"] / last["watched_s"])
        rows.append((name, f"{same} of {runs}"))
    delays = f"{np.median(delays_s):.2f} s; {max(delays_s):.2f} s, of {len(delays_s)}"
    rows.append(("from a jammer's start to `begin`: median; longest", delays))
    return [*rows, ("examined, on average", f"{np.mean(shares):.0%}")]


def _monitored(incident: Any, folder: Path) -> Session:
    flags = ["--baseline", incident.baseline.write(folder / "quiet")] if incident.baseline else []
    with Session(folder / "site", incident.values, incident.rate, *flags) as session:
        session.wait_for("status", state="waiting")
        session.send([incident.values])
        time.sleep(0.5)  # what has ended is examined without hurry, which would flatter it
        session.finish()
    return session


def _are_same(ends: list[dict[str, Any]], events: Sequence[jamscope.Event], rate: float) -> bool:
    """One for each and no more: with its label, meeting its band, and at its times."""
    left = list(ends)
    for event in events:
        fits = [
            end
            for end in left
            if end["label"] == event.label
            and _meets(end, event)
            and abs(end["start_s"] - event.start / rate) < SAME_TIME_S
            and abs(end["start_s"] + end["duration_s"] - event.end / rate) < SAME_TIME_S
        ]
        if not fits:
            return False
        left.remove(fits[0])
    return not left


def _delays_s(session: Session, truths: Sequence[jamscope.Event]) -> list[float]:
    """To the first `begin` of an event that ends in the jammer's band, and with it."""
    seen = {begin["id"]: begin["seen"] for begin in session.of_kind("begin")}
    delays_s = []
    for truth in truths:
        if truth.peak is not None:  # a car fades in from under the noise
            continue
        times = [
            seen[end["id"]]
            for end in session.of_kind("end")
            if _meets(end, truth) and abs(end["start_s"] - truth.start / session.rate) < SAME_TIME_S
        ]
        if times:
            delays_s.append(min(times) - session.time_of(truth.start))
    return delays_s


def _meets(line: dict[str, Any], event: jamscope.Event) -> bool:
    return line["low_hz"] <= event.high_hz and event.low_hz <= line["high_hz"]


def _show(name: str, ends: list[dict[str, Any]], events: Sequence[Any], rate: float) -> None:
    live = [(end["label"], end["start_s"], end["duration_s"], end["ending"]) for end in ends]
    stored = [(event.label, event.start / rate, event.length / rate) for event in events]
    print(f"{name}: live {live}; from the file {stored}", file=sys.stderr)
