"""Plots for pages. Matplotlib is imported when one is drawn."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """Labels are the user's text: never a formula, and in the tables whole even if the plot's font lacks a letter."""
    import matplotlib.figure

    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield matplotlib.figure.Figure((width, height), layout="constrained")


def embed(canvas: Figure, kind: str = "png") -> str:
    """The figure as a data: URL."""
    image = io.BytesIO()
    canvas.savefig(image, format=kind, dpi=130)
    return f"data:image/{kind};base64,{base64.b64encode(image.getvalue()).decode()}"
