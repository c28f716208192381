"""A checksum of the code behind some components, which tells an edited plugin from its old self."""

import ast
import hashlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from jamscope.contracts.registry import Component

OWN_PACKAGE = "jamscope"
LIBRARY_FOLDERS = ("stdlib", "platstdlib", "purelib", "platlib")  # as sysconfig calls them


def code_checksum(components: Iterable[Component]) -> str:
    """Of jamscope, of their files or packages, and of the user's own modules that those import."""
    files = dict.fromkeys(_files_of(OWN_PACKAGE))
    tops = {own.cls.__module__.partition(".")[0]: own.source for own in components}
    for top, source in sorted(tops.items()):
        if source == OWN_PACKAGE:
            files |= dict.fromkeys(_files_of(top))
            continue
        waiting = _files_of(top)
        while waiting:
            file = waiting.pop()
            if file not in files:
                files[file] = None
                waiting += _local_imports(file)
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _places_of(top: str) -> list[Path]:
    """A top-level module's file, or a package's folders."""
    module = sys.modules.get(top)
    spec = module.__spec__ if module else importlib.util.find_spec(top)
    if spec and spec.submodule_search_locations:
        return [Path(folder) for folder in spec.submodule_search_locations]
    return [Path(spec.origin)] if spec and spec.has_location and spec.origin else []


def _files_of(top: str) -> list[Path]:
    files: list[Path] = []
    for place in _places_of(top):
        files += sorted(place.rglob("*.py")) if place.is_dir() else [place]
    return files


def _local_imports(file: Path) -> Iterator[Path]:
    """The files that it imports, within a function too, but for Python's and installed ones."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # a compiled module, or a script that nothing imports
        return
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    for top in sorted({name.partition(".")[0] for name in names} - {OWN_PACKAGE}):
        if not _is_library(top):
            yield from _files_of(top)


def _is_library(top: str) -> bool:
    folders = [sysconfig.get_path(name) for name in LIBRARY_FOLDERS]
    return any(place.is_relative_to(folder) for place in _places_of(top) for folder in folders)
