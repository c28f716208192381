"""Measures `gnss` on recordings shorter than its window: `python -m benchmarks.snapshots`."""

import attrs
import numpy as np

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG, NOISE
from jamscope import CLEAR, UNKNOWN
from jamscope.plugin import draw
from jamscope.workflows.metrics import Proportion

SEED = 2141
PER_TYPE, NOISE_COUNT = 200, 2000
LENGTHS = (4096, 2000, 1024)


def main() -> None:
    model = jamscope.load("gnss", CONFIG)
    scenario = model.pipeline.scenario
    plan = [*scenario.plan("test", model.pipeline.known, SEED, PER_TYPE)]
    plan += scenario.plan("test", [NOISE], SEED, NOISE_COUNT)
    windows = list(draw(plan, "simulating"))
    truth = np.array([window.targets["label"] for window in windows])
    is_jammed = truth != CLEAR
    rows = []
    for length in LENGTHS:
        snapshots = (attrs.evolve(w, samples=w.samples[:length], values=None) for w in windows)
        given = np.array([verdict.label for verdict in model.judge(snapshots)])
        is_right = given == truth
        is_misnamed = ~is_right & ~np.isin(given, (CLEAR, UNKNOWN))
        shares = [is_right[is_jammed], is_misnamed[is_jammed], is_right[~is_jammed]]
        rows.append([f"{length:,}", *map(Proportion.of, shares)])
    print(table(["samples", "jammers right", "given another known name", "noise `clear`"], rows))


if __name__ == "__main__":
    main()
