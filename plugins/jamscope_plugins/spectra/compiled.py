"""Loops that Numba compiles at their first call, so that no other command waits for its import."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec

import numpy as np

Arguments = ParamSpec("Arguments")

# An unsigned index spares the test for a negative one, which keeps a loop from being vectorised.
uint: Any = np.uint64


def compiled(loop: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """The loop fills arrays that it is given, and calls no other such loop.

    Its machine code is kept until its own file changes, so it takes no constant from another file.
    """

    @wraps(loop)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        _compile(loop)(*arguments, **keywords)

    return run


@cache
def _compile(loop: Callable[..., None]) -> Any:
    import numba

    options = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(loop, cache=True, **options)
    except RuntimeError:  # there is no folder in which it may write its cache
        return numba.njit(loop, **options)
