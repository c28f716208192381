"""A monitor: one source, one store, and the loop between them."""

import gc
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Self

import attrs

from jamscope.config.config import Config
from jamscope.contracts.data import Recording
from jamscope.engine.recognizer import Recognizer
from jamscope.engine.sampling import IDLE_S, Sampler
from jamscope.io.files import open_recording
from jamscope.io.live.intake import Intake
from jamscope.io.live.windows import LiveWindows, rehearsal
from jamscope.model.model import Model
from jamscope.site.clips import ClipFolder
from jamscope.site.normal import baseline_row, last_baseline
from jamscope.site.records import Run
from jamscope.site.writer import StoreWriter
from jamscope.types.errors import JamscopeError
from jamscope.types.read_options import ReadOptions
from jamscope.workflows.monitor.heartbeat import Heartbeat
from jamscope.workflows.monitor.listener import MonitorListener
from jamscope.workflows.monitor.watcher import STALL_S, Watcher

log = logging.getLogger(__name__)


class Monitor:
    """Watches a `source`, which is -, a named pipe or a file, and keeps a store in `out`.

    It takes the store and starts reading at once. Use it in a `with` block, and call `run`.
    The store remembers the site's `name`, the `baseline` and the `clip_budget`, in bytes.
    """

    def __init__(
        self,
        source: str | Path | Recording,
        out: str | Path,
        options: ReadOptions = ReadOptions(),
        *,
        model: str | Path | None = None,
        baseline: str | Path | None = None,
        name: str | None = None,
        clip_budget: int | None = None,
        jobs: int = 1,
        config: Config | None = None,
    ) -> None:
        self._source = str(source) if isinstance(source, str | Path) else source.name
        self._options = options
        self._model = model
        self._jobs = jobs
        self._baseline = baseline
        self._config = config or Config()
        registry = self._config.registry
        self._stopping = threading.Event()
        self._store = StoreWriter(out, name, clip_budget)
        self._intake = Future[Intake]()

        def open_source() -> None:  # which waits for the first samples
            try:
                recording = source
                if isinstance(recording, str | Path):
                    recording = open_recording(recording, options, registry)
                self._intake.set_result(Intake(recording, options.start))
            except Exception as error:
                self._intake.set_exception(error)

        threading.Thread(target=open_source, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, traceback: object) -> None:
        if self._intake.done() and not self._intake.exception():
            self._intake.result().close()
        self._store.__exit__(_, error, traceback)

    @property
    def folder(self) -> Path:
        return self._store.folder

    def run(self, listeners: Sequence[MonitorListener] = ()) -> None:
        """Watches until the stream ends, or `stop` is called. Open events then end too."""
        self._store.flush()
        clips = ClipFolder(self._store)
        recognizer = self._prepared_recognizer()
        heartbeat = Heartbeat(self._store, clips, listeners)
        while not (self._intake.done() or self._stopping.is_set()):
            heartbeat.beat()
            wait([self._intake], IDLE_S)
        if self._stopping.is_set():
            return
        intake = self._intake.result()
        model = recognizer.model_for(self._source, intake.recording)
        windows = LiveWindows(intake, model.pipeline.segmenter)
        run = self._begin_run(intake, model)
        model = self._with_stored_baseline(model, run)
        for listener in listeners:
            listener.on_run(run)
        watcher = Watcher(model, windows, self._store, clips, run, listeners)
        heartbeat.watcher = watcher
        watcher.exchange_with_store()
        clips.tidy()
        gc.freeze()  # or a full collection, over all that the libraries hold, delays an alert
        try:
            self._watch(Sampler(model, windows, self._jobs), intake, watcher, heartbeat)
        finally:
            gc.unfreeze()
            watcher.finish()
            self._store.flush_at_last()
            heartbeat.tell_status("ended")

    def stop(self) -> None:
        """Ends `run`. It may be called from any thread, or a signal's handler."""
        self._stopping.set()

    def _watch(self, sampler: Sampler, intake: Intake, watcher: Watcher, beats: Heartbeat) -> None:
        # Waits are counted, and not timed, so that a pause of this process is no stall.
        idle_waits = count = 0
        with closing(sampler.steps()) as steps:
            for step in steps:
                if self._stopping.is_set():
                    return
                if step:
                    watcher.follow(step)
                idle_waits = 0 if step or intake.count > count else idle_waits + 1
                count = intake.count
                if idle_waits == round(STALL_S / IDLE_S):
                    watcher.stall()
                    intake.note_stall()
                beats.beat()

    def _prepared_recognizer(self) -> Recognizer:
        """All that is slow is done now, so that it does not delay the first alert."""
        recognizer = Recognizer(self._model, self._config)
        wait([self._intake], IDLE_S)
        rate = self._intake.result().recording.rate if self._intake.done() else self._options.rate
        if rate:
            with suppress(JamscopeError):  # the stream itself will get the message
                recording = rehearsal(rate)
                list(recognizer.first_model_for(recording).judge_recording(recording))
        if self._baseline:
            return recognizer.with_baseline(self._baseline, self._options)
        return recognizer

    def _begin_run(self, intake: Intake, model: Model) -> Run:
        run = Run(
            source=self._source,
            rate=intake.recording.rate,
            centre=intake.recording.timeline.centre,
            datatype=intake.datatype,
            model=model.name,
            version=version("jamscope"),
        )
        run = self._store.begin_run(run)
        if model.baseline:
            self._store.put_later("baselines", baseline_row(model.baseline, run))
        return run

    def _with_stored_baseline(self, model: Model, run: Run) -> Model:
        if model.baseline or not (baseline := last_baseline(self._store, run)):
            return model
        log.info("using the baseline that the store keeps, from %s", baseline.name)
        return attrs.evolve(model, baseline=baseline)
