"""Testing a model on fresh simulation, or on the user's recordings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from jamscope.data.files import ReadOptions
from jamscope.data.labelled import find_labelled, read_all
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError
from jamscope.evaluation.metrics import Evaluation
from jamscope.model.model import Model
from jamscope.protocols import Example


def evaluate(
    model: Model,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    count: int | None = None,
    seed: int | None = None,
) -> Evaluation:
    """On the recordings at `data`, or on `count` examples of each of the pipeline's known and unknown types."""
    return evaluate_on(model, examples_for(model, data, options, count, seed))


def examples_for(
    model: Model, data: str | Path | None, options: ReadOptions, count: int | None, seed: int | None
) -> Iterator[Example]:
    pipeline = model.pipeline
    if data is not None:
        return read_all(find_labelled(data, pipeline.scenario, options, model.config.registry), pipeline.scenario)
    if not {each.name for each in pipeline.known}.intersection(model.labels):
        raise JamscopeError(f"{model.name} knows none of the types that its pipeline simulates: pass --data")
    seed = model.config.engine.seed if seed is None else seed
    return draw(pipeline.scenario.plan("test", [*pipeline.known, *pipeline.unknown], seed, count), "evaluating")


def evaluate_on(model: Model, examples: Iterable[Example]) -> Evaluation:
    truth = []

    def noted() -> Iterator[Example]:
        for example in examples:
            truth.append(example.targets["label"])
            yield example

    results = [(verdict.label, verdict.score) for verdict in model.judge(noted())]
    if not results:
        raise JamscopeError("there is nothing to evaluate: every labelled span is shorter than one example")
    given, scores = zip(*results, strict=True)
    decider = model.pipeline.decider.name
    return Evaluation(model.name, decider, model.labels, np.array(truth), np.array(given), np.array(scores, float))
