"""Filling a template, with its pictures inside it."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}


@contextmanager
def drawing() -> Iterator[None]:
    """Labels are the user's text: never a formula, and in the tables whole even if the plot's font lacks a letter."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def embed(figure: Figure, kind: str = "png") -> str:
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=130)
    return f"data:image/{kind};base64,{base64.b64encode(image.getvalue()).decode()}"


def write(path: str | Path, template: str, **values: Any) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader("jamscope.report"), autoescape=True, trim_blocks=True)
    Path(path).write_text(pages.get_template(template).render(values), "utf-8", "replace")
