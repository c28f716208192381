"""Measures `parts`, `discover` and `enroll` on `radar`: `python -m benchmarks.novelty`."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import adjusted_rand_score

import jamscope
from benchmarks.markdown import Row, table
from benchmarks.shared import CONFIG, NOISE
from benchmarks.stand_ins import STAND_INS
from jamscope import UNKNOWN, Model, Verdict, Window
from jamscope.plugin import Scenario, SignalType, draw
from jamscope.workflows.metrics import Proportion

SEED = 2028
RADAR = jamscope.load("radar", CONFIG)
PAPER = CONFIG.pipeline("paper")
PIPELINES = {"the paper's scenario": PAPER, "`radar`'s own": RADAR.pipeline}
OWN_SCENARIO = RADAR.pipeline.scenario
EVALUATION_ONLY = RADAR.pipeline.unknown

# Windows of each type, for `parts`.
PER_PAPER_SUM = 100
PER_PAIR = 20
PER_SINGLE_TYPE = 50
# For `discover`, the windows of a few new types lie among known and clear ones.
DISCOVERIES = 3
NEW_TYPES = 4
PER_NEW_TYPE = 40
PER_BACKGROUND_TYPE = 10
# Windows of each type, for `enroll`.
PER_ENROLMENT = 20
PER_OLD_TYPE = 50
PER_EVALUATION_ONLY_TYPE = 100
PER_STAND_IN = 50

WindowsByType = dict[str, list[Window]]


def simulate(
    scenario: Scenario, types: Sequence[SignalType], count: int, seed: int = SEED
) -> Iterator[Window]:
    return draw(scenario.plan("bench", types, seed, count), "simulating")


def write_recordings(windows: Iterable[Window], folder: Path) -> None:
    """A recording for each window, in a folder for each type."""
    writer = OWN_SCENARIO.writer
    for number, window in enumerate(windows):
        writer.write([window], folder / writer.path_for(window, number))


def parts_table() -> str:
    rows = []
    for title, pipeline in PIPELINES.items():
        scenario = pipeline.scenario
        paper_sums = CONFIG.types([signal.name for signal in PAPER.unknown], pipeline)
        pairs = [first + second for first, second in itertools.combinations(pipeline.known, 2)]
        cells = [
            _share_with_exact_parts(scenario, paper_sums, PER_PAPER_SUM),
            _share_with_exact_parts(scenario, pairs, PER_PAIR),
        ]
        cells += [_share_without_parts(scenario, signal) for signal in EVALUATION_ONLY]
        rows.append([title, *cells])
    headings = ["`parts`", "exactly right: the paper's three sums", "all 28 pairs"]
    headings += [f"none: `{signal.name}`" for signal in EVALUATION_ONLY]
    return table(headings, rows)


def _share_with_exact_parts(
    scenario: Scenario, sums: Sequence[SignalType], count: int
) -> Proportion:
    is_exact = []
    for signal in sums:
        true_parts = set(signal.name.split("+"))
        for verdict in RADAR.judge(simulate(scenario, [signal], count)):
            is_exact.append(set(verdict.parts or ()) == true_parts)
    return Proportion.of(np.array(is_exact))


def _share_without_parts(scenario: Scenario, signal: SignalType) -> Proportion:
    """Of the windows that are called unknown. The type is no sum, so any parts are wrong."""
    verdicts = RADAR.judge(simulate(scenario, [signal], PER_SINGLE_TYPE))
    has_none = [not verdict.parts for verdict in verdicts if verdict.label == UNKNOWN]
    return Proportion.of(np.array(has_none))


class Grouping(NamedTuple):
    """The adjusted Rand index over the new types' windows: those called unknown, and all."""

    index_of_unknown: float
    index_of_all: float
    group_count: int


def discover_table() -> str:
    rng = np.random.default_rng(SEED)

    def random_stand_ins() -> list[SignalType]:
        chosen = rng.permutation(len(STAND_INS))[:NEW_TYPES]
        return [STAND_INS[index] for index in chosen]

    families = {
        "evaluation-only types": lambda: EVALUATION_ONLY,
        "four of the stand-ins": random_stand_ins,
    }
    seeds = range(SEED, SEED + DISCOVERIES)
    rows = []
    for title, pipeline in PIPELINES.items():
        for family, choose_types in families.items():
            groupings = [_discover(pipeline.scenario, choose_types(), seed) for seed in seeds]
            of_unknown = _mean_and_least([grouping.index_of_unknown for grouping in groupings])
            of_all = _mean_and_least([grouping.index_of_all for grouping in groupings])
            counts = ", ".join(str(grouping.group_count) for grouping in groupings)
            rows.append([f"{family}, {title}", of_unknown, of_all, counts])
    headings = [
        f"adjusted Rand index: mean of {DISCOVERIES} (least)",
        "unknown windows",
        f"all {NEW_TYPES * PER_NEW_TYPE}",
        "groups found",
    ]
    return table(headings, rows)


def _discover(scenario: Scenario, new_types: Sequence[SignalType], seed: int) -> Grouping:
    windows = list(simulate(scenario, new_types, PER_NEW_TYPE, seed))
    windows += simulate(scenario, [*RADAR.pipeline.known, NOISE], PER_BACKGROUND_TYPE, seed)
    with tempfile.TemporaryDirectory() as folder:
        write_recordings(windows, Path(folder))
        discovery = jamscope.discover(jamscope.Recognizer("radar", CONFIG), [folder])
    new_names = {signal.name for signal in new_types}
    new = [verdict for verdict in discovery.verdicts() if _true_type(verdict) in new_names]
    unknown = [verdict for verdict in new if verdict.label == UNKNOWN]
    return Grouping(_rand_index(unknown), _rand_index(new), len(discovery.groups))


def _true_type(verdict: Verdict) -> str:
    return Path(verdict.file).parent.name


def _rand_index(verdicts: Sequence[Verdict]) -> float:
    """A window in no group counts as a group by itself, under a negative number."""
    truth = [_true_type(verdict) for verdict in verdicts]
    groups = [verdict["group"] or -number for number, verdict in enumerate(verdicts, 1)]
    return adjusted_rand_score(truth, groups)


def _mean_and_least(values: Sequence[float]) -> str:
    return f"{np.mean(values):.2f} ({min(values):.2f})"


def enroll_table() -> str:
    old = _windows_by_type(RADAR.pipeline.known, PER_OLD_TYPE)
    rows = [
        *_enroll_in_turn(EVALUATION_ONLY, PER_EVALUATION_ONLY_TYPE, old, prefix=""),
        *_enroll_in_turn(STAND_INS, PER_STAND_IN, old, prefix="stand-in "),
    ]
    headings = [
        f"enrolled from {PER_ENROLMENT} windows",
        "fresh ones right",
        "old types, points",
        "its family still `unknown`, points",
        "seconds",
    ]
    return table(headings, rows)


def _enroll_in_turn(
    family: Sequence[SignalType], count: int, old: WindowsByType, prefix: str
) -> Iterator[Row]:
    """A row for each type. Each is enrolled into the shipped model, without the others."""
    fresh = _windows_by_type(family, count)
    for signal in family:
        model, seconds = _enroll(signal)
        others = dict(fresh)
        own = {signal.name: others.pop(signal.name)}
        yield [
            f"{prefix}`{signal.name}`",
            Proportion.of(_is_right(model, own)),
            f"{_points_gained(model, old):+.1f}",
            f"{_points_gained(model, others):+.1f}",
            f"{seconds:.0f}",
        ]


def _enroll(signal: SignalType) -> tuple[Model, float]:
    """The new model, and the seconds that the whole command took."""
    with tempfile.TemporaryDirectory() as scratch:
        recordings = Path(scratch, signal.name)
        out = Path(scratch, "model")
        # Another seed than the test windows', so that none of those is enrolled.
        write_recordings(simulate(OWN_SCENARIO, [signal], PER_ENROLMENT, SEED + 1), recordings)
        command = [sys.executable, "-m", "jamscope", "enroll", signal.name, "."]
        command += ["--model", "radar", "--out", str(out)]
        started = time.perf_counter()
        subprocess.run(command, cwd=recordings, check=True, capture_output=True)
        seconds = time.perf_counter() - started
        return jamscope.load(out, CONFIG), seconds


def _windows_by_type(types: Sequence[SignalType], count: int) -> WindowsByType:
    return {signal.name: list(simulate(OWN_SCENARIO, [signal], count)) for signal in types}


def _is_right(model: Model, windows_by_type: WindowsByType) -> np.ndarray:
    """(windows,) flags. For a type that the model has no label for, `unknown` is right."""
    is_right = []
    for name, windows in windows_by_type.items():
        wanted = name if name in model.labels else UNKNOWN
        is_right += [verdict.label == wanted for verdict in model.judge(windows)]
    return np.array(is_right)


def _points_gained(model: Model, windows_by_type: WindowsByType) -> float:
    """In accuracy over the shipped model, as percentage points."""
    after = _is_right(model, windows_by_type).mean()
    before = _is_right(RADAR, windows_by_type).mean()
    return 100 * (after - before)


def main() -> None:
    tables = {"parts": parts_table, "discover": discover_table, "enroll": enroll_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    for name in parser.parse_args().only:
        print(tables[name](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
