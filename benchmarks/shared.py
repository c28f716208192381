"""What the benchmarks share: the shipped settings, and a cache on disk from which a rerun resumes."""

import operator
from pathlib import Path

import joblib

import jamscope

ROOT = Path(__file__).parents[1]
CONFIG = jamscope.Config(ROOT / "engine.toml")
kept = joblib.Memory(ROOT / "benchmarks" / "runs", verbose=0).cache


def add_workers(parser):
    parser.add_argument("--jobs", type=int, default=1, help="processes to spread the runs over")
    parser.add_argument("--scheduler", help="or a Dask cluster, whose workers were started in a checkout")


def spread_over(workers, runs):
    """The results of these functions, in order."""
    return list(workers.map(operator.call, runs, threads=False))
