"""The latest that the page's process has heard from its monitor."""

import time
from collections import deque
from typing import Any

import attrs
import numpy as np

from jamscope.site.records import Run, Spectrum, Status

SILENT_S = 5.0  # it reports every second
WATERFALL_ROWS = 300  # thirty seconds


@attrs.define
class Live:
    run: Run | None = None
    status: Status | None = None
    _heard: float = 0.0
    _rows: deque[tuple[int, list[int]]] = attrs.Factory(lambda: deque(maxlen=WATERFALL_ROWS))

    @property
    def is_silent(self) -> bool:
        """Whether the monitor has stopped reporting, as it would if it hung."""
        return self.status is not None and time.monotonic() - self._heard > SILENT_S

    def take(self, message: Run | Status | Spectrum) -> None:
        if isinstance(message, Run):
            self.run = message
        elif isinstance(message, Status):
            self.status, self._heard = message, time.monotonic()
        else:
            number = self._rows[-1][0] + 1 if self._rows else 1
            self._rows.append((number, np.rint(message.levels_db).astype(int).tolist()))

    def waterfall(self, after: int) -> dict[str, Any]:
        """The later rows, in whole dB; or all of them, for a page from an earlier run."""
        rows = list(self._rows)
        last = rows[-1][0] if rows else 0
        new = [levels for number, levels in rows if number > after or after > last]
        band = self.run and [((self.run.centre or 0) + edge) / 1e6 for edge in self.run.band]
        return {"last": last, "rows": new, "band_mhz": band}
