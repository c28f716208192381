"""The ci16 files that the speed benchmarks read."""

import math
from pathlib import Path

import attrs
import numpy as np

from benchmarks.shared import CONFIG, NOISE
from jamscope.plugin import draw
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd

SEED = 1
DISTINCT_WINDOWS = 64  # a file repeats them, because simulating takes longer than recognising
JNR_DB = (5, 30)  # high enough that the jammed windows reach the network
RMS_COUNTS = 1000  # 30 dB under the full scale of 16 bits
BYTES_PER_SAMPLE = 4
RATES = {"radar": 400e6, "gnss": 10e6}
# Pipelines whose windows all have the rate and the format of one file, with their settings.
SOURCES = {
    "radar": ("paper", {"receiver": CONFIG.pipeline("radar").scenario.receiver}),
    "gnss": ("gnss", {"receiver": FrontEnd(bits=(16,), real=0)}),
}


def write_ci16(path: Path, pipeline_name: str, count: int, *, jammed: bool) -> np.ndarray:
    """Writes `count` windows at its rate in `RATES`: a multiple of `DISTINCT_WINDOWS`.

    Returns the distinct ones, as complex64 (windows, samples).
    """
    source, settings = SOURCES[pipeline_name]
    pipeline = CONFIG.pipeline(source)
    scenario = attrs.evolve(pipeline.scenario, jnr_db=JNR_DB, **settings)
    types = pipeline.known if jammed else [NOISE]
    plan = scenario.plan("bench", types, SEED, math.ceil(DISTINCT_WINDOWS / len(types)))
    windows = np.stack([window.samples for window in draw(plan, pipeline_name)])[:DISTINCT_WINDOWS]
    scaled = windows * (RMS_COUNTS / windows.std(axis=1, keepdims=True))
    iq = scaled.view(np.float32).astype("<i2")
    with path.open("wb") as file:
        for _ in range(count // DISTINCT_WINDOWS):
            iq.tofile(file)
    return windows


def read_ci16(path: Path, start: int, count: int) -> np.ndarray:
    """int16 (2 × count,): I and Q in turn, of `count` samples from sample `start`."""
    return np.fromfile(path, "<i2", 2 * count, offset=BYTES_PER_SAMPLE * start)
