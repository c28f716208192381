"""Measures `pulses` on tables as receivers give them: `python -m benchmarks.pulse_tables`."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from scipy.special import logsumexp, ndtr

import jamscope
from benchmarks.markdown import Row, table
from benchmarks.shared import CONFIG
from benchmarks.speed.growth import measure
from jamscope import Model
from jamscope.plugin import PulseList, PulseTableWriter, draw
from jamscope.workflows.metrics import Proportion
from jamscope_plugins.pulse_features.stacked import AMP, AOA, PW, RF
from jamscope_plugins.scenarios.emitters import Emitters
from jamscope_plugins.scenarios.reception import (
    MOST_MISSING,
    MOST_RF_ERROR,
    MOST_SPURIOUS,
    Reception,
    merged,
)

PULSES = 128
LEAST_SECOND_SHARE = 0.03  # of a mixture's pulses; a smaller train counts as spurious
LARGE_SECOND_SHARE = 0.25
GRID_POINTS = 40  # over the errors, and over the swings
TABLE_SIZES = (1_000, 3_000, 10_000, 30_000)  # lists
TABLE_PULSES = 32


@attrs.frozen
class Trial:
    """Tests one model on `count` emitter types that it has never met, from one seed."""

    model: Model
    seed: int
    count: int

    def lists(self, **settings: Any) -> list[PulseList]:
        """One of each type, with the scenario's faults."""
        new_types = {"population": self.seed, "types": self.count, "unseen": 0, "exceptions": 0}
        return self.simulate(test=1, **new_types | settings)

    def simulate(self, **settings: Any) -> list[PulseList]:
        pipeline = CONFIG.pipeline("pulses")
        scenario = attrs.evolve(pipeline.scenario, **settings)
        return list(draw(scenario.plan("bench", pipeline.taught, self.seed), "simulating"))

    def faultless(self, wide: bool) -> list[PulseList]:
        """One list of each type, with only the least errors of measurement."""
        (taught, *_) = CONFIG.pipeline("pulses").taught
        emitters = Emitters(as_received=wide).draw_types("E", self.count, taught, self.seed)
        rng = np.random.default_rng(self.seed)
        return [emitter.lists(1, PULSES, rng)[0] for emitter in emitters]

    def heard(self, lists: Iterable[PulseList], **faults: float) -> list[PulseList]:
        """With these faults, and the others at random as in the scenario."""
        rng = np.random.default_rng([self.seed, 1])
        return [attrs.evolve(Reception.draw(rng), **faults).hear(sent, rng) for sent in lists]

    def judged(self, lists: list[PulseList]) -> list[tuple[PulseList, jamscope.Verdict]]:
        by_length = sorted(lists, key=len)  # which fills the batches
        return list(zip(by_length, self.model.judge(by_length), strict=True))


def modulations(trial: Trial) -> Iterator[Row]:
    usual = trial.faultless(wide=False)
    wide = trial.faultless(wide=True)
    none = {"spurious": 0, "missing": 0, "rf_error": 0}
    cases = {
        "the scenario: every fault at once": trial.lists(as_received=True),
        "… 64 pulses": trial.lists(as_received=True, pulses=64),
        "… 512 pulses": trial.lists(as_received=True, pulses=512),
        "… 1,800 pulses": trial.lists(as_received=True, pulses=1800, types=trial.count // 4),
        "… without its RF errors": trial.heard(wide, rf_error=0),
        "… with its RF errors alone": trial.heard(wide, spurious=0, missing=0),
        "… with its wide ranges alone": wide,
        "… with RF errors of 0.1% alone": trial.heard(wide, **none | {"rf_error": 0.001}),
        "… 10% spurious and 20% missing, no RF errors": trial.heard(
            wide, spurious=MOST_SPURIOUS, missing=MOST_MISSING, rf_error=0
        ),
        "… with RF errors of 1% alone": trial.heard(wide, **none | {"rf_error": MOST_RF_ERROR}),
        "… arrival times alone": without(trial.heard(wide), RF, PW, AOA, AMP),
        "only 5% spurious pulses": trial.heard(usual, **none | {"spurious": 0.05}),
    }
    for title, lists in cases.items():
        pairs = trial.judged(lists)
        rf, pri = (_are_right(pairs, target) for target in ("rf_modulation", "pri_modulation"))
        shares = [Proportion.of(is_right) for is_right in (rf & pri, rf, pri)]
        if np.isnan(lists[0].values[RF]).all():
            shares = ["", "", shares[-1]]
        yield [title, *shares, _mixtures(pairs), _unfamiliar(pairs)]


def ceiling(trial: Trial) -> Iterator[Row]:
    """What RF errors leave to any method, even if it is told all but `fixed` from `agile`.

    Bayes' rule makes the fewest mistakes. It is given every pulse, the true centre, and the
    scenario's distributions: Gaussian errors, and for `agile` a uniform draw within the swing.
    """
    rng = np.random.default_rng([trial.seed, 3])
    least_swing, most_swing = Emitters().rf_swing
    steps = (np.arange(GRID_POINTS) + 0.5) / GRID_POINTS
    errors = MOST_RF_ERROR * steps
    swings = (least_swing + (most_swing - least_swing) * steps)[:, None]
    are_right = []
    for is_agile in np.arange(trial.count) % 2:
        pattern = is_agile * rng.choice(swings.ravel()) * rng.uniform(-1, 1, PULSES)
        offsets = np.abs(pattern + rng.choice(errors) * rng.standard_normal(PULSES))[:, None, None]
        if_fixed = -((offsets / errors) ** 2) / 2 - np.log(np.sqrt(2 * np.pi) * errors)
        within = ndtr((swings - offsets) / errors) - ndtr((-swings - offsets) / errors)
        if_agile = np.log(within / (2 * swings) + np.finfo(float).tiny)
        fixed, agile = (_log_mean(logs.sum(axis=0)) for logs in (if_fixed, if_agile))
        are_right.append((agile > fixed) == is_agile)
    yield ["`fixed` against `agile`, a third of the scenario's lists", Proportion.of(are_right)]


def _log_mean(logs: np.ndarray) -> float:
    return logsumexp(logs) - np.log(logs.size)


def labels(trial: Trial) -> Iterator[Row]:
    """The types of the shipped library."""
    cases = {"5% spurious pulses": (0.05, 0), "10% spurious and 20% missing": (0.1, 0.2)}
    for title, (spurious, missing) in cases.items():
        lists = trial.simulate(spurious=spurious, missing=missing, test=2)
        pairs = trial.judged([known for known in lists if known.tags["group"] == "seen"])
        matched = Proportion.of([verdict.source == "library" for _, verdict in pairs])
        yield [title, Proportion.of(_are_right(pairs, "label")), matched]


def mixtures(trial: Trial) -> Iterator[Row]:
    rng = np.random.default_rng([trial.seed, 2])
    wide = trial.faultless(wide=True)
    pairs = list(zip(wide[::2], wide[1::2], strict=False))
    with_shares = [interleaved(*pair, rng) for pair in pairs]
    mixed = [both for both, share in with_shares if share > LEAST_SECOND_SHARE]
    even = [both for both, share in with_shares if share > LARGE_SECOND_SHARE]
    cases = {
        "interleaved, each with over 3% of the pulses": mixed,
        "… with every fault": trial.heard(mixed),
        "… without angles": without(trial.heard(mixed), AOA),
        "… arrival times alone": without(trial.heard(mixed), RF, PW, AOA, AMP),
        "… arrival times alone, each with over 25%": without(trial.heard(even), RF, PW, AOA, AMP),
        "in turn, with every fault": trial.heard(in_turn(*pair, rng) for pair in pairs),
    }
    for title, lists in cases.items():
        passes = [verdict.source != "mixture" for _, verdict in trial.judged(lists)]
        yield [title, Proportion.of(passes)]


def interleaved(
    first: PulseList, second: PulseList, rng: np.random.Generator
) -> tuple[PulseList, float]:
    """The first pulses of both together, and the slower one's share of them."""
    slower_pri_us = max(np.mean(np.diff(sent.arrivals_us)) for sent in (first, second))
    fast, slow = sorted((first, second), key=lambda sent: sent.arrivals_us[-1])
    slow_times = slow.arrivals_us + rng.uniform(0, slower_pri_us)
    both = merged(fast, slow.values, slow_times).keeping(np.arange(PULSES))
    slow_count = np.sum(slow_times <= both.arrivals_us[-1])
    return both, slow_count / PULSES


def in_turn(first: PulseList, second: PulseList, rng: np.random.Generator) -> PulseList:
    """Each has a quarter of the pulses or more."""
    change = rng.integers(PULSES // 4, 3 * PULSES // 4)
    values = np.hstack([first.values[:, :change], second.values[:, change:]])
    return attrs.evolve(first, values=values)


def without(lists: list[PulseList], *rows: int) -> list[PulseList]:
    is_lacking = np.isin(np.arange(len(lists[0].values)), rows)[:, None]
    return [attrs.evolve(full, values=np.where(is_lacking, np.nan, full.values)) for full in lists]


def growth(trial: Trial) -> Iterator[Row]:
    """The whole command, start-up included."""
    lists = trial.lists(types=TABLE_SIZES[-1], pulses=TABLE_PULSES)
    with tempfile.TemporaryDirectory() as scratch:
        for size in TABLE_SIZES:
            path = Path(scratch, f"{size}.csv")
            PulseTableWriter().write(lists[:size], path)
            cost = measure(path.parent, f"recognize {path.name}")
            megabytes = path.stat().st_size / 1e6
            yield [f"{size:,}", f"{megabytes:.0f}", f"{cost.seconds:.1f}", f"{cost.peak_mb:.0f}"]


def _are_right(pairs: list[tuple[PulseList, jamscope.Verdict]], target: str) -> np.ndarray:
    return np.array([verdict[target] == truth.targets[target] for truth, verdict in pairs])


def _mixtures(pairs: list[tuple[PulseList, jamscope.Verdict]]) -> Proportion:
    return Proportion.of([verdict.source == "mixture" for _, verdict in pairs])


def _unfamiliar(pairs: list[tuple[PulseList, jamscope.Verdict]]) -> Proportion:
    """The lists that the decider calls unknown."""
    decided = [verdict for _, verdict in pairs if verdict.source == verdict.decider]
    return Proportion.of([verdict.label == jamscope.UNKNOWN for verdict in decided])


TABLES = {
    modulations: ["one emitter", "both right", "RF", "PRI", "called a mixture", "else `unknown`"],
    ceiling: ["Bayes' rule, with the scenario's RF errors", "right"],
    labels: ["known types", "label right", "answered by the library"],
    mixtures: ["two emitters", "pass as one"],
    growth: ["lists", "MB of CSV", "seconds", "peak MB"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[rows.__name__ for rows in TABLES])
    parser.add_argument("--model", default="pulses", help="a folder, in place of the shipped model")
    parser.add_argument("--seed", type=int, default=7301)
    parser.add_argument("--count", type=int, default=4000, help="emitter types")
    options = parser.parse_args()
    trial = Trial(jamscope.load(options.model, CONFIG), options.seed, options.count)
    for rows, headings in TABLES.items():
        if options.only in (None, rows.__name__):
            print(table(headings, rows(trial)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
