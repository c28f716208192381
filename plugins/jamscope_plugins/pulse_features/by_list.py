"""What is derived from a batch of lists has a row for each, and a batch may select some."""

from typing import Self

import attrs
import numpy as np


@attrs.frozen
class ByList:
    """Every field is an array whose first axis is the lists."""

    def __getitem__(self, rows: list[int] | np.ndarray) -> Self:
        fields = attrs.astuple(self, recurse=False)
        return type(self)(*(field[rows] for field in fields))
