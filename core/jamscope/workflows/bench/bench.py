"""Running the trial of each plugin of a kind."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import attrs

from jamscope.contracts.registry import Component
from jamscope.model.model import Model
from jamscope.parallel.workers import Workers
from jamscope.types.errors import JamscopeError, Unfit, describe, suggest
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.bench.setup import Setup
from jamscope.workflows.bench.trials import TRIALS
from jamscope.workflows.users_simulation import with_users_simulation

log = logging.getLogger(__name__)


@attrs.frozen(eq=False)
class Bench:
    """Each plugin takes its place in the `model`'s pipeline.

    It has its default settings, unless it is there already. The examples are the recordings at
    `data`, or `count` of each type, simulated from `seed`. Every decider that has a `false_reject`
    gets this one, by default that of the model's decider.
    """

    model: Model
    data: str | Path | None = None
    options: ReadOptions = ReadOptions()
    count: int = 50
    seed: int | None = None
    false_reject: float | None = None

    def run(self, kinds: str, workers: Workers = Workers()) -> Iterator[BenchRow]:
        """`kinds` is such as "deciders"."""
        benches = [f"{kind}s" for kind in TRIALS]
        if kinds not in benches:
            raise JamscopeError(f"there is no bench for {kinds}; {suggest(kinds, benches)}")
        if self.false_reject is not None and not 0 < self.false_reject < 1:
            raise JamscopeError(
                f"--false-reject must be between 0 and 1, not {self.false_reject:g}"
            )
        kind = kinds.removesuffix("s")
        seed = self.model.seed if self.seed is None else self.seed
        model = self.model if self.data else with_users_simulation(self.model)
        setup = Setup(model, self.data, self.options, self.count, seed, self.false_reject)
        setup.check(kind)
        components = self.model.config.registry.all(kind)
        rows = workers.map(partial(_row, setup), components, threads=False)
        unfit = []
        for component, row in zip(components, rows, strict=True):
            if row:
                yield row
            else:
                unfit.append(component.name)
        if unfit:
            log.info("not made for this pipeline, and left out: %s", ", ".join(unfit))


def _row(setup: Setup, component: Component) -> BenchRow | None:
    try:
        return BenchRow(component, TRIALS[component.kind](component, setup))
    except Unfit:
        return None
    except Exception as error:  # a plugin can fail in any way
        return BenchRow(component, error=describe(error))
