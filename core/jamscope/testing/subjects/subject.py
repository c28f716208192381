"""A component, set up so that the same checks can run on every kind."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import safetensors.numpy

from jamscope.contracts.backend import Backend
from jamscope.model.store import serialise
from jamscope.types.arrays import Arrays

Outputs = Sequence[Any]  # arrays, each with a row for each example
Check = Callable[[], str | None]  # gives the problem, if there is one
ANY = -1  # in a shape: any size
DTYPE_KINDS = {
    "complex numbers": "c",
    "real numbers": "iuf",
    "floats": "f",
    "integers": "iu",
    "booleans": "b",
}


@attrs.frozen
class Variant:
    """A way to run that should change nothing: on some `rows`, another `backend`, or from disk."""

    rows: slice = attrs.Factory(lambda: slice(None))
    backend: Backend | None = None
    stored: bool = False

    def reopened(self, instance: Any, state: Arrays) -> tuple[Any, Arrays]:
        """The component and its state; if `stored`, as opening a saved model would give them."""
        if not self.stored:
            return instance, state
        return attrs.evolve(instance), safetensors.numpy.load(serialise(state))


@attrs.frozen(kw_only=True)
class Subject:
    """`inputs()` gives fresh ones to `run`, and `fault` says what is wrong with the outputs' form.

    `backends` is None for a kind that runs on none, and empty for a component that runs on all.
    """

    inputs: Callable[[], Any]
    run: Callable[[Any, Variant], Outputs]
    fault: Callable[[Outputs], str | None]
    batched: bool = False
    learns: bool = False
    backends: Sequence[str] | None = None
    own_checks: Mapping[str, Check] = attrs.field(factory=dict)

    def tried(self) -> "Subject":
        """Itself, after one run, which raises Unfit if these inputs are not for the component."""
        self.run(self.inputs(), Variant())
        return self


def array_fault(
    value: Any, shape: tuple[int, ...], of: str, name: str = "its result"
) -> str | None:
    """What keeps the value from being a finite array of this shape. `of` is in DTYPE_KINDS."""
    shape_text = str(shape).replace(str(ANY), "any")
    wanted = f"a finite NumPy array of {of} with the shape {shape_text}"
    if not isinstance(value, np.ndarray):
        return f"{name} is a {type(value).__name__}, and must be {wanted}"
    has_shape = value.ndim == len(shape) and all(
        size in (ANY, own) for size, own in zip(shape, value.shape, strict=True)
    )
    if not (has_shape and value.dtype.kind in DTYPE_KINDS[of]):
        return f"{name} is {value.dtype} {value.shape}, and must be {wanted}"
    return None if np.isfinite(value).all() else f"{name} holds NaN or infinite values"


def first_fault(faults: Iterable[str | None]) -> str | None:
    return next(filter(None, faults), None)


def comparable(records: Iterable[Mapping[str, Any]]) -> Outputs:
    """Each record as text, which must stay the same, and its floats as one, which may round."""
    texts, numbers = [], []
    for record in records:
        floats = {key: v for key, v in record.items() if isinstance(v, float | np.floating)}
        texts.append(str({key: value for key, value in record.items() if key not in floats}))
        # Compressed, so that a frequency in hertz does not hide a level in decibels.
        numbers.append(float(np.arcsinh(np.array(list(floats.values()))).sum()))
    return texts, numbers
