"""Samples with no metadata."""

import logging
from pathlib import Path

import attrs

from jamscope import IQRecording, JamscopeError, ReadOptions
from jamscope_plugins.readers.samples import FORMATS, SampleFile, count_samples, pick_channel
from jamscope_plugins.readers.sigmf import SigMF

log = logging.getLogger(__name__)


@attrs.frozen
class Raw:
    """Raw interleaved I and Q, little-endian: .cf32, .ci16, .ci8 or .cu8, or any name with --format."""

    name = "raw"
    formats = tuple(FORMATS)

    def accepts(self, path: Path, options: ReadOptions) -> bool:
        return _format(path, options) in FORMATS and not SigMF().accepts(path, options)

    def open(self, path: Path, options: ReadOptions) -> IQRecording:
        if options.rate is None:
            raise JamscopeError(f"{path} has no sample rate: pass --rate 10e6, or put a .sigmf-meta file beside it")
        if path.suffix[1:].lower() in FORMATS.keys() - {_format(path, options)}:
            log.warning("%s: --format %s wins over its name", path, options.format)
        file = SampleFile(path, FORMATS[_format(path, options)], channel=pick_channel(path, options.channel, 1))
        return IQRecording(str(path), options.rate, [range(count_samples(file))], file)


def _format(path: Path, options: ReadOptions) -> str:
    return options.format or path.suffix[1:].lower()
