"""Each function gives one table: its headings and its rows."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import attrs
import numpy as np

import jamscope
from benchmarks.markdown import Row
from benchmarks.real_receivers import cases, scoring
from benchmarks.shared import ROOT
from jamscope.plugin import Scenario, SignalType, draw
from jamscope.workflows.metrics import Proportion
from jamscope_plugins.scenarios.incidents.site import Incident
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd

T = TypeVar("T")
Table = tuple[Row, list[Row]]

QUIET_RECEIVERS = 2000  # of `cases.QUIET_WINDOWS` each
JAMMER_RUNS, SCENE_RUNS, MEASURED_RUNS, WINDOWS = 120, 30, 60, 1000  # of each type or scene
MEASURED_PULSED_RUNS = 300  # few pulse trains are regular, and only those have a true period
UNKNOWN_RUNS = 60
RELEASED_MODEL = ROOT / "tests" / "releases" / "gnss_0_2"


@attrs.frozen
class Trial:
    model: jamscope.Model
    seed: int
    scale: float
    workers: jamscope.Workers

    def runs(
        self, name: str, maker: cases.Maker, count: int, score: Callable[[scoring.Run], T]
    ) -> list[T]:
        task = partial(_run, self.model, name, maker, self.seed, score)
        return list(self.workers.map(task, range(self.scaled(count)), threads=False))

    def scaled(self, count: int) -> int:
        return max(round(self.scale * count), 1)

    def labels(
        self, model: jamscope.Model, scenario: Scenario, signal: SignalType
    ) -> Counter[str | None]:
        """That a model gives to windows of one type."""
        plan = scenario.plan("bench", [signal], self.seed, self.scaled(WINDOWS))
        return Counter(verdict.label for verdict in model.judge(draw(plan, signal.name)))


def quiet(trial: Trial) -> Table:
    counts = trial.runs("quiet", cases.quiet, QUIET_RECEIVERS, scoring.count_quiet)
    windows, clear, events = np.sum(counts, axis=0).tolist()
    row = [f"{len(counts):,}", f"{windows:,}", f"{windows - clear:,}", events]
    return ["quiet receivers", "windows", "windows not `clear`", "events"], [row]


def jammers(trial: Trial) -> Table:
    rows: list[Row] = []
    for label in trial.model.labels:
        right = trial.runs(label, partial(cases.one_jammer, label), JAMMER_RUNS, scoring.is_right)
        by_bits = [right[index :: len(cases.BITS)] for index in range(len(cases.BITS))]
        rows.append([f"`{label}`", _share(right), *map(_share, by_bits)])
    return ["one jammer", "one right event", *(f"with {bits} bits" for bits in cases.BITS)], rows


def scenes(trial: Trial) -> Table:
    rows: list[Row] = []
    for name in cases.SCENES:
        score = scoring.has_right_signatures if "chirp" in name else scoring.is_right
        rows.append([name, _share(trial.runs(name, partial(cases.scene, name), SCENE_RUNS, score))])
    return ["incident", "exactly the right events"], rows


def measurements(trial: Trial) -> Table:
    rows: list[Row] = []
    for label in trial.model.labels:
        maker = partial(cases.measured_jammer, label)
        count = MEASURED_PULSED_RUNS if label == "pulsed" else MEASURED_RUNS
        runs = trial.runs(f"measured {label}", maker, count, scoring.compare_measurements)
        columns = [(runs[::2], "level"), (runs[1::2], "level"), (runs, "period"), (runs, "slope")]
        rows.append([f"`{label}`", *(_tally(own, measure) for own, measure in columns)])
    headings = ["level, fixed gain", "level, automatic gain", "period", "slope"]
    return ["right, of the events", *headings], rows


def windows(trial: Trial) -> Table:
    released = jamscope.load(RELEASED_MODEL, jamscope.Config(os.devnull))  # swaps nothing
    own = attrs.evolve(trial.model.pipeline.scenario, jnr_db=cases.JAMMER_DB)
    studies = [
        ("real receivers", trial.model, own, trial.model.pipeline.known),
        ("0.2's scenario", trial.model, released.pipeline.scenario, released.pipeline.known),
        ("0.2's scenario and model", released, released.pipeline.scenario, released.pipeline.known),
    ]
    rows: list[Row] = []
    for title, model, scenario, types in studies:
        outcomes = np.array(
            [_outcomes(trial.labels(model, scenario, signal), signal.name) for signal in types]
        )
        rows.append([title, *_percentages(outcomes.sum(axis=0))])
        if model is trial.model:
            rows += [
                [f"… `{s.name}`", *_percentages(own)]
                for s, own in zip(types, outcomes, strict=True)
            ]
    return ["single windows", "count", "right", "`unknown`", "`clear`", "another label"], rows


def unknown(trial: Trial) -> Table:
    pipeline = trial.model.pipeline
    own = attrs.evolve(pipeline.scenario, jnr_db=cases.JAMMER_DB)
    deep = attrs.evolve(own, receiver=FrontEnd(bits=(8, 16)))
    rows: list[Row] = []
    for signal in pipeline.unknown:
        shares = []
        for scenario in (own, deep):
            labels = trial.labels(trial.model, scenario, signal)
            shares.append(Proportion(labels[jamscope.UNKNOWN], labels.total()))
        maker = partial(cases.one_jammer, signal.name)
        right = trial.runs(signal.name, maker, UNKNOWN_RUNS, scoring.is_right)
        rows.append([f"`{signal.name}`", *shares, _share(right)])
    headings = ["windows called `unknown`", "with 8 or 16 bits", "exactly one `unknown` event"]
    return ["evaluation-only type", *headings], rows


def _run(
    model: jamscope.Model,
    name: str,
    maker: cases.Maker,
    seed: int,
    score: Callable[[scoring.Run], T],
    number: int,
) -> T:
    incident: Incident = cases.make(maker, name, seed, number)
    return score(scoring.Run.of(model, incident))


def _share(flags: Sequence[bool]) -> Proportion:
    return Proportion(sum(flags), len(flags))


def _tally(runs: Sequence[dict[str, str]], measure: str) -> str:
    outcomes = Counter(run[measure] for run in runs if measure in run)
    if not outcomes:
        return ""
    empty = f"; {outcomes['empty']} empty" if outcomes["empty"] else ""
    return f"{outcomes['right']} of {outcomes.total()}{empty}"


def _outcomes(labels: Counter[str | None], wanted: str) -> list[int]:
    named = [labels[label] for label in (wanted, jamscope.UNKNOWN, jamscope.CLEAR)]
    return [*named, labels.total() - sum(named)]


def _percentages(counts: np.ndarray) -> list[str]:
    return [f"{counts.sum():,}", *(f"{count / counts.sum():.1%}" for count in counts)]
