"""The stages that training and recognition share, so that both see an example the same way."""

from collections.abc import Sequence

from jamscope.config.pipeline import Pipeline
from jamscope.data.batch import Batch
from jamscope.model.verdict import Verdict
from jamscope.protocols import Array, Inspector


def inspect(inspectors: Sequence[Inspector], batch: Batch, verdicts: list[Verdict]) -> list[Verdict]:
    for inspector in inspectors:
        verdicts = [
            verdict.adding({**fields, "source": inspector.name} if "label" in fields else fields)
            for verdict, fields in zip(verdicts, inspector.inspect(batch, verdicts), strict=True)
        ]
    return verdicts


def prepare(pipeline: Pipeline, batch: Batch) -> tuple[list[Verdict], list[int], Array | None]:
    """The verdicts so far, the numbers of the examples that have no label yet, and those examples' features."""
    verdicts = inspect(pipeline.before, batch, [Verdict().adding(example.locate()) for example in batch.examples])
    unsettled = [index for index, verdict in enumerate(verdicts) if verdict.label is None]
    if not unsettled:
        return verdicts, unsettled, None
    rest = batch.take(unsettled)
    return verdicts, unsettled, batch.backend.xp.concat([each.apply(rest) for each in pipeline.transforms], axis=1)
