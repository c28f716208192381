"""Whole commands on many files, captures or events, and on ten times as many."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.speed.growth import Cost, growth_table, measure
from jamscope.plugin import SigMFSource

RATE = 1e6
WINDOW = 4096
# The smaller inputs.
FILES, REPORTED_FILES, CAPTURES, EVENTS = 200, 5, 1000, 2000


def sections(folder: Path, device: str) -> Iterator[str]:
    commands = {
        f"`recognize`, {FILES} `.bin` files with `.sigmf-meta`": _files,
        f"`recognize --report`, {REPORTED_FILES} files": _reported_files,
        f"`evaluate --data`, {CAPTURES:,} annotated captures": _captures,
        f"`recognize --events --annotate`, {EVENTS:,} events": _events,
    }
    yield growth_table(folder, device, commands)


def _files(folder: Path, scale: int) -> Cost:
    _write_recordings(folder / "many", scale * FILES, captures=1)
    return measure(folder, "recognize many")


def _reported_files(folder: Path, scale: int) -> Cost:
    _write_recordings(folder / "many", scale * REPORTED_FILES, captures=4)
    return measure(folder, "recognize many --report many.html")


def _captures(folder: Path, scale: int) -> Cost:
    _write_recordings(folder / "many", 1, scale * CAPTURES, is_labelled=True)
    return measure(folder, "evaluate --model gnss --data many")


def _events(folder: Path, scale: int) -> Cost:
    _write_recordings(folder / "many", 1, scale * EVENTS)
    shutil.rmtree(folder / "annotated", ignore_errors=True)
    return measure(folder, "recognize many --events many.csv --annotate annotated")


def _write_recordings(folder: Path, count: int, captures: int, is_labelled: bool = False) -> None:
    """Each capture is one window of a tone, a second after the last, and so one event."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    noise = np.random.default_rng(0).standard_normal(2 * WINDOW).view(complex)
    window = 5 * noise + 40 * np.exp(2j * np.pi * 0.123 * np.arange(WINDOW))
    starts = [{"core:sample_start": WINDOW * number} for number in range(captures)]
    metadata = SigMFSource.of(folder, "ci8", RATE).metadata
    metadata["captures"] = [
        start | {"core:global_index": round(RATE) * number} for number, start in enumerate(starts)
    ]
    if is_labelled:
        metadata["annotations"] = [start | {"core:label": "tone"} for start in starts]
    for number in range(count):
        np.tile(np.rint(window.view(float)).astype("i1"), captures).tofile(folder / f"{number}.bin")
        (folder / f"{number}.sigmf-meta").write_text(json.dumps(metadata))
