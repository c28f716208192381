"""The main job: files in, verdicts and events out."""

import logging
from collections.abc import Iterator
from pathlib import Path

import attrs

from jamscope.config.config import Config
from jamscope.data.files import ReadOptions, open_recording
from jamscope.errors import JamscopeError
from jamscope.model.events import Events
from jamscope.model.model import Model
from jamscope.model.store import load, read, shipped_models
from jamscope.model.verdict import Verdict
from jamscope.progress import track
from jamscope.protocols import Recording

log = logging.getLogger(__name__)


@attrs.frozen(eq=False)
class Scan:
    """One pass over one recording. Iterating gives its verdicts, and gathers them into `events`."""

    file: str
    recording: Recording
    model: Model
    events: Events = attrs.field(factory=Events)

    def __iter__(self) -> Iterator[Verdict]:
        verdicts = self.model.scan(self.recording, self.file)
        for verdict in track(verdicts, "recognising", len(self.recording), lambda verdict: verdict.count or 1):
            self.events.add(verdict)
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
        refusal = JamscopeError("no shipped model is installed: pass --model")
        for model in self.models:
            try:
                model.pipeline.scenario.check(recording)
            except JamscopeError as error:
                refusal = error
                continue
            if self._chooses:
                log.info("%s: using the %s model", file, model.name)
            return Scan(str(file), recording, model)
        raise refusal

    def demo(self, folder: str | Path) -> Scan:
        """Simulates a recording in which the first model's known and unknown types take turns."""
        pipeline = self.models[0].pipeline
        Path(folder).mkdir(parents=True, exist_ok=True)
        types = [*pipeline.known, *pipeline.unknown]
        known, unknown = (", ".join(each.name for each in group) for group in (pipeline.known, pipeline.unknown))
        log.info("simulating %s; then types that the model has never seen: %s", known, unknown)
        return self.open(pipeline.scenario.demonstrate(types, self.config.engine.seed, Path(folder)))
