"""Where a model's time goes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from jamscope import Model, ReadOptions
from jamscope.contracts.batch import batches
from jamscope.io.files import open_recording
from jamscope.model.stages import run_detector, run_network, run_transforms


def seconds_by_stage(model: Model, path: Path, rate: float) -> dict[str, float]:
    """On one thread, up to the verdicts. Each batch of the file must hold a signal."""
    pipeline = model.pipeline
    seconds = defaultdict[str, float](float)

    @contextmanager
    def timing(stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[stage] += time.perf_counter() - started

    recording = open_recording(path, ReadOptions(rate), model.config.registry)
    unread = batches(pipeline.segmenter.cut(recording), model.backend)
    model.prepare()
    path.read_bytes()  # into the page cache
    with threadpool_limits(1):
        while True:
            with timing("reading and checks"):
                batch = next(unread, None)
            if batch is None:
                return seconds
            with timing("detector"):
                verdicts = run_detector(pipeline.detector, batch)
            rows = [row for row, verdict in enumerate(verdicts) for _ in verdict.signals]
            batch = batch.select(rows, [signal for own in verdicts for signal in own.signals])
            with timing("picture"):
                features = run_transforms(pipeline.transforms, batch)
                model.backend.numpy(features)  # waits for a backend that works ahead
            with timing("network"):
                activations = run_network(model.network, features, batch)
            with timing("decider"):
                pipeline.decider.apply(model.decider_state, activations)
