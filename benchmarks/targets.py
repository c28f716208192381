"""Measures `radar` and `pulses` for docs/results.md: `python -m benchmarks.targets`."""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG, NOISE
from benchmarks.stand_ins import STAND_INS
from jamscope import Model
from jamscope.plugin import ECHO, Example, Scenario, SignalType, draw
from jamscope.workflows.evaluate import evaluate_on
from jamscope.workflows.metrics import Evaluation, Proportion
from jamscope_plugins.generators.echo import Echo
from jamscope_plugins.generators.radar_stand_in import RadarStandIn
from jamscope_plugins.radar_labels import PULL_OFFS

Results = Iterator[tuple[str, Proportion]]  # a table's rows: each title with its figure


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
    of_one_pulse = [signal for signal in pipeline.known if signal.name not in PULL_OFFS]
    for title, single, types in [("one pulse", 1, of_one_pulse), ("trains", 0, pipeline.known)]:
        evaluation = trial.evaluate(attrs.evolve(own, single=single), types, count)
        yield f"{title}: known types accepted and right", evaluation.shares()["known_accuracy"]
        yield "… given another known name", _misnamed(evaluation)
        yield from _by_type(evaluation)

    evaluation = trial.evaluate(own, pipeline.unknown, count)
    yield "evaluation-only types called `unknown`", evaluation.shares()["unknown_rejected"]
    yield from _by_type(evaluation)
    yield "held-out stand-ins called `unknown`", trial.shares(own, STAND_INS, count)["accuracy"]
    yield from _on_the_papers_scenario(trial, count)

    two_echoes = SignalType(ECHO, (Echo(formations=1, targets=(2, 2)),))
    given = trial.evaluate(attrs.evolve(own, single=0), [two_echoes], 5 * count).given
    yield "trains of two echoes called `rgpo` or `vgpo`", Proportion.of(np.isin(given, PULL_OFFS))
    carrier = SignalType("carrier", (RadarStandIn(("carrier",)),))
    evaluation = trial.evaluate(attrs.evolve(own, with_echo=0), [carrier], 5 * count)
    yield "a bare carrier given a known name", _misnamed(evaluation)
    for title, ideal in [("plain noise", 1), ("noise through the receiver", 0)]:
        shares = trial.shares(attrs.evolve(own, ideal=ideal), [NOISE], noise_count)
        yield f"{title} called `clear`", shares["noise_clear"]


def _misnamed(evaluation: Evaluation) -> Proportion:
    is_named = np.isin(evaluation.given, evaluation.labels)
    return Proportion.of(is_named & (evaluation.given != evaluation.truth))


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
    paper = CONFIG.pipeline("paper")
    shares = trial.shares(paper.scenario, paper.known + paper.unknown, count)
    yield "the paper's scenario, 8 known types and 3 sums", shares["accuracy"]
    others = CONFIG.types([signal.name for signal in trial.model.pipeline.unknown], paper)
    shares = trial.shares(paper.scenario, others, count)
    yield "the paper's scenario, evaluation-only types called `unknown`", shares["accuracy"]


def main() -> None:
    measures = {"radar": radar, "pulses": pulses}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(measures))
    parser.add_argument("--model", help="a folder, in place of the shipped model; use with --only")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--count", type=int, default=200, help="examples of each type")
    parser.add_argument("--noise", type=int, default=10_000, help="examples of noise alone")
    options = parser.parse_args()
    for name, measure in measures.items():
        if options.only in (None, name):
            trial = Trial(jamscope.load(options.model or name, CONFIG), options.seed)
            results = measure(trial, options.count, options.noise)
            print(table([f"`{name}`", "result"], results), end="\n\n")


if __name__ == "__main__":
    main()
