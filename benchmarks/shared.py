"""What the benchmarks share: the shipped settings, workers, and a cache on disk."""

import argparse
import operator
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import joblib

import jamscope
from jamscope.plugin import SignalType

T = TypeVar("T")

ROOT = Path(__file__).parents[1]
CONFIG = jamscope.Config(ROOT / "engine.toml")
NOISE = SignalType(jamscope.CLEAR, ())

# A function with this decorator stores its results, so that an interrupted benchmark resumes.
cached_on_disk = joblib.Memory(ROOT / "benchmarks" / "runs", verbose=0).cache


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, default=1, help="processes to spread the runs over")
    parser.add_argument(
        "--scheduler", help="or a Dask cluster, whose workers were started in a checkout"
    )


def run_all(workers: jamscope.Workers, tasks: Iterable[Callable[[], T]]) -> list[T]:
    """The results of these functions, in order."""
    return list(workers.map(operator.call, tasks, threads=False))
