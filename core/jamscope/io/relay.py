"""A process that copies its input to its output, and holds what has not been taken yet.

A thread would not do: Python stops all of them while it loads a library or collects garbage, and a
pipe holds only some milliseconds of a fast radio. This file runs alone, on the standard library.
"""

import os
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import NoReturn

HELD_BYTES = 128 << 20  # over three seconds of 20 MS/s at 8 bits
BLOCK_BYTES = 1 << 20  # and the largest pipe that Linux gives by default
ORPHAN_CHECK_S = 0.2
INPUT, OUTPUT = 0, 1


_early: dict[int, "subprocess.Popen[bytes]"] = {}  # by their descriptors


def relay_input_early() -> None:
    """Starts the one for standard input, ahead of the call that will want it."""
    if sys.stdin and not sys.stdin.isatty():
        _early[INPUT] = start_relay(INPUT)


def start_relay(descriptor: int) -> "subprocess.Popen[bytes]":
    """Its `stdout` gives the descriptor's bytes. It ends with them, or with this process."""
    if descriptor in _early:
        return _early.pop(descriptor)
    command = [sys.executable, "-I", "-S", __file__, str(os.getpid())]
    return subprocess.Popen(
        command,
        stdin=descriptor,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )


class _Relay:
    def __init__(self) -> None:
        self._blocks = deque[bytes]()
        self._size = 0
        self._changed = threading.Condition()

    def read(self) -> None:
        """An empty block marks the end."""
        with suppress(OSError):
            while block := os.read(INPUT, BLOCK_BYTES):
                self._hold(block)
        self._hold(b"")

    def write(self, parent: int) -> NoReturn:
        with suppress(OSError):
            while block := self._take(parent):
                while block:
                    block = block[os.write(OUTPUT, block) :]
        os._exit(0)

    def _hold(self, block: bytes) -> None:
        with self._changed:
            self._blocks.append(block)
            self._size += len(block)
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._size < HELD_BYTES)

    def _take(self, parent: int) -> bytes:
        with self._changed:
            while not self._changed.wait_for(lambda: self._blocks, ORPHAN_CHECK_S):
                if os.name == "posix" and os.getppid() != parent:
                    return b""
            block = self._blocks.popleft()
            self._size -= len(block)
            self._changed.notify_all()
            return block


def _widen_pipes() -> None:
    if sys.platform == "linux":
        import fcntl

        for descriptor in (INPUT, OUTPUT):
            with suppress(OSError):  # it is no pipe, or the system allows less
                fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, BLOCK_BYTES)


if __name__ == "__main__":
    _widen_pipes()
    relay = _Relay()
    threading.Thread(target=relay.read, daemon=True).start()
    relay.write(parent=int(sys.argv[1]))
