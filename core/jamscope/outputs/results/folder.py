"""A folder of results for a paper: each table as CSV and LaTeX, and each plot as PDF."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from jamscope.io.writing import creating, staging
from jamscope.outputs.results.contents import document_of
from jamscope.outputs.results.document import Document, Table
from jamscope.outputs.results.formats import as_csv, as_latex, as_pdf
from jamscope.types.errors import JamscopeError
from jamscope.workflows.bench.row import BenchRow
from jamscope.workflows.metrics import Evaluation

CHECKSUMS = ".jamscope-files.json"  # of each file as it was written, by name


def write_results(result: Evaluation | Sequence[BenchRow], out: str | Path) -> list[Path]:
    """Writes all the files or none, and returns them.

    It replaces only what it wrote before and nobody has changed since: people edit their tables.
    """
    folder = Path(out)
    files = dict(_files(document_of(result)))
    earlier = _read_checksums(folder)
    for name in files:
        path = folder / name
        if path.is_file() and _checksum(path.read_bytes()) != earlier.get(name):
            raise JamscopeError(
                f"{path} is not as jamscope wrote it, so it is not replaced: "
                "move it, or choose another --out"
            )
    checksums = earlier | {name: _checksum(content) for name, content in files.items()}
    with staging(folder, replacing=[*files, CHECKSUMS]) as draft:
        for name, content in {**files, CHECKSUMS: json.dumps(checksums).encode()}.items():
            with creating(draft / name) as file:
                file.write(content)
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
