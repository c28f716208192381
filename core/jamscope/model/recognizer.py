"""The main job: files in, verdicts and their summary out."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from jamscope.config.config import Config
from jamscope.data.files import ReadOptions, expand, open_recording, open_recordings
from jamscope.errors import JamscopeError, Unfit
from jamscope.model.model import Model
from jamscope.model.scan import Failure, Scan, run_scans
from jamscope.model.store import load, read, shipped_models
from jamscope.protocols import Recording
from jamscope.work.workers import Workers

log = logging.getLogger(__name__)


class Recognizer:
    """Uses `model` on every file; without one, the first shipped model that can take each file."""

    def __init__(self, model: str | Path | None = None, config: Config | None = None) -> None:
        self.config, self._chooses = config or Config(), model is None
        self._last: Model | None = None
        if model is None:
            self.models = [read(folder, name, self.config) for name, folder in shipped_models().items()]
        else:
            self.models = [load(model, self.config)]

    def open(self, file: str | Path, options: ReadOptions = ReadOptions()) -> Scan:
        """Of a file that holds one recording."""
        return self._scan(str(file), open_recording(file, options, self.config.registry))

    def scans(
        self,
        files: Iterable[str | Path],
        options: ReadOptions = ReadOptions(),
        workers: Workers = Workers(),
    ) -> Iterator[Scan | Failure]:
        """For each recording in the files, its scan, or why it has none. Iterate each scan before taking the next."""
        return run_scans(self._all(files, options), self.models, workers)

    def _all(self, files: Iterable[str | Path], options: ReadOptions) -> Iterator[Scan | Failure]:
        """A folder stands for the recordings in it. A pair of files is one recording, even if both are named."""
        scenario, first = None if self._chooses else self.models[0].pipeline.scenario, dict[str, str]()
        for given in files:
            inside = expand(Path(given), scenario, options, self.config.registry) if Path(given).is_dir() else [given]
            if not inside:
                yield JamscopeError(f"the folder {given} holds no recordings")
            for file in inside:
                for each in self._opened(file, options):
                    if not isinstance(each, Scan) or first.setdefault(each.recording.name, str(file)) == str(file):
                        yield each

    def _opened(self, file: str | Path, options: ReadOptions) -> Iterator[Scan | Failure]:
        try:
            recordings = open_recordings(file, options, self.config.registry)
        except (JamscopeError, OSError) as error:
            yield error
            return
        for recording in recordings:
            try:
                yield self._scan(str(file) if len(recordings) == 1 else recording.name, recording)
            except JamscopeError as error:
                yield error

    def _scan(self, file: str, recording: Recording) -> Scan:
        refusal: JamscopeError = Unfit("no shipped model is installed: pass --model")
        for model in self.models:
            try:
                model.pipeline.scenario.check(recording)
            except JamscopeError as error:
                if isinstance(refusal, Unfit) or not isinstance(error, Unfit):  # keep the cause that helps
                    refusal = error
                continue
            if self._chooses and model is not self._last:
                log.info("%s: using the %s model", file, model.name)
            self._last = model
            return Scan(file, recording, model, recording.summary())
        raise refusal

    def demo(self, folder: str | Path) -> Scan:
        """Simulates a recording in which the first model's known and unknown types take turns."""
        pipeline = self.models[0].pipeline
        Path(folder).mkdir(parents=True, exist_ok=True)
        types = [*pipeline.taught, *pipeline.unknown]
        known, unknown = (", ".join(each.name for each in group) for group in (pipeline.taught, pipeline.unknown))
        log.info("simulating %s%s", known, unknown and f"; then types that the model has never seen: {unknown}")
        return self.open(pipeline.scenario.demonstrate(types, self.config.engine.seed, Path(folder)))
