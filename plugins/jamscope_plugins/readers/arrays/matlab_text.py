"""What MATLAB's two formats share about text."""

import numpy as np

from jamscope.plugin import JamscopeError


def lines_of(codes: np.ndarray) -> list[str]:
    """The rows of a char matrix, from its characters' numbers in the file's order."""
    rows = np.atleast_2d(codes).T.astype("<u4")
    return [row.tobytes().decode("utf-32-le", "replace").rstrip(" \0") for row in rows]


def refuse_objects() -> list[str]:
    raise JamscopeError(
        "a string or categorical array is in a form that only MATLAB reads: save it as cellstr(y)"
    )


def not_all_text() -> JamscopeError:
    return JamscopeError("a cell array must hold one text in each cell: save numbers as a vector")
