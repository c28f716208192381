"""SigMF archives. A plain one is read where it lies, and no member is saved under its own name."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import attrs

from jamscope.plugin import (
    MAX_META_BYTES,
    SIGMF_DATA,
    SIGMF_META,
    IQRecording,
    JamscopeError,
    ReadOptions,
)
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import NOT_FOR_IQ_FILES
from jamscope_plugins.readers.iq.sigmf_recording import build_recording
from jamscope_plugins.readers.iq.sigmf_schema import dataset_name, read_metadata
from jamscope_plugins.readers.unpacking import Unpacker

Members = dict[PurePosixPath, Extent]

ENDINGS = (".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
TAR_DECOMPRESSORS = {".gz": gzip.GzipFile, ".xz": lzma.LZMAFile}
# zipfile puts no bound on how much one read of bzip2 or LZMA unpacks.
BOUNDED_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
MACOS_ATTRIBUTES_PREFIX = "._"  # of the hidden twin that macOS adds for each file

# The list of members and all of their metadata are held in memory.
MAX_MEMBERS = 20_000
MAX_TAR_HEADER_BYTES = 64 << 10

DAMAGE_ERRORS = (
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


@attrs.frozen
class Archive:
    """A SigMF archive of one recording or several: .sigmf, .sigmf.gz, .sigmf.xz or .sigmf.zip."""

    name = "archive"
    formats = ()
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return path.name.lower().endswith(ENDINGS)

    def open(self, path: Path, options: ReadOptions) -> list[IQRecording]:
        members = _list_members(path)
        meta_members = _find_metadata(path, members)
        recordings = []
        for meta_member in meta_members:
            meta_name = f"{path}/{meta_member}"
            metadata = read_metadata(meta_name, members[meta_member])

            dataset = dataset_name(metadata)
            if dataset is None:
                data_member = meta_member.with_suffix(SIGMF_DATA)
            else:
                data_member = meta_member.parent / dataset
            if data_member not in members:
                raise JamscopeError(
                    f"{meta_name} describes {data_member.name}, which is not in the archive"
                )

            name = f"{path}/{meta_member.with_suffix('')}" if len(meta_members) > 1 else str(path)
            data = members[data_member]
            recordings.append(build_recording(name, meta_name, metadata, data, options))
        return recordings


def _list_members(path: Path) -> Members:
    try:
        return _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path)
    except DAMAGE_ERRORS as error:
        raise JamscopeError(
            f"{path} cannot be read as a SigMF archive ({error}): is it cut off?"
        ) from error


def _find_metadata(path: Path, members: Members) -> list[PurePosixPath]:
    found = [
        member
        for member in members
        if member.suffix == SIGMF_META and not member.name.startswith(MACOS_ATTRIBUTES_PREFIX)
    ]
    if not found:
        raise JamscopeError(f"{path} holds no {SIGMF_META} file, so it is no SigMF archive")
    if sum(members[member].size for member in found) > MAX_META_BYTES:
        raise JamscopeError(
            f"{path} has over {MAX_META_BYTES >> 20} MB of metadata, the limit: unpack it yourself"
        )
    return sorted(found)


class _TarHeaders(io.FileIO):
    """Refuses large reads: tarfile reads a long name whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_TAR_HEADER_BYTES:
            raise tarfile.ReadError(f"a header claims to be over {MAX_TAR_HEADER_BYTES >> 10} kB")
        return super().read(size)


def _plain_tar(path: Path) -> Extent:
    decompressor = TAR_DECOMPRESSORS.get(path.suffix.lower())
    if decompressor is None:
        return Extent.whole(path)
    with decompressor(path) as packed:
        return Unpacker(path).unpack(packed.read)


def _tar_members(path: Path) -> Members:
    tar = _plain_tar(path)
    members = {}
    with _TarHeaders(tar.path) as file, tarfile.open(fileobj=file, mode="r:") as archive:
        for count, member in enumerate(archive, 1):
            _check_member_count(path, count)
            if not member.isreg() or member.issparse():
                continue
            if not 0 <= member.size <= tar.size - member.offset_data:
                raise tarfile.ReadError(f"{member.name} claims {member.size:,} bytes")
            members[PurePosixPath(member.name)] = tar.part(member.offset_data, member.size)
    return members


def _zip_members(path: Path) -> Members:
    unpacker = Unpacker(path)
    members = {}
    with zipfile.ZipFile(path) as archive:
        listing = archive.infolist()
        _check_member_count(path, len(listing))
        unpacker.check_room(sum(member.file_size for member in listing))
        for member in listing:
            if member.compress_type not in BOUNDED_ZIP_METHODS:
                raise zipfile.BadZipFile("it is not compressed by deflate")
            with archive.open(member) as packed:
                members[PurePosixPath(member.filename)] = unpacker.unpack(packed.read)
    return members


def _check_member_count(path: Path, count: int) -> None:
    if count > MAX_MEMBERS:
        raise JamscopeError(
            f"{path} holds over {MAX_MEMBERS:,} files, the limit for an archive: unpack it yourself"
        )
