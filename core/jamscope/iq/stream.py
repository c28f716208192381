"""Samples that are still arriving, such as on standard input."""

import logging
import os
import threading

import attrs
import numpy as np

from jamscope.iq.recording import IQRecording

log = logging.getLogger(__name__)
AHEAD = 32 << 20  # bytes kept waiting, so that a pause here makes the radio drop nothing


class Pipe:
    """Drains a file descriptor on a thread of its own. Samples are read once, in order."""

    def __init__(self, descriptor: int, rail: np.dtype, rails: int) -> None:
        self._rail, self._rails, self._stride = rail, rails, rail.itemsize * rails
        self._held, self._first, self._wanted, self._ended = bytearray(), 0, 0, False
        self._changed = threading.Condition()
        threading.Thread(target=self._drain, args=(descriptor,), daemon=True).start()

    def __call__(self, start: int, count: int) -> np.ndarray:
        with self._changed:
            del self._held[: (start - self._first) * self._stride]
            self._first = start
            self._changed.notify_all()
            return np.frombuffer(self._held[: count * self._stride], self._rail).reshape(count, self._rails)

    @property
    def count(self) -> int:
        """Samples so far."""
        with self._changed:
            return self._first + len(self._held) // self._stride

    def wait(self, count: int) -> int:
        """Until there are this many, or no more will come. Returns how many there are."""
        with self._changed:
            self._wanted = count
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._ended or self.count >= count)
            return self.count

    def _drain(self, descriptor: int) -> None:
        try:
            while data := os.read(descriptor, 1 << 20):
                with self._changed:
                    self._held += data
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: len(self._held) < AHEAD or self.count < self._wanted)
            if len(self._held) % self._stride:
                log.warning("the stream ends with part of a sample, which is left out")
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()


@attrs.frozen(eq=False, kw_only=True)
class IQStream(IQRecording):
    """A recording whose length is what has arrived so far, and which cannot be read again."""

    pipe: Pipe
    live = True

    def __len__(self) -> int:
        return self.pipe.count
