"""Examples on their way through a pipeline, a few at a time."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import attrs

from jamscope.contracts.backend import Backend
from jamscope.contracts.data import Example
from jamscope.types.baseline import Baseline
from jamscope.types.errors import Unfit
from jamscope.types.signal import Signal

T = TypeVar("T")
E = TypeVar("E", bound=Example)

# A batch holds about two of the backend's blocks. Long examples share its fixed cost among eight,
# as long as that stays within sixteen blocks of memory.
USUAL_BLOCKS, MOST_BLOCKS, FEWEST_EXAMPLES = 2, 16, 8
# A task holds enough samples to outweigh the cost of sending it, and few enough to keep a queue
# of tasks small.
TASK_SAMPLES, MOST_TASK_SAMPLES, FEWEST_IN_TASK = 1 << 19, 1 << 22, 32


@attrs.frozen(eq=False)
class Batch:
    """Examples of one layout, and the backend to run on.

    For a transform, `signals` has the signal to describe in each example. Rows from `size` on
    repeat the last, for a backend that wants few shapes: treat them like any other. A detector may
    take the `baseline` for what is normal.
    """

    examples: Sequence[Any]
    backend: Backend
    signals: Sequence[Signal] = attrs.Factory(
        lambda self: [Signal()] * len(self.examples), takes_self=True
    )
    size: int = attrs.Factory(lambda self: len(self.examples), takes_self=True)
    _derived: dict[Any, Any] = attrs.field(factory=dict)
    baseline: Baseline | None = attrs.field(default=None, kw_only=True)

    def derive(self, kernel: Callable[["Batch"], T]) -> T:
        """`kernel(self)`, computed once for all components that ask with an equal kernel.

        The result must depend on the examples alone, and take a list of rows as an array does.
        """
        if kernel not in self._derived:
            self._derived[kernel] = kernel(self)
        return self._derived[kernel]

    def require(self, kind: type, component: str) -> None:
        """Raises Unfit unless the examples are of this class."""
        example = self.examples[0]
        if not isinstance(example, kind):
            raise Unfit(
                f"{component} needs examples of the kind {kind.__name__}, "
                f"not {type(example).__name__}"
            )

    def select(self, rows: Sequence[int], signals: Sequence[Signal] | None = None) -> "Batch":
        """A padded batch of these rows, with all that has been derived from them."""
        length = self.backend.padded(len(rows))
        padded_rows = pad(rows, length)
        derived = self._derived
        if padded_rows != list(range(len(self.examples))):
            derived = {kernel: value[padded_rows] for kernel, value in derived.items()}
        examples = [self.examples[row] for row in padded_rows]
        signals = signals or [self.signals[row] for row in rows]
        signals = pad(signals, length)
        return Batch(examples, self.backend, signals, len(rows), derived, baseline=self.baseline)


def pad(items: Sequence[T], length: int) -> list[T]:
    """The items, and then the last again until there are so many."""
    return [*items, *[items[-1]] * (length - len(items))]


def batches(examples: Iterable[Example], backend: Backend) -> Iterator[Batch]:
    """Of a bounded size, however long the input."""

    def batch_size(length: int) -> int:
        usual = max(USUAL_BLOCKS * backend.block // length, FEWEST_EXAMPLES)
        return power_of_two_below(min(usual, MOST_BLOCKS * backend.block // length))

    for group in groups(examples, batch_size):
        yield Batch(group, backend)


def groups(examples: Iterable[E], size: Callable[[int], int]) -> Iterator[list[E]]:
    """Runs of examples of one layout, each of up to `size(an example's length)`."""
    for _, alike in itertools.groupby(examples, lambda example: example.layout):
        for first in alike:
            rest = itertools.islice(alike, size(len(first)) - 1)  # noqa: B031
            yield [first, *rest]


def piece_size(length: int) -> int:
    """Examples in one task. It does not depend on the workers, so that the batches do not."""
    usual = max(TASK_SAMPLES // length, FEWEST_IN_TASK)
    return power_of_two_below(min(usual, MOST_TASK_SAMPLES // length))


def power_of_two_below(number: int) -> int:
    """The largest that is no more than the number, and at least 1."""
    return 1 << max(number.bit_length() - 1, 0)
