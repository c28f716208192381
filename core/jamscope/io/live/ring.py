"""The latest samples of a stream."""

import numpy as np


class Ring:
    """Holds the last `capacity` samples that were added, each a row like those of `first`.

    One thread adds, and others read. They must keep clear of the oldest, which is overwritten next.
    """

    def __init__(self, capacity: int, first: np.ndarray) -> None:
        self.capacity = capacity
        self.count = 0
        self._values = np.empty((capacity, first.shape[1]), first.dtype)

    def add(self, values: np.ndarray) -> None:
        place = self.count % self.capacity
        before_wrap = min(len(values), self.capacity - place)
        self._values[place : place + before_wrap] = values[:before_wrap]
        self._values[: len(values) - before_wrap] = values[before_wrap:]
        self.count += len(values)

    def __call__(self, start: int, count: int) -> np.ndarray:
        """A copy (count, width)."""
        place = start % self.capacity
        after_wrap = max(place + count - self.capacity, 0)
        return np.concatenate([self._values[place : place + count], self._values[:after_wrap]])
