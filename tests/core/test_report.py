"""The page that `recognize --report` writes, for events whose truth is known."""

import base64
import io
import itertools
import json
import re
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import attrs
import numpy as np
import pytest
from PIL import Image

import jamscope
from jamscope import Event
from jamscope.engine.scan import Scan
from jamscope.outputs import scan_report
from jamscope.outputs.plots.chart import LETTER, Chart, number_axis, time_axis
from jamscope.outputs.plots.overview import MOST_LANES, WIDTH, lay_out_lanes
from jamscope.outputs.plots.spectrum import Backgrounds
from jamscope.outputs.plots.zoom import HOPS, PERIODS, choose_view
from jamscope.plugin import Baseline, Detection, IQRecording, Timeline

RATE, WINDOW, L1 = 2e6, 4096, 1575.42e6
NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)


@attrs.frozen
class Deaf:
    name = "deaf"
    backends = ()

    def detect(self, batch):
        return [Detection() for _ in batch.examples]


@attrs.define
class Given:
    """A tracker that gives these events, whatever the verdicts."""

    events: list
    name = "given"

    def start(self, timeline):
        return self

    def update(self, verdict):
        return []

    def ongoing(self):
        return []

    def finish(self):
        events, self.events = self.events, []
        return events


@pytest.fixture(scope="module")
def model():
    return jamscope.load("gnss").using(detector=Deaf(), before=(), after=())


@pytest.fixture
def page_of(model):
    def page_of(recording, events, baseline=None):
        own = attrs.evolve(model.using(trackers=(Given(events),)), baseline=baseline)
        scan = Scan(recording.name, recording, own, own.judge_pieces(recording, recording.name))
        jamscope.write_report([scan.run()], "r.html")
        return Path("r.html").read_text("utf-8")

    return page_of


def recorded(samples, **fields):
    return attrs.evolve(IQRecording.of(samples.astype(np.complex64), RATE), **fields)


def real_recording(values):
    def read(start, count):
        return values[start : start + count, None]

    return IQRecording("real", RATE, [range(len(values))], read, real=True)


def carrier(count, hz, level_db):
    return 10 ** (level_db / 20) * np.exp(2j * np.pi * hz / RATE * np.arange(count))


def sawtooth(count, period_s, low_hz, high_hz):
    """Its frequency at each sample, and its samples at 20 dB."""
    hz = low_hz + (high_hz - low_hz) * (np.arange(count) / RATE / period_s % 1)
    return hz, 10 * np.exp(2j * np.pi * np.cumsum(hz) / RATE)


def sections(page):
    return re.findall(r"<article.*?</article>", page, re.DOTALL)


def facts(html):
    return dict(re.findall(r"<tr><th>([^<]*)</th><td>(.*?)</td></tr>", html))


def shades(section):
    """The spectrogram (rows, columns), from the lowest frequency up. Higher is darker."""
    [encoded] = re.findall(r'png;base64,([^"]*)', section)
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))))[::-1].astype(float)


def compare(recording, event, baseline=None):
    return Backgrounds(recording, [event], baseline).compare(event, choose_view(event, recording))


@pytest.mark.slow
def test_the_summary_names_the_receiver_and_keeps_its_text_as_text(run, noise):
    noise(2 * WINDOW).tofile("x.sigmf-data")
    fields = {"core:datatype": "cf32_le", "core:sample_rate": RATE, "core:version": "1.2.0"}
    fields["core:hw"] = "<b>dongle"
    fields["core:geolocation"] = {"type": "Point", "coordinates": [-0.4543, 51.47]}
    capture = {
        "core:sample_start": 0,
        "core:frequency": L1,
        "core:datetime": "2025-03-01T12:00:00Z",
    }
    Path("x.sigmf-meta").write_text(json.dumps({"global": fields, "captures": [capture]}))
    run("recognize x.sigmf-meta --model gnss --report r.html")
    page = Path("r.html").read_text("utf-8")
    wanted = {
        "time": "2025-03-01 12:00:00.000000 UTC to 2025-03-01 12:00:00.004096 UTC",
        "band": "1574.420 to 1576.420 MHz",
        "sample rate": "2 MS/s",
        "sample format": "cf32_le",
        "hardware": "&lt;b&gt;dongle",
        "location": "51.47000° N, 0.45430° W",
    }
    assert facts(page).items() >= wanted.items()
    assert "No event was found" in page


def test_an_event_is_in_utc_and_absolute_frequency_and_what_is_unknown_is_left_out(page_of, noise):
    measured = {"level_db": 20, "peak_db": 24, "peak": 3000, "levels": [(2000, 9), (3000, 24)]}
    measured |= {"period_s": 9e-5, "sweep_hz_per_s": -2e10, "beyond_band": True}
    sweep = Event(start=2000, end=6000, label="sweep", low_hz=-1e6, high_hz=5e5, **measured)
    bare = Event(start=5000, end=7000, label="<i>")
    samples = noise(20_000)
    page = page_of(recorded(samples, centres=[L1], clock=[(0, NOON)]), [sweep, bare])
    first, second = sections(page)
    assert facts(first) == {
        "start": "2025-03-01 12:00:00.001000 UTC",
        "end": "2025-03-01 12:00:00.003000 UTC",
        "duration": "2 ms",
        "band": "at least 1574.420 to 1575.920 MHz",
        "bandwidth": "at least 1.5 MHz",
        "level": "20.0 dB",
        "peak": "24.0 dB",
        "peak at": "12:00:00.001500 UTC",
        "period": "90 µs",
        "slope": "−20 MHz/ms",
    }
    assert list(facts(second)) == ["start", "end", "duration"]
    assert [section.count("<svg") for section in (first, second)] == [3, 2]
    assert "2 events, during 25% of the time" in page  # their overlap counts once
    assert "<i>" not in page

    page = page_of(recorded(samples), [sweep])
    assert facts(sections(page)[0])["start"] == "0.001000 s"
    assert "--start" in facts(page)["time"]
    assert "--centre" in facts(page)["centre"]


@pytest.mark.parametrize("is_real", [False, True])
@pytest.mark.parametrize("period_s", [1e-4, 5e-2])
def test_a_sweeps_picture_shows_a_few_periods_at_their_frequencies(
    page_of, noise, period_s, is_real
):
    count = max(round(5 * period_s * RATE), 4 * WINDOW)
    low, high = 2e5, 8e5
    hz, chirp = sawtooth(count, period_s, low, high)
    samples = chirp + noise(count)
    recording = real_recording(samples.real) if is_real else recorded(samples)
    rhythm = {"period_s": period_s, "sweep_hz_per_s": (high - low) / period_s}
    event = Event(start=0, end=count, label="sweep", low_hz=low, high_hz=high, **rhythm)
    picture = shades(sections(page_of(recording, [event]))[0])

    view = choose_view(event, recording)
    assert len(view.span) == round(PERIODS * period_s * RATE)
    rows_hz = np.linspace(view.low_hz, view.high_hz, len(picture))
    is_darkest = picture == picture.max(axis=0)
    found_hz = rows_hz @ is_darkest / is_darkest.sum(axis=0)
    moments = np.linspace(view.span.start, view.span.stop - 1, picture.shape[1]).astype(int)
    row_hz = rows_hz[1] - rows_hz[0]
    assert np.median(np.abs(found_hz - hz[moments])) < row_hz + RATE / view.frame / 4


def test_no_brief_pulse_falls_between_a_pictures_columns(page_of, noise):
    interval, width = 100_000, 10
    samples = noise(6 * interval)
    is_on = (np.arange(len(samples)) - 777) % interval < width
    samples += is_on * carrier(len(samples), 3e5, 20)
    rhythm = {"period_s": interval / RATE, "width_s": width / RATE}
    event = Event(start=0, end=len(samples), label="pulsed", low_hz=1e5, high_hz=5e5, **rhythm)
    picture = shades(sections(page_of(recorded(samples), [event]))[0])
    # A pulse's frame is 28 dB over the noise, and the loudest of a column's 200 others under 10.
    is_dark = picture.max(axis=0) > 0.75 * picture.max()
    assert sum(dark for dark, _ in itertools.groupby(is_dark)) == PERIODS


def test_a_pulse_at_the_edge_of_its_window_shows_in_the_spectrum(noise):
    samples = noise(8 * WINDOW)
    start = 4 * WINDOW
    samples[start : start + 10] += carrier(10, 3e5, 30)
    window = range(start, start + WINDOW)
    event = Event(start=start, end=window.stop, label="pulsed", width_s=10 / RATE, example=window)
    comparison = compare(recorded(samples), event)
    # Its energy density is 1000 × 10², and that of the window's noise 4,096: 14 dB less.
    over_noise_db = comparison.event_db.max() - np.median(comparison.background_db)
    assert over_noise_db == pytest.approx(14, abs=2)


def test_a_view_keeps_to_its_event_and_its_tuning(noise):
    stretches = [range(8000), range(8000, 40_000)]
    recording = recorded(noise(40_000), stretches=stretches, centres=[1e9, 2e9])
    hopper = Event(start=8000, end=30_000, label="hopper", period_s=1e-4, example=range(8000, 9000))
    assert choose_view(hopper, recording).span == range(8000, 8000 + HOPS * 200)
    slow = attrs.evolve(hopper, period_s=1.0)
    assert choose_view(slow, recording).span == range(8000, 30_000)
    assert compare(recording, hopper).quiet.start >= 30_000
    assert compare(recording, attrs.evolve(hopper, end=40_000)).background_db is None


@pytest.mark.parametrize("gain_db", [0, -15])
def test_the_background_meets_the_noise_beside_an_event_whatever_the_gain(noise, gain_db):
    samples = noise(30 * WINDOW).astype(complex)
    start = 20 * WINDOW
    samples[start:] = (samples[start:] + carrier(10 * WINDOW, 2.5e5, 15)) * 10 ** (gain_db / 20)
    event = Event(start=start, end=len(samples), label="tone", low_hz=2.4e5, high_hz=2.6e5)
    comparison = compare(recorded(samples), event)
    assert comparison.quiet.stop <= start
    assert comparison.drop_db == pytest.approx(-gain_db, abs=0.5)
    bins = RATE / np.diff(comparison.frequencies[:2])[0]
    over_noise_db = comparison.event_db.max() - np.median(comparison.background_db)
    hann_bins = 1.5  # the taper's noise bandwidth
    assert over_noise_db == pytest.approx(15 + 10 * np.log10(bins / hann_bins), abs=0.5)


@pytest.mark.parametrize("is_real", [False, True])
def test_without_a_quiet_time_the_background_is_the_baseline_at_its_own_scale(
    page_of, noise, is_real
):
    samples = 3 * noise(16 * WINDOW)
    recording = real_recording(samples.real) if is_real else recorded(samples)
    window = recording.window(recording.iq(0, 2 * WINDOW), 0)
    flat = np.full(WINDOW, np.mean(np.abs(window.samples) ** 2))
    baseline = Baseline(name="quiet.cf32", spectrum=flat)
    event = Event(start=0, end=len(samples), label="unknown", example=range(len(samples)))
    comparison = compare(recording, event, baseline)
    difference_db = np.median(comparison.event_db - comparison.background_db)
    assert difference_db == pytest.approx(0, abs=0.3)
    assert "No background" in page_of(recording, [event])
    page = page_of(recording, [event], baseline)
    assert (facts(page)["baseline"], "Dashed: the baseline" in page) == ("quiet.cf32", True)


def test_events_that_overlap_have_separate_lanes_and_no_two_bars_overlap():
    random = np.random.default_rng(3)
    starts = np.sort(random.integers(0, 10**7, 20_000)).tolist()
    events = [
        Event(start=start, end=start + random.integers(1, 2000), label="ab"[number % 2], id=number)
        for number, start in enumerate(starts)
    ]
    layout = lay_out_lanes(events, Timeline(RATE, (0, 1)), 10**7 + 2000)
    for label in "ab":
        own = [event for event in events if event.label == label]
        ends = np.sort([event.end for event in own])
        at_once = np.arange(1, len(own) + 1) - ends.searchsorted([e.start for e in own], "right")
        assert sum(lane.name == label for lane in layout.lanes) == at_once.max() <= MOST_LANES
    assert sum(1 + bar.more for lane in layout.lanes for bar in lane.bars) == len(events)
    for lane in layout.lanes:
        assert len(lane.bars) < WIDTH
        assert all(one.right <= other.left for one, other in itertools.pairwise(lane.bars))


@pytest.mark.parametrize("seconds", np.geomspace(2e-5, 3e6, 12))
def test_a_time_axis_is_true_and_its_labels_never_touch(seconds):
    timeline = Timeline(1e8, (0, 1), clock=[(0, NOON.replace(microsecond=123_456))])
    axis = time_axis(timeline, range(777, 777 + round(seconds * 1e8)))
    ticks = Chart(axis, number_axis(0, 1, "")).x_ticks()
    assert ticks
    assert len({tick.label for tick in ticks}) == len(ticks)
    for one, other in itertools.pairwise(ticks):
        assert other.at - one.at > LETTER * len(one.label)
    for tick in next(axis.choices()):
        assert tick.label in timeline.utc_at(round(tick.at)).strftime("%m-%d %H:%M:%S.%f")


def test_past_the_limit_the_worst_have_sections_and_every_link_leads_somewhere(
    page_of, noise, monkeypatch
):
    monkeypatch.setattr(scan_report, "MOST_SECTIONS", 12)
    levels = np.random.default_rng(5).permutation(30)
    band = {"label": "tone", "low_hz": 1e5, "high_hz": 2e5}
    events = [
        Event(start=500 * number, end=500 * number + 300, level_db=level, **band)
        for number, level in enumerate(levels)
    ]
    page = page_of(recorded(noise(4 * WINDOW)), events)
    shown = {facts(section)["level"] for section in sections(page)}
    assert shown == {f"{level}.0 dB" for level in range(18, 30)}
    assert "only the 12 worst" in page
    worst = page.split('class="events worst"')[1].split("</table>")[0]
    assert re.findall(r"(\d+)\.0 dB", worst) == ["29", "28", "27", "26", "25"]
    anchors = re.findall(r' id="(event[^"]*)', page)
    assert len(set(anchors)) == len(anchors) == 30
    assert set(re.findall(r'href="#([^"]*)', page)) == set(anchors)


def test_a_long_page_is_saved_without_holding_it_in_memory(model, noise, monkeypatch):
    monkeypatch.setattr(scan_report, "MOST_SECTIONS", 0)
    monkeypatch.setattr(scan_report, "FEWEST_SECTIONS", 0)
    recording = recorded(noise(4 * WINDOW))
    events = [Event(start=start, end=start + 1, label="tone") for start in range(8000)]
    own = model.using(trackers=(Given(events),))
    scan = Scan(recording.name, recording, own, own.judge_pieces(recording, recording.name))
    report = scan_report.ScanReport("r.html")
    report.add(scan.run())
    tracemalloc.start()
    report.save()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert Path("r.html").read_text("utf-8").count('<tr id="event-1-') == 8000 - 5
    assert peak < Path("r.html").stat().st_size
