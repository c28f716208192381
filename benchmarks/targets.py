"""Measures `radar` and `pulses` for docs/results.md: `python -m benchmarks.targets`."""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np
import scipy.signal

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG, NOISE
from benchmarks.stand_ins import STAND_INS
from jamscope import UNKNOWN, Model, Window
from jamscope.plugin import Example, Scenario, SignalType, draw
from jamscope.workflows.evaluate import evaluate_on
from jamscope.workflows.metrics import Evaluation, Proportion

Results = Iterator[tuple[str, Proportion]]  # a table's rows: each title with its figure

GAIN_60_DB = 1000  # in amplitude
SHIFT_BY_A_QUARTER = np.complex64([1, -1j, -1, 1j])  # exp(−2πjn / 4) moves down by rate / 4


@attrs.frozen
class Trial:
    """Tests one model on simulation from one seed."""

    model: Model
    seed: int

    def examples(
        self, scenario: Scenario, types: Sequence[SignalType], count: int | None
    ) -> Iterator[Example]:
        return draw(scenario.plan("bench", types, self.seed, count), "measuring")

    def evaluate(
        self, scenario: Scenario, types: Sequence[SignalType], count: int | None
    ) -> Evaluation:
        return evaluate_on(self.model, self.examples(scenario, types, count))

    def shares(
        self, scenario: Scenario, types: Sequence[SignalType], count: int | None
    ) -> dict[str, Proportion]:
        return self.evaluate(scenario, types, count).shares()


def radar(trial: Trial, count: int, noise_count: int) -> Results:
    pipeline = trial.model.pipeline
    own = pipeline.scenario
    all_types = pipeline.known + pipeline.unknown

    evaluation = trial.evaluate(own, all_types, count)
    shares = evaluation.shares()
    yield "own scenario: known types accepted and right", shares["known_accuracy"]
    yield "own scenario: known types called `unknown`", shares["known_rejected"]
    yield "own scenario: evaluation-only types called `unknown`", shares["unknown_rejected"]
    yield from _by_type(evaluation)

    yield from _on_the_papers_scenario(trial, count)

    shares = trial.shares(own, STAND_INS, count // 2)
    yield "own scenario: the stand-in types called `unknown`", shares["accuracy"]
    shares = trial.shares(CONFIG.pipeline("paper").scenario, [NOISE], noise_count)
    yield "plain noise called `clear`", shares["noise_clear"]
    shares = trial.shares(own, [NOISE], noise_count)
    yield "noise through the receiver called `clear`", shares["noise_clear"]
    shares = trial.shares(attrs.evolve(own, jnr_db=(0, 0)), all_types, count)
    yield "jamming at 0 dB JNR, all 12 types, called `clear`", shares["jamming_clear"]


def pulses(trial: Trial, count: int, _noise_count: int) -> Results:
    """Only the last row uses `count`. The others test every emitter type of their scenario."""
    pipeline = trial.model.pipeline

    def shares_with(count: int | None = None, **settings: Any) -> dict[str, Proportion]:
        return trial.shares(attrs.evolve(pipeline.scenario, **settings), pipeline.taught, count)

    shares = shares_with()
    yield "known types", shares["seen_types_accuracy"]
    yield "unseen types", shares["unseen_types_accuracy"]
    yield "… their ceiling", shares["unseen_types_ceiling"]
    yield "… RF modulation", shares["unseen_types_rf_modulation"]
    yield "… PRI modulation", shares["unseen_types_pri_modulation"]

    conditions = {
        "10% missing": {"missing": 0.1},
        "32 pulses": {"pulses": 32},
        "64 pulses": {"pulses": 64},
        "1,024 pulses": {"pulses": 1024},
    }
    for title, settings in conditions.items():
        shares = shares_with(**settings)
        yield f"{title}: known types", shares["seen_types_accuracy"]
        yield f"{title}: unseen types", shares["unseen_types_accuracy"]

    # The model has met none of this population, but a scenario must call one of its types seen.
    shares = shares_with(population=trial.seed, types=10_000, unseen=9_999, test=1, exceptions=0)
    yield "10,000 further types, none an exception: right", shares["accuracy"]
    yield "… called `unknown`", shares["known_rejected"]
    yield "… matched to a stored type", shares["unseen_types_matched"]
    shares = shares_with(count, rf_mhz=(33e3, 37e3))
    yield "the same at 35 GHz: called `unknown`", shares["known_rejected"]


def _by_type(evaluation: Evaluation) -> Results:
    for name, share in evaluation.by_type().items():
        yield f"… `{name}`", share


def _on_the_papers_scenario(trial: Trial, count: int) -> Results:
    """The same windows three times: as they are, at a lower rate, and louder."""
    model = trial.model
    paper = CONFIG.pipeline("paper")
    paper_types = paper.known + paper.unknown
    variants = {"": lambda window: window, ", at 100 MS/s": _retuned, ", 60 dB louder": _louder}
    hits: dict[str, list[bool]] = {suffix: [] for suffix in variants}
    for window in trial.examples(paper.scenario, paper_types + model.pipeline.unknown, count):
        truth = window.targets["label"]
        wanted = truth if truth in model.labels else UNKNOWN
        for suffix, change in variants.items():
            [verdict] = model.judge([change(window)])
            hits[suffix].append(verdict.label == wanted)
    for suffix, is_right in hits.items():
        of_paper, of_others = np.split(np.array(is_right), [len(paper_types) * count])
        yield f"paper's scenario, 8 known + 3 sums{suffix}", Proportion.of(of_paper)
        yield f"paper's scenario, evaluation-only types{suffix}", Proportion.of(of_others)


def _louder(window: Window) -> Window:
    return attrs.evolve(window, samples=window.samples * GAIN_60_DB)


def _retuned(window: Window) -> Window:
    """From 400 MS/s with the signal 100 MHz up, to 100 MS/s with it around the centre."""
    centred = window.samples * np.resize(SHIFT_BY_A_QUARTER, len(window))
    resampled = scipy.signal.resample(centred, len(window) // 4)
    return attrs.evolve(window, samples=resampled, rate=100e6)


def main() -> None:
    measures = {"radar": radar, "pulses": pulses}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(measures))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--count", type=int, default=200, help="examples of each type")
    parser.add_argument("--noise", type=int, default=3000, help="examples of noise alone")
    options = parser.parse_args()
    for name, measure in measures.items():
        if options.only in (None, name):
            trial = Trial(jamscope.load(name, CONFIG), options.seed)
            results = measure(trial, options.count, options.noise)
            print(table([f"`{name}`", "result"], results), end="\n\n")


if __name__ == "__main__":
    main()
