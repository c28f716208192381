"""Measures `parts`, `discover` and `enroll` on `radar`: `python -m benchmarks.novelty`."""

import argparse
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import jamscope
from benchmarks import stand_ins
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope import UNKNOWN, Proportion, SignalType

SEED = 2028
RADAR, PAPER = jamscope.load("radar", CONFIG), CONFIG.pipeline("paper")
OWN, NEW = RADAR.pipeline.scenario, RADAR.pipeline.unknown
STAND_INS = [SignalType(each.name, (each(),)) for each in stand_ins.jamscope_generators()]
NOISE = SignalType(jamscope.CLEAR, ())


def windows(scenario, types, count, seed=SEED):
    return jamscope.draw(scenario.plan("bench", types, seed, count), "simulating")


def parts(folder):
    def share(scenario, types, count, holds):
        found = [(each, v) for each in types for v in RADAR.judge(windows(scenario, [each], count))]
        return Proportion.of(np.array([result for each, v in found if (result := holds(each, v)) is not None]))

    def exact(signal, verdict):
        return set(verdict.parts or ()) == set(signal.name.split("+"))

    def none(_, verdict):
        return not verdict.parts if verdict.label == UNKNOWN else None

    rows = []
    for title, pipeline in (("the paper's scenario", PAPER), ("`radar`'s own", RADAR.pipeline)):
        pairs, scenario = [a + b for a, b in itertools.combinations(pipeline.known, 2)], pipeline.scenario
        three = CONFIG.types([each.name for each in PAPER.unknown], pipeline)
        cells = (three, 100, exact), (pairs, 20, exact), *(([each], 50, none) for each in NEW)
        rows.append([title, *(share(scenario, *each) for each in cells)])
    return table(
        [
            "`parts`",
            "exactly right: the paper's three sums",
            "all 28 pairs",
            *(f"none: `{each.name}`" for each in NEW),
        ],
        rows,
    )


def discover(folder):
    def once(scenario, types, seed):
        """Over the new types' windows that are unknown, and over all of them; one with no group is a group alone."""
        shutil.rmtree(place := folder / "recordings", ignore_errors=True)
        place.mkdir()
        given = [*windows(scenario, types, 40, seed), *windows(scenario, [*RADAR.pipeline.known, NOISE], 10, seed)]
        for index, window in enumerate(given):
            window.write(place, index)
        found = jamscope.discover(jamscope.Recognizer("radar", CONFIG), [place])
        new = [
            (Path(v.file).parent.name, v)
            for v in found.verdicts()
            if Path(v.file).parent.name in [t.name for t in types]
        ]
        sets = [each for each in new if each[1].label == UNKNOWN], new
        scores = [
            adjusted_rand_score([name for name, _ in each], [v["group"] or -1 - at for at, (_, v) in enumerate(each)])
            for each in sets
        ]
        return *scores, len(found.groups)

    rows, rng = [], np.random.default_rng(SEED)
    draws = {
        "evaluation-only types": lambda: NEW,
        "four of the stand-ins": lambda: [STAND_INS[at] for at in rng.permutation(7)[:4]],
    }
    for (title, scenario), (kind, types) in itertools.product(
        (("the paper's scenario", PAPER.scenario), ("`radar`'s own", OWN)), draws.items()
    ):
        results = np.array([once(scenario, types(), SEED + seed) for seed in range(3)]).T
        rows.append(
            [
                f"{kind}, {title}",
                *(f"{each.mean():.2f} ({each.min():.2f})" for each in results[:2]),
                ", ".join(f"{each:.0f}" for each in results[2]),
            ]
        )
    return table(["adjusted Rand index: mean of 3 (least)", "unknown windows", "all 160", "groups found"], rows)


def enroll(folder):
    def heard(types, count):
        return {each.name: list(windows(OWN, [each], count)) for each in types}

    def right(model, examples):
        pairs = [(name, v.label) for name, each in examples.items() for v in model.judge(each)]
        return np.array([label == (name if name in model.labels else UNKNOWN) for name, label in pairs])

    old, rows = heard(RADAR.pipeline.known, 50), []
    for family in (NEW, STAND_INS):
        fresh = heard(family, 100 if family is NEW else 50)
        for signal in family:
            (place := folder / signal.name).mkdir()
            for index, window in enumerate(windows(OWN, [signal], 20, SEED + 1)):
                window.write(place, index)
            started, line = (
                time.perf_counter(),
                ["enroll", signal.name, ".", "--model", "radar", "--out", "../m", "--force"],
            )
            subprocess.run([sys.executable, "-m", "jamscope", *line], cwd=place, check=True, capture_output=True)
            seconds, model = time.perf_counter() - started, jamscope.load(folder / "m", CONFIG)
            others = {name: each for name, each in fresh.items() if name != signal.name}
            changes = [100 * (right(model, each).mean() - right(RADAR, each).mean()) for each in (old, others)]
            new = Proportion.of(right(model, {signal.name: fresh[signal.name]}))
            rows.append(
                [
                    "stand-in " * (family is not NEW) + f"`{signal.name}`",
                    new,
                    *(f"{each:+.1f}" for each in changes),
                    f"{seconds:.0f}",
                ]
            )
    return table(
        [
            "enrolled from 20 windows",
            "fresh ones right",
            "old types, points",
            "its family still `unknown`, points",
            "seconds",
        ],
        rows,
    )


if __name__ == "__main__":
    measures = {each.__name__: each for each in (parts, discover, enroll)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures))
    for name in parser.parse_args().only:
        with tempfile.TemporaryDirectory() as scratch:
            print(measures[name](Path(scratch)), end="\n\n", flush=True)
