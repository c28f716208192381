"""A folder of results for a paper: each table as CSV and LaTeX, and each plot as PDF."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from jamscope.io.writing import creating, staging
from jamscope.outputs.results.contents import document_of
from jamscope.outputs.results.document import Document, Table
from jamscope.outputs.results.formats import as_csv, as_latex, as_pdf
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.metrics import Evaluation

log = logging.getLogger(__name__)
CHECKSUMS = ".jamscope-files.json"  # of each file as it was written, by name


def write_results(result: Evaluation | Sequence[BenchRow], out: str | Path) -> list[Path]:
    """Writes a file for each table and plot, in place of earlier ones, and returns them.

    It replaces or removes only what it wrote and nobody has changed: people edit their tables.
    """
    folder = Path(out)
    document = document_of(result)
    files = dict(_files(document))
    checksums = _read_checksums(folder)
    earlier = [path.name for path in folder.glob(f"{document.name}_*") if path.name in checksums]
    outdated = []
    for name in dict.fromkeys([*files, *earlier]):
        path = folder / name
        if not path.is_file():
            continue
        if _checksum(path.read_bytes()) != checksums.get(name):
            log.warning("%s is not as jamscope wrote it, and is kept without the new results", path)
            files.pop(name, None)
        elif name not in files:
            outdated.append(path)
    checksums |= {name: _checksum(content) for name, content in files.items()}
    with staging(folder, replacing=[*files, CHECKSUMS]) as draft:
        for name, content in {**files, CHECKSUMS: json.dumps(checksums).encode()}.items():
            with creating(draft / name) as file:
                file.write(content)
    for path in outdated:
        path.unlink()
    return [folder / name for name in files]


def _files(document: Document) -> Iterator[tuple[str, bytes]]:
    for part in document.parts:
        stem = quote(f"{document.name}_{part.name}", safe="", errors="replace")  # users' text
        if isinstance(part, Table):
            yield f"{stem}.csv", as_csv(part, document.provenance)
            yield f"{stem}.tex", as_latex(part, document.provenance, document.notes)
        else:
            yield f"{stem}.pdf", as_pdf(part, document.provenance)


def _read_checksums(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / CHECKSUMS).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # then no file there counts as ours
        return {}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
