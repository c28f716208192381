"""The shipped `radar` on whole recordings. Most come from formulas here, not our generators."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import jamscope
from jamscope_plugins.deciders.closed import Closed
from jamscope_plugins.scenarios.radars.looks import AnyRadar
from jamscope_plugins.scenarios.radars.pull_offs import engagement

pytestmark = pytest.mark.slow


def replies(rate, width, band):
    """One pulse of each type, with its chirp from 0 Hz to `band`, as the textbooks write it."""
    count = round(width * rate) // 24 * 24
    time = np.arange(count) / rate
    pulse = np.exp(1j * np.pi * band / width * time**2)
    is_sampled = np.arange(count) % (count // 4) < count // 8
    return {
        "echo": pulse,
        "smsp": np.tile(np.exp(4j * np.pi * band / width * time[: count // 4] ** 2), 4),
        "ci": np.tile(pulse.reshape(4, 3, -1)[:, :1], (1, 3, 1)).ravel(),
        "isrj": np.roll(pulse * is_sampled, count // 8),
    }


def train(reply, rate, interval_s, count, noise, first=100):
    samples = noise(first + round(count * interval_s * rate))
    for number in range(count):
        start = first + round(number * interval_s * rate)
        samples[start : start + len(reply)] += 5 * reply
    return samples


def events_in(path):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def radar():
    return jamscope.load("radar")


@pytest.mark.parametrize(
    ("rate", "width", "band"),
    [(10e6, 60e-6, 4e6), (25e6, 20e-6, -10e6), (100e6, 10e-6, 30e6), (400e6, 90e-6, -15e6)],
)
def test_one_pulse_of_any_radar_is_named(radar, noise, rate, width, band):
    for label, reply in replies(rate, width, band).items():
        samples = train(reply, rate, 1.2 * width, 1, noise, first=len(reply) // 10)
        [verdict] = radar.recognize(samples, rate=rate)
        assert verdict.label == label


@pytest.mark.parametrize("interval_s", [410e-6, 1.13e-3, 7.7e-3])
@pytest.mark.parametrize(("label", "copies"), [("echo", 1), ("smsp", 4), ("isrj", 1)])
def test_a_train_is_one_measured_event_and_no_window_has_another_label(
    run, noise, label, copies, interval_s
):
    reply = replies(20e6, 96e-6, -5e6)[label]
    train(reply, 20e6, interval_s, 20, noise).tofile("train.cf32")
    rows = run("recognize train.cf32 --rate 20M --model radar --json --events events.csv").rows
    assert {row["label"] for row in rows} - {"clear"} == {label}
    [event] = events_in("events.csv")
    assert float(event["period_s"]) == pytest.approx(interval_s, rel=0.002)
    assert float(event["width_s"]) == pytest.approx(84e-6 if label == "isrj" else 96e-6, rel=0.03)
    assert float(event["sweep_hz_per_s"]) == pytest.approx(-copies * 5e6 / 96e-6, rel=0.05)
    assert float(event["high_hz"]) - float(event["low_hz"]) == pytest.approx(5e6, rel=0.2)


def test_a_stream_gives_the_verdicts_of_its_file(run, noise):
    train(replies(20e6, 96e-6, 5e6)["ci"], 20e6, 550e-6, 12, noise).tofile("train.cf32")
    options = ["--rate", "20M", "--format", "cf32", "--model", "radar", "--json"]
    of_file = run(["recognize", "train.cf32", *options]).rows
    command = [sys.executable, "-m", "jamscope", "recognize", "-", *options]
    of_stream = subprocess.run(command, input=Path("train.cf32").read_bytes(), capture_output=True)
    rows = [json.loads(line) for line in of_stream.stdout.splitlines()]
    for key in ("start", "count", "label", "low_hz", "level_db", "score"):
        wanted = [row[key] for row in of_file]
        assert [row[key] for row in rows] == pytest.approx(wanted, abs=1e-3), key


def test_the_echo_is_shown_but_is_not_counted(run, noise):
    train(replies(100e6, 10e-6, 20e6)["echo"], 100e6, 100e-6, 12, noise).tofile("echo.cf32")
    result = run("recognize echo.cf32 --rate 100M --report echo.html")
    assert "using the radar model" in result.err
    assert "the radar's echo and no jamming events" in result.out
    page = Path("echo.html").read_text("utf-8")
    assert "No jamming was found" in page
    assert "One pulse" in page


def test_a_slower_recording_goes_to_gnss_unless_radar_is_named(run, refused, noise):
    noise(20_000).tofile("slow.cf32")
    assert "using the gnss model" in run("recognize slow.cf32 --rate 40M").err
    assert run("recognize slow.cf32 --rate 10M --model radar").status == 0
    noise(1000).tofile("short.cf32")  # too short for a snapshot of gnss
    refused("recognize short.cf32 --rate 20M", "With --model radar it can be read")
    refused("recognize slow.cf32 --rate 9M --model radar", "10 MS/s or more")


@pytest.mark.parametrize(("kind", "figure"), [("rgpo", "Delay"), ("vgpo", "Doppler")])
def test_a_real_pull_off_has_its_start_its_rate_and_its_chart(run, kind, figure):
    scene = engagement(kind, seed=7, length_s=1.0, radar=AnyRadar(rate=(10e6, 10e6)))
    scene.read(0, scene.length).tofile("pull.cf32")
    run("recognize pull.cf32 --rate 10M --model radar --events events.csv --report pull.html")
    echo, pull_off = events_in("events.csv")
    assert (echo["label"], pull_off["label"]) == ("echo", kind)
    assert float(pull_off["start_s"]) == pytest.approx(scene.event.start / 10e6, abs=0.05)
    rate = float(pull_off["pull_s_per_s"] or pull_off["pull_hz_per_s"])
    assert rate == pytest.approx(scene.event.pull_s_per_s or scene.event.pull_hz_per_s, rel=0.1)
    assert f"{figure} against time" in Path("pull.html").read_text("utf-8")


@pytest.mark.slow
def test_a_type_that_is_enrolled_from_one_radar_is_known_on_others(radar, noise):
    def up_and_down(rate, width, band):
        half = replies(rate, width / 2, band)["echo"]
        return np.concatenate([half, half[::-1]])

    Path("vees").mkdir()
    reply = up_and_down(20e6, 20e-6, 6e6)
    for number in range(20):
        samples = noise(2000, number)
        samples[500 : 500 + len(reply)] += (4 + number) * reply
        samples.tofile(f"vees/{number}.cf32")
    model = jamscope.enroll(radar, "vee", ["vees"], options=jamscope.ReadOptions(rate=20e6)).model
    for rate, width, band in [(10e6, 60e-6, 4e6), (40e6, 30e-6, -15e6), (100e6, 10e-6, 30e6)]:
        for count, interval_s in [(1, 1.5 * width), (2, 300e-6)]:
            samples = train(up_and_down(rate, width, band), rate, interval_s, count, noise)
            assert next(iter(model.recognize(samples, rate=rate))).label == "vee"


@pytest.mark.parametrize(("targets", "label"), [(1, "echo"), (3, "echo"), (5, "unknown")])
def test_an_echo_has_no_more_than_three_targets(radar, noise, targets, label):
    pulse = replies(40e6, 40e-6, 10e6)["echo"]
    samples = noise(8000)
    for delay in [0, 170, 410, 690, 900][:targets]:
        samples[1000 + delay :][: len(pulse)] += 5 * np.exp(1j * delay) * pulse
    [verdict] = radar.recognize(samples, rate=40e6)
    assert verdict.label == label


@pytest.mark.parametrize("seed", range(12))
def test_a_signal_that_never_pauses_gets_no_name_of_a_pulse(radar, noise, seed):
    """A falling sweep, through a receiver whose gain rises by 3 dB across it."""
    rng = np.random.default_rng(seed)
    period = rng.integers(800, 8000)
    frequency = 0.1 - 0.2 * (np.arange(24_000) / period % 1)
    gain = 10 ** (1.5 * np.sin(5 * np.pi * frequency) / 20)
    samples = noise(24_000) + 10 * gain * np.exp(2j * np.pi * np.cumsum(frequency))
    accepting = radar.using(decider=Closed())
    [verdict] = accepting.recognize(samples, rate=40e6)
    assert verdict.label in ("unknown", "noise_am", "noise_fm", "rf_noise")


def test_a_reply_that_fills_a_short_recording_keeps_its_name(radar, noise):
    reply = replies(40e6, 40e-6, 10e6)["smsp"]
    [verdict] = radar.recognize(noise(len(reply)) + 5 * reply, rate=40e6)
    assert verdict.label == "smsp"


@pytest.mark.parametrize("seed", range(6))
def test_an_echo_with_little_noise_around_it_is_an_echo(radar, noise, seed):
    pulse = replies(20e6, 24e-6, 8e6)["echo"]
    samples = np.pad(7 * pulse, 30)  # 12 / its band
    [verdict] = radar.recognize(samples + noise(len(samples), seed=seed), rate=20e6)
    assert verdict.label == "echo"


@pytest.mark.parametrize("seed", range(12))
def test_evenly_spaced_false_targets_are_no_echo(radar, noise, seed):
    pulse = replies(20e6, 24e-6, 8e6)["echo"]
    phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, 5)
    samples = noise(1400, seed=seed)
    for copy, phase in enumerate(phases):
        samples[200 + 96 * copy :][: len(pulse)] += np.exp(1j * phase) * pulse
    [verdict] = radar.recognize(samples, rate=20e6)
    assert verdict.label == "unknown"


def test_an_echo_that_burns_through_noise_is_no_pull_off(radar, noise):
    pulse = replies(20e6, 24e-6, 8e6)["echo"]
    is_in_band = np.abs(np.fft.fftfreq(12_100) - 0.2) < 0.2
    named = []
    for seed in range(20):
        jammer = np.fft.ifft(np.fft.fft(noise(12_100, seed=seed + 1)) * is_in_band) / 0.4**0.5
        samples = train(pulse, 20e6, 120e-6, 5, noise) + 5 * jammer
        [verdict] = radar.recognize(samples[:12_000], rate=20e6)
        named.append(verdict.parts)
    assert set(named) - {None} == {("rf_noise", "echo")}
