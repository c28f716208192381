"""What the benchmarks share: the shipped settings, and a cache on disk from which a rerun resumes."""

from pathlib import Path

import joblib

import jamscope

ROOT = Path(__file__).parents[1]
CONFIG = jamscope.Config(ROOT / "engine.toml")
kept = joblib.Memory(ROOT / "benchmarks" / "runs", verbose=0).cache
