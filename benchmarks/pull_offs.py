"""Measures `radar` on pull-offs at real speeds: `python -m benchmarks.pull_offs`."""

import argparse
from functools import partial
from typing import NamedTuple

import numpy as np

import jamscope
from benchmarks.markdown import Row, table
from benchmarks.shared import CONFIG, add_worker_options, run_all
from jamscope.engine.scan import Scan
from jamscope.plugin import Event
from jamscope.workflows.metrics import Proportion
from jamscope_plugins.radar_labels import PULL_OFFS
from jamscope_plugins.scenarios.radars.pull_offs import Engagement, engagement

OTHERS = {"target": "one target", "formation": "a formation", "crossing": "two that cross"}
RATE_ERROR, PERIOD_ERROR, SHAPE_ERROR = 0.1, 0.02, 0.1


class Outcome(NamedTuple):
    """The errors are of the one pull-off that was found, if it has the right label."""

    pull_offs: int
    is_one_echo: bool
    is_measured: bool
    rate_error: float = np.inf
    start_error_s: float = np.inf


def outcome(kind: str, seed: int) -> Outcome:
    scene = engagement(kind, seed)
    model = jamscope.load("radar", CONFIG)
    recording = scene.recording()
    results = map(model.judge_piece, model.pipeline.segmenter.pieces(recording))
    events = list(Scan(kind, recording, model, results).run().summary.events)
    pull_offs = [event for event in events if event.label in PULL_OFFS]
    others = [event for event in events if event.label not in PULL_OFFS]
    is_one_echo = [event.label for event in others] == ["echo"]
    found = Outcome(len(pull_offs), is_one_echo, is_one_echo and _is_measured(others[0], scene))
    if [event.label for event in pull_offs] != [kind]:
        return found
    [event], truth = pull_offs, scene.event
    return found._replace(
        rate_error=abs(_rate(event) / _rate(truth) - 1),
        start_error_s=abs(event.start - truth.start) / scene.rate,
    )


def _rate(event: Event) -> float:
    return event.pull_s_per_s or event.pull_hz_per_s


def _is_measured(echo: Event, scene: Engagement) -> bool:
    slope = scene.radar.bandwidth / scene.radar.width * (-1 if scene.is_mirrored else 1)
    checks = [
        (echo.period_s, scene.interval_s, PERIOD_ERROR),
        (echo.width_s, scene.radar.width, SHAPE_ERROR),
        (echo.sweep_hz_per_s, slope, SHAPE_ERROR),
    ]
    return all(abs((value or 0) / truth - 1) <= error for value, truth, error in checks)


def _row(kind: str, outcomes: list[Outcome]) -> Row:
    pull_offs, is_one_echo, is_measured, rate_errors, start_errors_s = np.array(outcomes).T
    echo_cells = [Proportion.of(is_one_echo), Proportion.of(is_measured)]
    if kind in OTHERS:
        return [OTHERS[kind], Proportion.of(pull_offs == 0), "", "", *echo_cells]
    is_named = np.isfinite(rate_errors)
    return [
        f"`{kind}`",
        Proportion.of(rate_errors <= RATE_ERROR),
        f"{np.quantile(rate_errors[is_named], 0.9):.1%}",
        f"{1e3 * np.quantile(start_errors_s[is_named], 0.9):.0f} ms",
        *echo_cells,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=[*PULL_OFFS, *OTHERS])
    parser.add_argument("--seed", type=int, default=2040, help="the first is 1,000 times this")
    parser.add_argument("--count", type=int, default=50, help="recordings of each kind")
    add_worker_options(parser)
    options = parser.parse_args()
    workers = jamscope.Workers(options.jobs, options.scheduler)
    seeds = range(1000 * options.seed, 1000 * options.seed + options.count)
    rows = [
        _row(kind, run_all(workers, [partial(outcome, kind, seed) for seed in seeds]))
        for kind in options.only
    ]
    headings = ["recording", "right", "rate's error, 9 in 10", "start's error, 9 in 10"]
    headings += ["the rest is one `echo`", "… with its interval, width and slope"]
    print(table(headings, rows))


if __name__ == "__main__":
    main()
