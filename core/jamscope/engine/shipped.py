"""The shipped models, among which a recognizer chooses."""

from pathlib import Path
from typing import Any

from jamscope.config.config import Config
from jamscope.model.model import Model
from jamscope.model.store import read, shipped_models
from jamscope.types.errors import MissingPlugin


class ShippedModels(list[Model]):
    """One that lacks a plugin still takes part in the choice, and is `unusable` only if chosen."""

    def __init__(self, config: Config, with_notes: bool = True) -> None:
        self._config = config
        self._with_notes = with_notes
        self.unusable: dict[str, MissingPlugin] = {}  # by the model's name
        super().__init__(self._read(name, folder) for name, folder in shipped_models().items())

    def __reduce__(self) -> tuple[Any, ...]:
        """A local worker reads its own. To send them takes several copies of each in memory."""
        return ShippedModels, (self._config, False)

    def _read(self, name: str, folder: Path) -> Model:
        try:
            return read(folder, name, self._config, self._with_notes)
        except MissingPlugin as error:
            self.unusable[name] = error
            return read(folder, name, self._config.without_pipelines(), self._with_notes)
