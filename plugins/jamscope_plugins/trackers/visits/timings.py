"""The timing of a track's windows, in memory that does not grow with their number."""

import attrs
import numpy as np

from jamscope_plugins.timing.intervals import consensus
from jamscope_plugins.timing.rhythm import PERIOD_SPREAD, Timed

BLOCK = 2048  # windows in a row hold two periods of 50 ms at 60 MS/s
RECENT_WINDOWS = 12  # are enough to agree on a period


@attrs.define
class Timings:
    """It keeps two blocks: the latest, and the one with the most evidence."""

    _latest: list[Timed] = attrs.field(factory=list)
    _latest_evidence: float = 0.0
    _best: list[Timed] = attrs.field(factory=list)
    _best_evidence: float = 0.0

    @property
    def in_order(self) -> list[Timed]:
        return sorted(self._best + self._latest, key=lambda timed: timed[0].start)

    @property
    def recent_period_s(self) -> float | None:
        """Without the first and the last window, which may hold only a part of the signal."""
        periods = [timing.period_s for _, timing in self._latest[-RECENT_WINDOWS:]]
        if len(periods) < RECENT_WINDOWS or None in periods[1:-1]:
            return None
        return consensus(np.array(periods[1:-1]), PERIOD_SPREAD)

    def add(self, timings: list[Timed], evidence: float) -> None:
        self._latest += timings
        self._latest_evidence += evidence
        if len(self._latest) < BLOCK:
            return
        if self._latest_evidence > self._best_evidence:
            self._best = self._latest[-2 * BLOCK :]
            self._best_evidence = self._latest_evidence
        self._latest, self._latest_evidence = [], 0.0

    def absorb(self, other: "Timings") -> None:
        self.add(other.in_order, other._best_evidence + other._latest_evidence)
