"""Measures `parts`, `discover` and `enroll` on `radar`: `python -m benchmarks.novelty`."""

import argparse
import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np
from sklearn.metrics import adjusted_rand_score

import jamscope
from benchmarks.markdown import Row, table
from benchmarks.shared import CONFIG, NOISE
from benchmarks.stand_ins import STAND_INS
from jamscope import UNKNOWN, Model, Verdict, Window
from jamscope.model.gates import apply_gates
from jamscope.plugin import ECHO, Activations, Pipeline, Scenario, SignalType, draw
from jamscope.workflows.enroll.enroll import Enrolment
from jamscope.workflows.metrics import Proportion
from jamscope_plugins.scenarios.radars.looks import AnyRadar

SEED = 2091
RADAR = jamscope.load("radar", CONFIG)
PAPER = CONFIG.pipeline("paper")
PIPELINES = {"the paper's scenario": PAPER, "`radar`'s own": RADAR.pipeline}
OWN_SCENARIO = RADAR.pipeline.scenario
# A chirp of 30 µs by 15 MHz at 100 MS/s, which is in the middle of the scenario's ranges.
ONE_RADAR = attrs.evolve(OWN_SCENARIO, radar=AnyRadar((100e6,) * 2, (30e-6,) * 2, (15e6,) * 2))
EVALUATION_ONLY = RADAR.pipeline.unknown
NOISE_TYPES = ("noise_am", "noise_fm", "rf_noise")

# Windows of each type, for `parts`.
PER_PAPER_SUM = 100
PER_PAIR = 50
PER_SINGLE_TYPE = 200
# For `discover`, the windows of a few new types lie among known and clear ones.
DISCOVERIES = 5
NEW_TYPES = 4
PER_NEW_TYPE = 40
PER_BACKGROUND_TYPE = 10
# Windows of each type, for `enroll`.
PER_ENROLMENT = 20
PER_OLD_TYPE = 50
PER_EVALUATION_ONLY_TYPE = 200
PER_STAND_IN = 100

VerdictsByType = dict[str, list[Verdict]]


def simulate(
    scenario: Scenario, types: Sequence[SignalType], count: int, seed: int = SEED
) -> Iterator[Window]:
    return draw(scenario.plan("bench", types, seed, count), "simulating")


def _evaluation_only(pipeline: Pipeline) -> Sequence[SignalType]:
    """With the settings that the pipeline gives them, or else their defaults."""
    return CONFIG.types([signal.name for signal in EVALUATION_ONLY], pipeline)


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
        jamming = [signal for signal in pipeline.known if signal.name != ECHO]
        pairs = [first + second for first, second in itertools.combinations(jamming, 2)]
        burning_through = CONFIG.types([f"{name}+{ECHO}" for name in NOISE_TYPES], pipeline)
        cells = [
            _share_with_exact_parts(scenario, paper_sums, PER_PAPER_SUM),
            _share_with_exact_parts(scenario, pairs, PER_PAIR),
            _share_with_exact_parts(scenario, burning_through, PER_PAPER_SUM),
        ]
        cells += [_share_with_parts(scenario, signal) for signal in _evaluation_only(pipeline)]
        rows.append([title, *cells])
    headings = [
        "`parts`",
        "exactly right: the paper's three sums",
        "all 28 pairs",
        "noise + `echo`",
    ]
    headings += [f"any: `{signal.name}`" for signal in EVALUATION_ONLY]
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


def _share_with_parts(scenario: Scenario, signal: SignalType) -> Proportion:
    """The type is no sum, so any parts are wrong."""
    verdicts = RADAR.judge(simulate(scenario, [signal], PER_SINGLE_TYPE))
    return Proportion.of(np.array([bool(verdict.parts) for verdict in verdicts]))


class Grouping(NamedTuple):
    """The adjusted Rand index over the new types' windows: those called unknown, and all."""

    index_of_unknown: float
    index_of_all: float
    group_count: int


def discover_table() -> str:
    rng = np.random.default_rng(SEED)

    def random_stand_ins(_: Pipeline) -> list[SignalType]:
        chosen = rng.permutation(len(STAND_INS))[:NEW_TYPES]
        return [STAND_INS[index] for index in chosen]

    families = {
        "evaluation-only types": _evaluation_only,
        "four of the stand-ins": random_stand_ins,
    }
    seeds = range(SEED, SEED + DISCOVERIES)
    rows = []
    for title, pipeline in PIPELINES.items():
        for family, choose_types in families.items():
            groupings = [_discover(pipeline, choose_types(pipeline), seed) for seed in seeds]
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


def _discover(pipeline: Pipeline, new_types: Sequence[SignalType], seed: int) -> Grouping:
    scenario = pipeline.scenario
    windows = list(simulate(scenario, new_types, PER_NEW_TYPE, seed))
    windows += simulate(scenario, [*pipeline.known, NOISE], PER_BACKGROUND_TYPE, seed)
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
    old = _verdicts_by_type(RADAR.pipeline.known, PER_OLD_TYPE)
    rows = [
        *_enroll_in_turn(EVALUATION_ONLY, PER_EVALUATION_ONLY_TYPE, old, prefix=""),
        *_enroll_in_turn(STAND_INS, PER_STAND_IN, old, prefix="stand-in "),
    ]
    headings = [
        f"enrolled from {PER_ENROLMENT} windows",
        f"of {PER_ENROLMENT} radars: right on others",
        "of one radar: right on others",
        "old types, points",
        "its family still `unknown`, points",
    ]
    return table(headings, rows)


def _enroll_in_turn(
    family: Sequence[SignalType], count: int, old: VerdictsByType, prefix: str
) -> Iterator[Row]:
    """A row for each type. Each is enrolled into the shipped model, without the others."""
    fresh = _verdicts_by_type(family, count)
    for signal in family:
        model = _enroll(signal, OWN_SCENARIO).model
        others = dict(fresh)
        own = {signal.name: others.pop(signal.name)}
        yield [
            f"{prefix}`{signal.name}`",
            Proportion.of(_is_right(model, own)),
            Proportion.of(_is_right(_enroll(signal, ONE_RADAR).model, own)),
            f"{_points_gained(model, old):+.1f}",
            f"{_points_gained(model, others):+.1f}",
        ]


def in_turn_table() -> str:
    """Four types go into one model, one after another. The last model is measured on all four."""
    rows = []
    for family in (EVALUATION_ONLY, STAND_INS[:NEW_TYPES], STAND_INS[NEW_TYPES:]):
        prefix = "" if family is EVALUATION_ONLY else "stand-in "
        model = RADAR
        for signal in family:
            enrolment = _enroll(signal, OWN_SCENARIO, model)
            model = enrolment.model
        printed = enrolment.after | {enrolment.label: enrolment.new_after}
        for name, verdicts in _verdicts_by_type(family, PER_EVALUATION_ONLY_TYPE).items():
            is_right = Proportion.of(_is_right(model, {name: verdicts}))
            rows.append([f"{prefix}`{name}`", is_right, printed[name]])
    return table(["four enrolled in turn", "right in the end", "as `enroll` prints it"], rows)


def _enroll(signal: SignalType, scenario: Scenario, model: Model = RADAR) -> Enrolment:
    with tempfile.TemporaryDirectory() as folder:
        # Another seed than the test windows', so that none of those is enrolled.
        write_recordings(simulate(scenario, [signal], PER_ENROLMENT, SEED + 1), Path(folder))
        return jamscope.enroll(model, signal.name, [folder])


def _verdicts_by_type(types: Sequence[SignalType], count: int) -> VerdictsByType:
    return {
        signal.name: list(RADAR.judge(simulate(OWN_SCENARIO, [signal], count))) for signal in types
    }


def _is_right(model: Model, verdicts_by_type: VerdictsByType) -> np.ndarray:
    """(windows,) flags. For a type that the model has no label for, `unknown` is right.

    Enrolling leaves the backbone as it is, so the shipped model's activations are decided again.
    """
    is_right = []
    for name, verdicts in verdicts_by_type.items():
        seen = [verdict.activations for verdict in verdicts if verdict.activations]
        labels = model.labels_of(model.decide(apply_gates(model.gates, Activations.join(seen))))
        is_right += list(labels == (name if name in model.labels else UNKNOWN))
        is_right += [False] * (len(verdicts) - len(seen))  # those were `clear`
    return np.array(is_right)


def _points_gained(model: Model, verdicts_by_type: VerdictsByType) -> float:
    """In accuracy over the shipped model, as percentage points."""
    after = _is_right(model, verdicts_by_type).mean()
    before = _is_right(RADAR, verdicts_by_type).mean()
    return 100 * (after - before)


def main() -> None:
    tables = {"parts": parts_table, "discover": discover_table}
    tables |= {"enroll": enroll_table, "in_turn": in_turn_table}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    for name in parser.parse_args().only:
        print(tables[name](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
