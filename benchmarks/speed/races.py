"""Each race runs its contenders in turn, many times, so that a busy machine slows them alike."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import attrs
import numpy as np
import torch

import jamscope
from benchmarks.markdown import Row, table
from benchmarks.speed import baselines
from benchmarks.speed.recordings import RATES, read_ci16, write_ci16
from benchmarks.speed.stages import seconds_by_stage
from jamscope import Model, Window, Workers
from jamscope.contracts.batch import batches
from jamscope.plugin import Array, Backend
from jamscope_plugins.spectra.spectrogram import PowerSTFT

ROUNDS = 7
BACKENDS = ("torch", "jax")
FILE_WINDOWS = {"radar": 512, "gnss": 2048}  # by model
BASELINE_WINDOWS = 32  # the baseline is slow, so it takes only the start of the file
# A baseline runs at each of these batch sizes, and its best time counts.
RESNET_BATCH_SIZES = (4, 16)
STFT_BATCH_SIZES = (1, 4, 16)

ByBackend = dict[str, Model]  # one model, on each of `BACKENDS`


class Contender(NamedTuple):
    """`run()` gives a result for each of so many `windows`."""

    run: Callable[[], Iterable[Any]]
    windows: int


@attrs.frozen(eq=False)
class Input:
    """A ci16 file of `count` windows at `rate` Hz. It repeats the `distinct` (windows, samples)."""

    path: Path
    rate: float
    count: int
    distinct: np.ndarray

    @property
    def window_samples(self) -> int:
        return self.distinct.shape[1]

    def read_windows(self) -> Iterator[np.ndarray]:
        for index in range(self.count):
            yield read_ci16(self.path, index * self.window_samples, self.window_samples)


def race(contenders: dict[str, Contender], rounds: int) -> dict[str, float]:
    """Each one's median milliseconds a window."""
    for contender in contenders.values():
        _milliseconds(contender)  # compiles, and fills the caches
    times = defaultdict(list)
    for _ in range(rounds):
        for name, contender in contenders.items():
            times[name].append(_milliseconds(contender))
    return {name: float(np.median(by_round)) for name, by_round in times.items()}


def sections(folder: Path, device: str, rounds: int) -> Iterator[str]:
    models = {name: _load(name, folder, device) for name in FILE_WINDOWS}
    resnet = baselines.resnet_18()
    inputs = {}
    baseline_rows = []
    real_time_rows = []
    for name, by_backend in models.items():
        for state in ("jammed", "quiet"):
            source = _write_input(folder, name, state)
            inputs[name, state] = source
            rivals = _resnet_contenders(resnet, source) if name == "radar" else {}
            times = race(_recognize_contenders(by_backend, source) | rivals, rounds)
            real_time_rows.append(_real_time_row(f"`{name}`, {state}", source, times))
            if rivals:
                baseline_rows.append(_baseline_row(f"`recognize`, {state}", rivals, times))
    baseline_rows.append(_race_kernels(models["radar"], inputs["radar", "quiet"], rounds))

    yield f"On {models['radar']['torch'].backend.device}."
    yield table(["ms a window", "baseline", *BACKENDS, "slower backend / faster"], baseline_rows)
    columns = ["it lasts", *BACKENDS, "torch, from memory", "merely reading"]
    yield table(["ms a window (× real time)", *columns], real_time_rows)
    yield _stage_table(models, {name: inputs[name, "jammed"].path for name in models})


def _milliseconds(contender: Contender) -> float:
    started = time.perf_counter()
    deque(contender.run(), maxlen=0)  # takes every result, and keeps none
    return 1e3 * (time.perf_counter() - started) / contender.windows


def _load(name: str, folder: Path, device: str) -> ByBackend:
    config_file = folder / "engine.toml"
    models = {}
    for backend in BACKENDS:
        config_file.write_text(f'[engine]\nbackend = "{backend}"\ndevice = "{device}"')
        models[backend] = jamscope.load(name, jamscope.Config(config_file))
    return models


def _write_input(folder: Path, name: str, state: str) -> Input:
    path = folder / f"{name}-{state}.ci16"
    count = FILE_WINDOWS[name]
    distinct = write_ci16(path, name, count, jammed=state == "jammed")
    return Input(path, RATES[name], count, distinct)


def _recognize_contenders(models: ByBackend, source: Input) -> dict[str, Contender]:
    """Each backend on the file, torch on its samples in memory, and reading it alone."""
    in_memory = np.fromfile(source.path, "<i2").reshape(-1, 2)
    runs = {
        backend: partial(model.recognize, source.path, source.rate)
        for backend, model in models.items()
    }
    runs["memory"] = partial(models["torch"].recognize, in_memory, source.rate)
    runs["reading"] = source.read_windows
    return {name: Contender(run, source.count) for name, run in runs.items()}


def _resnet_contenders(resnet: torch.nn.Module, source: Input) -> dict[str, Contender]:
    contenders = {}
    for size in RESNET_BATCH_SIZES:
        run = partial(baselines.recognize, resnet, source.path, BASELINE_WINDOWS, size)
        contenders[f"ResNet-18, {size} at once"] = Contender(run, BASELINE_WINDOWS)
    return contenders


def _race_kernels(models: ByBackend, source: Input, rounds: int) -> Row:
    """The power STFT alone, once all contenders are seen to give the same cells."""
    windows = np.tile(source.distinct, (2, 1))
    examples = [Window(samples, source.rate) for samples in windows]
    ours = {name: partial(_our_stft, examples, model.backend) for name, model in models.items()}
    rivals = {
        f"torch.stft, {size} at once": partial(baselines.torch_stft, windows, size)
        for size in STFT_BATCH_SIZES
    }
    rivals["SciPy"] = partial(baselines.scipy_stft, windows)
    runs = ours | rivals
    expected = next(rivals["SciPy"]())
    for run in runs.values():
        # The tolerances are empirical: they allow for float32, and catch a wrong scale or order.
        np.testing.assert_allclose(next(run()).tolist(), expected, rtol=1e-2, atol=1e-3)
    times = race({name: Contender(run, len(windows)) for name, run in runs.items()}, rounds)
    return _baseline_row("the `stft` kernel", rivals, times)


def _our_stft(windows: list[Window], backend: Backend) -> Iterator[Array]:
    """Each window's power (bins, frames)."""
    kernel = PowerSTFT(length=baselines.FRAME, hop=baselines.FRAME, bins=baselines.FRAME)
    for cells in Workers().map(kernel.cells, batches(windows, backend)):
        yield from cells.power


def _baseline_row(title: str, rivals: Iterable[str], times: dict[str, float]) -> Row:
    """Our backends against the fastest of the contenders that are named as `rivals`."""
    baseline = min(times[name] for name in rivals)
    ours = [times[backend] for backend in BACKENDS]
    cells = [f"{ms:.2f} (**{baseline / ms:.1f}×**)" for ms in ours]
    return [title, f"{baseline:.2f}", *cells, f"{max(ours) / min(ours):.2f}"]


def _real_time_row(title: str, source: Input, times: dict[str, float]) -> Row:
    window_ms = 1e3 * source.window_samples / source.rate
    shown = [times[name] for name in (*BACKENDS, "memory", "reading")]
    return [title, f"{window_ms:.2f}", *(f"{ms:.3f} ({window_ms / ms:.2g}×)" for ms in shown)]


def _stage_table(models: dict[str, ByBackend], paths: dict[str, Path]) -> str:
    rows = []
    for name, by_backend in models.items():
        for backend, model in by_backend.items():
            by_stage = seconds_by_stage(model, paths[name], RATES[name])
            total = sum(by_stage.values())
            shares = [f"{seconds / total:.0%}" for seconds in by_stage.values()]
            rows.append([f"`{name}`, {backend}", *shares])
    return table(["share of the time, jammed", *by_stage], rows)
