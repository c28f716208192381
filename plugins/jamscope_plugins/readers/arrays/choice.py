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
    MIN_SAMPLES,
    Channel,
    Layout,
    not_a_recording,
)
from jamscope_plugins.readers.arrays.names import Companions, is_named_as_samples, plain
from jamscope_plugins.readers.arrays.rows import Rows
from jamscope_plugins.readers.arrays.variables import Numbers, Texts, Variable
from jamscope_plugins.readers.flags import choose_rate

log = logging.getLogger(__name__)
PROBES = 8  # places in which a real vector is looked at
MAX_LISTED_NAMES = 20  # in a message
PARTS_APART = (["i", "q"], ["im", "re"], ["imag", "real"])  # names, in alphabetical order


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
    rate = choose_rate(path, options, _frequency(companions, "rate"), "save it in the file as fs")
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
    if _is_one_example(path, array, companions):
        return [Rows(array, example_axis=array.shape.index(1), time_axis=array.axes[0])]
    readings = Rows.readings(array)
    layout = Layout.of(array)
    if options.examples and not readings:
        log.warning("%s is no matrix of examples, so --examples is not used", path)
    if not readings or layout is None or options.examples:
        return readings
    if options.channel is not None:
        return []
    counts = example_counts(companions)
    if layout.width in counts:
        return readings
    mismatch = f", though it has labels or values for {min(counts):,}" if counts else ""
    raise JamscopeError(
        f"{path} has {layout.channels} channels: pass --channel, from 0 to {layout.channels - 1}; "
        f"or if they are examples, --examples {readings[0].way}{mismatch}"
    )


def _is_one_example(path: Path, array: Numbers, companions: Companions) -> bool:
    """One row and one name in y, as `simulate` writes a set of one. Other rows are recordings."""
    is_a_row = len(array.shape) == 2 and len(array.axes) == 1
    if not (is_a_row and (companions.samples == "X" or path.suffix == ".npy")):
        return False
    return any(
        companions.short(name) == "y" and isinstance(labels, Texts) and labels.size == 1
        for name, labels in companions.meaning("label")
    )


def _named(path: Path, arrays: Mapping[str, Numbers], wanted: str) -> str:
    if wanted not in arrays:
        usable = [
            name for name, array in arrays.items() if Layout.of(array) or Rows.readings(array)
        ]
        raise JamscopeError(f"{path} has no numeric variable {wanted}; {suggest(wanted, usable)}")
    return wanted


def _labelled_samples(
    path: Path, arrays: Mapping[str, Numbers], variables: Mapping[str, Variable]
) -> str | None:
    """A matrix with a name such as X, which has labels, whatever else is there."""
    candidates = []
    for name, array in arrays.items():
        readings = Rows.readings(array)
        if readings and is_named_as_samples(name):
            counts = example_counts(Companions(name, variables, {}))
            if any(rows.count in counts for rows in readings):
                candidates.append(name)
    return _the_one(path, candidates) if candidates else None


def _only_samples(path: Path, arrays: Mapping[str, Numbers]) -> str:
    """A recording comes before a matrix, which may be its spectrogram."""
    layouts = {name: Layout.of(array) for name, array in arrays.items()}
    vectors = {name: layout for name, layout in layouts.items() if layout}
    matrices = [name for name in arrays if name not in vectors and Rows.readings(arrays[name])]
    row_counts = {rows.count for name in matrices for rows in Rows.readings(arrays[name])}
    iq_lengths = {layout.count for layout in vectors.values() if not layout.real}

    def describes_another(layout: Layout) -> bool:
        """Real numbers as many as the samples or the examples are their times or their labels."""
        if layout.array.kind == "real" and layout.count in row_counts:
            return True
        is_time = layout.real and bool(matrices) and _never_falls(Channel(layout, 0))
        return is_time or (layout.real and layout.count in iq_lengths)

    recordings = [name for name, layout in vectors.items() if not describes_another(layout)]
    candidates = recordings or matrices
    if not candidates:
        raise NotARecording(
            f"{path} holds no samples: "
            "save them as a variable of their own, outside any struct or cell array"
        )
    return _the_one(path, candidates)


def _the_one(path: Path, candidates: list[str]) -> str:
    if sorted(map(plain, candidates)) in PARTS_APART:
        first, second = candidates
        raise JamscopeError(
            f"{path} has I and Q apart, in {first} and {second}: save them as one complex array"
        )
    if len(candidates) > 1:
        names = ", ".join(candidates[:MAX_LISTED_NAMES])
        raise JamscopeError(f"{path} has several recordings, {names}: pass --variable with one")
    return candidates[0]


def _never_falls(read: Channel) -> bool:
    read.layout.array.check()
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
