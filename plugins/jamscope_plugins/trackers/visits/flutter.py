"""A carrier whose amplitude is modulated too slowly for one window to show it.

Its power then changes from window to window. For a change at the frequency f, over windows of T
seconds, the second differences are 2 sin(π f T) times as large as the first.
"""

import math

import attrs

FASTEST_FADING_HZ = 250  # the Doppler shift of a car at 170 km/h, at 1.6 GHz
# Of the mean second difference. Noise gives 0.1 dB to a carrier of `WEAKEST_DB`.
LEAST_FLUTTER_DB, WEAKEST_DB = 0.2, 5
LARGEST_STEP_DB = 3  # a larger one counts as this, so that one change of gain counts for little
FEWEST_WINDOWS = 20


@attrs.define
class Flutter:
    """The sums of the sizes of so many first and second differences, in dB."""

    count: int = 0
    first_db: float = 0.0
    second_db: float = 0.0
    _run_db: list[float] = attrs.field(factory=list)  # the last powers, of windows in a row

    def add(self, power_db: float | None, level_db: float | None, follows_last: bool) -> None:
        """`power_db` is in the file's units, and is None for what is no single carrier."""
        if power_db is None or level_db is None or level_db < WEAKEST_DB:
            self._run_db = []
            return
        self._run_db = [*self._run_db[-2:], power_db] if follows_last else [power_db]
        if len(self._run_db) == 3:
            earliest, middle, latest = self._run_db
            self.count += 1
            self.first_db += min(abs(latest - middle), LARGEST_STEP_DB)
            self.second_db += min(abs(latest - 2 * middle + earliest), 2 * LARGEST_STEP_DB)

    def is_modulation(self, window_s: float) -> bool:
        """Whether it is deeper than noise, and faster than fading."""
        if self.count < FEWEST_WINDOWS or self.second_db < LEAST_FLUTTER_DB * self.count:
            return False
        fading_turns = min(FASTEST_FADING_HZ * window_s, 0.5)
        return self.second_db > 2 * math.sin(math.pi * fading_turns) * self.first_db
