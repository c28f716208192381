"""Gaps: samples that are no measurement. Zeros are one only where noise should have been.

`iq` is (samples, 2), or (samples, 1) for a real recording.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from jamscope.io.faults import converter_step
from jamscope.io.silence import are_silence, is_creeping, long_runs
from jamscope.types.arrays import to_float32
from jamscope.types.iq_recording import IQRecording

SURVEY_PLACES, SURVEY_SAMPLES = 16, 1 << 20  # are read, to learn what a whole recording is like
# A noiseless recording gets the noise floor of an 8-bit converter, which its peak just fills.
FULL_SCALE_STEPS = 128


class Gap(NamedTuple):
    samples: range
    filler: str


class GapFinder:
    """Looks at the rest of the recording only where a window leaves it in doubt."""

    def __init__(self, recording: IQRecording) -> None:
        self.recording = recording
        self._last_step: float | None = None  # of a stream, which cannot be surveyed

    def find(self, iq: np.ndarray) -> Gap | None:
        if iq.dtype.kind == "f":
            finite = np.isfinite(iq)
            if not finite.all():
                broken = np.flatnonzero(~finite.all(axis=1))
                return Gap(range(broken[0], broken[-1] + 1), "NaN or infinite values")
        runs = long_runs(iq)
        if runs is None:
            return None
        if are_silence(iq, runs):
            self._last_step = _step(iq)
            return None
        if self._silent_step:
            return None
        filler = "zeros" if runs.are_zeros else "one constant value"
        return Gap(range(runs.starts[0], runs.stops[-1]), filler)

    def step_for(self, iq: np.ndarray) -> float:
        """The converter's step for samples that are no gap, and mostly equal."""
        own = converter_step(iq)
        if own and own == _step(iq):
            return own
        return self._silent_step or _step(iq)

    @property
    def _silent_step(self) -> float | None:
        """The step of a recording that falls silent between its signals, and None for any other."""
        return self._last_step if self.recording.live else self._surveyed_step

    @cached_property
    def _surveyed_step(self) -> float | None:
        count = len(self.recording)
        size = SURVEY_SAMPLES // SURVEY_PLACES
        starts = range(0, count, max(count // SURVEY_PLACES, size))
        blocks = [self.recording.iq(start, min(size, count - start)) for start in starts]
        iq = np.concatenate(blocks)
        iq = iq[np.isfinite(iq).all(axis=1)]
        runs = long_runs(iq)
        is_silent = are_silence(iq, runs, is_all=True) if runs else is_creeping(iq)
        return _step(iq) if is_silent else None


def _step(iq: np.ndarray) -> float:
    peak = float(np.abs(to_float32(iq)).max())
    return max(converter_step(iq), peak / FULL_SCALE_STEPS)
