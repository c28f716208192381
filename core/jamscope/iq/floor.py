"""Steps in the noise floor, which is all that shows of a jammer wider than the band."""

import statistics

import attrs

STEP_DB = 5.5  # so that a step of 6 dB is never missed
WOBBLE_DB = 1.5
CONFIRM = 3  # windows in a row at a new level


@attrs.define
class Rise:
    """From sample `start` up to `end`, the floor was `level_db` over its level before or after."""

    start: int
    end: int
    level_db: float
    windows: int


@attrs.define
class Floor:
    """Follows the floor through slow drift. The last of `rises` grows for as long as the floor stays up."""

    rises: list[Rise] = attrs.field(factory=list)
    edges: set[int] = attrs.field(factory=set)  # the samples on either side of each large step
    _level: float | None = None
    _base: float = 0.0  # the level that steps are measured from
    up: bool = False
    _since: int = 0  # the sample at which the present level began
    _end: int = 0
    _windows: int = 0
    _odd: list[tuple[range, float]] = attrs.field(factory=list)

    def add(self, span: range, floor_db: float) -> None:
        if self._level is None:
            self._level, self._base, self._since = floor_db, floor_db, span.start
        if abs(floor_db - self._level) >= WOBBLE_DB:
            self._odd = [*(each for each in self._odd if abs(each[1] - floor_db) < WOBBLE_DB), (span, floor_db)]
            if len(self._odd) == CONFIRM:
                self._step(self._level, statistics.fmean(level for _, level in self._odd))
            return
        self._windows, self._end = self._windows + 1, span.stop
        self._level += (floor_db - self._level) / min(self._windows, 16)
        # A jammer may come and go, so large rises are counted across a few windows at the old level.
        recent = self._odd and span.start - self._odd[-1][0].stop < (CONFIRM - 1) * len(span)
        self._odd = self._odd if recent and self._odd[-1][1] - self._level >= STEP_DB else []
        self.up &= self._level - self._base > STEP_DB / 2
        if self.up:
            self.rises[-1].end, self.rises[-1].windows = span.stop, self.rises[-1].windows + 1
        elif self._level - self._base < WOBBLE_DB:
            self._base = self._level

    def restart(self) -> None:
        """After a retune, levels cannot be compared."""
        self._level, self.up, self._windows, self._odd = None, False, 0, []

    def _step(self, old: float, new: float) -> None:
        start, end, height = self._odd[0][0].start, self._odd[-1][0].stop, new - self._base
        if abs(new - old) >= STEP_DB:
            self.edges |= {self._end, start}
        if height >= STEP_DB and not self.up:
            self.rises.append(Rise(start, end, height, CONFIRM))
        elif height >= STEP_DB:
            last = self.rises[-1]
            last.end, last.level_db, last.windows = end, max(height, last.level_db), last.windows + CONFIRM
        elif old - new >= STEP_DB and not self.up and self._windows >= CONFIRM:  # it was up from the start
            self.rises.append(Rise(self._since, self._end, old - new, self._windows))
        self._level, self._base, self.up = new, min(self._base, new), height >= STEP_DB
        self._since, self._end, self._windows, self._odd = start, end, CONFIRM, []
