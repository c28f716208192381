"""Readers: from files to recordings."""

import jamscope
from jamscope_plugins.readers.delimited import Delimited
from jamscope_plugins.readers.parquet import Parquet
from jamscope_plugins.readers.raw import Raw
from jamscope_plugins.readers.sigmf import SigMF


@jamscope.hookimpl
def jamscope_readers() -> list[type]:
    return [Raw, SigMF, Delimited, Parquet]
