"""Loops that Numba compiles at their first call, so that no other command waits for its import.

A loop's machine code is kept on disk until its own file or the vectors change. So a loop takes no
constant and no function from any other file but vectors.py, besides `uint`.
"""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# An unsigned index spares the test for a negative one, which keeps a loop from being vectorised.
uint: Any = np.uint64

_new_parts: list[Callable[..., Any]] = []  # which Numba has not been told of
_lock = threading.Lock()


def compiled(loop: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For Python to call. Other threads run meanwhile."""
    machine_code = None

    @wraps(loop)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        nonlocal machine_code
        machine_code = machine_code or _machine_code_of(loop)
        return machine_code(*arguments, **keywords)

    return run


def inlined(part: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For the compiled loops in the same file to call."""
    _new_parts.append(part)
    return part


def _machine_code_of(loop: Callable[..., Any]) -> Any:
    with _lock:
        from jamscope_plugins.kernels import compiler

        while _new_parts:
            compiler.add_part(_new_parts.pop())
        return compiler.machine_code_of(loop)
