"""The kinds of pool. Each is given its function once, and then only the items."""

import logging
import math
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle
import loky

from jamscope.types.blame import blame
from jamscope.types.errors import JamscopeError

log = logging.getLogger(__name__)
MOST_THREADS = 4  # any more would mostly wait for the interpreter's lock
MOST_UNASKED_JOBS = 8  # one parent follows the results of no more, and each takes its own memory
LONG_WORK_S = 2.0  # twice what processes take to start, so at worst they add half to the time
ATTEMPTS = 3  # a task that kills so many workers is itself the cause
CONNECT_TIMEOUT_S = 10
PARENT_CHECK_S = 1
FEEDER_WAIT_S = 0.5  # it ends at once, unless it is stuck on a task for a killed worker
LEAST_CLUSTER_WIDTH = 8  # so that workers that join later find tasks waiting
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
Function = Callable[[Any], Any]
_pool_function: list[bytes] = []  # is filled in each local worker


class InTurn:
    """No pool at all: a task runs when its result is asked for."""

    width = 1

    def __init__(self, function: Function) -> None:
        self._function = function

    def submit(self, item: Any) -> Callable[[], Any]:
        return partial(self._function, item)

    def close(self) -> None:
        pass


class Threads:
    def __init__(self, function: Function) -> None:
        self.width = min(loky.cpu_count(), MOST_THREADS)
        self._function = function
        self._pool = ThreadPoolExecutor(self.width)

    def submit(self, item: Any) -> Callable[[], Any]:
        return self._pool.submit(self._function, item).result

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Processes:
    """New processes, since JAX does not survive a fork.

    If one dies, the pool is replaced and its tasks run again.
    """

    def __init__(self, function: Function, jobs: int) -> None:
        self.width = jobs
        self._function = cloudpickle.dumps(function)
        self._earlier_threads = set(threading.enumerate())
        self._pool = self._new_pool()
        # Ctrl-C interrupts only the main thread, where it could leave a pool half started.
        self._starter = ThreadPoolExecutor(1, initializer=_block_ctrl_c)

    def submit(self, item: Any) -> Callable[[], Any]:
        task = cloudpickle.dumps(item)
        first_attempt = self._start(task)

        def result() -> Any:
            for attempt in range(ATTEMPTS):
                future = self._start(task) if attempt else first_attempt
                try:
                    return cloudpickle.loads(future.result())
                except BrokenExecutor:
                    continue
            raise JamscopeError(
                f"a worker died {ATTEMPTS} times on one task: if memory is short, lower --jobs"
            )

        return result

    def close(self) -> None:
        self._starter.shutdown()
        self._pool.shutdown(kill_workers=True)
        # loky leaves this thread to free its locks, and warns of a leak if our exit cuts it short.
        for thread in set(threading.enumerate()) - self._earlier_threads:
            if thread.name == "QueueFeederThread":
                thread.join(FEEDER_WAIT_S)

    def _start(self, task: bytes) -> Any:
        return self._starter.submit(self._send, task).result()

    def _send(self, task: bytes) -> Any:
        try:
            return self._pool.submit(_run_in_local_worker, task)
        except BrokenExecutor:
            log.warning("a worker died, so its tasks run again")
            self._pool = self._new_pool()
            return self._pool.submit(_run_in_local_worker, task)

    def _new_pool(self) -> Any:
        threads = max(loky.cpu_count() // self.width, 1)
        environment = dict.fromkeys(THREAD_VARIABLES, str(threads))
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = str(1 << 40)  # or a loaded model is a leak
        return loky.ProcessPoolExecutor(
            self.width,
            initializer=_init_worker,
            initargs=(self._function, os.getpid()),
            env=environment,
        )


class ThreadsThenProcesses:
    """Threads start at once, but they share one interpreter. So work that proves long moves on.

    It is long once all threads have been busy for `LONG_WORK_S`. Tasks that mostly wait for their
    input, or for their results to be used, seldom overlap, and would gain nothing by moving.
    """

    def __init__(self, function: Function) -> None:
        self._function = function
        self._threads = Threads(self._run_timed)
        self._pool: Threads | Processes = self._threads
        self._jobs = min(loky.cpu_count(), MOST_UNASKED_JOBS)
        self._may_move = self._jobs > 1
        self._lock = threading.Lock()
        self._first_end = self._last_end = math.inf  # of the tasks so far
        self._behind_s = 0.0  # the work that one thread, at the same pace, would still have to do

    @property
    def width(self) -> int:
        return self._pool.width

    def submit(self, item: Any) -> Callable[[], Any]:
        if self._may_move and self._behind_s > LONG_WORK_S * (self._threads.width - 1):
            self._may_move = False
            with suppress(OSError, NotImplementedError):  # a system that has no semaphores
                self._pool = Processes(self._function, self._jobs)
        return self._pool.submit(item)

    def close(self) -> None:
        self._pool.close()
        self._threads.close()

    def _run_timed(self, item: Any) -> Any:
        began = time.monotonic()
        result = self._function(item)
        with self._lock:
            ended = time.monotonic()
            self._first_end = min(self._first_end, ended)
            task_s = ended - max(began, self._first_end)  # before that, things were being loaded
            since_last_s = ended - min(self._last_end, ended)
            self._behind_s = max(self._behind_s + task_s - since_last_s, 0)
            self._last_end = ended
        return result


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
            self._client = distributed.Client(
                address, timeout=CONNECT_TIMEOUT_S, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise JamscopeError(
                f"no Dask scheduler answers at {address}: start one with `dask scheduler`"
            ) from error
        threads = sum(self._client.nthreads().values())
        if not threads:
            log.info("%s has no workers yet: waiting for a `dask worker`", address)
        self.width = max(threads, LEAST_CLUSTER_WIDTH)
        self._cluster_errors = (distributed.KilledWorker, CancelledError, ImportError)
        # A task's result can be made again if its worker dies, which scattered data cannot.
        self._function = self._start(bytes, cloudpickle.dumps(function))

    def submit(self, item: Any) -> Callable[[], Any]:
        future = self._start(_run, self._function, cloudpickle.dumps(item))

        def result() -> Any:
            try:
                return cloudpickle.loads(future.result())
            except self._cluster_errors as error:
                raise JamscopeError(
                    f"the cluster could not run a task ({error}): "
                    "is it up, with the same packages as here?"
                ) from error

        return result

    def close(self) -> None:
        self._client.close()

    def _start(self, function: Callable[..., bytes], *arguments: Any) -> Any:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that a task is large
            return self._client.submit(function, *arguments, pure=False)


def _block_ctrl_c() -> None:
    """In this thread. The workers that it starts inherit that, and so import undisturbed."""
    if sys.platform != "win32":
        resource_tracker.ensure_running()  # whose start would unblock it again
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _init_worker(function: bytes, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    _pool_function.append(function)
    threading.Thread(target=_end_with_parent, args=(parent,), daemon=True).start()


def _end_with_parent(parent: int) -> None:
    """One that is killed cannot end its workers."""
    while os.getppid() == parent or os.name != "posix":
        time.sleep(PARENT_CHECK_S)
    os._exit(1)


def _run_in_local_worker(task: bytes) -> bytes:
    return _run(_pool_function[0], task)


def _run(function: bytes, task: bytes) -> bytes:
    """All goes through cloudpickle, which carries the classes of a --plugin file whole."""
    try:
        result = _unpickled(function)(cloudpickle.loads(task))
    except Exception as error:
        blame(error)  # while it still has its traceback
        raise
    return cloudpickle.dumps(result)


@lru_cache(2)
def _unpickled(function: bytes) -> Function:
    return cloudpickle.loads(function)
