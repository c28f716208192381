"""The command on a real pipe: stalls, kills, a full disk, a stuck reader, and its page."""

import http.client
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from benchmarks.monitor import browser
from benchmarks.monitor.radio import Session
from benchmarks.monitor.signals import chirp
from prometheus_client.parser import text_string_to_metric_families

import jamscope
from jamscope.io.stream import Pipe
from jamscope.outputs.event_columns import HEADINGS
from jamscope.outputs.site.address import Address
from jamscope.outputs.site.outbox import Outbox
from jamscope.site.store import connect

RATE = 1e6
MARKUP = '<img src=x onerror="document.title=1">\\"\n}'
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def visit(scene):
    return scene(1.2, (chirp, 0.3, 0.7))


@pytest.fixture(scope="module")
def jammed(scene):
    return scene(1, (chirp, 0, 1))


def started(values, *flags, **how):
    session = Session(Path("site"), values, RATE, "--status-every", 1, *flags, **how)
    session.wait_for("status", state="waiting")
    return session


def fetch(url, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    return response.status, response.read()


@slow
def test_a_stall_ends_events_and_the_clock_goes_on_from_the_time_of_day(jammed, visit):
    with started(jammed, "--centre", "1575.42M") as session:
        session.send([jammed])
        assert session.wait_for("end")["ending"] == "stream"
        session.wait_for("status", state="stalled")
        resumed = datetime.now(UTC)
        session.began = time.monotonic() - session.sent / RATE
        session.send([visit])
        session.wait_for("end", 2)
        session.process.send_signal(signal.SIGTERM)
        assert session.wait_for("status", state="ended")["samples"] == session.sent
        assert session.finish() == 0
    first, second = session.of_kind("end")
    assert set(HEADINGS) < set(session.of_kind("begin")[0])
    assert (first["duration_s"], second["duration_s"]) == pytest.approx((1, 0.4), abs=0.15)
    assert (second["same_as"], second["centre_hz"]) == (1, 1575.42e6)
    assert 0 < (datetime.fromisoformat(second["start_utc"]) - resumed).total_seconds() < 1
    assert [period.seconds > 1.5 for period in jamscope.report_site("site").breaks] == [True]


@slow
def test_a_kill_loses_no_announced_event_and_a_restart_closes_it(jammed, visit, refused, run):
    with started(jammed, "--serve", 0) as session:
        session.send([jammed])
        session.wait_for("begin")
        refused("monitor - --format ci8 --rate 1M --out site", "another monitor")
        assert [row["ending"] for row in run("report site --json").rows] in ([None], ["stream"])
        session.send([jammed])
    with pytest.raises(ConnectionError):  # its pipes have closed, so its server has ended too
        fetch(session.url, "/")
    with started(visit) as session:
        session.send([visit])
        assert session.finish() == 0
    rows = run("report site --json").rows
    assert [(row["ending"], row["same_as"]) for row in rows[-2:]] == [("crash", 1), ("signal", 1)]
    assert rows[-2]["duration_s"] > 0.2


@slow
def test_on_a_full_disk_it_keeps_watching_and_says_so_once(visit, run):
    import resource

    with started(visit) as session:
        session.send([visit])
        session.wait_for("end")
        resource.prlimit(session.process.pid, resource.RLIMIT_FSIZE, (0, -1))
        session.send([visit, visit])
        session.wait_for("end", 3)
        session.wait_for("status", disk_full=True, unstored_events=2)
        assert [row["id"] for row in run("report site --json").rows] == [1]
        resource.prlimit(session.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        assert session.finish() == 0
    assert sum("full" in note for note in session.notes) == 1
    assert [row["id"] for row in run("report site --json").rows] == [1, 2, 3]


@slow
def test_a_jammer_is_found_while_the_workers_start_and_after(visit, scene):
    with started(visit, "--jobs", 2) as session:
        session.send([visit, *[scene(1)] * 12, visit])
        assert session.finish() == 0
    lengths_s = [end["duration_s"] for end in session.of_kind("end")]
    assert lengths_s == pytest.approx([0.4, 0.4], abs=0.2)
    assert not any("Traceback" in note for note in session.notes)


@slow
def test_people_get_a_line_for_each_and_a_closed_pipe_ends_it_quietly(visit, run):
    visit.tofile("visit.ci8")
    lines = run("monitor visit.ci8 --rate 1M --start 2026-03-01T10:00Z --out site").out.splitlines()
    begins, ends = [line for line in lines if " event 1 " in line]
    assert begins.startswith("2026-03-01 10:00:00 UTC  event 1 begins: sweep")
    assert "ends after 40" in ends and "period 200" in ends
    command = [sys.executable, "-m", "jamscope", "demo", "--live"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        begins = next(line for line in demo.stdout if b"begins" in line)
        demo.stdout.close()
        assert b"sweep" in begins
        assert b"Traceback" not in demo.stderr.read()
    assert demo.returncode == 0


def test_the_sender_need_not_wait_while_this_process_reads_nothing():
    read, write = os.pipe()
    pipe = Pipe(read, np.dtype("i1"), 2)
    with os.fdopen(write, "wb") as sender:
        sender.write(bytes(64 << 20))  # twice what the pipe's own thread takes
    os.close(read)
    assert pipe.wait(1 << 40) == 32 << 20


def test_a_stuck_reader_costs_only_its_own_lines():
    read, write = os.pipe()
    outbox = Outbox(lambda _: os.read(read, 1), size=10)
    for number in range(100):
        outbox.put(number)
    assert outbox.dropped in (89, 90)
    os.close(write)
    outbox.close(5)
    os.close(read)


@pytest.mark.parametrize(
    ("address", "header", "answers"),
    [
        ("80", "localhost:80", True),
        ("80", "127.0.0.1:9000", True),
        ("80", "[::1]:80", True),
        ("80", "ROOF.example:443", True),
        ("80", "other.example", False),
        ("80", "localhost.other.example", False),
        ("80", "other.example@localhost", False),
        ("80", "192.0.2.1", False),
        ("80", "", False),
        ("0.0.0.0:80", "192.0.2.1:80", True),
        ("0.0.0.0:80", "other.example", False),
    ],
)
def test_the_page_answers_only_to_its_own_names(address, header, answers):
    assert Address.parse(address, ["roof.example"]).answers_to(header) == answers


@pytest.fixture(scope="module")
def served(tmp_path_factory, visit):
    """A monitor whose site has markup in its name, and so has the label of its second event."""
    folder = tmp_path_factory.mktemp("served") / "site"
    with Session(folder, visit, RATE, "--serve", 0, "--name", MARKUP) as session:
        session.wait_for("status")
        session.send([visit, visit])
        session.wait_for("end", 2)
        with connect(folder / "store.sqlite", "mode=rw") as store:
            store.execute("UPDATE events SET label = ? WHERE id = 2", [MARKUP])
        session.folder = folder
        yield session


@slow
def test_the_server_only_reads_and_only_from_the_store(served, tmp_path):
    assert urlsplit(served.url).hostname == "127.0.0.1"
    assert fetch(served.url, "/", Host="other.example")[0] == 400
    assert fetch(served.url, "/", "POST")[0] == 405
    for path in (
        "/store.sqlite",
        "/static/../app.py",
        "/events/1/..%2f.sigmf",
        f"/events/{'9' * 30}",
    ):
        assert fetch(served.url, path)[0] == 404
    for query in ("from=soon", "page=1e99", "peak_db=nan", "same_as=x"):
        status, body = fetch(served.url, f"/?{query}")
        assert status == 200 and b"is not a" in body
    (tmp_path / "secret").write_text("secret")
    data = served.folder / "clips/0000002-peak.sigmf-data"
    data.unlink()
    data.symlink_to(tmp_path / "secret")
    assert fetch(served.url, "/events/2/peak.sigmf")[0] == 404


@slow
def test_prometheus_reads_the_metrics(served):
    served.wait_for("status", state="stalled")
    time.sleep(0.2)
    text = fetch(served.url, "/metrics")[1].decode()
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name, each.labels.get("label")): each.value for each in samples}
    assert values["jamscope_events_total", "sweep"] == values["jamscope_events_total", MARKUP] == 1
    assert values["jamscope_samples_total", None] == served.sent
    assert values["jamscope_watching", None] == 0
    assert samples[0].labels["site"] == MARKUP


@slow
@pytest.mark.skipif(not (browser.EXECUTABLE or os.getenv("CI")), reason="needs Chromium")
def test_the_page_in_a_browser(served, jammed, run):
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    with browser.browser_page() as page:
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(served.url)
        assert page.locator("h1").text_content() == MARKUP
        expect(page.locator("#history tbody tr")).to_have_count(2)
        assert page.locator("img").count() == 0

        served.began = time.monotonic() - served.sent / RATE
        while not page.locator(".ongoing").count() and served.sent < 30 * RATE:
            served.send([jammed])
        assert "sweep" in page.locator(".ongoing").text_content()
        top_row = "[...waterfall.getContext('2d').getImageData(0, 0, 512, 1).data]"
        red = np.array(page.evaluate(top_row))[::4]
        assert red[140:370].max() < red[:100].min()  # the chirp covers the middle half

        page.select_option("select", "sweep")
        page.fill("[name=same_as]", "1")
        page.click("button")
        expect(page.locator("#history")).not_to_contain_text("onerror")
        page.click("#history a[href='events/1']")
        titles = page.locator("svg").evaluate_all("all => all.map(svg => svg.ariaLabel)")
        assert titles == ["Spectrogram", "Spectrum", "Onset", "Level"]
        with page.expect_download() as download:
            page.click("text=0000001-peak.sigmf")
        download.value.save_as("clip.sigmf")
        assert not errors and hosts - {None} == {"127.0.0.1"}
    assert "sweep" in run("recognize clip.sigmf").out


@slow
def test_a_file_gives_the_labels_that_recognize_gives_and_is_watched_whole(run):
    scan = jamscope.demo(jamscope.Recognizer("gnss"), "demo").run()
    rows = run("monitor demo/demo.sigmf-meta --out site --json").rows
    labels = [row["label"] for row in rows if row["kind"] == "end"]
    assert labels == [event.label for event in scan.summary.events]
    assert "99.9%" not in run("report site").out
