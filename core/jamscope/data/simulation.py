"""Running a scenario's plan."""

import itertools
import logging
import operator
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from jamscope.config.config import Config
from jamscope.errors import JamscopeError
from jamscope.progress import track
from jamscope.protocols import Example
from jamscope.work.workers import Workers

log = logging.getLogger(__name__)
CHUNK, TASK = 32, 4  # functions of a plan
Plan = Sequence[Callable[[], Sequence[Example]]]


def draw(plan: Plan, title: str) -> Iterator[Example]:
    """The plan's examples, in order. Each function has its own seed, so threads change nothing."""
    return itertools.chain.from_iterable(track(_draw(plan), title, len(plan)))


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
    """Writes `count` labelled examples of each type, by default the known ones. Returns how many in all."""
    config = config or Config()
    chosen = config.pipeline(pipeline, simulated=not types)
    signals = config.types(types, chosen) if types else chosen.taught
    plan = chosen.scenario.plan("export", signals, config.engine.seed if seed is None else seed, count)
    if used := [folder for each in signals if (folder := Path(out, each.name)).exists()]:
        raise JamscopeError(f"{used[0]} exists already: choose another --out")
    Path(out).mkdir(parents=True, exist_ok=True)
    written = 0
    parts = [plan[start : start + TASK] for start in range(0, len(plan), TASK)]
    made = track(workers.map(_make, parts), "simulating", len(parts))
    for written, example in enumerate(itertools.chain.from_iterable(made), 1):
        try:
            example.write(Path(out), written - 1)
        except FileExistsError as error:
            raise JamscopeError(f"{error.filename} exists already: choose another --out") from error
    if caveat := chosen.scenario.caveat():
        log.info("%s", caveat)
    return written


def _draw(plan: Plan) -> Iterator[Sequence[Example]]:
    # A whole chunk is made before any of it is used, so these threads never compete with the backend's.
    for start in range(0, len(plan), CHUNK):
        yield from list(Workers().map(operator.call, plan[start : start + CHUNK]))


def _make(part: Plan) -> list[Example]:
    return [example for make in part for example in make()]
