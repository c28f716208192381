"""Running `jamscope monitor` on samples that are sent as a radio sends them."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from jamscope.types.sigmf import datatype_of

BLOCK_BYTES = 1 << 18  # as rtl_sdr and hackrf_transfer write them
READY_S = 120


class Session:
    """A monitor in its own process. Each of its `lines` gets the time at which it was `seen`."""

    def __init__(
        self, out: Path, like: np.ndarray, rate: float, *flags: object, **how: Any
    ) -> None:
        format = datatype_of(like).removesuffix("_le")
        command = [
            "monitor",
            "-",
            "--format",
            format,
            "--rate",
            rate,
            "--out",
            out,
            "--json",
            *flags,
        ]
        self.rate = rate
        self.lines: list[dict[str, Any]] = []
        self.notes: list[str] = []
        self.sent = 0
        self.began: float | None = None
        self.waits_s: list[float] = []
        self.process = subprocess.Popen(
            [sys.executable, "-m", "jamscope", *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            **how,
        )
        os.set_blocking(self.process.stdin.fileno(), False)
        self._readers = [threading.Thread(target=read) for read in (self._read, self._read_notes)]
        for reader in self._readers:
            reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def url(self) -> str:
        """Of its page, once it has printed a status."""
        return next(note.split()[-1] for note in self.notes if note.startswith("the page is"))

    def of_kind(self, kind: str) -> list[dict[str, Any]]:
        return [line for line in self.lines if line["kind"] == kind]

    def wait_for(self, kind: str, count: int = 1, **values: Any) -> dict[str, Any]:
        """Until there are so many such lines. Gives the last of them."""
        deadline = time.monotonic() + READY_S
        while time.monotonic() < deadline:
            is_alive = self._readers[0].is_alive()
            found = [line for line in self.of_kind(kind) if values.items() <= line.items()]
            if len(found) >= count:
                return found[count - 1]
            if not is_alive:
                break
            time.sleep(0.01)
        raise TimeoutError(f"no {kind} line with {values}: {self.notes}")

    def send(self, parts: Sequence[np.ndarray], paced: bool = True) -> None:
        """Each block when its last sample would have been taken."""
        self.began = self.began or time.monotonic()
        for values in parts:
            size = min(
                BLOCK_BYTES // values[0].nbytes, round(self.rate / 10) if paced else BLOCK_BYTES
            )
            for start in range(0, len(values), size):
                block = values[start : start + size]
                self.sent += len(block)
                if paced:
                    time.sleep(max(self.time_of(self.sent) - time.monotonic(), 0))
                self._write(block.data.cast("B"))

    def _write(self, data: memoryview) -> None:
        """The pipe does not block, so that only a full one counts as a wait."""
        pipe = self.process.stdin.fileno()
        while data:
            try:
                data = data[os.write(pipe, data) :]
            except BlockingIOError:
                before = time.monotonic()
                select.select([], [pipe], [])
                self.waits_s.append(time.monotonic() - before)

    def time_of(self, sample: int) -> float:
        return self.began + sample / self.rate

    def finish(self) -> int:
        """Ends the stream, and gives the exit status."""
        self.process.stdin.close()
        return self._join()

    def kill(self) -> None:
        self.process.kill()
        self._join()

    def _join(self) -> int:
        status = self.process.wait()
        for reader in self._readers:
            reader.join()
        return status

    def _read(self) -> None:
        for text in self.process.stdout:
            self.lines.append(json.loads(text) | {"seen": time.monotonic()})

    def _read_notes(self) -> None:
        for text in self.process.stderr:
            self.notes.append(text.decode().strip())
