"""Compressed bytes go to a temporary folder, within limits."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.iq.samples import Extent

ANY_SIZE, MOST_GROWTH = 256 << 20, 100  # past so many bytes, a file may unpack to so many times its own size


class Unpacker:
    """Its files have numbers for names, never the names in an archive, and go when the last reader of them goes."""

    def __init__(self, source: Path) -> None:
        self._source, self._files = source, 0
        self._room = max(ANY_SIZE, MOST_GROWTH * source.stat().st_size)
        self._folder = tempfile.TemporaryDirectory(prefix="jamscope-")

    def check(self, size: int) -> None:
        if size > self._room:
            raise JamscopeError(
                f"{self._source} unpacks to over {ANY_SIZE >> 20} MB and {MOST_GROWTH} times its own size, "
                "which is the limit: unpack it yourself, or save it without compression"
            )
        if size > shutil.disk_usage(self._folder.name).free:
            raise JamscopeError(f"there is no room to unpack {self._source}: set TMPDIR to a folder that has more")

    def unpack(self, read: Callable[[int], bytes]) -> Extent:
        self._files += 1
        with (path := Path(self._folder.name, str(self._files))).open("wb") as file:
            while data := read(1 << 20):
                self.check(len(data))
                self._room -= file.write(data)
        return Extent(path, 0, path.stat().st_size, self._folder)
