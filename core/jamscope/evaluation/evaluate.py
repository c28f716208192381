"""Testing a model on fresh simulation, or on the user's recordings."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from jamscope.config.parser import Parser
from jamscope.config.pipeline import SignalType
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
    scenario = model.pipeline.scenario
    if data is not None:
        return evaluate_on(model, read_all(find_labelled(data, scenario, options, model.config.registry), scenario))
    seed = model.config.engine.seed if seed is None else seed
    return evaluate_on(model, draw(scenario.plan("test", simulated_types(model), seed, count), "evaluating"))


def simulated_types(model: Model) -> list[SignalType]:
    types = [*model.pipeline.known, *model.pipeline.unknown]
    if not {each.name for each in types}.intersection(model.labels):
        raise JamscopeError(f"{model.name} knows none of the types that its pipeline simulates: pass --data")
    parser = Parser(model.config.registry)
    parser.require(types)
    parser.problems.report()
    return types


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
