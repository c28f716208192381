"""SigMF recordings as loose files: which metadata belongs to which samples."""

import contextlib
from pathlib import Path

import attrs

from jamscope.plugin import (
    SIGMF_DATA,
    SIGMF_META,
    IQRecording,
    JamscopeError,
    NotARecording,
    ReadOptions,
    SigMFSource,
)
from jamscope_plugins.readers.extent import Extent
from jamscope_plugins.readers.flags import NOT_FOR_IQ_FILES, RAW_FORMATS, file_ending
from jamscope_plugins.readers.iq.sigmf_recording import build_recording
from jamscope_plugins.readers.iq.sigmf_schema import (
    Metadata,
    dataset_name,
    read_json,
    read_metadata,
)

COLLECTION = ".sigmf-collection"
RAW_ENDINGS = (*RAW_FORMATS, "bin", "iq", "dat", "raw")
# These files have a structure of their own, so metadata beside one does not make it raw samples.
STRUCTURED_ENDINGS = (
    *("sigmf", "gz", "xz", "zip"),
    *("wav", "wave", "rf64", "sdriq"),
    *("npy", "npz", "mat", "h5", "hdf5"),
    *("csv", "tsv", "parquet", "pq", "html"),
    COLLECTION[1:],
)


@attrs.frozen
class SigMF:
    """A SigMF pair, by either of its files, or any file of samples with a .sigmf-meta beside it."""

    name = "sigmf"
    formats = ()
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        if path.suffix.lower() in (SIGMF_META, SIGMF_DATA):
            return True
        if not path.is_file():
            return False
        meta_path = _sibling(path, SIGMF_META)
        if not meta_path.is_file():
            return False
        try:
            dataset = dataset_name(read_metadata(meta_path, Extent.whole(meta_path)))
        except JamscopeError:  # opening the file will report it
            dataset = None
        if dataset is not None:
            return dataset == path.name
        describes_another_file = _sibling(path, SIGMF_DATA).exists()
        return not describes_another_file and file_ending(path) not in STRUCTURED_ENDINGS

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        is_meta = path.suffix.lower() == SIGMF_META
        meta_path = path if is_meta else _sibling(path, SIGMF_META)
        if meta_path.exists():
            metadata = read_metadata(meta_path, Extent.whole(meta_path))
        elif not is_meta and options.format in RAW_FORMATS and options.rate:
            metadata = SigMFSource.of(path, RAW_FORMATS[options.format], options.rate).metadata
        else:
            raise JamscopeError(
                f"{meta_path} is missing: put it beside the data, or pass --format and --rate"
            )

        data_path = _find_data(meta_path, metadata) if is_meta else path
        if not data_path.is_file() and metadata["global"].get("core:metadata_only"):
            raise NotARecording(f"{meta_path} is metadata only, and has no samples")
        if not data_path.is_file():
            raise JamscopeError(
                f"{data_path} is missing: {meta_path.name} describes it, "
                "and they belong side by side"
            )
        data = Extent.whole(data_path)
        return build_recording(str(data_path), meta_path, metadata, data, options)


@attrs.frozen
class Collection:
    """A .sigmf-collection: each of the SigMF pairs that it lists, which lie beside it."""

    name = "collection"
    formats = ()
    gives = IQRecording
    ignores = NOT_FOR_IQ_FILES

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return path.suffix.lower() == COLLECTION

    def open(self, path: Path, options: ReadOptions) -> list[IQRecording]:
        recordings = []
        for name in _stream_names(path):
            meta = path.parent / (name.removesuffix(SIGMF_META) + SIGMF_META)
            try:
                if meta.parent != path.parent or not meta.is_file():
                    raise JamscopeError(f"{path} lists {name}, which does not lie beside it")
                recordings.append(SigMF().open(meta, options))
            except JamscopeError as error:
                if options.on_failure is None:
                    raise
                options.on_failure(error)
        if not recordings:
            raise JamscopeError(f"{path} has no recordings in its core:streams that can be read")
        return recordings


def _stream_names(path: Path) -> list[str]:
    """An entry is a name and a hash: as an object, or in SigMF 1.0 as a list."""
    names = []
    with contextlib.suppress(LookupError, TypeError):
        for entry in read_json(path, Extent.whole(path))["collection"]["core:streams"]:
            if isinstance(entry, dict):
                names.append(entry["name"])
            else:
                names.append(entry if isinstance(entry, str) else entry[0])
    return list(dict.fromkeys(map(str, names)))


def _find_data(meta_path: Path, metadata: Metadata) -> Path:
    """The file that the metadata names, or else its .sigmf-data, or else its one raw namesake."""
    dataset = dataset_name(metadata)
    if dataset is not None:
        return meta_path.parent / dataset
    usual = _sibling(meta_path, SIGMF_DATA)
    if usual.is_file():
        return usual
    namesakes = [_sibling(meta_path, f".{ending}") for ending in RAW_ENDINGS]
    raw_files = [path for path in namesakes if path.is_file()]
    return raw_files[0] if len(raw_files) == 1 else usual


def _sibling(path: Path, suffix: str) -> Path:
    """The path with another suffix, which is in capitals if only that file exists."""
    lower = path.with_suffix(suffix)
    upper = path.with_suffix(suffix.upper())
    return upper if upper.exists() and not lower.exists() else lower
