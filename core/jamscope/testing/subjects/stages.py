"""The stages that learn nothing: detectors, transforms and trackers."""

import copy
from functools import partial
from typing import Any

import attrs
import cloudpickle

from jamscope.contracts.batch import Batch
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.stages import Detector, Tracker, Transform
from jamscope.engine.tracking import Tracking
from jamscope.model.stages import check_detections
from jamscope.testing.made_up import TIMELINE, made_up_verdicts
from jamscope.testing.materials import Materials
from jamscope.testing.subjects.subject import (
    ANY,
    Outputs,
    Subject,
    Variant,
    array_fault,
    comparable,
    first_fault,
)
from jamscope.types.signal import Detection
from jamscope.types.verdict import Verdict

# A tracker's state is measured after so many rounds of the made-up recording. Ten times the rounds
# may give it twice the size, which leaves room for counters, and for a history that fills.
FEW_ROUNDS, MANY_ROUNDS, MOST_GROWTH = 10, 100, 2


def detector(instance: Detector, materials: Materials) -> Subject:
    def run(examples: list[Any], variant: Variant) -> Outputs:
        batch = Batch(examples[variant.rows], variant.backend or materials.backend)
        detections = instance.detect(batch)
        check_detections(instance.name, detections, batch.size)
        return comparable(map(_flattened, detections))

    def in_pipeline(pipeline: Pipeline) -> Subject:
        return Subject(
            inputs=partial(materials.examples, pipeline),
            run=run,
            fault=lambda _: None,  # each run checks the form
            batched=True,
            backends=instance.backends,
        ).tried()

    return materials.first_that_fits("detector", instance.name, in_pipeline)


def transform(instance: Transform, materials: Materials) -> Subject:
    def in_pipeline(pipeline: Pipeline) -> Subject:
        def run(examples: list[Any], variant: Variant) -> Outputs:
            backend = variant.backend or materials.backend
            signals = materials.signals(pipeline)[variant.rows]
            return [backend.numpy(instance.apply(Batch(examples[variant.rows], backend, signals)))]

        def fault(outputs: Outputs) -> str | None:
            [features] = outputs
            shape = (len(materials.signals(pipeline)), ANY, *features.shape[2:])
            return array_fault(features, shape, "floats")

        inputs = partial(materials.examples, pipeline)
        return Subject(
            inputs=inputs, run=run, fault=fault, batched=True, backends=instance.backends
        ).tried()

    return materials.first_that_fits("transform", instance.name, in_pipeline)


def tracker(instance: Tracker, materials: Materials) -> Subject:
    recording = made_up_verdicts(rounds=2)

    def run(verdicts: list[Verdict], _: Variant) -> Outputs:
        tracking = Tracking([instance], TIMELINE)
        events = []
        for verdict in verdicts:
            events += tracking.update(verdict)
            tracking.begun()
        events += tracking.finish()
        records = [attrs.asdict(event) for event in events]
        return [event.end for event in events], *comparable(records)

    def fault(outputs: Outputs) -> str | None:
        ends = outputs[0]
        last = recording[-1].span.stop
        problem = "an event ends after the last window: start and end count samples"
        return first_fault(problem for end in ends if end > last)

    def state_bytes(rounds: int) -> int:
        tracks = instance.start(TIMELINE)
        for verdict in made_up_verdicts(rounds):
            list(tracks.update(verdict))
        return len(cloudpickle.dumps(tracks))

    def memory() -> str | None:
        few, many = state_bytes(FEW_ROUNDS), state_bytes(MANY_ROUNDS)
        if many > MOST_GROWTH * few:
            return f"its state grows from {few:,} to {many:,} bytes on ten times the input"
        return None

    inputs = partial(copy.deepcopy, recording)
    return Subject(inputs=inputs, run=run, fault=fault, own_checks={"memory": memory})


def _flattened(detection: Detection) -> dict[str, Any]:
    record: dict[str, Any] = {"floor_db": detection.floor_db}
    for number, signal in enumerate(detection.signals):
        fields = attrs.asdict(signal, recurse=False)
        record |= {f"{number}.{key}": value for key, value in fields.items()}
    return record
