"""Samples that are still arriving, such as on standard input."""

import logging
import os
import tempfile
import threading
from collections.abc import Callable
from datetime import UTC, datetime

import attrs
import numpy as np

from jamscope.io.relay import start_relay
from jamscope.types.errors import JamscopeError
from jamscope.types.iq_recording import IQRecording

log = logging.getLogger(__name__)
ENDLESS = range(1 << 62)  # a stream has no known end, and len() must still fit in 63 bits
BUFFER_BYTES = 32 << 20  # are kept at hand, and more by the relay
READ_BYTES = 1 << 20
MOST_KEPT_BYTES = 2 << 30  # so that a radio that never stops does not fill the disk


class Pipe:
    """Drains a file descriptor, through a relay and a thread. Samples are read once, in order.

    A sample is `width` values of the type `dtype`: two for I and Q, or one if it is real.
    `began` is the computer's time when the first bytes came. `unpack` turns bytes that hold
    several values each into those of `dtype`.
    """

    def __init__(
        self, descriptor: int, dtype: np.dtype, width: int, unpack: Callable[[bytes], bytes] = bytes
    ) -> None:
        self.began: datetime | None = None
        self._unpack = unpack
        self._dtype = dtype
        self._width = width
        self._sample_bytes = dtype.itemsize * width
        self._buffer = bytearray()
        self._first = 0  # the number of the buffer's first sample
        self._wanted = 0
        self._ended = False
        self._changed = threading.Condition()
        self._relay = start_relay(descriptor)
        threading.Thread(target=self._drain, daemon=True).start()

    def __call__(self, start: int, count: int) -> np.ndarray:
        """(count, width). The samples before `start` are gone after this."""
        with self._changed:
            del self._buffer[: (start - self._first) * self._sample_bytes]
            self._first = start
            self._changed.notify_all()
            data = self._buffer[: count * self._sample_bytes]
        return np.frombuffer(data, self._dtype).reshape(count, self._width)

    @property
    def count(self) -> int:
        """Samples so far."""
        with self._changed:
            return self._first + len(self._buffer) // self._sample_bytes

    def wait(self, count: int) -> int:
        """Until there are this many samples, or no more will come. Returns how many there are."""
        with self._changed:
            self._wanted = count
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._ended or self.count >= count)
            return self.count

    def _drain(self) -> None:
        assert self._relay.stdout
        try:
            while data := os.read(self._relay.stdout.fileno(), READ_BYTES):
                with self._changed:
                    self.began = self.began or datetime.now(UTC)
                    self._buffer += self._unpack(data)
                    self._changed.notify_all()
                    self._changed.wait_for(self._needs_more)
            if len(self._buffer) % self._sample_bytes:
                log.warning("the stream ends with part of a sample, which is left out")
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()
            self._relay.stdout.close()
            self._relay.wait()

    def _needs_more(self) -> bool:
        return len(self._buffer) < BUFFER_BYTES or self.count < self._wanted


@attrs.frozen(eq=False)
class IQStream(IQRecording):
    """A recording whose length is what has arrived so far, and which cannot be read again."""

    pipe: Pipe = attrs.field(kw_only=True)
    live = True

    def __len__(self) -> int:
        return self.pipe.count

    def wait(self, count: int) -> int:
        return self.pipe.wait(count)

    def to_its_end(self) -> IQRecording:
        """Waits for all of it, and keeps it in a temporary file, where it can be read again."""
        with tempfile.TemporaryFile() as file:
            count = 0
            while (arrived := self.wait(count + 1)) > count:
                values = self.pipe(count, arrived - count)
                file.write(values.tobytes())
                count = arrived
                if file.tell() > MOST_KEPT_BYTES:
                    raise JamscopeError(
                        f"{self.name} is a stream of over {MOST_KEPT_BYTES >> 30} GB, the limit "
                        "for examples: record a part of it to a file"
                    )
            file.flush()
            kept = np.memmap(file, values.dtype, "r", shape=(count, values.shape[1]))
        return IQRecording(
            self.name,
            self.rate,
            [range(count)],
            lambda start, count: kept[start : start + count],
            centres=self.centres,
            real=self.real,
            clock=self.clock,
        )
