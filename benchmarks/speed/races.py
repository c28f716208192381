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
from benchmarks.speed.commands import Command, released_recognize, todays_recognize
from benchmarks.speed.recordings import RATES, read_ci16, write_ci16
from benchmarks.speed.stages import seconds_by_stage
from jamscope import Model, Window, Workers
from jamscope.contracts.batch import batches
from jamscope.plugin import Array, Backend
from jamscope_plugins.spectra.spectrogram import PowerSTFT

ROUNDS = 5
BACKENDS = ("numba", "torch", "jax")
FILE_WINDOWS = {"radar": 512, "gnss": 2048}  # by model
COPIES = {"radar": 4, "gnss": 8}  # of the file, for a command
SHORT_S = 0.05
START = "start of "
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

    def first(self, samples: int) -> Path:
        """A file of so many."""
        path = self.path.with_stem(f"{self.path.stem}-{samples}")
        read_ci16(self.path, 0, samples).tofile(path)
        return path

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
    today = todays_recognize(folder, device)
    release = released_recognize(folder)
    resnet = baselines.resnet_18()
    inputs = {}
    baseline_rows = []
    real_time_rows = []
    for name, by_backend in models.items():
        for state in ("jammed", "quiet"):
            source = inputs[name, state] = _write_input(folder, name, state)
            contenders = _recognize_contenders(by_backend, source)
            contenders |= _command_contenders("today", today, source, COPIES[name])
            if name == "radar":
                rivals = _resnet_contenders(resnet, source)
            else:
                rivals = _command_contenders("release", release, source, COPIES[name])
            times = _without_start(race(contenders | rivals, rounds))
            title = f"`{name}`, {state}"
            real_time_rows.append(_real_time_row(title, source, times))
            baseline = min(times[rival] for rival in rivals.keys() & times.keys())
            baseline_rows.append([title, f"{baseline:.2f}", _against(baseline, times["today"])])

    yield f"On {models['radar']['torch'].backend.device}."
    yield table(["ms a window", "baseline", "`jamscope recognize`"], baseline_rows)
    yield _race_starts({name: inputs[name, "jammed"] for name in models}, today, release, rounds)
    columns = ["it lasts", "the command", *BACKENDS, "torch, from memory", "merely reading"]
    yield table(["ms a window (× real time)", *columns], real_time_rows)
    yield _race_kernels(models["radar"], inputs["radar", "quiet"], rounds)
    yield _stage_table(models, {name: inputs[name, "jammed"].path for name in models})


def _milliseconds(contender: Contender) -> float:
    started = time.perf_counter()
    deque(contender.run(), maxlen=0)  # takes every result, and keeps none
    return 1e3 * (time.perf_counter() - started) / contender.windows


def _load(name: str, folder: Path, device: str) -> ByBackend:
    config_file = folder / "engine.toml"
    models = {}
    for backend in BACKENDS:
        own_device = "cpu" if backend == "numba" else device
        config_file.write_text(f'[engine]\nbackend = "{backend}"\ndevice = "{own_device}"')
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


def _command_contenders(
    name: str, command: Command, source: Input, copies: int
) -> dict[str, Contender]:
    """On copies of the file; and on one window, which shows how much of that is start-up."""
    one_window = source.first(source.window_samples)
    windows = copies * source.count - 1
    runs = {name: copies * [source.path], START + name: [one_window]}
    return {
        title: Contender(partial(command.run, *files, "--rate", source.rate), windows)
        for title, files in runs.items()
    }


def _without_start(times: dict[str, float]) -> dict[str, float]:
    return {
        name: ms - times.get(START + name, 0)
        for name, ms in times.items()
        if not name.startswith(START)
    }


def _race_starts(inputs: dict[str, Input], today: Command, release: Command, rounds: int) -> str:
    rows = []
    for name, source in inputs.items():
        arguments = (source.first(round(SHORT_S * source.rate)), "--rate", source.rate)
        runs = {
            "today": partial(today.run, *arguments),
            "release 0.2": partial(release.run, *arguments),
            "`import torch`": Command(("-c", "import torch"), today.folder).run,
        }
        times = race({title: Contender(run, 1) for title, run in runs.items()}, rounds)
        title = f"`{name}`, {source.rate / 1e6:g} MS/s"
        rows.append([title, *(f"{ms / 1e3:.2f}" for ms in times.values())])
    return table([f"seconds for a jammed file of {1e3 * SHORT_S:g} ms", *runs], rows)


def _resnet_contenders(resnet: torch.nn.Module, source: Input) -> dict[str, Contender]:
    contenders = {}
    for size in RESNET_BATCH_SIZES:
        run = partial(baselines.recognize, resnet, source.path, BASELINE_WINDOWS, size)
        contenders[f"ResNet-18, {size} at once"] = Contender(run, BASELINE_WINDOWS)
    return contenders


def _race_kernels(models: ByBackend, source: Input, rounds: int) -> str:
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
    baseline = min(times[name] for name in rivals)
    cells = [_against(baseline, times[backend]) for backend in BACKENDS]
    return table(["ms a window", "baseline", *BACKENDS], [["`stft`", f"{baseline:.2f}", *cells]])


def _our_stft(windows: list[Window], backend: Backend) -> Iterator[Array]:
    """Each window's power (bins, frames)."""
    kernel = PowerSTFT(length=baselines.FRAME, hop=baselines.FRAME, bins=baselines.FRAME)
    for cells in Workers().map(kernel.cells, batches(windows, backend)):
        yield from cells.power


def _against(baseline_ms: float, ms: float) -> str:
    return f"{ms:.2f} (**{baseline_ms / ms:.1f}×**)"


def _real_time_row(title: str, source: Input, times: dict[str, float]) -> Row:
    window_ms = 1e3 * source.window_samples / source.rate
    shown = [times[name] for name in ("today", *BACKENDS, "memory", "reading")]
    return [title, f"{window_ms:.2f}", *(f"{ms:.3f} ({window_ms / ms:.2g}×)" for ms in shown)]


def _stage_table(models: dict[str, ByBackend], paths: dict[str, Path]) -> str:
    rows = []
    for name, by_backend in models.items():
        by_stage = seconds_by_stage(by_backend["numba"], paths[name], RATES[name])
        total = sum(by_stage.values())
        rows.append([f"`{name}`", *(f"{seconds / total:.0%}" for seconds in by_stage.values())])
    return table(["share of the time, jammed", *by_stage], rows)
