"""A recording played round and round at a radio's pace, for a demonstration."""

import time

import attrs
import numpy as np

from jamscope.contracts.data import Recording
from jamscope.io.stream import ENDLESS
from jamscope.types.iq_recording import IQRecording

BLOCK_S = 0.02


@attrs.frozen(eq=False)
class Loop(IQRecording):
    """Its samples arrive from the moment at which it is made."""

    _began: float = attrs.field(factory=time.monotonic, kw_only=True)
    live = True

    @classmethod
    def playing(cls, recording: Recording) -> "Loop":
        assert isinstance(recording, IQRecording), "only samples come from a radio"
        values = recording.iq(0, len(recording))

        def read(start: int, count: int) -> np.ndarray:
            return values[np.arange(start, start + count) % len(values)]

        centres = [recording.timeline.centre]
        return cls(recording.name, recording.rate, [ENDLESS], read, (), centres, recording.real)

    def wait(self, count: int) -> int:
        time.sleep(max(self._began + count / self.rate - time.monotonic(), 0) + BLOCK_S)
        return int((time.monotonic() - self._began) * self.rate)
