"""Readers: from files to recordings."""

import jamscope
from jamscope_plugins.readers.arrays.readers import HDF5, Matlab, NumPy, NumPyArchive
from jamscope_plugins.readers.iq.archive import Archive
from jamscope_plugins.readers.iq.gnuradio import GnuRadio
from jamscope_plugins.readers.iq.raw import Raw
from jamscope_plugins.readers.iq.sdrangel import SdrAngel
from jamscope_plugins.readers.iq.sigmf import Collection, SigMF
from jamscope_plugins.readers.iq.wav import Wav
from jamscope_plugins.readers.tables.delimited import Delimited
from jamscope_plugins.readers.tables.parquet import Parquet


@jamscope.hookimpl
def jamscope_readers() -> list[type]:
    # The first that accepts a file gets it, so those that describe themselves come before raw.
    return [
        SigMF,
        Collection,
        Archive,
        GnuRadio,
        SdrAngel,
        Wav,
        NumPy,
        NumPyArchive,
        Matlab,
        HDF5,
        Raw,
        Delimited,
        Parquet,
    ]
