"""What components are tried on: a few examples from each pipeline, and made-up activations."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

import attrs
import numpy as np

from jamscope.config.config import Config
from jamscope.config.pipeline import Pipeline
from jamscope.errors import JamscopeError, Unfit
from jamscope.learning.activations import Activations
from jamscope.protocols import Backend, Example

T = TypeVar("T")
LABELS = 4


@attrs.define(slots=False)
class Materials:
    config: Config
    _examples: dict[str, list[Example]] = attrs.field(factory=dict)

    @cached_property
    def backends(self) -> list[Backend]:
        """Those that are installed."""
        found = []
        for each in self.config.registry.all("backend"):
            with contextlib.suppress(JamscopeError):
                found.append(each.cls().on(self.config.engine.device))
        return sorted(found, key=lambda each: each.name != self.config.engine.backend)

    def in_a_pipeline(self, component: str, trial: Callable[[Pipeline], T]) -> T:
        """In the first that it is not unfit for. Those that use it come first."""
        pipelines, refusal = list[Pipeline](), Unfit("there is no pipeline")
        for name in self.config.pipelines:
            with contextlib.suppress(JamscopeError):  # its generators are not loaded
                pipelines.append(self.config.pipeline(name))
        for pipeline in sorted(pipelines, key=lambda each: f"'use': '{component}'" not in str(each.table())):
            try:
                return trial(pipeline)
            except Unfit as error:
                refusal = error
        raise refusal

    def examples(self, pipeline: Pipeline) -> list[Example]:
        """Of one layout, so that they can share a batch."""
        if pipeline.name not in self._examples:
            made = [each for make in pipeline.scenario.plan("export", pipeline.taught, 0, 4) for each in make()]
            layouts = [each.layout for each in made]
            self._examples[pipeline.name] = [each for each in made if each.layout == max(layouts, key=layouts.count)][
                :16
            ]
        return self._examples[pipeline.name]


def activations(seed: int, *, strange: bool = False) -> Activations:
    """A cloud for each label, with sure logits; or else far from them all, with weak and even logits."""
    rng, labels = np.random.default_rng(seed), np.arange(400) % LABELS
    embedding = 6 * np.eye(16)[labels + 8 * strange] + rng.standard_normal((400, 16)) * (1 + strange) + 3
    logits = 8 * np.eye(LABELS)[labels] * (not strange) + rng.standard_normal((400, LABELS)) / (1 + strange)
    return Activations(embedding.astype("f"), {"label": logits.astype("f")}, labels)


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif attrs.has(type(value)):
        yield from arrays_in(attrs.astuple(value, recurse=False))
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(each)
