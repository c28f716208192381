"""What a monitor remembers of its receiver's noise, from times in which no event was open."""

import attrs
import numpy as np

from jamscope.types.labels import CLEAR
from jamscope.types.verdict import Verdict

LEAST_QUIET_S = 0.5  # makes a measurement: twice what automatic gain needs to settle


class QuietNoise:
    """Trackers that start afresh are given it, so that they do not take a jammer's noise for it.

    Spectra are in dB (bands,), as in a `Background`. `known_db` is from an earlier run.
    """

    def __init__(self, rate: float, known_db: np.ndarray | None) -> None:
        self._least_samples = LEAST_QUIET_S * rate
        self._known_db = known_db
        self._is_wanted = True
        self._samples = 0  # that have been averaged, and the sum of their noise
        self._sum_db: np.ndarray | float = 0.0

    @property
    def measured_db(self) -> np.ndarray | None:
        """Since `begin_mean`, if there has been enough quiet."""
        if self._samples < self._least_samples:
            return None
        return np.asarray(self._sum_db) / self._samples

    def add(self, verdict: Verdict, samples: int) -> None:
        """Of a time with no event. The verdict stands for so many samples."""
        if verdict.label == CLEAR and verdict.background:
            self._samples += samples
            self._sum_db = self._sum_db + samples * verdict.background.spectrum_db

    def begin_mean(self) -> None:
        if self.measured_db is not None:
            self._known_db = self.measured_db
        self._samples, self._sum_db = 0, 0.0

    def offer(self) -> None:
        """The trackers have started afresh."""
        self._is_wanted = True

    def forget(self) -> None:
        self._known_db = None

    def given_to(self, verdict: Verdict) -> Verdict:
        """Verdicts carry it until one is clear, and so shows the noise itself."""
        known_db, background = self._known_db, verdict.background
        if not self._is_wanted or background is None:
            return verdict
        self._is_wanted = verdict.label != CLEAR
        if known_db is None or known_db.shape != background.spectrum_db.shape:
            return verdict
        return attrs.evolve(verdict, background=attrs.evolve(background, earlier_db=known_db))
