"""Running one stage on one batch. Training and recognition share these, so both see the same.

A component is given the whole batch, padding included. Each function here drops the padding from
what the component returns.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from jamscope.contracts.backend import Backend
from jamscope.contracts.batch import Batch, batches, pad, power_of_two_below
from jamscope.contracts.data import Example
from jamscope.contracts.pipeline import Inspector
from jamscope.contracts.stages import Detector, Network, Transform
from jamscope.types.activations import Activations
from jamscope.types.arrays import Array
from jamscope.types.baseline import Baseline
from jamscope.types.errors import JamscopeError, Unfit
from jamscope.types.labels import CLEAR
from jamscope.types.signal import Detection, Signal, level_of
from jamscope.types.verdict import Verdict


def padded_batches(
    examples: Iterable[Example], backend: Backend, baseline: Baseline | None = None
) -> Iterator[Batch]:
    for batch in batches(examples, backend):
        yield attrs.evolve(batch, baseline=baseline).select(range(batch.size))


def run_detector(detector: Detector | None, batch: Batch, **origin: Any) -> list[Verdict]:
    """Each example's first verdict: `clear`, or its signals, still without a label."""
    examples = batch.examples[: batch.size]
    if detector is None:
        return [Verdict(**origin, **_place_fields(example)) for example in examples]
    detections = detector.detect(batch)
    check_detections(detector.name, detections, len(batch.examples))
    return [
        Verdict(**origin, **_place_fields(example), **_detection_fields(detection, detector.name))
        for example, detection in zip(examples, detections, strict=False)
    ]


def check_detections(detector: str, detections: Any, count: int) -> None:
    """A detector's mistake must not pass as a verdict."""
    is_valid = (
        isinstance(detections, Sequence)
        and len(detections) == count
        and all(map(_is_valid_detection, detections))
    )
    if not is_valid:
        raise JamscopeError(
            f"the detector {detector} must return a list with a Detection for each example, "
            "whose signals are Signals and whose numbers are finite"
        )


def run_inspectors(
    inspectors: Sequence[Inspector], batch: Batch, verdicts: list[Verdict]
) -> list[Verdict]:
    for inspector in inspectors:
        found = list(inspector.inspect(batch, pad(verdicts, len(batch.examples))))
        verdicts = [
            verdict.adding(_with_source(fields, inspector.name))
            for verdict, fields in zip(verdicts, found[: batch.size], strict=True)
        ]
    return verdicts


def run_transforms(transforms: Sequence[Transform], batch: Batch) -> Array:
    """The features, on the device and still padded, as `run_network` takes them."""
    parts = [transform.apply(batch) for transform in transforms]
    shapes = sorted({tuple(part.shape[2:]) for part in parts})
    if len(shapes) > 1:
        raise Unfit(f"the transforms cannot be joined: their channels have the shapes {shapes}")
    return parts[0] if len(parts) == 1 else batch.backend.xp.concat(parts, axis=1)


def features_of(transforms: Sequence[Transform], batch: Batch) -> np.ndarray:
    """The features in host memory."""
    return batch.backend.numpy(run_transforms(transforms, batch))[: batch.size]


def run_network(network: Network, features: Array, batch: Batch) -> Activations:
    parts = [network(block) for block in in_blocks(features, batch.backend)]
    return Activations.join(parts)[: batch.size]


def in_blocks(features: Array, backend: Backend) -> list[Array]:
    """As many examples at a time as suit the backend."""
    step = power_of_two_below(backend.block // math.prod(features.shape[1:]))
    return [features[start : start + step] for start in range(0, len(features), step)]


def signal_fields(signals: Sequence[Signal]) -> dict[str, Any]:
    """A verdict's fields for these signals, of which the first is the strongest."""
    strongest = signals[0] if signals else Signal()
    return {
        "low_hz": strongest.low_hz,
        "high_hz": strongest.high_hz,
        "level_db": strongest.level_db,
        "found": tuple(signals),
    }


def _place_fields(example: Example) -> dict[str, Any]:
    span, list_id, row = example.place
    if span is None:
        return {"list": list_id}
    return {"list": list_id, "example": row, "start": span.start, "count": len(span)}


def _detection_fields(detection: Detection, detector: str) -> dict[str, Any]:
    noise = {"floor_db": detection.floor_db, "background": detection.background}
    if not detection.signals:
        return {**noise, "label": CLEAR, "source": detector}
    signals = sorted(detection.signals, key=level_of, reverse=True)
    return noise | signal_fields([attrs.evolve(signal, label=None) for signal in signals])


def _is_valid_detection(detection: Any) -> bool:
    if not (isinstance(detection, Detection) and isinstance(detection.signals, Sequence)):
        return False
    numbers = [detection.floor_db]
    for signal in detection.signals:
        if not isinstance(signal, Signal):
            return False
        numbers += [signal.low_hz, signal.high_hz, signal.level_db]
    return all(number is None or math.isfinite(number) for number in numbers)


def _with_source(fields: Mapping[str, Any], inspector: str) -> Mapping[str, Any]:
    return {**fields, "source": inspector} if "label" in fields else fields
