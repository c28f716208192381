"""Each race runs its contenders in turn, several times over, so that a busy machine slows them alike."""

import time
from collections import defaultdict, deque
from functools import partial

import attrs
import numpy as np
from threadpoolctl import threadpool_limits

import jamscope
from benchmarks.markdown import table
from benchmarks.shared import CONFIG
from benchmarks.speed import baselines
from jamscope.contracts.batch import batches
from jamscope.workflows.simulate import draw
from jamscope.model.stages import activations_of, inspect, transform
from jamscope_plugins.spectra.spectrogram import PowerSTFT

ROUNDS, DISTINCT, BACKENDS = 7, 64, ("torch", "jax")
NOISE = [jamscope.SignalType(jamscope.CLEAR, ())]


def race(contenders):
    """Median milliseconds a window. Each contender is a function, and how many windows it does."""
    times = defaultdict(list)
    for _ in range(ROUNDS + 1):  # the first compiles, and fills the caches
        for name, (work, count) in contenders.items():
            started = time.perf_counter()
            deque(work(), maxlen=0)
            times[name].append(1e3 * (time.perf_counter() - started) / count)
    return {name: float(np.median(each[1:])) for name, each in times.items()}


def recording(path, name, jammed, count):
    """Writes ci16 at the pipeline's own rate, and returns its different windows."""
    pipeline = CONFIG.pipeline(name)
    scenario, types = attrs.evolve(pipeline.scenario, retuned=0, jnr_db=(5, 30)), pipeline.known if jammed else NOISE
    windows = np.stack([each.samples for each in draw(scenario.plan("bench", types, 1, DISTINCT // len(types)), name)])
    rails = (windows * (1000 / windows.std(axis=1, keepdims=True))).view(np.float32).astype("<i2")
    with path.open("wb") as file:
        for _ in range(count // DISTINCT):
            rails.tofile(file)
    return windows


def sections(folder, device):
    models = {}
    for backend in BACKENDS:
        (folder / "engine.toml").write_text(f'[engine]\nbackend = "{backend}"\ndevice = "{device}"')
        models[backend] = {
            name: jamscope.load(name, jamscope.Config(folder / "engine.toml")) for name in ("radar", "gnss")
        }
    network, versus, alone = baselines.resnet_18(), [], []
    for name, count in (("radar", 512), ("gnss", 2048)):
        for state in ("jammed", "quiet"):
            windows = recording(path := folder / f"{name}-{state}.ci16", name, state == "jammed", count)
            rate, length = models["torch"][name].pipeline.scenario.rate, windows.shape[1]
            contenders = {each: (partial(models[each][name].recognize, path, rate), count) for each in BACKENDS}
            contenders["memory"] = (
                partial(models["torch"][name].recognize, np.fromfile(path, "<i2").reshape(-1, 2), rate),
                count,
            )
            contenders["reading"] = partial(_read, path, length, count), count
            for batch in (4, 16) if name == "radar" else ():
                contenders[batch] = partial(baselines.recognise, network, path, 32, batch), 32
            found, lasts = race(contenders), 1e3 * length / rate
            alone.append(
                [
                    f"`{name}`, {state}",
                    f"{lasts:.2f}",
                    *(f"{found[each]:.3f} ({lasts / found[each]:.2g}×)" for each in (*BACKENDS, "memory", "reading")),
                ]
            )
            if name == "radar":
                versus.append(_versus(f"`recognize`, {state}", min(found[4], found[16]), found))
                kernel_input = np.tile(windows, (2, 1))
    versus.append(_kernel(kernel_input, models))
    yield f"On {models['torch']['radar'].backend.device}."
    yield table(["ms a window", "baseline", *BACKENDS, "slower backend / faster"], versus)
    yield table(["ms a window (× real time)", "it lasts", *BACKENDS, "torch, from memory", "merely reading"], alone)
    shares = {
        f"`{name}`, {each}": _stages(models[each][name], folder / f"{name}-jammed.ci16")
        for name in ("radar", "gnss")
        for each in BACKENDS
    }
    rows = [
        [name, *(f"{seconds / sum(each.values()):.0%}" for seconds in each.values())] for name, each in shares.items()
    ]
    yield table(["share of the time, jammed", *next(iter(shares.values()))], rows)


def _versus(title, baseline, found):
    ours = [found[each] for each in BACKENDS]
    return [
        title,
        f"{baseline:.2f}",
        *(f"{each:.2f} (**{baseline / each:.1f}×**)" for each in ours),
        f"{max(ours) / min(ours):.2f}",
    ]


def _read(path, length, count):
    return (np.fromfile(path, "<i2", 2 * length, offset=4 * length * at) for at in range(count))


def _kernel(windows, models):
    kernel, examples = PowerSTFT(500, 500, 500), [jamscope.Window(each, 400e6) for each in windows]

    def ours(backend):
        for power, *_ in jamscope.Workers().map(kernel.cells, batches(examples, backend)):
            yield from power

    contenders = {each: partial(ours, models[each]["radar"].backend) for each in BACKENDS}
    contenders |= {batch: partial(baselines.torch_stft, windows, batch) for batch in (1, 4, 16)}
    contenders["scipy"] = partial(baselines.scipy_stft, windows)
    firsts = [next(each()) for each in contenders.values()]
    for each in firsts:
        np.testing.assert_allclose(each.tolist(), firsts[-1], rtol=1e-2, atol=1e-3)
    found = race({name: (each, len(windows)) for name, each in contenders.items()})
    return _versus("the `stft` kernel", min(each for name, each in found.items() if name not in BACKENDS), found)


def _stages(model, path):
    """Seconds in each, on one thread."""
    pipeline, seconds = model.pipeline, defaultdict(float)

    def timed(stage, work, *arguments):
        started = time.perf_counter()
        result = work(*arguments)
        seconds[stage] += time.perf_counter() - started
        return result

    options = jamscope.ReadOptions(pipeline.scenario.rate)
    cut = batches(
        pipeline.scenario.cut(jamscope.io.files.open_recording(path, options, CONFIG.registry)), model.backend
    )
    path.read_bytes()  # into the page cache
    with threadpool_limits(1):
        while batch := timed("reading and checks", next, cut, None):
            timed("STFT and `presence`", inspect, pipeline.before, batch)
            features = timed("picture", transform, pipeline, batch)
            timed("picture", model.backend.numpy, features)  # which waits for a backend that works ahead
            activations = timed("network", activations_of, model.network, features, model.backend)
            timed("decider", pipeline.decider.apply, model.decider_state, activations)
    return seconds
