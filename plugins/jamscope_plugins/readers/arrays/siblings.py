"""The .npy files that lie beside one and belong to it, as y.npy does to X.npy."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.arrays.labels import counts_in
from jamscope_plugins.readers.arrays.layout import Layout
from jamscope_plugins.readers.arrays.names import (
    MEANINGS,
    SAMPLE_NAMES,
    SEPARATORS,
    kinship,
    plain,
)
from jamscope_plugins.readers.arrays.npy import variable_in
from jamscope_plugins.readers.arrays.rows import Rows
from jamscope_plugins.readers.arrays.variables import Numbers, Variable

# These serve all arrays in the folder. A labels.npy may be the labels of just one.
SHARED_NAMES = {*MEANINGS["rate"], *MEANINGS["classes"]} - {"labels"}
SEPARATOR = re.compile(f"([{re.escape(SEPARATORS)}])")


def siblings_of(path: Path, wanted: Collection[str]) -> dict[str, Variable]:
    """By their stems. The `wanted` ones count whatever their names."""
    wanted_stems = {name.strip().removesuffix(".npy") for name in wanted}
    variables = {}
    for other in sorted(path.parent.glob("*.npy")):
        belongs = kinship(other.stem, path.stem) or plain(other.stem) in SHARED_NAMES
        if belongs or other.stem in wanted_stems:
            with suppress(JamscopeError, OSError):  # it is reported if it is itself opened
                variables[other.stem] = variable_in(other)
    return variables


def has_labels_beside(path: Path) -> bool:
    """Under a name that `simulate` or the docs give them. It does not list the folder."""
    stems = ["y", "X_y"] if path.stem == "X" else [f"{path.stem}_y"]
    return any(path.with_stem(stem).exists() for stem in stems)


def owner_of(path: Path, variable: Variable) -> Path | None:
    """The array of examples that this one has a value for each example of, or only one for all."""
    if isinstance(variable, Numbers) and (variable.kind == "complex" or len(variable.axes) > 2):
        return None
    counts = counts_in(variable)
    if layout := isinstance(variable, Numbers) and Layout.of(variable):
        counts = [layout.count]  # a recording's few columns are channels, and not examples
    for stem in _possible_owners(path.stem):
        owner = path.with_name(stem + path.suffix)
        with suppress(JamscopeError, OSError):
            array = variable_in(owner)
            if not isinstance(array, Numbers) or array.size <= (variable.size or 0):
                continue
            if any({1, rows.count} & set(counts) for rows in Rows.readings(array)):
                return owner
    return None


def _possible_owners(stem: str) -> Iterator[str]:
    """Trying these few is quicker than listing a large folder for each of its files."""
    words = [form for word in SAMPLE_NAMES for form in (word, word.upper())]
    yield from words
    for separator in SEPARATOR.finditer(stem):
        before, after = stem[: separator.start()], stem[separator.end() :]
        yield before
        yield from (f"{before}{separator[0]}{word}" for word in words)
        yield from (f"{word}{separator[0]}{after}" for word in words)
