"""Testing a model on fresh simulation, or on the user's recordings."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from jamscope.config.parser import Parser
from jamscope.config.pipeline import CLEAR, UNKNOWN, SignalType
from jamscope.data.files import ReadOptions
from jamscope.data.labelled import find_labelled, read_all
from jamscope.data.simulation import draw
from jamscope.errors import JamscopeError
from jamscope.evaluation.metrics import Evaluation, Proportion
from jamscope.learning.activations import Activations
from jamscope.model.model import Model
from jamscope.protocols import Example

log = logging.getLogger(__name__)


def evaluate(
    model: Model,
    *,
    data: str | Path | None = None,
    options: ReadOptions = ReadOptions(),
    count: int | None = None,
    seed: int | None = None,
) -> Evaluation:
    """On the recordings at `data`, or on `count` examples of each of the pipeline's known and unknown types."""
    scenario = model.pipeline.scenario
    if data is not None:
        spans = find_labelled(data, scenario, options, model.config.registry)
        if new := sorted({each.label for each in spans} - {*model.labels, CLEAR, UNKNOWN}):
            log.info("the model has no label %s, so there the right answer is unknown", ", ".join(new[:20]))
        return evaluate_on(model, read_all(spans, scenario))
    seed = model.config.engine.seed if seed is None else seed
    return evaluate_on(model, draw(scenario.plan("test", simulated_types(model), seed, count), "evaluating"))


def simulated_types(model: Model) -> list[SignalType]:
    types = [*model.pipeline.taught, *model.pipeline.unknown]
    if not {each.name for each in types}.intersection(model.labels):
        raise JamscopeError(f"{model.name} knows none of the types that its pipeline simulates: pass --data")
    if untested := [label for label in model.labels if label not in {each.name for each in types}]:
        log.warning(
            "no generator makes %s, so only --data can test it; here it always counts as an error",
            ", ".join(untested),
        )
    parser = Parser(model.config.registry)
    parser.require(types)
    parser.problems.report()
    return types


def evaluate_on(model: Model, examples: Iterable[Example], heard: list[Activations] | None = None) -> Evaluation:
    """`heard` gathers the activations of those that reach the network."""
    shown, judged = itertools.tee(examples)
    results, marks = [], Counter[tuple[str, bool]]()
    for example, verdict in zip(shown, model.judge(judged), strict=True):
        results.append((example.targets["label"], verdict.label, verdict.score))
        if heard is not None and verdict.activations:
            heard.append(verdict.activations)
        marks.update(model.pipeline.scenario.marks(example, verdict).items())
    if not results:
        raise JamscopeError("there is nothing to evaluate: every labelled span is a gap, or shorter than one example")
    truth, given, scores = zip(*results, strict=True)
    further = {name: Proportion(marks[name, True], marks[name, True] + marks[name, False]) for name, _ in sorted(marks)}
    columns = np.array(truth), np.array(given), np.array(scores, float)
    return Evaluation(model.name, model.pipeline.decider.name, model.labels, *columns, further, model.caveat)
