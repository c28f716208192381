"""The main job: files in, verdicts and their summary out."""

import logging
from collections.abc import Iterator
from pathlib import Path

import attrs

from jamscope.config.config import Config
from jamscope.data.files import ReadOptions, open_recording
from jamscope.errors import JamscopeError, Unfit
from jamscope.model.model import Model
from jamscope.model.store import load, read, shipped_models
from jamscope.model.verdict import Verdict
from jamscope.progress import track
from jamscope.protocols import Recording, Summary

log = logging.getLogger(__name__)


@attrs.frozen(eq=False)
class Scan:
    """One pass over one recording. Iterating gives its verdicts, and gathers them into `summary`."""

    file: str
    recording: Recording
    model: Model
    summary: Summary

    def __iter__(self) -> Iterator[Verdict]:
        examples = self.model.pipeline.scenario.cut(self.recording)
        for verdict in self.model.judge(track(examples, "recognising", len(self.recording), len), self.file):
            self.summary.add(verdict)
            yield verdict

    def run(self) -> "Scan":
        for _ in self:
            pass
        return self


class Recognizer:
    """Uses `model` on every file; without one, the first shipped model that can take each file."""

    def __init__(self, model: str | Path | None = None, config: Config | None = None) -> None:
        self.config, self._chooses = config or Config(), model is None
        if model is None:
            self.models = [read(folder, name, self.config) for name, folder in shipped_models().items()]
        else:
            self.models = [load(model, self.config)]

    def open(self, file: str | Path, options: ReadOptions = ReadOptions()) -> Scan:  # noqa: B008
        recording = open_recording(file, options, self.config.registry)
        refusal: JamscopeError = Unfit("no shipped model is installed: pass --model")
        for model in self.models:
            try:
                model.pipeline.scenario.check(recording)
            except JamscopeError as error:
                if isinstance(refusal, Unfit) or not isinstance(error, Unfit):  # keep the cause that helps
                    refusal = error
                continue
            if self._chooses:
                log.info("%s: using the %s model", file, model.name)
            return Scan(str(file), recording, model, recording.summary())
        raise refusal

    def demo(self, folder: str | Path) -> Scan:
        """Simulates a recording in which the first model's known and unknown types take turns."""
        pipeline = self.models[0].pipeline
        Path(folder).mkdir(parents=True, exist_ok=True)
        types = [*pipeline.taught, *pipeline.unknown]
        known, unknown = (", ".join(each.name for each in group) for group in (pipeline.taught, pipeline.unknown))
        log.info("simulating %s%s", known, unknown and f"; then types that the model has never seen: {unknown}")
        return self.open(pipeline.scenario.demonstrate(types, self.config.engine.seed, Path(folder)))
