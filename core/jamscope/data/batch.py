"""Examples on their way through a pipeline, a few at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import attrs

from jamscope.errors import Unfit
from jamscope.protocols import Backend, Example

T = TypeVar("T")
BATCH_VALUES = 1 << 18  # samples or pulses in a batch: this bounds the memory, however long the input


@attrs.frozen(eq=False)
class Batch:
    """Examples of one layout, the backend to run on, and whatever has been derived from them so far."""

    examples: Sequence[Any]
    backend: Backend
    _derived: dict[Any, Any] = attrs.field(factory=dict)

    def derive(self, kernel: Callable[["Batch"], T]) -> T:
        """`kernel(self)`, computed once for all components that ask with an equal kernel.

        The result must take a list of example numbers as an index, as an array does.
        """
        if kernel not in self._derived:
            self._derived[kernel] = kernel(self)
        return self._derived[kernel]

    def require(self, kind: type, user: str) -> None:
        if not isinstance(self.examples[0], kind):
            raise Unfit(f"{user} needs examples of the kind {kind.__name__}, not {type(self.examples[0]).__name__}")

    def take(self, indices: list[int]) -> "Batch":
        if len(indices) == len(self.examples):
            return self
        derived = {kernel: value[indices] for kernel, value in self._derived.items()}
        return Batch([self.examples[index] for index in indices], self.backend, derived)


def batches(examples: Iterable[Example], backend: Backend) -> Iterator[Batch]:
    for _, alike in itertools.groupby(examples, lambda example: example.layout):
        for first in alike:
            yield Batch([first, *itertools.islice(alike, max(BATCH_VALUES // len(first) - 1, 0))], backend)  # noqa: B031
