"""The main job: files in, and a scan of each recording out."""

import copy
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import attrs

from jamscope.config.config import Config
from jamscope.contracts.data import Recording
from jamscope.engine.scan import Scan
from jamscope.engine.scheduling import Job, run_jobs
from jamscope.engine.shipped import ShippedModels
from jamscope.io.baseline import open_baseline
from jamscope.io.files import open_recording
from jamscope.io.folders import Found, each_recording
from jamscope.model.model import Model
from jamscope.model.store import load
from jamscope.parallel.workers import Workers
from jamscope.types.errors import Failure, JamscopeError, MissingPlugin, Unfit
from jamscope.types.read_options import ReadOptions

log = logging.getLogger(__name__)


class Recognizer:
    """Scans files and folders, as `jamscope recognize` does.

    It uses `model` on every file; without one, the first shipped model that can take each.
    """

    def __init__(self, model: str | Path | None = None, config: Config | None = None) -> None:
        self.config = config or Config()
        self._chooses = model is None
        self._last_named: Model | None = None
        self._unusable: dict[str, MissingPlugin] = {}  # by the model's name
        self.models: list[Model]
        if model is None:
            self.models = shipped = ShippedModels(self.config)
            self._unusable = shipped.unusable
        else:
            self.models = [load(model, self.config)]

    def with_baseline(self, file: str | Path, options: ReadOptions = ReadOptions()) -> "Recognizer":
        """A recognizer to which this quiet file's spectrum and signals are normal."""
        quiet = open_baseline(file, options, self.config.registry)
        try:
            model = self.first_model_for(quiet)
        except JamscopeError as error:
            raise JamscopeError(f"the baseline cannot be used: {error}") from error
        recognizer = copy.copy(self)
        recognizer.models = [model.with_baseline(quiet)]
        return recognizer

    def open(self, file: str | Path, options: ReadOptions = ReadOptions()) -> Scan:
        """The scan of a file that holds one recording."""
        recording = open_recording(file, options, self.config.registry)
        model = self.model_for(str(file), recording)
        return Scan(str(file), recording, model, model.judge_pieces(recording, str(file)))

    def scans(
        self,
        files: Iterable[str | Path],
        options: ReadOptions = ReadOptions(),
        workers: Workers = Workers(),
    ) -> Iterator[Scan | Failure]:
        """For each recording in the files and folders, its scan, or why it has none.

        Finish each scan before taking the next. The options' `start` is the first recording's.
        """
        if workers.jobs is None and not self._may_copy_models():
            workers = attrs.evolve(workers, jobs=1)
        # Another machine may have other models installed, so it is sent these in a plain list.
        models = list(self.models) if workers.scheduler else self.models
        return run_jobs(self._jobs(files, options), models, workers)

    def _may_copy_models(self) -> bool:
        """To other processes, unasked. Not if they may fill a GPU, or a plugin may keep state."""
        sources = {component.source for component in self.config.registry.all()}
        return sources == {"jamscope"} and all(
            model.backend.device == "cpu" for model in self.models
        )

    def _jobs(self, files: Iterable[str | Path], options: ReadOptions) -> Iterator[Job | Failure]:
        takes = object if self._chooses else self.models[0].pipeline.segmenter.takes
        for found in each_recording(files, takes, options, self.config.registry):
            if not isinstance(found, Found):
                yield found
                continue
            try:
                yield Job(found.name, found.recording, self.model_for(found.name, found.recording))
            except JamscopeError as error:
                yield error

    def model_for(self, file: str, recording: Recording) -> Model:
        """If that is chosen, and is another than the last, a note names it."""
        model = self.first_model_for(recording)
        if self._chooses and model is not self._last_named:
            log.info("%s: using the %s model", file, model.name)
        self._last_named = model
        return model

    def first_model_for(self, recording: Recording) -> Model:
        refusal: JamscopeError = Unfit("no shipped model is installed: pass --model")
        able: Model | None = None  # takes the recording, but only if it is named
        for model in self.models:
            try:
                model.check(recording)
            except JamscopeError as error:
                # "Too short" helps more than "of another kind", whichever model said it.
                if isinstance(refusal, Unfit) or not isinstance(error, Unfit):
                    refusal = error
                continue
            if not self._chooses or model.pipeline.segmenter.suits(recording):
                if model.name in self._unusable:
                    raise self._unusable[model.name]
                return model
            able = model
        if able:
            raise JamscopeError(f"{refusal}. With --model {able.name} it can be read")
        raise refusal
