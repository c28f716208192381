"""A copy of the shipped engine.toml, to edit."""

import itertools
import logging
import os
import shutil
from pathlib import Path

from jamscope.config.config import FILE_NAME, shipped_text
from jamscope.io.writing import check_replaceable, creating, staging
from jamscope.types.errors import JamscopeError

log = logging.getLogger(__name__)


def init(folder: str | Path = ".", *, force: bool = False) -> Path:
    """Writes the shipped engine.toml in `folder`, for the user to edit.

    With `force`, one that is there is kept as engine.toml.1 or so.
    """
    path = Path(folder, FILE_NAME)
    shipped = shipped_text().encode()
    check_replaceable(path)
    if path.exists() and not force:
        raise JamscopeError(f"{path} exists already: pass --force to replace it")
    backup = None
    with staging(path.parent, replacing=[FILE_NAME]) as draft:
        if path.exists() and path.read_bytes() != shipped:
            numbered = (Path(f"{path}.{number}") for number in itertools.count(1))
            backup = next(name for name in numbered if not os.path.lexists(name))
            shutil.copy2(path, draft / backup.name)
        with creating(draft / FILE_NAME) as file:
            file.write(shipped)
    if backup:
        log.info("your earlier settings are in %s", backup)
    return path
