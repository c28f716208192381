"""What components are tried on: the installed backends, and a few examples from each pipeline."""

import contextlib
import copy
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.contracts.backend import Backend
from jamscope.contracts.batch import Batch
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Pipeline
from jamscope.model.stages import run_detector
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.signal import Signal
from jamscope.workflows.simulate import run_plan

log = logging.getLogger(__name__)
T = TypeVar("T")
EXAMPLES_A_TYPE, MOST_EXAMPLES = 4, 16  # enough for a batch of several types, and quick


class Materials:
    def __init__(self, config: Config) -> None:
        config.check()
        self.config = config
        self._examples: dict[str, list[Example]] = {}  # by the pipeline's name
        self._signals: dict[str, list[Signal]] = {}

    @cached_property
    def backends(self) -> list[Backend]:
        """Those that are installed: the configured one, those that train, and then the rest."""
        engine = self.config.engine
        installed = []
        for component in self.config.registry.all("backend"):
            with contextlib.suppress(JamscopeError):
                installed.append(component.cls().on(engine.device))
        return sorted(installed, key=lambda own: (own.name != engine.backend, not own.trains))

    @property
    def backend(self) -> Backend:
        return self.backends[0]

    @cached_property
    def pipelines(self) -> list[Pipeline]:
        """Those whose components are all loaded."""
        pipelines = []
        for name in self.config.pipelines:
            try:
                pipelines.append(self.config.pipeline(name))
            except JamscopeError as error:
                log.warning("the pipeline %s is left out: %s", name, error)
        return pipelines

    def backends_for(self, supported: Sequence[str]) -> list[Backend]:
        return [backend for backend in self.backends if not supported or backend.name in supported]

    def first_that_fits(self, kind: str, name: str, trial: Callable[[Pipeline], T]) -> T:
        """The trial's result in the first pipeline where it is not Unfit.

        Those that use the component of this kind and name come first.
        """
        refusal = Unfit("there is no pipeline")
        for pipeline in sorted(self.pipelines, key=lambda pipeline: not pipeline.find(kind, name)):
            try:
                return trial(pipeline)
            except Unfit as error:
                refusal = error
        raise refusal

    def examples(self, pipeline: Pipeline) -> list[Example]:
        """Fresh copies. They are of one layout, so that they can share a batch."""
        if pipeline.name not in self._examples:
            self._examples[pipeline.name] = _of_one_layout(pipeline)
        return copy.deepcopy(self._examples[pipeline.name])

    def signals(self, pipeline: Pipeline) -> list[Signal]:
        """The strongest in each example, or the whole example where the detector finds none."""
        if pipeline.name not in self._signals:
            verdicts = run_detector(pipeline.detector, Batch(self.examples(pipeline), self.backend))
            signals = [next(iter(verdict.signals), Signal()) for verdict in verdicts]
            self._signals[pipeline.name] = signals
        return self._signals[pipeline.name]


def _of_one_layout(pipeline: Pipeline) -> list[Example]:
    """Exported examples; or, if those differ in size, windows of the demo's one recording."""
    made = run_plan(pipeline.scenario.plan("export", pipeline.taught, 0, EXAMPLES_A_TYPE))
    [(commonest, count)] = Counter(example.layout for example in made).most_common(1)
    if count >= EXAMPLES_A_TYPE:
        return [example for example in made if example.layout == commonest][:MOST_EXAMPLES]
    shown = run_plan(pipeline.scenario.plan("demo", pipeline.taught, 0))
    labels = {signal.name for signal in pipeline.taught}
    signals = [example for example in shown if example.targets["label"] in labels]
    return signals[:: len(signals) // MOST_EXAMPLES + 1]


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    """All that it holds, at any depth."""
    if isinstance(value, np.ndarray):
        yield value
    elif attrs.has(type(value)):
        yield from arrays_in(attrs.astuple(value, recurse=False))
    elif isinstance(value, dict):
        yield from arrays_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from arrays_in(item)
