"""Running a scenario's plan: for examples in memory, or in files."""

import itertools
import logging
import operator
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from jamscope.config.config import Config
from jamscope.contracts.data import Example, Writer
from jamscope.contracts.simulation import Plan, Scenario, SignalType
from jamscope.io.array_writers import is_array_file, write_array
from jamscope.io.progress import track
from jamscope.io.writing import check_absent, staging
from jamscope.parallel.workers import Workers
from jamscope.types.examples import Examples

log = logging.getLogger(__name__)
# So many of a plan's functions are run at a time, and are one worker's task. Both bound the memory.
CHUNK_SIZE, TASK_SIZE = 32, 4


def draw(plan: Plan, title: str) -> Iterator[Example]:
    """The plan's examples, in order. Each function has its own seed, so threads change nothing."""
    return itertools.chain.from_iterable(track(_run_in_chunks(plan), title, len(plan)))


def dataset(
    pipeline: str,
    *,
    types: Sequence[str] = (),
    count: int = 10,
    seed: int | None = None,
    config: Config | None = None,
) -> Examples:
    """Simulates the examples that `simulate` would write, and keeps them in memory."""
    scenario, signals, seed = _chosen(pipeline, types, seed, config)
    examples: list[Any] = list(draw(scenario.plan("export", signals, seed, count), "simulating"))
    return Examples(examples)


def simulate(
    pipeline: str,
    out: str | Path,
    *,
    types: Sequence[str] = (),
    count: int = 10,
    seed: int | None = None,
    config: Config | None = None,
    workers: Workers = Workers(),
) -> int:
    """Writes `count` labelled examples of each type, by default the known ones, or none at all.

    `out` is a folder, or a file that ends in .npz, .npy, .mat or .h5. Returns how many it wrote.
    """
    scenario, signals, seed = _chosen(pipeline, types, seed, config)
    plan = scenario.plan("export", signals, seed, count)
    tasks = [plan[start : start + TASK_SIZE] for start in range(0, len(plan), TASK_SIZE)]
    results = track(workers.map(run_plan, tasks), "simulating", len(tasks))
    examples = itertools.chain.from_iterable(results)
    out = Path(out)
    if is_array_file(out):
        check_absent(out)
        with staging(out.parent) as draft:
            written = write_array(examples, draft / out.name)
    else:
        for signal in signals:
            check_absent(out / signal.name)
        written = _write_folder(examples, scenario.writer, out)
    if caveat := scenario.caveat():
        log.info("%s", caveat)
    return written


def _write_folder(examples: Iterable[Example], writer: Writer, out: Path) -> int:
    numbers = itertools.count()
    with staging(out) as draft:
        for path, own in by_file(examples, writer, numbers):
            check_absent(out / path)
            writer.write(own, draft / path)
    return next(numbers)


def run_plan(plan: Plan) -> list[Example]:
    """All of its examples, on this thread."""
    return [example for make in plan for example in make()]


def by_file(
    examples: Iterable[Example], writer: Writer, numbers: Iterator[int]
) -> Iterator[tuple[Path, Iterator[Example]]]:
    """Each file of a data set, with its examples. Each example takes one of the `numbers`."""
    return itertools.groupby(examples, lambda example: writer.path_for(example, next(numbers)))


def _chosen(
    pipeline: str, types: Sequence[str], seed: int | None, config: Config | None
) -> tuple[Scenario, Sequence[SignalType], int]:
    """With the defaults filled in: the pipeline's known types, and the engine's seed."""
    config = config or Config()
    chosen = config.pipeline(pipeline, simulated=not types)
    signals = config.types(types, chosen) if types else chosen.taught
    return chosen.scenario, signals, config.engine.seed if seed is None else seed


def _run_in_chunks(plan: Plan) -> Iterator[Sequence[Example]]:
    """A whole chunk is made before any is used, so its threads never compete with the backend's."""
    for start in range(0, len(plan), CHUNK_SIZE):
        yield from list(Workers().map(operator.call, plan[start : start + CHUNK_SIZE]))
