"""Detectors and trackers as plugins, and the engine that runs them."""

import csv
import gc
import os
import threading
from pathlib import Path

import attrs
import numpy as np
import pytest

import jamscope
from jamscope_plugins.trackers import Runs

WINDOW = 4096
PLUGIN = '''
import attrs
import numpy as np

import jamscope


@attrs.frozen
class Halves:
    """Each half of a window is a signal, if it is loud."""

    name = "halves"

    def detect(self, batch):
        return [jamscope.Detection(list(self.loud(window))) for window in batch.examples]

    def loud(self, window):
        for span in (range(len(window) // 2), range(len(window) // 2, len(window))):
            level_db = 10 * np.log10(np.mean(np.abs(window.samples[span]) ** 2))
            if level_db > 3:
                yield jamscope.Signal(span=span, level_db=float(level_db))


@attrs.frozen
class CutOut:
    """The picture of the signal's own half, shown twice."""

    name = "cut_out"

    def apply(self, batch):
        from jamscope_plugins.transforms import jamscope_transforms

        [stft] = [cls for cls in jamscope_transforms() if cls.name == "stft"]
        halves = [
            jamscope.Window(np.tile(window.samples[signal.span], 2), window.rate)
            for window, signal in zip(batch.examples, batch.signals)
        ]
        return stft(frame=32, rows=32, columns=32).apply(jamscope.Batch(halves, batch.backend))


@attrs.frozen
class Every:
    """So many events for each window that is not clear."""

    name = "every"
    count: int = 1

    def start(self, timeline):
        return self

    def update(self, verdict):
        starts = verdict.span[: self.count] if verdict.signals else []
        return [jamscope.Event(start=start, end=start + 1, label="=blip") for start in starts]

    def ongoing(self):
        return []

    def finish(self):
        return []


@jamscope.hookimpl
def jamscope_detectors():
    return [Halves]


@jamscope.hookimpl
def jamscope_transforms():
    return [CutOut]


@jamscope.hookimpl
def jamscope_trackers():
    return [Every]
'''


@pytest.fixture
def plugin(write):
    return write("plugin.py", PLUGIN)


@pytest.fixture
def visit(noise):
    """x.cf32: four windows of noise, five with a tone 12 dB over it, and five of noise."""
    is_on = np.repeat([0] * 4 + [1] * 5 + [0] * 5, WINDOW)
    tone = 4 * np.exp(2j * np.pi * 0.2 * np.arange(len(is_on)))
    samples = (noise(len(is_on)) + tone * is_on).astype(np.complex64)
    samples.tofile("x.cf32")
    return samples


def labels_in(path):
    with Path(path).open(newline="") as file:
        return [row["label"] for row in csv.DictReader(file)]


def piped(samples, name="radio", repeats=1):
    def send():
        with Path(name).open("wb") as pipe:
            for _ in range(repeats):
                pipe.write(samples.tobytes())

    os.mkfifo(name)
    threading.Thread(target=send, daemon=True).start()
    return name


def test_signals_repeats_the_old_keys_and_is_empty_for_a_clear_window(run, visit):
    rows = run("recognize x.cf32 --rate 1M --json").rows
    keys = ("label", "nearest", "score", "low_hz", "high_hz", "level_db")
    assert rows[0]["signals"] == []
    assert rows[5]["signals"] == [{key: rows[5][key] for key in keys}]
    assert rows[5]["low_hz"] < 200e3 < rows[5]["high_hz"]


def test_without_a_detector_the_whole_example_is_one_signal_with_the_final_label(run):
    run("simulate pulses --out . --count 1")
    rows = run("recognize pulses.csv --json").rows
    assert {row["source"] for row in rows} == {"library", "knn"}
    for row in rows:
        [signal] = row["signals"]
        assert (signal["label"], signal["low_hz"]) == (row["label"], None)


@pytest.mark.parametrize("backend", ["torch", pytest.param("jax", marks=pytest.mark.slow)])
def test_each_signal_gets_its_own_label_and_the_strongest_comes_first(
    tiny, plugin, write, examples, backend
):
    config = jamscope.Config(write("engine.toml", f'[engine]\nbackend = "{backend}"'), [plugin])
    model = jamscope.load(tiny, config).using(
        detector=config.registry.get("detector", "halves")(),
        transforms=(config.registry.get("transform", "cut_out")(),),
    )
    [weak] = examples("tiny", "narrowband", 1, jnr_db=(12, 12))
    [strong] = examples("tiny", "tone", 1, jnr_db=(22, 22))
    [quiet] = examples("tiny", "clear", 1)
    halves = [weak, strong, quiet, quiet, quiet, weak]
    samples = np.concatenate([window.samples[:512] for window in halves])
    both, neither, one = model.recognize(samples, rate=1e6)
    assert [signal.nearest for signal in both.signals] == ["tone", "narrowband"]
    assert [signal.span.start for signal in both.signals] == [512, 0]
    assert (both.nearest, both.level_db) == ("tone", pytest.approx(22, abs=3))
    assert (neither.label, neither.source, neither.signals) == ("clear", "halves", ())
    assert [signal.nearest for signal in one.signals] == ["narrowband"]

    site = np.tile(np.concatenate([quiet.samples[:512], strong.samples[:512]]), 16)
    [beside] = model.with_baseline(site, jamscope.ReadOptions(1e6)).recognize(samples[:1024], 1e6)
    assert [signal.span.start for signal in beside.signals] == [0]
    assert beside.score == pytest.approx(both.signals[1].score, abs=1e-4)
    assert model.classes[beside.activations.nearest[0]] == "narrowband"


def test_engine_toml_swaps_the_detector_and_the_trackers_of_a_trained_model(
    run, write, plugin, visit
):
    write("engine.toml", '[pipelines.gnss]\ndetector = "halves"\ntrackers = ["runs", "every"]')
    line = "recognize x.cf32 --rate 1M --plugin plugin.py --json"
    result = run(f"{line} --events e.csv --report r.html --annotate out")
    assert (result.status, result.rows[0]["source"]) == (0, "halves")
    assert labels_in("e.csv") == ["tone"] + ["'=blip"] * 5
    assert Path("r.html").read_text("utf-8").count(": =blip</h3>") == 5
    assert Path("out/x.sigmf-meta").read_text().count("=blip") == 5


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("jamscope.Detection(list(self.loud(window)))", "[]", "the detector halves"),
        ("level_db=float(level_db)", "level_db=np.nan", "the detector halves"),
        ("end=start + 1", "end=start", "the tracker every"),
        ("return [jamscope.Event", "[jamscope.Event", "the tracker every"),
    ],
)
def test_a_plugins_mistake_is_named_and_gives_no_result(refused, write, visit, right, wrong, named):
    write("plugin.py", PLUGIN.replace(right, wrong))
    write("engine.toml", '[pipelines.gnss]\ndetector = "halves"\ntrackers = ["every"]')
    refused("recognize x.cf32 --rate 1M --plugin plugin.py", named)


def test_an_inspector_is_refused_at_a_stage_that_it_does_not_declare(refused, write):
    write("engine.toml", '[pipelines.radar]\nbefore = ["parts"]')
    refused("train radar --out m", "before[0]", "parts belongs in after")


def test_a_tracker_that_keeps_every_verdict_fails_the_memory_check(config):
    @attrs.define
    class Hoard:
        kept: list = attrs.Factory(list)

        def update(self, verdict):
            self.kept.append(verdict)
            return []

        ongoing = finish = staticmethod(list)

    @attrs.frozen
    class Hoarder(Runs):
        """Forgets nothing."""

        def start(self, timeline):
            return Hoard()

    with pytest.raises(AssertionError, match=r"\Atracker runs, memory: .*Fix: .*\Z"):
        jamscope.assert_conforms(Hoarder, "tracker", config)


def test_bench_counts_what_each_tracker_makes_of_the_same_incidents(run, refused, tiny, plugin):
    result = run(f"bench trackers --model {tiny} --count 3 --plugin plugin.py --json")
    rows = {row["name"]: row for row in result.rows}
    runs, floor, every = rows["runs"], rows["noise_floor"], rows["every"]
    assert [row["counts"]["found"] for row in result.rows] == [3 * 4] * 5
    assert (runs["found"], runs["false_events"]) == (1, 0)
    assert runs["named"] >= 3 / 4  # the known types, if not the unknown one
    assert (every["found"], every["named"], every["one_event"]) == (1, 0, 0)
    assert floor["named"] == 0
    refused("bench trackers --model pulses", "no events")


def test_bench_shows_what_each_detector_misses_and_imagines(run, write, tiny):
    write("plugin.py", PLUGIN.replace("level_db > 3", "level_db > -99"))
    result = run(f"bench detectors --model {tiny} --count 10 --plugin plugin.py --json")
    presence, cfar, footprint, eager = result.rows
    assert (footprint["jamming_clear"], footprint["noise_clear"]) == (0, 1)
    assert (presence["jamming_clear"], presence["noise_clear"]) == (0, 1)
    assert (cfar["jamming_clear"], cfar["noise_clear"]) == (0, 1)
    assert (eager["jamming_clear"], eager["noise_clear"]) == (0, 0)
    assert presence["counts"]["noise_clear"] == 10


def test_a_listener_hears_of_a_streams_event_as_it_begins_and_ends(visit):
    heard = []

    class Log(jamscope.Listener):
        def on_verdict(self, verdict):
            heard.append(verdict.label[0])

        def on_begin(self, event):
            heard.append("(")

        def on_end(self, events):
            heard.append(")" * len(events))

    rate = 2.5 * WINDOW / 0.2  # so that the third clear window outlasts `hold_s`
    options = jamscope.ReadOptions(rate=rate, format="cf32")
    scan = jamscope.Recognizer("gnss").open(piped(visit), options).run(Log())
    assert "".join(heard) == "cccctt(tttcc)ccc"
    assert [(event.start, event.end) for event in scan.summary.events] == [(4 * WINDOW, 9 * WINDOW)]


@pytest.mark.slow
def test_a_streams_ended_events_take_no_memory_and_none_is_lost(write, plugin, visit):
    write("engine.toml", '[pipelines.gnss]\ntrackers = [{ use = "every", count = 500 }]')
    recognizer = jamscope.Recognizer("gnss", jamscope.Config(plugins=[plugin]))
    options = jamscope.ReadOptions(rate=1e6, format="cf32")
    radio = piped(visit, repeats=2)
    paths = {"events": Path("e.csv"), "report": Path("r.html")}
    with jamscope.ScanOutputs([radio], json=True, **paths) as outputs:
        scan = recognizer.open(radio, options)
        outputs.follow(scan)
        gc.collect()
        events = [item for item in gc.get_objects() if type(item) is jamscope.Event]
        in_memory = sum(event.label == "blip" for event in events)  # other tests keep some
    table = Path("r.html").read_text("utf-8").split("All events</h3>")[1].split("</table>")[0]
    assert len(labels_in("e.csv")) == table.count("=blip") == 5000
    assert (len(scan.summary.events), in_memory) == (5000, 0)


def test_a_scan_runs_once(visit):
    scan = jamscope.Recognizer("gnss").open("x.cf32", jamscope.ReadOptions(rate=1e6))
    assert (len(list(scan)), len(scan.run().summary.events)) == (14, 1)
    with pytest.raises(jamscope.JamscopeError, match="has run already"):
        list(scan)


def test_a_float32_from_a_plugin_does_not_round_an_absolute_frequency():
    edges = {"low_hz": np.float32(1), "high_hz": np.float32(3)}
    event = jamscope.Event(start=0, end=1, label="a", **edges)
    assert event.band(1575.42e6) == (1_575_420_001, 1_575_420_003)
    assert type(jamscope.Signal(**edges).low_hz) is float


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('name = "halves"', 'name = "halves"; backends = ("jax",)', "halves does not run on torch"),
        ("def start(", "def begin(", "needs the method start"),
    ],
)
def test_what_a_plugin_declares_or_lacks_is_found_out(refused, write, visit, right, wrong, words):
    inheriting = PLUGIN.replace("class Every:", "class Every(jamscope.plugin.Tracker):")
    write("plugin.py", inheriting.replace(right, wrong))
    pipeline = '[pipelines.gnss]\ndetector = "halves"\ntrackers = ["every"]'
    write("engine.toml", f'[engine]\nbackend = "torch"\n{pipeline}')
    refused("recognize x.cf32 --rate 1M --plugin plugin.py", words)
