"""Are valid files read whole, and faulty ones caught? `python -m benchmarks.valid_signals`."""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from jamscope.io.files import open_recording
from jamscope.plugin import Notice, Radar, Scene
from jamscope.workflows.metrics import Proportion

RATE = 10e6
WINDOW = 4096
GNSS, RADAR = CONFIG.pipeline("gnss"), CONFIG.pipeline("radar")
GENERATORS = [signal.parts[0] for pipeline in (GNSS, RADAR) for signal in pipeline.known]
GENERATORS += [signal.parts[0] for pipeline in (GNSS, RADAR) for signal in pipeline.unknown]
DTYPES = {
    "cf32": "<f4",
    "cf64": "<f8",
    "ci32": "<i4",
    "ci16": "<i2",
    "cu16": "<u2",
    "ci8": "i1",
    "cu8": "u1",
    "rf32": "<f4",
    "ri16": "<i2",
    "ri8": "i1",
    "ru8": "u1",
}
BY_HAND, NOISELESS = 0.3, 0.4  # the shares of the signals
JNR_DB = (-10, 60)
LEAST_PEAK_STEPS, MOST_OVERDRIVE = 1.5, 3  # the gain runs from one step to deep clipping
# The wrong formats that each true one must be refused as.
MISREADINGS = {
    "cu8": ("ci8", "cf32"),
    "cu16": ("ci16", "cf32"),
    "ci8": ("cf32",),
    "ci16": ("cf32",),
}
NOISE_STEPS = (1, 20)  # the noise of a receiver whose gain is set well, in steps of 8 bits


class Signal(NamedTuple):
    """`values` are as the file of this `format` holds them."""

    values: np.ndarray
    format: str
    is_noiseless: bool
    kind: str


def waveform(rng: np.random.Generator) -> tuple[np.ndarray, str]:
    """One to five windows, with a peak of 1 and no noise; and their type."""
    time = np.arange(round(WINDOW * rng.uniform(1, 5))) / RATE
    if rng.random() < BY_HAND:
        return _by_hand(len(time), rng), "by hand"
    width = 10 ** rng.uniform(-5.3, -4)
    starts = np.arange(rng.uniform(0, 1e-4), time[-1], width * rng.uniform(4, 40))
    radar = Radar(width, RATE * rng.uniform(0.1, 0.4), starts)
    scene = Scene(RATE, time, RATE * rng.uniform(-0.25, 0.25), radar)
    generator = GENERATORS[rng.integers(len(GENERATORS))]
    samples = generator.generate(scene, rng)
    return (samples / np.abs(samples).max(), generator.name) if samples.any() else waveform(rng)


def _by_hand(count: int, rng: np.random.Generator) -> np.ndarray:
    """With the round numbers that people type, which repeat exactly: a tone or a sweep, keyed."""
    numbers = np.arange(count)
    period = rng.choice([50, 100, 500, 1000, 3000, 10_000])
    cycles = rng.choice([1 / 4, 1 / 5, 1 / 8, 1 / 10, 1 / 16, 1 / 20, 1 / 100, -1 / 8]) * numbers
    if rng.random() < 0.3:
        cycles = cycles + rng.choice([0.1, 0.25]) * (numbers % period) ** 2 / period
    is_on = numbers % period < period * rng.choice([0.01, 0.1, 0.5, 0.8, 1, 1, 1])
    return np.exp(2j * np.pi * cycles) * is_on


def valid_signal(rng: np.random.Generator) -> Signal:
    samples, kind = waveform(rng)
    is_noiseless = rng.random() < NOISELESS
    if not is_noiseless:
        samples = samples + _noise(len(samples), rng) * 10 ** (-rng.uniform(*JNR_DB) / 20)
    format = rng.choice(list(DTYPES))
    dtype = np.dtype(DTYPES[format])
    peak = 10 ** rng.uniform(-6, 4)
    if dtype.kind != "f":
        highest = MOST_OVERDRIVE * 2 ** (8 * dtype.itemsize - 1)
        peak = np.exp(rng.uniform(np.log(LEAST_PEAK_STEPS), np.log(highest)))
    if rng.random() < BY_HAND:
        peak = max(float(f"{peak:.0e}"), 2 if dtype.kind != "f" else 0)
    values = stored(samples * peak / np.abs(samples).max(), format)
    is_constant = (values == values[0]).all()
    return valid_signal(rng) if is_constant else Signal(values, format, is_noiseless, kind)


def received(rng: np.random.Generator, format: str) -> np.ndarray:
    """A signal in noise of a step or more, within the range of 8 bits or of 12."""
    samples = waveform(rng)[0] * 10 ** (rng.uniform(-10, 30) / 20)
    samples = (samples + _noise(len(samples), rng)) * 2**0.5 * rng.uniform(*NOISE_STEPS)
    samples *= min(1, 100 / np.abs(samples).max())
    return stored(samples * (1 if "8" in format else 16), format)


def stored(samples: np.ndarray, format: str) -> np.ndarray:
    dtype = np.dtype(DTYPES[format])
    parts = [samples.real] if format.startswith("r") else [samples.real, samples.imag]
    values = np.column_stack(parts).astype(float)
    if dtype.kind == "f":
        return values.astype(dtype)
    limits = np.iinfo(dtype)
    zero = (limits.max + 1) / 2 if dtype.kind == "u" else 0
    return np.clip(np.rint(values + zero), limits.min, limits.max).astype(dtype)


def _noise(count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal(2 * count).view(complex) / 2**0.5


def outcome(values: np.ndarray, format: str, folder: Path) -> str:
    """Of reading the values in this format: `read`, `gap`, or the refusal."""
    path = folder / "signal.bin"
    values.tofile(path)
    try:
        recording = open_recording(path, jamscope.ReadOptions(RATE, format), CONFIG.registry)
        GNSS.segmenter.check(recording)
    except jamscope.JamscopeError as error:
        return str(error)
    items = [item for piece in GNSS.segmenter.pieces(recording) for item in piece.read()]
    return "gap" if any(isinstance(item, Notice) and item.gap for item in items) else "read"


def with_dropout(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    start = rng.integers(len(values) - 100)
    damaged = values.copy()
    damaged[start : start + round(10 ** rng.uniform(2, 4))] = 0
    return damaged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=2140)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(options.seed)
    hits, counts = Counter[str](), Counter[str]()

    def count(measure: str, holds: bool) -> None:
        hits[measure] += holds
        counts[measure] += 1

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _ in range(options.count):
            signal = valid_signal(rng)
            result = outcome(signal.values, signal.format, folder)
            kind = "without noise" if signal.is_noiseless else "in noise"
            count(f"valid signals {kind}: refused", result not in ("read", "gap"))
            types = "`ofdm`" if signal.kind == "ofdm" else "all but `ofdm`"
            count(f"valid signals {kind}: with a false gap, of {types}", result == "gap")
        for _ in range(options.count // 20):
            for true_format, wrong_formats in MISREADINGS.items():
                values = received(rng, true_format)
                for wrong in wrong_formats:
                    result = outcome(values, wrong, folder)
                    title = f"{true_format} read as {wrong}: refused"
                    count(title, "cannot be" in result)
                    count(f"{title}, with the right format", f"--format {true_format}" in result)
            for format in ("cf32", "ci16", "ci8", "cu8"):
                damaged = with_dropout(received(rng, format), rng)
                count("a dropout in noise: a gap", outcome(damaged, format, folder) == "gap")
    rows = [[measure, Proportion(hits[measure], counts[measure])] for measure in sorted(counts)]
    print(table(["measure", "result"], rows))


if __name__ == "__main__":
    main()
