"""The stages that training and recognition share, so that both see an example the same way."""

from collections.abc import Sequence

from jamscope.config.pipeline import Pipeline
from jamscope.data.batch import Batch
from jamscope.errors import Unfit
from jamscope.model.verdict import Verdict
from jamscope.protocols import Array, Inspector


def inspect(inspectors: Sequence[Inspector], batch: Batch, verdicts: list[Verdict] | None = None) -> list[Verdict]:
    verdicts = verdicts or [Verdict(**example.locate()) for example in batch.examples]
    for inspector in inspectors:
        verdicts = [
            verdict.adding({**fields, "source": inspector.name} if "label" in fields else fields)
            for verdict, fields in zip(verdicts, inspector.inspect(batch, verdicts), strict=True)
        ]
    return verdicts


def transform(pipeline: Pipeline, batch: Batch) -> Array:
    parts = [each.apply(batch) for each in pipeline.transforms]
    if len(shapes := {tuple(part.shape[2:]) for part in parts}) > 1:
        raise Unfit(f"the transforms cannot be joined: their channels have the shapes {sorted(shapes)}")
    return batch.backend.xp.concat(parts, axis=1)
