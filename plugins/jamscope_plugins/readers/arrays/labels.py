"""The label of each example, from names, numbers or one-hot rows."""

from collections.abc import Sequence

import numpy as np

from jamscope.plugin import UNKNOWN, JamscopeError
from jamscope_plugins.readers.arrays.variables import Numbers, Texts, Variable

VALUES_AT_ONCE = 1 << 20  # of one-hot rows


def counts_in(labels: Variable) -> list[int]:
    """How many examples they may be of. One-hot rows may lie either way."""
    if isinstance(labels, Numbers) and len(labels.axes) == 2:
        return [labels.shape[axis] for axis in labels.axes]
    return [] if labels.size is None else [labels.size]


def read_labels(labels: Variable, count: int, classes: Sequence[str]) -> list[str]:
    """`classes` names the numbers, if the file does. An example without a label gets no text."""
    if isinstance(labels, Texts):
        return [text.strip() for text in labels.read()]
    if labels.kind == "complex" or len(labels.axes) > 2:
        raise JamscopeError("they are no names, whole numbers or one-hot rows")
    if len(labels.axes) == 2:
        return _of_one_hot_rows(labels, count, classes)
    return _of_numbers(labels.values().astype(float), classes)


def _of_numbers(numbers: np.ndarray, classes: Sequence[str]) -> list[str]:
    distinct = np.unique(numbers[np.isfinite(numbers)])
    if (distinct % 1).any():
        raise JamscopeError("they are not whole numbers")
    names = {number: str(int(number)) for number in distinct}
    if classes:
        first = _first_number(distinct[distinct != -1], len(classes))
        names = {first + offset: name for offset, name in enumerate(classes)}
    if not np.isin(distinct, (-1, 1)).all():  # which are the two sides of a binary task
        names[-1] = UNKNOWN
    return [names.get(number, "") for number in numbers.tolist()]


def _first_number(numbers: np.ndarray, class_count: int) -> int:
    """That of the first class: 0 as in Python, or 1 as in MATLAB."""
    fitting = [first for first in (0, 1) if np.isin(numbers - first, range(class_count)).all()]
    if len(fitting) == 1 or not len(numbers):
        return fitting[0]
    problem = "may count them from 0 or from 1" if fitting else "do not fit them"
    raise JamscopeError(
        f"there are {class_count} class names, and numbers from {numbers[0]:g} to {numbers[-1]:g} "
        f"{problem}: save a name for each example"
    )


def _of_one_hot_rows(labels: Numbers, count: int, classes: Sequence[str]) -> list[str]:
    """A row with several ones is the sum a+b of those classes."""
    order = sorted(labels.axes, key=lambda axis: labels.shape[axis] != count)
    example_axis, class_axis = order
    width = labels.shape[class_axis]
    if classes and len(classes) != width:
        raise JamscopeError(f"they have {width} columns, and there are {len(classes)} class names")
    names = np.array(classes or [str(number) for number in range(width)], object)
    labels.check()
    step = max(VALUES_AT_ONCE // max(width, 1), 1)
    texts = []
    for first in range(0, count, step):
        rows = labels.part({example_axis: slice(first, first + step)}, order)[..., 0]
        if not np.isin(rows, (0, 1)).all():
            raise JamscopeError("a matrix of labels must hold only zeros and ones")
        distinct, which = np.unique(rows == 1, axis=0, return_inverse=True)
        sums = ["+".join(names[row]) for row in distinct]
        texts += [sums[index] for index in which.ravel()]
    return texts
