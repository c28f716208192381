"""Examples on their way through a pipeline, a few at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import attrs

from jamscope.errors import Unfit
from jamscope.protocols import Backend, Example

T = TypeVar("T")
FEWEST = 8  # long examples share the fixed cost of a batch, as far as the memory's bound allows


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

    def padded(self, indices: Iterable[int]) -> "Batch":
        """These examples, and then the last again, up to the size that the backend wants."""
        rows = list(indices)
        return self.take(rows + rows[-1:] * (self.backend.padded(len(rows)) - len(rows)))

    def take(self, indices: list[int]) -> "Batch":
        if indices == list(range(len(self.examples))):
            return self
        derived = {kernel: value[indices] for kernel, value in self._derived.items()}
        return Batch([self.examples[index] for index in indices], self.backend, derived)


def batches(examples: Iterable[Example], backend: Backend) -> Iterator[Batch]:
    """Of a bounded size, however long the input."""
    for group in groups(examples, lambda length: batch_size(length, backend.block)):
        yield Batch(group, backend)


def batch_size(length: int, block: int) -> int:
    """A power of two."""
    wanted = min(max(2 * block // length, FEWEST), 16 * block // length)
    return 1 << max(wanted.bit_length() - 1, 0)


def groups(examples: Iterable[Example], size: Callable[[int], int]) -> Iterator[list[Example]]:
    """Runs of one layout, of up to `size(an example's length)`."""
    for _, alike in itertools.groupby(examples, lambda example: example.layout):
        for first in alike:
            yield [first, *itertools.islice(alike, size(len(first)) - 1)]  # noqa: B031


def piece_size(length: int) -> int:
    """Examples in one task. It is the same for any number of workers, so that the batches are too."""
    bits = (length - 1).bit_length()
    return 1 << max(min(22 - bits, max(19 - bits, 5)), 0)
