"""An array of examples, with what its companions say about each."""

import logging
from pathlib import Path

import numpy as np

from jamscope.plugin import HIGHEST_HZ, ExampleArray, JamscopeError, ReadOptions
from jamscope_plugins.readers.arrays.labels import counts_in, read_labels
from jamscope_plugins.readers.arrays.names import Companions
from jamscope_plugins.readers.arrays.rows import SHORTEST_EXAMPLE, RowReader, Rows
from jamscope_plugins.readers.arrays.variables import Numbers, Texts, Variable
from jamscope_plugins.readers.flags import choose_channel, choose_rate

log = logging.getLogger(__name__)
MOST_EXAMPLES = 10_000_000  # since each has a label and a few numbers in memory
MOST_COLUMNS = 64  # that are kept for --by
PER_EXAMPLE = ("label", "jnr_db", "rate", "length")  # the meanings that have a value for each


def example_counts(companions: Companions) -> set[int]:
    """The numbers of examples that the companions would fit. The labels' come before the rest."""
    for meaning in PER_EXAMPLE:
        variables = [variable for _, variable in companions.meaning(meaning)]
        if counts := {count for variable in variables for count in counts_in(variable)} - {1}:
            return counts
    return set()


def open_examples(
    path: Path, readings: list[Rows], companions: Companions, options: ReadOptions
) -> ExampleArray:
    choose_channel(path, options, channels=1)  # refuses any channel but the first
    rows = _choose_rows(f"{path}: {companions.samples}", readings, companions, options)
    if rows.count > MOST_EXAMPLES:
        raise JamscopeError(f"{path} has over {MOST_EXAMPLES:,} examples, the limit: split it")
    rows.array.check()
    rates = _rates(path, companions, rows.count, options)
    labels, source = _labels(path, companions, rows.count)
    size = f"{rows.count:,} × {rows.length:,} {'real' if rows.real else 'IQ'} samples"
    log.info("%s: reading %s as examples, %s, with %s", path, companions.samples, size, source)
    if blank_count := labels.count(""):
        log.warning("%s has no label for %d of its examples", path, blank_count)
    return ExampleArray(
        str(path),
        rates,
        _lengths(path, companions, rows),
        RowReader(path, rows),
        labels,
        _columns(companions, rows.count),
        real=rows.real,
    )


def _choose_rows(
    name: str, readings: list[Rows], companions: Companions, options: ReadOptions
) -> Rows:
    described = f"{name} is {readings[0].array}"
    possible = [rows for rows in readings if options.examples in (None, rows.way)]
    if not possible:
        raise JamscopeError(f"{described}, and an example needs {SHORTEST_EXAMPLE} samples or more")
    counts = example_counts(companions)
    possible = [rows for rows in possible if rows.count in counts] or possible
    by_rows = possible[0]
    # Three axes in C order are what Python's learning libraries take, with the examples first.
    array = by_rows.array
    is_a_batch = len(array.axes) == 3 and not array.backwards and by_rows.example_axis == 0
    if len(possible) > 1 and not is_a_batch:
        raise JamscopeError(
            f"{described}, so its examples may be its rows or its columns: "
            "pass --examples rows or --examples columns"
        )
    return by_rows


def _labels(path: Path, companions: Companions, count: int) -> tuple[list[str], str]:
    """And where they are from. Bad ones are left out, since recognising needs none."""
    candidates = list(companions.meaning("label"))
    if not candidates:
        return [], "no labels (--columns NAME=label names them)"
    fitting = [(name, labels) for name, labels in candidates if count in counts_in(labels)]
    name, labels = (fitting or candidates)[0]
    try:
        if not fitting and labels.size is not None:
            raise JamscopeError(f"there are {labels.size:,} values for {count:,} examples")
        return read_labels(labels, count, _classes(companions, labels)), f"the labels in {name}"
    except JamscopeError as error:
        log.warning("%s: the labels in %s are not used: %s", path, name, error)
        return [], "no labels"


def _classes(companions: Companions, labels: Variable) -> list[str]:
    if isinstance(labels, Numbers):
        for _, names in companions.meaning("classes"):
            if isinstance(names, Texts):
                return [name.strip() for name in names.read()]
    return []


def _rates(path: Path, companions: Companions, count: int, options: ReadOptions) -> np.ndarray:
    rates = _numbers(companions, "rate", count)
    if rates is None:
        return np.full(count, choose_rate(path, options, remedy="save it beside them as fs"))
    is_valid = (rates > 0) & (rates < HIGHEST_HZ)
    if options.rate is None and not is_valid.all():
        raise JamscopeError(f"{path} has a sample rate of {rates[~is_valid][0]:g}: pass --rate")
    lowest = choose_rate(path, options, float(rates.min()))
    return rates if options.rate is None else np.full(count, lowest)


def _lengths(path: Path, companions: Companions, rows: Rows) -> np.ndarray:
    """A scalar `length` is left alone: it may be in seconds."""
    lengths = _numbers(companions, "length", rows.count, may_be_scalar=False)
    if lengths is None:
        return np.full(rows.count, rows.length)
    if not np.isin(lengths, np.arange(1, rows.length + 1)).all():
        raise JamscopeError(
            f"{path}: each length must be a number of samples from 1 to {rows.length:,}: "
            "correct that variable, or rename it"
        )
    return lengths.astype(int)


def _numbers(
    companions: Companions, meaning: str, count: int, may_be_scalar: bool = True
) -> np.ndarray | None:
    """(count,)."""
    sizes = (count, 1) if may_be_scalar else (count,)
    for _, variable in companions.meaning(meaning):
        if isinstance(variable, Numbers) and variable.kind == "real" and variable.size in sizes:
            return np.broadcast_to(variable.values().astype(float), count)
    return None


def _columns(companions: Companions, count: int) -> dict[str, np.ndarray]:
    """Every other variable that has a value for each example, and the JNR under its usual name."""
    used = {name for meaning in ("label", "rate") for name, _ in companions.meaning(meaning)}
    columns: dict[str, np.ndarray] = {}
    for name, variable in companions.variables.items():
        is_wanted = variable.size == count and name not in used and companions.owns(name)
        if not is_wanted or len(columns) == MOST_COLUMNS:
            continue
        if isinstance(variable, Texts):
            try:
                columns[companions.short(name)] = np.array(variable.read(), object)
            except JamscopeError as error:
                log.info("%s is not read: %s", name, error)
        elif variable.kind != "complex" and len(variable.axes) <= 1:
            columns[companions.short(name)] = variable.values().astype(float)
    if (jnr_db := _numbers(companions, "jnr_db", count)) is not None:
        columns["jnr_db"] = jnr_db
    return columns
