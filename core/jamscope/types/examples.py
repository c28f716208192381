"""Labelled examples in memory, as arrays for other libraries."""

from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from jamscope.types.pulse_list import PulseList
from jamscope.types.window import Window


@attrs.frozen(eq=False, repr=False, slots=False)
class Examples:
    """Labelled examples in memory, as `dataset` gives them.

    Item i is its samples and its label's number, as a torch `DataLoader` wants them.

    A window's samples are complex64 (n,), and a pulse list's are its values (5, pulses).
    """

    examples: Sequence[Window | PulseList]

    def __repr__(self) -> str:
        return f"<{len(self):,} examples of {', '.join(self.classes)}>"

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: int) -> tuple[np.ndarray, int]:
        """Zeros fill it up to the longest example, since a batch is one array."""
        example = self.examples[index]
        samples = _samples_of(example)
        filled = np.zeros((*samples.shape[:-1], self._longest), samples.dtype)
        filled[..., : len(example)] = samples
        return filled, self.classes.index(example.targets["label"])

    @cached_property
    def samples(self) -> np.ndarray | list[np.ndarray]:
        """One array with an example in each row; or a list, where their lengths differ."""
        rows = [_samples_of(example) for example in self.examples]
        return np.stack(rows) if len({row.shape for row in rows}) == 1 else rows

    @cached_property
    def labels(self) -> np.ndarray:
        """(N,) text."""
        return np.array([example.targets["label"] for example in self.examples])

    @cached_property
    def classes(self) -> list[str]:
        """The labels, in the order of their numbers."""
        return list(dict.fromkeys(self.labels.tolist()))

    @cached_property
    def rates(self) -> np.ndarray:
        """(N,) in hertz; NaN for a pulse list."""
        return np.array([example.parameters.get("rate", np.nan) for example in self.examples])

    @cached_property
    def parameters(self) -> dict[str, np.ndarray]:
        """(N,) for each value that the scenario drew; NaN where it does not apply."""
        names = dict.fromkeys(name for example in self.examples for name in example.parameters)
        return {
            name: np.array([example.parameters.get(name, np.nan) for example in self.examples])
            for name in names
        }

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self.examples))


def _samples_of(example: Window | PulseList) -> np.ndarray:
    if isinstance(example, PulseList):
        return example.values
    return example.samples.astype(np.complex64, copy=False)
