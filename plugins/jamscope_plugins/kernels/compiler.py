"""Numba's compiler, and its cache on disk.

The cache uses private parts of Numba, so pyproject.toml allows no later version than was tested.
"""

import hashlib
import logging
import pickle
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
COMPILING = "compiling loops for this processor, which takes up to half a minute"
OPTIONS = {"fastmath": True, "error_model": "numpy"}


def add_part(part: Callable[..., Any]) -> None:
    numba.extending.register_jitable(forceinline=True, **OPTIONS)(part)


@cache
def machine_code_of(loop: Callable[..., Any]) -> Any:
    """It is read from the cache or compiled, once for each set of argument types."""
    dispatcher = numba.njit(loop, nogil=True, **OPTIONS)
    try:
        dispatcher._cache = _Cache(loop)
    except RuntimeError:
        _say_once(f"{COMPILING}. No folder can keep the result: name one in NUMBA_CACHE_DIR")
    return dispatcher


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that a compiler needs, which takes half a second."""
        rtsys.initialize(context)
        try:
            if machine_code := self._load_overload(signature, context):
                return machine_code
        except (EOFError, OSError, pickle.UnpicklingError):  # as a power cut leaves a file
            with suppress(OSError):
                self.flush()
        _say_once(f"{COMPILING}. Later runs reuse the result")
        return None

    def save_overload(self, signature: Any, machine_code: Any) -> None:
        with suppress(OSError):  # a full disk must not stop the work
            super().save_overload(signature, machine_code)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), vectors.LANES, _checksum_of_vectors()


@cache
def _checksum_of_vectors() -> str:
    files = [__file__, lowering.__file__, vectors.__file__]
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()


@cache
def _say_once(note: str) -> None:
    log.info("%s", note)
