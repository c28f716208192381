"""Handing things to a reader that may be slow, without ever waiting for it."""

import queue
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class Outbox(Generic[T]):
    """A thread calls `deliver` with each item. Past `size` that wait, new ones are `dropped`."""

    def __init__(self, deliver: Callable[[T], None], size: int) -> None:
        self.dropped = 0
        self._deliver = deliver
        self._size = size
        self._items = queue.SimpleQueue[T | None]()
        self._thread = threading.Thread(target=self._deliver_all, daemon=True)
        self._thread.start()

    def put(self, item: T) -> None:
        if self._items.qsize() < self._size:
            self._items.put(item)
        else:
            self.dropped += 1

    def close(self, seconds: float) -> None:
        """Waits for those that are left, for as long as one is delivered in so many seconds."""
        self._items.put(None)
        left = None
        while self._thread.is_alive() and left != self._items.qsize():
            left = self._items.qsize()
            self._thread.join(seconds)

    def _deliver_all(self) -> None:
        while (item := self._items.get()) is not None:
            self._deliver(item)
