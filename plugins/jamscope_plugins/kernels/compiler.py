"""Numba's compiler, and its cache on disk."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba.extending
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from jamscope_plugins.kernels import lowering, vectors

log = logging.getLogger(__name__)
OPTIONS = {"fastmath": True, "error_model": "numpy"}


def add_part(part: Callable[..., Any]) -> None:
    numba.extending.register_jitable(forceinline=True, **OPTIONS)(part)


@cache
def machine_code_of(loop: Callable[..., Any]) -> Any:
    """It is read from the cache or compiled, once for each set of argument types."""
    dispatcher = numba.njit(loop, nogil=True, **OPTIONS)
    with suppress(RuntimeError):  # there is no folder in which it may write
        dispatcher._cache = _Cache(loop)
    return dispatcher


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that a compiler needs, which takes half a second."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if machine_code := self._load_overload(signature, context):
                return machine_code
        _announce_compiling()
        return None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), vectors.LANES, _checksum_of_vectors()


@cache
def _checksum_of_vectors() -> str:
    files = [__file__, lowering.__file__, vectors.__file__]
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()


@cache
def _announce_compiling() -> None:
    log.info("compiling for this processor, which takes up to half a minute and is done only once")
