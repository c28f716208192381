"""Which of a file's variables holds the samples, and whether as one recording or as examples."""

import logging
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from jamscope.plugin import (
    HIGHEST_HZ,
    ExampleArray,
    IQRecording,
    JamscopeError,
    NotARecording,
    ReadOptions,
    suggest,
)
from jamscope_plugins.readers.arrays.examples import example_counts, open_examples
from jamscope_plugins.readers.arrays.layout import (
    MAX_CHANNELS,
    MIN_SAMPLES,
    Channel,
    Layout,
    not_a_recording,
)
from jamscope_plugins.readers.arrays.names import Companions, is_named_as_samples
from jamscope_plugins.readers.arrays.rows import SHORTEST_EXAMPLE, Rows
from jamscope_plugins.readers.arrays.variables import Numbers, Texts, Variable
from jamscope_plugins.readers.iq.flags import choose_rate

log = logging.getLogger(__name__)
PROBES = 8  # places in which a real vector is looked at
MAX_LISTED_NAMES = 20  # in a message


def open_variables(
    path: Path, variables: Mapping[str, Variable], options: ReadOptions
) -> IQRecording | ExampleArray:
    arrays = {name: array for name, array in variables.items() if isinstance(array, Numbers)}
    name = _named(path, arrays, options.variable) if options.variable else None
    name = name or _labelled_samples(path, arrays, variables) or _only_samples(path, arrays)
    companions = Companions.of(path, name, variables, options.columns)
    if readings := as_examples(path, arrays[name], companions, options):
        return open_examples(path, readings, companions, options)
    layout = Layout.of(arrays[name])
    if layout is None:
        raise not_a_recording(f"{path}: {name}", arrays[name])
    rate = choose_rate(path, options, _frequency(companions, "rate"))
    layout.array.check()
    read = layout.choose_channel(path, options)
    if layout.real and _never_falls(read):
        raise NotARecording(f"{path}: {name} only rises, as times or labels do: no signal")
    log.info("%s: reading the variable %s", path, name)
    centres = [_frequency(companions, "centre")]
    return IQRecording(
        str(path), rate, [range(layout.count)], read, centres=centres, real=layout.real
    )


def as_examples(
    path: Path, array: Numbers, companions: Companions, options: ReadOptions
) -> list[Rows]:
    """The ways in which it may hold examples. There are none if it is one recording, or neither."""
    readings = Rows.readings(array)
    if _is_one_example(array, companions):
        return [Rows(array, array.shape.index(1), *array.axes)]
    if not any(rows.length >= SHORTEST_EXAMPLE for rows in readings):
        return []
    layout = Layout.of(array)
    if options.examples:
        return readings
    if layout is None:
        is_pairs = array.kind == "real" and len(array.axes) == 2 and 2 in array.shape
        return [] if is_pairs else readings
    if layout.channels == 1 or options.channel is not None:
        return []
    if layout.width in example_counts(companions):
        return readings
    way = "rows" if readings[0].count == layout.width else "columns"
    raise JamscopeError(
        f"{path} has {layout.channels} channels: pass --channel, from 0 to {layout.channels - 1}; "
        f"or if they are examples, --examples {way}"
    )


def _is_one_example(array: Numbers, companions: Companions) -> bool:
    """A matrix of one row, with one name in y. A row alone is how MATLAB keeps a recording."""
    labels = [
        labels for name, labels in companions.meaning("label") if companions.short(name) == "y"
    ]
    has_one_name = any(isinstance(own, Texts) and own.size == 1 for own in labels)
    is_a_row = len(array.shape) == 2 and len(array.axes) == 1
    return has_one_name and is_a_row and companions.samples != "x"


def _named(path: Path, arrays: Mapping[str, Numbers], wanted: str) -> str:
    if wanted not in arrays:
        usable = [name for name, array in arrays.items() if Layout.of(array) or _is_matrix(array)]
        raise JamscopeError(f"{path} has no numeric variable {wanted}; {suggest(wanted, usable)}")
    return wanted


def _labelled_samples(
    path: Path, arrays: Mapping[str, Numbers], variables: Mapping[str, Variable]
) -> str | None:
    """A matrix with a name such as X, which has labels, whatever else is there."""
    candidates = []
    for name, array in arrays.items():
        readings = [rows for rows in Rows.readings(array) if rows.length >= SHORTEST_EXAMPLE]
        if readings and is_named_as_samples(name):
            counts = example_counts(Companions(name, variables, {}))
            if any(rows.count in counts for rows in readings):
                candidates.append(name)
    return _the_one(path, candidates) if candidates else None


def _only_samples(path: Path, arrays: Mapping[str, Numbers]) -> str:
    layouts = {name: Layout.of(array) for name, array in arrays.items()}
    vectors = {name: layout for name, layout in layouts.items() if layout}
    matrices = [name for name, array in arrays.items() if name not in vectors and _is_matrix(array)]
    complex_vectors = [name for name in vectors if arrays[name].kind == "complex"]

    # Real numbers as many as the samples or a matrix's rows are their times or their labels.
    iq_lengths = {layout.count for layout in vectors.values() if not layout.real}
    matrix_lengths = {size for name in matrices for size in arrays[name].shape}
    candidates = [
        name
        for name, layout in vectors.items()
        if name in complex_vectors or layout.count not in matrix_lengths
        if not layout.real or layout.count not in iq_lengths
    ]
    if not complex_vectors:  # else a matrix is its picture
        candidates += matrices
    if not candidates:
        raise NotARecording(
            f"{path} holds no samples: "
            "save them as a variable of their own, outside any struct or cell array"
        )
    return _the_one(path, candidates)


def _the_one(path: Path, candidates: list[str]) -> str:
    if len(candidates) > 1:
        names = ", ".join(candidates[:MAX_LISTED_NAMES])
        raise JamscopeError(f"{path} has several recordings, {names}: pass --variable with one")
    return candidates[0]


def _is_matrix(array: Numbers) -> bool:
    """One that can only hold examples, as it has I and Q too, or too many columns for channels."""
    return any(
        rows.length >= SHORTEST_EXAMPLE
        and (len(array.axes) == 3 or rows.count > MAX_CHANNELS or array.kind == "complex")
        for rows in Rows.readings(array)
    )


def _never_falls(read: Channel) -> bool:
    starts = np.linspace(0, read.layout.count - MIN_SAMPLES, PROBES, dtype=int).tolist()
    probes = [read(start, MIN_SAMPLES)[:, 0] for start in starts]
    has_risen = probes[-1][-1] > probes[0][0]
    return has_risen and all((probe[1:] >= probe[:-1]).all() for probe in probes)


def _frequency(companions: Companions, meaning: str) -> float | None:
    """In Hz, from the first real scalar that has the meaning."""
    for _, scalar in companions.meaning(meaning):
        if isinstance(scalar, Numbers) and scalar.kind == "real" and scalar.size == 1:
            frequency = float(scalar.values()[0])
            return frequency if 0 < frequency < HIGHEST_HZ else None
    return None
