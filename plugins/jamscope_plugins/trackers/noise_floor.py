"""Rises of the noise floor, which are all that shows of a jammer wider than the band."""

import attrs

from jamscope.plugin import NOISE_FLOOR, Event, Timeline, Verdict, setting
from jamscope_plugins.trackers.floor import CONFIRMING, STEP_DB, WOBBLE_DB, Floor, Plateau, Step


@attrs.frozen
class NoiseFloor:
    """An event for as long as the noise floor stands `step_db` over its level before or after.

    Slow drift is no step. A change of the receiver's gain looks the same as a jammer.
    """

    name = "noise_floor"
    step_db: float = setting(STEP_DB, at_least=2 * WOBBLE_DB)

    def start(self, timeline: Timeline) -> "Rises":
        return Rises(Floor(timeline.band, self.step_db))


@attrs.define
class Rises:
    floor: Floor
    _base_db: float | None = None  # the level that rises are measured from
    _rise: Plateau | None = None  # the present one; its level is its height

    def update(self, verdict: Verdict) -> list[Event]:
        step = self.floor.update(verdict)
        plateau = self.floor.plateau
        if plateau is None or plateau.end != verdict.span.stop:
            return []  # this window says nothing yet
        if self._base_db is None:
            self._base_db = plateau.level_db
        if step:
            return self._after_step(step, self._base_db)
        return self._while_steady(plateau, self._base_db)

    def ongoing(self) -> list[Event]:
        return [self._event(self._rise)] if self._rise else []

    def finish(self) -> list[Event]:
        ended = self.ongoing()
        self._rise = None
        return ended

    def _while_steady(self, plateau: Plateau, base_db: float) -> list[Event]:
        height_db = plateau.level_db - base_db
        if self._rise and height_db > self.floor.step_db / 2:  # it ends lower than it began
            self._rise.end = plateau.end
            self._rise.windows += 1
            return []
        if height_db < WOBBLE_DB:
            self._base_db = plateau.level_db
        return self.finish()

    def _after_step(self, step: Step, base_db: float) -> list[Event]:
        height_db = step.after.level_db - base_db
        self._base_db = min(base_db, step.after.level_db)
        if height_db < self.floor.step_db:
            return self.finish() or self._raised_from_the_start(step)
        if self._rise is None:
            self._rise = attrs.evolve(step.after, level_db=height_db)
        else:
            self._rise.end = step.after.end
            self._rise.level_db = max(self._rise.level_db, height_db)
            self._rise.windows += step.after.windows
        return []

    def _raised_from_the_start(self, step: Step) -> list[Event]:
        """A fall with no rise before it shows that the floor was up when the recording began."""
        fall_db = -step.height_db
        if fall_db < self.floor.step_db or step.before.windows < CONFIRMING:
            return []
        return [self._event(attrs.evolve(step.before, level_db=fall_db))]

    def _event(self, rise: Plateau) -> Event:
        low_hz, high_hz = self.floor.band
        return Event(
            start=rise.start,
            end=rise.end,
            label=NOISE_FLOOR,
            nearest=NOISE_FLOOR,
            low_hz=low_hz,
            high_hz=high_hz,
            level_db=rise.level_db,
            votes={NOISE_FLOOR: rise.windows},
        )
