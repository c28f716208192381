"""A quick check that the weights fit the code. The benchmarks measure them properly."""

from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import jamscope
from jamscope.workflows.evaluate import evaluate_on
from jamscope_plugins.models import SHIPPED
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd

GNSS_0_2 = Path(__file__).parents[1] / "releases" / "gnss_0_2"


@pytest.mark.parametrize("name", SHIPPED)
def test_it_is_small_and_is_what_engine_toml_would_rebuild(name, config):
    size_bytes = sum(path.stat().st_size for path in SHIPPED[name].iterdir())
    assert size_bytes < 8e6
    assert jamscope.load(name, config).pipeline == config.pipeline(name)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("radar", 15), ("gnss", 100)])
def test_it_knows_its_types(name, count, config):
    """`gnss` is held to 0.2's scenario: in its own, one window cannot show every signal."""
    model = jamscope.load(name, config)
    if name == "gnss":
        released = jamscope.load(GNSS_0_2, config).pipeline
        model = model.using(scenario=released.scenario, known=released.known, unknown=())
    shares = jamscope.evaluate(model, count=count, seed=5).shares()
    assert shares["known_accuracy"].value > 0.92
    assert shares["noise_clear"].value > 0.98


@pytest.mark.slow
def test_radar_rejects_the_papers_sums(config, examples):
    model = jamscope.load("radar", config)
    windows = examples("paper", "rgpo+noise_am rgpo+noise_fm rgpo+rf_noise", 10)
    shares = evaluate_on(model, windows).shares()
    assert shares["unknown_rejected"].value > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("rate", [10e6, 2.5e6])
def test_gnss_knows_a_sweep_that_our_generators_did_not_make(rate, config, noise):
    full_rate = 40e6
    period_s = 11.7e-6
    time = np.arange(1_600_000) / full_rate
    frequency_hz = 6e6 * scipy.signal.sawtooth(2 * np.pi * time / period_s)
    sweep = np.exp(2j * np.pi * np.cumsum(frequency_hz) / full_rate)
    received = sweep + 0.2 * noise(len(time))
    samples = scipy.signal.resample_poly(received, up=1, down=round(full_rate / rate))

    verdicts = jamscope.load("gnss", config).recognize(samples, rate=rate)
    labels = [verdict.label for verdict in verdicts]
    assert labels.count("sweep") > 0.9 * len(labels)


@pytest.mark.parametrize(
    ("name", "one_layout"),
    [
        pytest.param("radar", {"export_rate": (100e6, 100e6), "single": 0}, marks=pytest.mark.slow),
        ("gnss", {"receiver": FrontEnd(real=0)}),
    ],
)
def test_a_verdict_depends_on_its_own_window_alone(name, one_layout, config, examples):
    model = jamscope.load(name, config)
    windows = examples(name, " ".join(["clear", *model.labels]), 2, **one_layout)
    longest = max(map(len, windows))
    windows = [window for window in windows if len(window) == longest]
    recording = np.concatenate([window.samples for window in windows])
    together = list(model.recognize(recording, rate=windows[0].rate))
    # Nor does it depend on the receiver's gain.
    alone = [next(model.recognize(window.samples * 1000, rate=window.rate)) for window in windows]

    assert [verdict.label for verdict in together] == [verdict.label for verdict in alone]
    scores_together = [verdict.score for verdict in together]
    scores_alone = [verdict.score for verdict in alone]
    assert scores_together == pytest.approx(scores_alone, abs=0.02)


@pytest.mark.parametrize("steps", [0.25, 0.3, 0.4, 0.5, 0.7])
def test_noise_under_one_step_of_the_converter_is_clear(steps, config, noise):
    samples = np.round(steps * noise(40_960))
    verdicts = jamscope.load("gnss", config).recognize(samples, rate=1e6)
    assert {verdict.label for verdict in verdicts} == {"clear"}


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("decider_name", ["confidence", "openmax"])
def test_the_papers_deciders_accept_most_known_examples(name, decider_name, config):
    model = jamscope.load(name, config)
    decider = config.registry.get("decider", decider_name)()
    state = model.using(decider=decider).decider_state
    decision = decider.apply(state, model.calibration)
    assert decision.unknown.mean() < 0.25


@pytest.mark.parametrize("name", ["radar", "gnss"])
@pytest.mark.parametrize("place", [0, 1, 4095, 4096, 5999, 6000, 11_999])
def test_a_click_at_a_windows_edge_leaves_every_window_its_verdict(name, place, config, noise):
    samples = noise(12_000) + 14 * np.exp(0.7j * np.arange(12_000))
    samples[place] += 700
    verdicts = list(jamscope.load(name, config).recognize(samples, 10e6))
    assert (verdicts[0].span.start, verdicts[-1].span.stop) == (0, len(samples))
    assert "clear" not in {verdict.label for verdict in verdicts}
