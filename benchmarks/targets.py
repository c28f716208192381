"""Measures the shipped models, and prints the tables of docs/results.md: `python -m benchmarks.targets`."""

import argparse

import attrs
import numpy as np
import scipy.signal

import jamscope
from benchmarks import stand_ins
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope import CLEAR, Proportion, SignalType
from jamscope.workflows.simulate import draw
from jamscope_plugins.scenarios.receiver import Receiver

NOISE = [SignalType(CLEAR, ())]


def simulated(scenario, types, seed, count):
    return draw(scenario.plan("bench", types, seed, count), "measuring")


def louder(window):
    return attrs.evolve(window, samples=window.samples * 1000)


def retuned(window):
    """From 400 MS/s with the signal 100 MHz up, to 100 MS/s with it around the centre."""
    shifted = window.samples * np.resize(np.complex64([1, -1j, -1, 1j]), len(window))
    return attrs.evolve(window, samples=scipy.signal.resample(shifted, len(window) // 4), rate=100e6)


def radar(seed, count, noise):
    model, paper = jamscope.load("radar", CONFIG), CONFIG.pipeline("paper")
    own, known, unknown = model.pipeline.scenario, model.pipeline.known, model.pipeline.unknown

    def measure(scenario, types, count=count):
        return jamscope.evaluate_on(model, simulated(scenario, types, seed, count))

    home = measure(own, known + unknown)
    yield "own scenario: known types accepted and right", home.shares()["known_accuracy"]
    yield "own scenario: known types called `unknown`", home.shares()["known_rejected"]
    yield "own scenario: evaluation-only types called `unknown`", home.shares()["unknown_rejected"]
    yield from ((f"… `{name}`", share) for name, share in home.by_type().items())

    changes = {"": lambda window: window, ", at 100 MS/s": retuned, ", 60 dB louder": louder}
    hits = {name: [] for name in changes}
    for window in simulated(paper.scenario, paper.known + paper.unknown + unknown, seed, count):
        for name, change in changes.items():
            truth = window.targets["label"]
            wanted = truth if truth in model.labels else jamscope.UNKNOWN
            hits[name].append(next(model.judge([change(window)])).label == wanted)
    for name, right in hits.items():
        yield f"paper's scenario, 8 known + 3 sums{name}", Proportion.of(np.array(right[: 11 * count]))
        yield f"paper's scenario, evaluation-only types{name}", Proportion.of(np.array(right[11 * count :]))

    others = [SignalType(each.name, (each(),)) for each in stand_ins.jamscope_generators()]
    yield "own scenario: the stand-in types called `unknown`", measure(own, others, count // 2).shares()["accuracy"]
    yield "plain noise called `clear`", measure(paper.scenario, NOISE, noise).shares()["noise_clear"]
    yield "noise through the receiver called `clear`", measure(own, NOISE, noise).shares()["noise_clear"]
    faintest = measure(attrs.evolve(own, jnr_db=(0, 0)), known + unknown)
    yield "jamming at 0 dB JNR, all 12 types, called `clear`", faintest.shares()["jamming_clear"]


def gnss(seed, count, noise):
    model = jamscope.load("gnss", CONFIG)
    own, known = model.pipeline.scenario, model.pipeline.known
    ideal = [SignalType(each.name, (type(each.parts[0])(),)) for each in known]

    def measure(scenario, types, count):
        return jamscope.evaluate_on(model, simulated(scenario, types, seed, count))

    home = measure(own, known, 5 * count)
    yield "own scenario: accepted and right", home.shares()["known_accuracy"]
    yield "own scenario: called `unknown`", home.shares()["known_rejected"]
    yield "own scenario: called `clear`", home.shares()["jamming_clear"]
    yield from ((f"… `{name}`", share) for name, share in home.by_type().items())
    plain = measure(own, ideal, 5 * count).shares()
    yield "the generators' default ranges: accepted and right", plain["known_accuracy"]
    yield "the generators' default ranges: called `clear`", plain["jamming_clear"]
    for name, scenario in (
        ("plain noise", attrs.evolve(own, receiver=Receiver())),
        ("noise through the receiver", own),
    ):
        yield f"{name} called `clear`", measure(scenario, NOISE, 10 * noise).shares()["noise_clear"]


def pulses(seed, count, noise):
    model = jamscope.load("pulses", CONFIG)
    names = {
        "seen_types_accuracy": "known types",
        "unseen_types_accuracy": "unseen types",
        "unseen_types_ceiling": "… their ceiling",
        "unseen_types_rf_modulation": "… RF modulation",
        "unseen_types_pri_modulation": "… PRI modulation",
    }
    changes = {"10% missing": {"missing": 0.1}, **{f"{each:,} pulses": {"pulses": each} for each in (32, 64, 1024)}}

    def measure(count=None, **changes):
        scenario = attrs.evolve(model.pipeline.scenario, **changes)
        return jamscope.evaluate_on(model, simulated(scenario, model.pipeline.taught, seed, count)).shares()

    home = measure()
    yield from ((title, home[key]) for key, title in names.items())
    for name, change in changes.items():
        shares = measure(**change)
        yield from ((f"{name}: {names[key]}", shares[key]) for key in list(names)[:2])
    fresh = measure(population=seed, types=10_000, unseen=9_999, test=1, exceptions=0)
    yield "10,000 further types, none an exception: right", fresh["accuracy"]
    yield "… called `unknown`", fresh["known_rejected"]
    yield "… matched to a stored type", fresh["unseen_types_matched"]
    yield "the same at 35 GHz: called `unknown`", measure(count, rf_mhz=(33e3, 37e3))["known_rejected"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["radar", "gnss", "pulses"])
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--count", type=int, default=200, help="examples of each type")
    parser.add_argument("--noise", type=int, default=3000, help="examples of noise alone")
    asked = parser.parse_args()
    for rows in (each for each in (radar, gnss, pulses) if asked.only in (None, each.__name__)):
        print(table([f"`{rows.__name__}`", "result"], list(rows(asked.seed, asked.count, asked.noise))), end="\n\n")
