"""What a monitor stores, over restarts: events, clips, and what is normal."""

import csv
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from pathlib import Path

import attrs
import numpy as np
import pytest
import sigmf
from benchmarks.monitor.signals import WINDOW, carrier, chirp

import jamscope
from jamscope.engine.normal import NormalSignals
from jamscope.io.live.clock import CONFIRMING_S, StreamClock
from jamscope.plugin import Carrier, IQRecording
from jamscope.site.clips import ClipFolder
from jamscope.site.records import Excerpt, Period, Run, StoredEvent, Watch
from jamscope.site.writer import StoreWriter
from jamscope.workflows.monitor.ledger import Ledger
from jamscope_plugins.generators.fm_video import FMVideo
from jamscope_plugins.scenarios.incidents.roadside import DONGLE
from jamscope_plugins.scenarios.incidents.scenes import one_jammer

RATE = 1e6
TEN = datetime(2026, 3, 1, 10, tzinfo=UTC)
RUN = Run(source="-", rate=RATE, centre=1e9, datatype="ci8", model="gnss", version="1")
SPUR, OTHER_CHIRP = partial(carrier, share=-0.35), partial(chirp, period=330)
MARKUP = '=1+1<script>alert("x")</script>\x1b[31m'


def put(store, run, hours, label="tone", low_hz=1e5, seconds=10):
    """An ended event, so many hours after ten."""
    event = jamscope.Event(
        id=store.new_id(),
        start=0,
        end=seconds * RATE,
        label=label,
        low_hz=low_hz,
        high_hz=low_hz + 4e3,
        peak_db=10,
    )
    start = TEN + timedelta(hours=hours)
    period = Period(start, start + timedelta(seconds=seconds))
    stored = store.with_same_as(StoredEvent(event, run, period, "signal"))
    store.put_event(stored)
    store.flush()
    return stored


def watch(store, run, first_hour, last_hour, examined=1.0):
    period = Period(TEN + timedelta(hours=first_hour), TEN + timedelta(hours=last_hour))
    store.put_watch(Watch(run.id, period, period.seconds, examined * period.seconds))
    store.flush()


def more_noise(count):
    return 3 * np.random.default_rng(1).standard_normal(2 * count).view(complex) * 0.5**0.5


@pytest.mark.slow
def test_the_events_are_those_that_recognize_finds(scene, replay):
    values = scene(2, (chirp, 0.3, 0.9), (SPUR, 0.6, 1.7))
    told = replay(values)
    model = jamscope.load("gnss")
    recording = IQRecording.of(values, RATE)
    scan = jamscope.Scan("x", recording, model, model.judge_pieces(recording, None)).run()
    with jamscope.Store("site") as store:
        stored = list(store.events())
    for each, wanted in zip(stored, scan.summary.events, strict=True):
        assert (each.event.label, each.event.start) == (wanted.label, wanted.start)
        assert (each.event.end, each.event.period_s) == (wanted.end, wanted.period_s)
        assert each.start == TEN + timedelta(seconds=wanted.start / RATE)
    assert [each.id for each in told.begun] == [each.id for each in told.ended] == [1, 2]
    assert all(each.is_open for each in told.begun)
    assert told.statuses[-1].samples == len(values)


@pytest.mark.slow
def test_a_restart_counts_on_knows_visitors_and_shows_the_time_between(scene, replay, run):
    replay(scene(1, (chirp, 0.2, 0.6)))
    later = scene(2, (OTHER_CHIRP, 0.2, 0.6), (chirp, 1.2, 1.6), seed=1)
    told = replay(later, start="2026-03-01T10:00:08Z")
    assert [(each.id, each.event.same_as) for each in told.ended] == [(2, 2), (3, 1)]
    out = run("report site").out
    assert "3 events" in out and "30% of that time was watched" in out
    assert "10:00:00 UTC  2026-03-01 10:00:08 UTC  7.00" in out


@pytest.mark.slow
def test_clips_hold_the_streams_own_samples_and_other_commands_read_them(scene, replay, run):
    values = scene(
        1.5, (lambda count: chirp(count) * np.hanning(count + 400_000)[:count], 0.4, 1.2)
    )
    [stored] = replay(values).ended
    with jamscope.Store("site") as store:
        onset, peak = store.clips(stored.id)
        paths = [store.clip_path(clip) for clip in (onset, peak)]
    assert (
        onset.samples.start
        <= stored.event.start - 16 * WINDOW
        < stored.event.start
        < onset.samples.stop
    )
    assert stored.event.peak in peak.samples
    for clip, path in zip((onset, peak), paths, strict=True):
        theirs = sigmf.sigmffile.fromfile(path)
        theirs.validate()
        wanted = values[clip.samples.start : clip.samples.stop]
        assert np.allclose(128 * theirs.read_samples(), wanted[:, 0] + 1j * wanted[:, 1])
        began = datetime.fromisoformat(theirs.get_captures()[0]["core:datetime"])
        assert began == TEN + timedelta(seconds=clip.samples.start / RATE)
    assert {row["label"] for row in run(["recognize", paths[1], "--json"]).rows} == {"sweep"}


@pytest.mark.slow
def test_an_unknown_jammer_is_discovered_and_enrolled_from_its_clips(replay, run):
    def video(seconds):
        return one_jammer(3, RATE, seconds, DONGLE, generator=FMVideo(), level_db=18).values

    assert replay(video(1)).labels == ["unknown"]
    assert run("discover site/clips --out groups").status == 0
    assert list(Path("groups").glob("group_1/*.sigmf-meta"))
    assert run("enroll video site/clips --model gnss --out mine").status == 0
    assert replay(video(1.3), "other", model="mine").labels == ["video"]


def test_clips_keep_to_their_budget_and_repeats_go_first():
    values = np.zeros((10 * WINDOW, 2), np.int8)
    with StoreWriter("site", clip_budget=3 * (values.nbytes + 4096)) as store:
        run, clips = store.begin_run(RUN), ClipFolder(store)

        def kept_after(hours, **what):
            clips.save(
                put(store, run, hours, **what), "peak", Excerpt(range(len(values)), values, TEN)
            )
            return [int(path.name[:7]) for path in sorted(Path("site/clips").glob("*-data"))]

        kept_after(0, label="unknown")
        kept_after(2)
        assert kept_after(4) == [1, 2, 3]
        assert kept_after(4.1) == [1, 2, 3]  # a repeat does not replace another that is so new
        assert kept_after(6) == [1, 2, 5]
        assert kept_after(6.1, low_hz=3e5) == [1, 2, 6]
        assert kept_after(9) == [1, 2, 6]
        assert kept_after(9.1, label="unknown") == [1, 6, 8]
        assert store.count() == 8
        assert sum(path.stat().st_size for path in Path("site/clips").iterdir()) < store.clip_budget


def test_a_restart_keeps_the_budget_and_a_lower_one_spares_a_labelled_clip(refused):
    with StoreWriter("site", clip_budget=5 * 10**9) as store:
        run, clips = store.begin_run(RUN), ClipFolder(store)
        for hours in (0, 1):
            clips.save(
                put(store, run, hours), "peak", Excerpt(range(9), np.zeros((9, 2), np.int8), TEN)
            )
    meta = Path("site/clips/0000002-peak.sigmf-meta")
    meta.write_text(meta.read_text().replace('"tone"', '"mine"'))
    refused("monitor typo.ci8 --out site --clip-budget 0 --name typo", "does not exist")
    with StoreWriter("site") as store:
        assert (store.name, len(store.clips(1))) == ("site", 1)
        assert store.clip_budget == 5 * 10**9
    with StoreWriter("site", clip_budget=0) as store:
        ClipFolder(store).tidy()
    assert sorted(Path("site/clips").iterdir()) == [meta.with_suffix(".sigmf-data"), meta]


def test_events_wait_while_the_disk_is_full_and_are_stored_afterwards(caplog):
    with StoreWriter("site") as store:
        run = store.begin_run(RUN)
        put(store, run, 0)
        store.query("PRAGMA max_page_count = 1")  # it stays at the pages that it has
        repeats = [put(store, run, hours, low_hz=3e5) for hours in range(1, 200)]
        assert store.disk.is_full and 0 < store.unstored_events < 200
        assert {stored.event.same_as for stored in repeats} == {2}
        store.query("PRAGMA max_page_count = 100000")
        store.flush()
        assert store.count() == 200
    assert len(caplog.records) == 1


@pytest.mark.slow
def test_a_signal_from_the_start_is_an_event_until_it_is_marked(scene, replay, run):
    for _ in range(2):
        assert replay(scene(0.6, (SPUR, 0, 1))).labels == ["tone"]
    assert "1 event marked" in run("normal site 1").out
    beside = partial(carrier, share=0.1, level_db=10)
    told = replay(scene(2.2, (SPUR, 0, 3), (beside, 0.3, 0.7), (chirp, 1.3, 1.7)))
    assert told.labels == ["tone", "sweep"]
    assert told.ended[0].event.low_hz > 0
    assert replay(scene(0.6, (partial(SPUR, level_db=21), 0, 1))).labels == ["tone"]
    run("normal site 1 --undo")
    assert replay(scene(0.6, (SPUR, 0, 1))).labels == ["tone"]


@pytest.mark.slow
@pytest.mark.parametrize("make", [SPUR, chirp, more_noise], ids=["tone", "sweep", "noise"])
def test_a_running_monitor_takes_up_a_mark(scene, replay, make, monkeypatch):
    class Marking(replay.Told):
        def on_status(self, status):
            if status.open_events and self.begun[0].event.end < status.watched_s * RATE - 3e5:
                jamscope.mark_normal("site", [1])

    monkeypatch.setattr("jamscope.workflows.monitor.heartbeat.STATUS_S", 0)
    [stored] = replay(scene(4, (make, 0.6, 4)), listener=Marking()).ended
    assert stored.event.end < 3 * RATE


@pytest.mark.slow
def test_a_marked_sweep_hides_no_other(scene, replay):
    replay(scene(0.6, (chirp, 0, 1)))
    jamscope.mark_normal("site", [1])
    [stored] = replay(scene(1.5, (chirp, 0, 0.7), (OTHER_CHIRP, 0.7, 1.2))).ended
    assert stored.event.period_s == pytest.approx(330 / RATE, rel=0.02)


@pytest.mark.slow
def test_noise_that_is_on_at_a_restart_is_not_learnt_unless_it_is_marked(scene, replay):
    assert replay(scene(1)).labels == []
    jammed = scene(1, (more_noise, 0, 1), seed=1)
    for hour in (11, 12):
        assert replay(jammed, start=f"2026-03-01T{hour}:00Z").labels == ["noise_floor"]
    jamscope.mark_normal("site", [2])
    assert replay(jammed, start="2026-03-01T13:00Z").labels == []


@pytest.mark.slow
def test_noise_from_the_very_first_start_is_reported_when_it_ends_after_a_restart(scene, replay):
    assert replay(scene(1, (more_noise, 0, 1))).labels == []
    told = replay(scene(1.5, (more_noise, 0, 0.8), seed=1), start="2026-03-01T11:00Z")
    assert told.labels.count("noise_floor") == 1
    assert replay(scene(1, seed=2), start="2026-03-01T12:00Z").labels == []


@pytest.mark.slow
@pytest.mark.parametrize("carrier_s", [(0, 1), (1, 2)], ids=["goes", "comes"])
def test_noise_jamming_goes_on_when_a_carrier_comes_or_goes(scene, replay, carrier_s):
    told = replay(scene(2, (partial(SPUR, level_db=20), *carrier_s), (more_noise, 0.5, 2)))
    [noise] = [stored for stored in told.ended if stored.event.label == "noise_floor"]
    assert noise.duration_s == pytest.approx(1.5, abs=0.02)


def test_an_event_ends_by_the_clock_if_the_radio_dropped_samples():
    clock = StreamClock(RATE)
    for block in range(100):  # each tenth of a second takes two to come
        clock.note(range(block * 100_000, (block + 1) * 100_000), TEN.timestamp() + 0.2 * block)
    with StoreWriter("site") as store:
        ledger = Ledger(store, store.begin_run(RUN), clock)
        ledger.update([jamscope.Event(start=0, end=8 * RATE, label="tone")], [], 0, "signal")
        store.flush()
        [stored] = store.events()
    assert stored.duration_s == 8
    assert stored.period.seconds == pytest.approx(16, abs=CONFIRMING_S)


def test_events_wait_for_another_writer_which_is_no_full_disk(caplog):
    with StoreWriter("site") as store, closing(sqlite3.connect(store.path)) as other:
        run = store.begin_run(RUN)
        other.execute("BEGIN IMMEDIATE")
        put(store, run, 0)
        put(store, run, 1)
        other.rollback()
        store.flush()
        assert (store.count(), store.disk.is_full) == (2, False)
    assert ["another program" in record.message for record in caplog.records] == [True]


@pytest.mark.slow
def test_the_store_keeps_a_baseline_until_it_is_forgotten(scene, replay, run):
    scene(0.3, (SPUR, 0, 1), seed=1).tofile("quiet.ci8")
    values = scene(1, (SPUR, 0, 1), (chirp, 0.3, 0.6))
    options = jamscope.ReadOptions(rate=RATE)
    assert replay(values, baseline="quiet.ci8", options=options).labels == ["sweep"]
    assert replay(values).labels == ["sweep"]
    assert "quiet.ci8" in run("normal site").out
    run("normal site --forget-baseline")
    assert replay(values).labels == ["tone", "sweep"]


@pytest.mark.slow
def test_a_receiver_that_sends_only_zeros_ends_its_events_and_is_not_watched(scene, replay):
    values = scene(4, (chirp, 0.2, 0.6), (chirp, 3.5, 3.8))
    values[600_000:3_400_000] = 0
    told = replay(values)
    assert [each.ending for each in told.ended] == ["stream", "stream"]
    assert "stalled" in [status.state for status in told.statuses]
    assert told.statuses[-1].watched_s == pytest.approx(1.2, abs=0.15)


@pytest.fixture
def two_days():
    """Watched from 10:00 to 13:00, and for an hour of the next day at half effort."""
    with StoreWriter("site", name=MARKUP) as store:
        run = store.begin_run(attrs.evolve(RUN, source=MARKUP))
        watch(store, run, 0, 3)
        watch(store, run, 24, 25, examined=0.5)
        for hours in (0.1, 0.2, 2.5, 24.5):
            put(store, run, hours)
        put(store, run, 1.5, label=MARKUP)


def test_a_report_counts_by_day_and_hour_and_shows_visitors(two_days):
    summary = jamscope.report_site("site")
    assert [(str(day.date), day.events) for day in summary.days] == [
        ("2026-03-01", 4),
        ("2026-03-02", 1),
    ]
    assert summary.events_by_hour[9:14] == [0, 3, 1, 1, 0]
    assert (summary.watched_share, summary.examined_share) == pytest.approx((4 / 25, 3.5 / 4))
    assert summary.days[0].watched_share == pytest.approx(3 / 14)
    assert [period.seconds for period in summary.breaks] == [21 * 3600]
    assert [(visitor.first.id, visitor.visits) for visitor in summary.visitors] == [(1, 4)]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("--from 2026-03-02", [4]),
        ("--to 20260302", [1, 2, 5, 3]),
        ("--from 2026-03-01T10:06:05Z --to 2026-03-01T12:00+01:00", [1, 2]),
        ("--from 2026-04-01", []),
        ("--to 2026-01-01", []),
    ],
)
def test_a_report_takes_the_events_that_overlap_its_period(two_days, run, flags, ids):
    for _ in range(2):  # the second replaces the files of the first
        result = run(f"report site {flags} --json --events e.csv --report r.html")
    assert [row["id"] for row in result.rows] == ids
    with Path("e.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["id"]) for row in rows] == ids
    assert all(set(row) < set(line) for row, line in zip(rows, result.rows, strict=True))


def test_markup_stays_text_in_a_report(two_days, run):
    shutil.move("site", "=site")
    out = run("report =site --events e.csv --report r.html").out
    assert "\x1b" not in out and "<script>" in out
    assert "<script" not in Path("r.html").read_text()
    with Path("e.csv").open(newline="") as file:
        assert not any(cell.startswith("=") for row in csv.reader(file) for cell in row)


def test_bad_requests_are_refused(two_days, refused, write):
    refused("report nowhere", "holds no monitor's store")
    refused("report site --from 2026-03-01 --to 2026-03-01", "the next day")
    refused("report site --from 2999-01-01", "still to come")
    refused(f"report site --report {write('mine.html', 'my own')}", "is not replaced")
    refused("normal site 99", "has no event 99")
    refused("normal site 1 --undo", "is not marked")
    refused("monitor missing.ci8 --rate 1M --out new", "does not exist")
    assert not Path("new").exists()
    with StoreWriter("site"):
        refused("monitor - --format ci8 --rate 1M --out site", "another monitor is running")


def test_a_store_that_is_foreign_newer_or_damaged_is_left_as_it_is(two_days, refused):
    path = Path("site/store.sqlite")
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    newer = path.read_bytes()
    for content, phrase in [
        (newer, "upgrade jamscope"),
        (b"text" * 99, "not a database"),
        (whole[:68] + bytes(4) + whole[72:], "no store of jamscope's"),
        (whole[:4096] + b"\xff" * (len(whole) - 4096), "malformed"),
    ]:
        path.write_bytes(content)
        refused("report site", phrase)
        refused("monitor missing.ci8 --out site", phrase)
        assert path.read_bytes() == content


def test_what_is_left_beside_a_normal_carrier_is_named_by_its_strongest_signal():
    own, new = Carrier(1e5, 20), Carrier(-2e5, 3)
    tone = jamscope.Signal(carriers=(new, own))
    sweep = jamscope.Signal(label="sweep", nearest="sweep", score=2.0, level_db=10)
    named = {"label": "tone", "nearest": "tone", "score": 1.0, "level_db": 20}
    marked = jamscope.Event(start=0, end=1, label="tone", low_hz=9e4, high_hz=11e4, carriers=(own,))
    normal = NormalSignals([marked], RUN.timeline(0, TEN))
    verdict = normal.removed_from(jamscope.Verdict(**named, found=(tone, sweep)))
    assert (verdict.label, verdict.score) == ("sweep", 2.0)
    assert [signal.level_db for signal in verdict.signals] == pytest.approx([10, 3])


def test_a_period_may_be_given_in_any_zone_or_in_none():
    with StoreWriter("site") as store:
        run = store.begin_run(RUN)
        store.put_watch(Watch(run.id, Period(TEN, TEN + timedelta(hours=1)), 3600, 3600))
        store.flush()
    for start in (TEN.replace(tzinfo=None), TEN.astimezone(timezone(timedelta(hours=2)))):
        assert jamscope.report_site("site", start).period.start.isoformat() == TEN.isoformat()


def test_an_edited_clip_that_has_left_the_store_is_not_written_over():
    excerpt = Excerpt(range(9), np.zeros((9, 2), np.int8), TEN)
    meta = Path("site/clips/0000001-peak.sigmf-meta")
    with StoreWriter("site") as store:
        stored = put(store, store.begin_run(RUN), 0)
        ClipFolder(store).save(stored, "peak", excerpt)
    meta.write_text(meta.read_text().replace('"tone"', '"mine"'))
    with StoreWriter("site", clip_budget=0) as store:
        ClipFolder(store).tidy()
    with StoreWriter("site", clip_budget=10**9) as store:
        ClipFolder(store).save(stored, "peak", excerpt)
    assert '"mine"' in meta.read_text()
