"""Figures in one style, and as text that a page can hold."""

from __future__ import annotations

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 130
STYLE: Any = {
    "text.parse_math": False,  # labels are users' text, and never a formula
    "font.size": 9,
    "pdf.fonttype": 42,  # TrueType, since journals refuse Type 3
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """In inches. A letter that the font lacks gets no warning, since the tables show it."""
    import matplotlib.figure

    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield matplotlib.figure.Figure((width, height), layout="constrained")


def embed(canvas: Figure, kind: str = "png") -> str:
    image = io.BytesIO()
    canvas.savefig(image, format=kind, dpi=DOTS_PER_INCH)
    return data_url(image.getvalue(), kind)


def data_url(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
