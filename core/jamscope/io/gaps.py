"""Gaps: samples that are no measurement. Zeros are one only where noise should have been.

`iq` is (samples, 2), or (samples, 1) for a real recording.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from jamscope.io.faults import converter_step
from jamscope.io.silence import Cause, cause_of, is_slow_carrier, is_sparse
from jamscope.io.zero_runs import long_runs, may_have_runs
from jamscope.types.arrays import to_float32
from jamscope.types.iq_recording import IQRecording

SURVEY_PLACES, SURVEY_SAMPLES = 16, 1 << 20  # are read, to learn what a whole recording is like
# A noiseless recording gets the noise floor of an 8-bit converter, which its peak just fills.
FULL_SCALE_STEPS = 128


class Gap(NamedTuple):
    samples: range
    filler: str


class Survey(NamedTuple):
    """What a recording is like as a whole. If it `is_sparse`, even noise in it is a signal."""

    silent_step: float | None = None  # the converter's, if the recording falls silent
    is_sparse: bool = False


class GapFinder:
    """Looks at the rest of the recording only where a window has zeros."""

    def __init__(self, recording: IQRecording) -> None:
        self.recording = recording
        self._latest = Survey()  # a stream is taken to be as it last showed itself

    def find(self, iq: np.ndarray) -> Gap | None:
        if iq.dtype.kind == "f":
            finite = np.isfinite(iq)
            if not finite.all():
                broken = np.flatnonzero(~finite.all(axis=1))
                return Gap(range(broken[0], broken[-1] + 1), "NaN or infinite values")
        runs = long_runs(iq)
        if runs is None:
            return None
        cause = cause_of(iq, runs)
        if self.recording.live and cause != Cause.UNCLEAR:
            self._latest = Survey(_step(iq) if cause == Cause.SILENCE else None)
        if cause == Cause.SILENCE or self._survey.is_sparse:
            return None
        if cause == Cause.UNCLEAR and self._survey.silent_step:
            return None
        filler = "zeros" if runs.are_zeros else "one constant value"
        return Gap(range(runs.starts[0], runs.stops[-1]), filler)

    def step_for(self, iq: np.ndarray) -> float:
        """The converter's step for samples that are no gap, and mostly equal."""
        own = converter_step(iq)
        if own and own == _step(iq):
            return own
        return self._survey.silent_step or _step(iq)

    @property
    def _survey(self) -> Survey:
        return self._latest if self.recording.live else self._file_survey

    @cached_property
    def _file_survey(self) -> Survey:
        count = len(self.recording)
        size = SURVEY_SAMPLES // SURVEY_PLACES
        starts = range(0, count, max(count // SURVEY_PLACES, size))
        blocks = [self.recording.iq(start, min(size, count - start)) for start in starts]
        iq = np.concatenate(blocks)
        iq = iq[np.isfinite(iq).all(axis=1)]
        runs = long_runs(iq)
        if runs is None:
            return Survey(_step(iq) if is_slow_carrier(iq) else None)
        if is_sparse(iq, runs):
            return Survey(_step(iq), is_sparse=True)
        return Survey(_step(iq) if cause_of(iq, runs, fewest_frames=1) == Cause.SILENCE else None)


def may_have_gap(iq: np.ndarray) -> bool:
    """If not, no part of these samples has one."""
    return (iq.dtype.kind == "f" and not np.isfinite(iq).all()) or may_have_runs(iq)


def _step(iq: np.ndarray) -> float:
    peak = float(np.abs(to_float32(iq)).max())
    return max(converter_step(iq), peak / FULL_SCALE_STEPS)
