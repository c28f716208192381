"""One ordered map, whoever does the work."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any, Protocol, TypeVar

import attrs

from jamscope.types.errors import JamscopeError

T = TypeVar("T")
R = TypeVar("R")
TASKS_AHEAD = 2  # for each worker: the one that it runs, and the next


class Pool(Protocol):
    @property
    def width(self) -> int:
        """The tasks that it runs at once."""

    def submit(self, item: Any) -> Callable[[], Any]:
        """Starts a task, and returns a function that waits for its result."""

    def close(self) -> None: ...


@attrs.frozen
class Workers:
    """Where work runs: this process, `jobs` local ones, or the Dask cluster at `scheduler`.

    With `jobs=None` it begins in this process, and takes one for each core if it proves long.
    """

    jobs: int | None = 1
    scheduler: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.jobs is not None and (self.jobs < 1 or (self.scheduler and self.jobs > 1)):
            raise JamscopeError(
                "--jobs must be 1 or more, and cannot go with --scheduler: "
                "a cluster has its own size"
            )

    def map(
        self, function: Callable[[T], R], items: Iterable[T | None], *, threads: bool = True
    ) -> Iterator[R]:
        """The results, in order. It takes only a few items ahead, so that memory stays flat.

        An item of None is no task. It says that the next may be long in coming, so all results so
        far come first. In this process, tasks run on a thread for each core, or else in turn.
        """
        is_local = self.jobs == 1 and not self.scheduler
        if is_local and not threads:
            yield from (function(item) for item in items if item is not None)
            return
        pending = deque[Callable[[], R]]()
        with closing(self._pool(function)) as pool:
            for item in items:
                most_pending = 0
                if item is not None:
                    pending.append(pool.submit(item))
                    most_pending = TASKS_AHEAD * pool.width
                while len(pending) > most_pending:
                    yield pending.popleft()()
            while pending:
                yield pending.popleft()()

    def _pool(self, function: Callable[[Any], Any]) -> Pool:
        from jamscope.parallel.pools import Cluster, Processes, Threads, ThreadsThenProcesses

        if self.scheduler:
            return Cluster(function, self.scheduler)
        if self.jobs is None:
            return ThreadsThenProcesses(function)
        return Processes(function, self.jobs) if self.jobs > 1 else Threads(function)
