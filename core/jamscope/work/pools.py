"""The three kinds of pool. Each is given its function once, and then only the items."""

import logging
import signal
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import cloudpickle
import loky

from jamscope.errors import JamscopeError

log = logging.getLogger(__name__)
MOST_THREADS = 8  # any more would mostly wait for the interpreter's lock
ATTEMPTS = 3
Function = Callable[[Any], Any]
_shared: list[bytes] = []  # in a local worker: its pool's function


class Threads:
    def __init__(self, function: Function) -> None:
        self.width = min(loky.cpu_count(), MOST_THREADS)
        self._function, self._pool = function, ThreadPoolExecutor(self.width)

    def submit(self, item: Any) -> Callable[[], Any]:
        return self._pool.submit(self._function, item).result

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Processes:
    """New processes, since JAX does not survive a fork. If one dies, the pool is replaced and its tasks run again."""

    def __init__(self, function: Function, jobs: int) -> None:
        self.width, self._function = jobs, cloudpickle.dumps(function)
        self._pool = self._new()

    def submit(self, item: Any) -> Callable[[], Any]:
        task = cloudpickle.dumps(item)
        first = self._start(task)

        def result() -> Any:
            for attempt in range(ATTEMPTS):
                try:
                    return cloudpickle.loads((self._start(task) if attempt else first).result())
                except BrokenExecutor:
                    continue
            raise JamscopeError(f"a worker died {ATTEMPTS} times on one task: if memory is short, lower --jobs")

        return result

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _start(self, task: bytes) -> Any:
        try:
            return self._pool.submit(_run_here, task)
        except BrokenExecutor:
            log.warning("a worker died, so its tasks run again")
            self._pool = self._new()
            return self._pool.submit(_run_here, task)

    def _new(self) -> Any:
        threads = str(max(loky.cpu_count() // self.width, 1))
        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), threads)
        limits["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(1 << 40)  # or it takes a loaded model for a leak
        return loky.ProcessPoolExecutor(self.width, initializer=_join, initargs=(self._function,), env=limits)


class Cluster:
    """Dask's scheduler places the tasks, and runs those of a lost worker again."""

    def __init__(self, function: Function, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise JamscopeError(
                '--scheduler needs an extra: run pip install ".[dask]" in jamscope\'s folder'
            ) from error
        try:
            self._client = distributed.Client(address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise JamscopeError(f"no Dask scheduler answers at {address}: start one with `dask scheduler`") from error
        if not (threads := sum(self._client.nthreads().values())):
            log.info("%s has no workers yet: waiting for a `dask worker`", address)
        self.width, self._lost = max(threads, 8), (distributed.KilledWorker, CancelledError, ImportError)
        # A task's result can be made again if its worker dies, which scattered data cannot.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            self._function = self._client.submit(bytes, cloudpickle.dumps(function), pure=False)

    def submit(self, item: Any) -> Callable[[], Any]:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a task holds samples
            future = self._client.submit(_run, self._function, cloudpickle.dumps(item), pure=False)

        def result() -> Any:
            try:
                return cloudpickle.loads(future.result())
            except self._lost as error:
                raise JamscopeError(
                    f"the cluster could not run a task ({error}): is it up, with the same packages as here?"
                ) from error

        return result

    def close(self) -> None:
        self._client.close()


def _join(function: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    _shared.append(function)


def _run_here(task: bytes) -> bytes:
    return _run(_shared[0], task)


def _run(function: bytes, task: bytes) -> bytes:
    """All goes through cloudpickle, which carries the classes of a --plugin file whole."""
    return cloudpickle.dumps(_unpacked(function)(cloudpickle.loads(task)))


@lru_cache(2)
def _unpacked(function: bytes) -> Function:
    return cloudpickle.loads(function)
