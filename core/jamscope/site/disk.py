"""Whether a store can be written, and saying so once when it cannot."""

import logging
import math
import shutil
import sqlite3
import time
from pathlib import Path

log = logging.getLogger(__name__)
# Clips leave so much of the disk free, or this share of a small one, for the events and the system.
RESERVE_BYTES, RESERVE_SHARE = 256 << 20, 0.1
RECOVERY_S = 60  # without a failed write, before a fault counts as over
FULL = (
    "the disk of %s is full, or takes no more (%s): watching goes on, new clips may be left out, "
    "and events wait in memory until they fit"
)
LOCKED = "another program is writing to the store in %s: watching goes on, and events wait for it"


class Disk:
    """That of a store's `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._full_at: float | None = None
        self._locked_at = -math.inf

    @property
    def is_full(self) -> bool:
        return self._full_at is not None

    def spare_bytes(self) -> int:
        """What is free, less the reserve."""
        usage = shutil.disk_usage(self._folder)
        return usage.free - min(RESERVE_BYTES, round(RESERVE_SHARE * usage.total))

    def note_failure(self, cause: object) -> None:
        now = time.monotonic()
        if isinstance(cause, sqlite3.Error) and cause.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            if now - self._locked_at > RECOVERY_S:
                log.warning(LOCKED, self._folder)
            self._locked_at = now
            return
        if not self.is_full:
            log.warning(FULL, self._folder, cause)
        self._full_at = now

    def note_success(self) -> None:
        is_calm = self._full_at is not None and time.monotonic() - self._full_at > RECOVERY_S
        if is_calm and self.spare_bytes() > 0:
            self._full_at = None
            log.warning("the disk of %s has room again", self._folder)
