"""A quick check that the weights fit the code. benchmarks/targets.py measures them properly."""

import numpy as np
import pytest
import scipy.signal

import jamscope
from jamscope_plugins.models import SHIPPED


@pytest.mark.parametrize("name", SHIPPED)
def test_it_is_small_and_is_what_engine_toml_would_rebuild(name, config):
    assert sum(path.stat().st_size for path in SHIPPED[name].iterdir()) < 8e6
    assert jamscope.load(name, config).pipeline == config.pipeline(name)


@pytest.mark.parametrize(("name", "count"), [("radar", 15), ("gnss", 100)])
def test_it_knows_its_types(name, count, config):
    shares = jamscope.evaluate(jamscope.load(name, config), count=count, seed=5).shares()
    assert shares["known_accuracy"].value > 0.92
    assert shares["noise_clear"].value > 0.98


def test_radar_rejects_the_papers_sums(config, examples):
    windows = examples("paper", "rgpo+noise_am rgpo+noise_fm rgpo+rf_noise", 10)
    assert jamscope.evaluate_on(jamscope.load("radar", config), windows).shares()["unknown_rejected"].value > 0.9


@pytest.mark.parametrize("rate", [10e6, 2.5e6])
def test_gnss_knows_a_sweep_that_our_generators_did_not_make(rate, config, noise):
    time = np.arange(1_600_000) / 40e6
    sweep = np.exp(2j * np.pi * np.cumsum(6e6 * scipy.signal.sawtooth(2 * np.pi * time / 11.7e-6)) / 40e6)
    samples = scipy.signal.resample_poly(sweep + 0.2 * noise(len(time)), 1, round(40e6 / rate))
    labels = [each.label for each in jamscope.load("gnss", config).recognize(samples, rate=rate)]
    assert labels.count("sweep") > 0.9 * len(labels)


@pytest.mark.parametrize("name", ["radar", "gnss"])
def test_a_verdict_depends_on_its_own_window_alone(name, config, examples):
    model = jamscope.load(name, config)
    windows = examples(name, " ".join(["clear", *model.labels]), 2, retuned=0)
    together = list(model.recognize(np.concatenate([each.samples for each in windows]), rate=windows[0].rate))
    alone = [next(model.recognize(each.samples * 1000, rate=each.rate)) for each in windows]
    assert [each.label for each in together] == [each.label for each in alone]
    assert [each.score for each in together] == pytest.approx([each.score for each in alone], abs=0.02)


@pytest.mark.parametrize("steps", [0.25, 0.3, 0.4, 0.5, 0.7])
def test_noise_under_one_step_of_the_converter_is_clear(steps, config, noise):
    samples = np.round(steps * noise(40_960))
    assert {each.label for each in jamscope.load("gnss", config).recognize(samples, rate=1e6)} == {"clear"}


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("decider", ["confidence", "openmax"])
def test_the_papers_deciders_accept_most_known_examples(name, decider, config):
    model, chosen = jamscope.load(name, config), config.registry.get("decider", decider)()
    assert chosen.apply(model.deciding_with(chosen).decider_state, model.calibration).unknown.mean() < 0.25
