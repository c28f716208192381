"""Compressed bytes go to a temporary folder, within limits."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from jamscope.plugin import JamscopeError
from jamscope_plugins.readers.extent import Extent

# Against decompression bombs. Samples with noise in them compress far less than this.
MAX_COMPRESSION_RATIO = 100
ALWAYS_ALLOWED_BYTES = 256 << 20  # so small a result is harmless at any ratio
BLOCK_BYTES = 1 << 20  # held in memory at once


def max_unpacked_bytes(file_size: int) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MAX_COMPRESSION_RATIO * file_size)


class Unpacker:
    """Unpacks the parts of one file, which share its limit.

    They get numbers for names, never the names in an archive, and are deleted along with the last
    `Extent` that refers to them.
    """

    def __init__(self, source: Path) -> None:
        self._source = source
        self._file_count = 0
        self._bytes_left = max_unpacked_bytes(source.stat().st_size)
        self._folder = tempfile.TemporaryDirectory(prefix="jamscope-")

    def check_room(self, size: int) -> None:
        if size > self._bytes_left:
            raise JamscopeError(
                f"{self._source} unpacks to over {ALWAYS_ALLOWED_BYTES >> 20} MB and "
                f"{MAX_COMPRESSION_RATIO} times its own size, which is the limit: "
                "unpack it yourself, or save it without compression"
            )
        if size > shutil.disk_usage(self._folder.name).free:
            raise JamscopeError(
                f"there is no room to unpack {self._source}: set TMPDIR to a folder that has more"
            )

    def blank(self, size: int) -> Extent:
        """A file of so many bytes, for the caller to fill."""
        self.check_room(size)
        self._bytes_left -= size
        path = self._new_path()
        path.touch()
        return Extent(path, 0, size, scratch=self._folder)

    def unpack(self, read: Callable[[int], bytes]) -> Extent:
        """Saves what `read(size)` gives, until it gives nothing."""
        path = self._new_path()
        with path.open("wb") as file:
            while block := read(BLOCK_BYTES):
                self.check_room(len(block))
                self._bytes_left -= file.write(block)
        return Extent(path, 0, path.stat().st_size, scratch=self._folder)

    def _new_path(self) -> Path:
        self._file_count += 1
        return Path(self._folder.name, str(self._file_count))
