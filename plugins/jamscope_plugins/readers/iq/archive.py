"""SigMF archives. A plain one is read where it lies, and nothing is ever extracted under its own name."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import attrs

from jamscope.plugin import IQRecording, JamscopeError, ReadOptions
from jamscope_plugins.readers.iq.samples import Extent
from jamscope_plugins.readers.iq.sigmf import DATA, MAX_META_BYTES, META, described, parse
from jamscope_plugins.readers.iq.unpacking import Unpacker

MOST_MEMBERS = 20_000
MOST_META_BYTES = 4 * MAX_META_BYTES  # of all its recordings together
FAULTS = (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error, EOFError, ValueError)


@attrs.frozen
class Archive:
    """A SigMF archive of one recording or several: .sigmf, or compressed as .sigmf.gz, .sigmf.xz or .sigmf.zip."""

    name = "archive"
    formats = ()
    gives = IQRecording

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return path.name.lower().endswith((".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"))

    def open(self, path: Path, options: ReadOptions) -> list[IQRecording]:
        try:
            members = _zipped(path) if path.suffix.lower() == ".zip" else _tarred(path)
        except (*FAULTS, RuntimeError, OverflowError, OSError) as error:
            raise JamscopeError(f"{path} cannot be read as a SigMF archive ({error}): is it cut off?") from error
        # macOS adds a hidden twin of each file.
        if not (metas := [name for name in members if name.suffix == META and not name.name.startswith("._")]):
            raise JamscopeError(f"{path} holds no {META} file, so it is no SigMF archive")
        if sum(members[name].size for name in metas) > MOST_META_BYTES:
            raise JamscopeError(
                f"{path} has over {MOST_META_BYTES >> 20} MB of metadata, the limit: unpack it yourself"
            )
        recordings = []
        for name in sorted(metas):
            metadata = parse(meta := f"{path}/{name}", members[name])
            named = metadata["global"].get("core:dataset")
            if (data := name.parent / PurePosixPath(named).name if named else name.with_suffix(DATA)) not in members:
                raise JamscopeError(f"{meta} describes {data.name}, which is not in the archive")
            title = f"{path}/{name.with_suffix('')}" if len(metas) > 1 else str(path)
            recordings.append(described(title, meta, metadata, members[data], options))
        return recordings


class _Headers(io.FileIO):
    """tarfile reads a long name whole, however long its header claims it to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= 1 << 16:
            raise tarfile.ReadError("a header claims to be over 64 kB")
        return super().read(size)


def _tarred(path: Path) -> dict[PurePosixPath, Extent]:
    tar, members = Extent.whole(path), {}
    if unpack := {".gz": gzip.GzipFile, ".xz": lzma.LZMAFile}.get(path.suffix.lower()):
        with unpack(path) as packed:
            tar = Unpacker(path).unpack(packed.read)
    with _Headers(tar.path) as file, tarfile.open(fileobj=file, mode="r:") as archive:
        for count, each in enumerate(archive, 1):
            _check_count(path, count)
            if each.isreg() and not each.issparse():
                if not 0 <= each.size <= tar.size - each.offset_data:
                    raise tarfile.ReadError(f"{each.name} claims {each.size:,} bytes")
                members[PurePosixPath(each.name)] = attrs.evolve(tar, offset=each.offset_data, size=each.size)
    return members


def _zipped(path: Path) -> dict[PurePosixPath, Extent]:
    unpacker, members = Unpacker(path), {}
    with zipfile.ZipFile(path) as archive:
        _check_count(path, len(listed := archive.infolist()))
        unpacker.check(sum(each.file_size for each in listed))
        for each in listed:
            if each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
                raise zipfile.BadZipFile("it is not compressed by deflate")
            with archive.open(each) as packed:
                members[PurePosixPath(each.filename)] = unpacker.unpack(packed.read)
    return members


def _check_count(path: Path, count: int) -> None:
    if count > MOST_MEMBERS:
        raise JamscopeError(f"{path} holds over {MOST_MEMBERS:,} files, the limit for an archive: unpack it yourself")
