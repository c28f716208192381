"""Where a model's time goes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from jamscope import Model, ReadOptions, Scan, Window
from jamscope.contracts.batch import batches
from jamscope.io.files import open_recording
from jamscope.model.model import bind_inspectors
from jamscope.model.pieces import PieceResult
from jamscope.model.stages import run_detector, run_inspectors, run_network, run_transforms


def seconds_by_stage(model: Model, path: Path, rate: float) -> dict[str, float]:
    """On one thread, from the file to its events. Each batch of the file must hold a signal."""
    pipeline = model.pipeline
    seconds = defaultdict[str, float](float)

    @contextmanager
    def timing(stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[stage] += time.perf_counter() - started

    recording = open_recording(path, ReadOptions(rate), model.config.registry)
    pieces = pipeline.segmenter.pieces(recording)
    windows = (item for piece in pieces for item in piece.read() if isinstance(item, Window))
    unread = batches(windows, model.backend)
    judged = list(model.judge_recording(recording))  # which also fills the page cache
    by_start = {verdict.start: verdict for verdict in judged}
    inspectors = bind_inspectors(pipeline.after, model.inspector_states)
    with threadpool_limits(1):
        while True:
            with timing("reading and checks"):
                batch = next(unread, None)
            if batch is None:
                break
            with timing("detector"):
                verdicts = run_detector(pipeline.detector, batch)
            rows = [row for row, verdict in enumerate(verdicts) for _ in verdict.signals]
            signals = batch.select(rows, [signal for own in verdicts for signal in own.signals])
            with timing("picture"):
                features = run_transforms(pipeline.transforms, signals)
            with timing("network and decider"):
                model.decide(run_network(model.network, features, signals))
            with timing("inspectors"):
                run_inspectors(inspectors, batch, [by_start[own.start] for own in verdicts])
    with timing("trackers"):
        Scan(str(path), recording, model, [PieceResult(len(recording), judged)]).run()
    return seconds
