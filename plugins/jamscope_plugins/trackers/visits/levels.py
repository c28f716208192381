"""A track's level over time, in memory that does not grow with its length."""

import math
from collections import defaultdict

import attrs

MOST_STEPS = 256  # are enough for a plot; with more, each two become one


@attrs.define
class Levels:
    """Energy, as power over the noise times samples, in steps of `step` samples from sample 0.

    Steps and spans count examined samples. `peak` and the series count the recording's.
    """

    step: int
    peak_db: float | None = None
    peak: int | None = None
    _energies: dict[int, float] = attrs.field(factory=lambda: defaultdict(float))
    _skipped: dict[int, int] = attrs.field(factory=dict)  # samples before each step

    def add(self, span: range, level_db: float, skipped: int) -> None:
        self._coarsen(len(span) // MOST_STEPS)
        power = 10 ** (level_db / 10)
        for start in range(span.start, span.stop, self.step):
            length = min(self.step, span.stop - start)
            self._add_energy((start + length // 2) // self.step, power * length, skipped)
        self._note_peak(span.start + len(span) // 2 + skipped, level_db)
        self._coarsen(self.step)

    def absorb(self, other: "Levels") -> None:
        """The powers add, so that the carriers of one tone give its whole level."""
        self._coarsen(other.step)
        for index, energy in other._energies.items():
            self._add_energy(index * other.step // self.step, energy, other._skipped[index])
        if other.peak is not None and other.peak_db is not None:
            self._note_peak(other.peak, other.peak_db)
        self._coarsen(self.step)

    def mean_db(self, length: int) -> float | None:
        """Of the power over so many samples."""
        if not self._energies:
            return None
        return 10 * math.log10(sum(self._energies.values()) / length)

    def series(self, span: range, window: int) -> list[tuple[int, float]]:
        """The middle sample of each step in which the signal showed, and its mean level there."""
        series = []
        for index, energy in sorted(self._energies.items()):
            first = max(index * self.step, span.start)
            stop = min((index + 1) * self.step, span.stop)
            middle = (first + stop) // 2 + self._skipped[index]
            series.append((middle, 10 * math.log10(energy / max(stop - first, window))))
        return series

    def _add_energy(self, index: int, energy: float, skipped: int) -> None:
        self._energies[index] += energy
        self._skipped.setdefault(index, skipped)

    def _note_peak(self, sample: int, level_db: float) -> None:
        if self.peak_db is None or level_db > self.peak_db:
            self.peak, self.peak_db = sample, level_db

    def _coarsen(self, least_step: int) -> None:
        while self.step < least_step or len(self._energies) > MOST_STEPS:
            finer, self._energies = self._energies, defaultdict(float)
            skipped, self._skipped = self._skipped, {}
            for index, energy in finer.items():
                self._add_energy(index // 2, energy, skipped[index])
            self.step *= 2
