"""The stages that training and recognition share, so that both see an example the same way."""

import math
from collections.abc import Callable, Sequence

from jamscope.config.pipeline import Pipeline
from jamscope.data.batch import Batch
from jamscope.errors import Unfit
from jamscope.learning.activations import Activations
from jamscope.model.verdict import Verdict
from jamscope.protocols import Array, Backend, Inspector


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
    return parts[0] if len(parts) == 1 else batch.backend.xp.concat(parts, axis=1)


def activations_of(network: Callable[[Array], Activations], features: Array, backend: Backend) -> Activations:
    """As many examples at a time as suit the backend."""
    step = 1 << max((backend.block // math.prod(features.shape[1:])).bit_length() - 1, 0)
    return Activations.join([network(features[at : at + step]) for at in range(0, len(features), step)])
