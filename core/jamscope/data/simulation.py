"""Running a scenario's plan."""

import operator
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jamscope.config.config import Config
from jamscope.errors import JamscopeError
from jamscope.progress import track
from jamscope.protocols import Example

CHUNK = 32


def draw(plan: Sequence[Callable[[], Example]], title: str) -> Iterator[Example]:
    """The plan's examples, in order. Each has its own seed, so threads change nothing."""
    return track(_draw(plan), title, len(plan))


def simulate(
    pipeline: str,
    out: str | Path,
    *,
    types: Sequence[str] = (),
    count: int = 10,
    seed: int | None = None,
    config: Config | None = None,
) -> int:
    """Writes `count` labelled examples of each type, by default the known ones. Returns how many in all."""
    config = config or Config()
    chosen = config.pipeline(pipeline, simulated=not types)
    signals = config.types(types, chosen) if types else chosen.known
    plan = chosen.scenario.plan("export", signals, config.engine.seed if seed is None else seed, count)
    Path(out).mkdir(parents=True, exist_ok=True)
    for index, example in enumerate(draw(plan, "simulating")):
        try:
            example.write(Path(out), index)
        except FileExistsError as error:
            raise JamscopeError(f"{error.filename} exists already: choose another --out") from error
    return len(plan)


def _draw(plan: Sequence[Callable[[], Example]]) -> Iterator[Example]:
    # A whole chunk is made before any of it is used, so these threads never compete with the backend's.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for start in range(0, len(plan), CHUNK):
            yield from list(pool.map(operator.call, plan[start : start + CHUNK]))
