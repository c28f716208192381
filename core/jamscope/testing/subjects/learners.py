"""The kinds that learn: backbones, deciders and inspectors."""

import copy
from functools import partial
from typing import Any

import attrs
import numpy as np

from jamscope.contracts.batch import Batch
from jamscope.contracts.pipeline import Inspector, Pipeline
from jamscope.contracts.settings import settings_of, with_settings
from jamscope.contracts.stages import Backbone, Decider
from jamscope.model.stages import features_of, run_detector
from jamscope.model.store import load, shipped_models
from jamscope.testing.made_up import LABEL_COUNT, made_up_activations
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
from jamscope.types.activations import Activations
from jamscope.types.dataset import Dataset, vocabulary_of
from jamscope.types.labels import UNKNOWN

TESTED = 100  # known examples that a decider is tried on, and as many unknown ones
STUDIED = 2  # examples of each type that an inspector may simulate


def backbone(instance: Backbone, materials: Materials) -> Subject:
    lengths = [key for key in settings_of(instance) if key.endswith(("epochs", "steps"))]
    brief = with_settings(instance, **dict.fromkeys(lengths, 1))
    home = next(own for own in materials.backends_for(instance.backends) if own.trains)

    def run(data: Dataset, variant: Variant) -> Outputs:
        weights = brief.fit(data, None, home, np.random.default_rng(0))
        reopened, weights = variant.reopened(brief, weights)
        backend = variant.backend or home
        network = reopened.bind(weights, backend)
        activations = network(backend.asarray(data.features[variant.rows]))
        return [activations.embedding, *(activations.heads[name] for name in data.targets)]

    def in_pipeline(pipeline: Pipeline) -> Subject:
        examples = materials.examples(pipeline)
        targets = [example.targets for example in examples]
        labels = [signal.name for signal in pipeline.taught]
        batch = Batch(examples, home, materials.signals(pipeline))
        features = features_of(pipeline.transforms, batch)
        data = Dataset.encode(features, targets, {"label": labels} | vocabulary_of(targets))

        def fault(outputs: Outputs) -> str | None:
            embedding, *heads = outputs
            faults = [array_fault(embedding, (len(data), ANY), "floats", "the embedding")]
            for logits, (name, wanted) in zip(heads, data.targets.items(), strict=True):
                faults.append(array_fault(logits, wanted.shape, "floats", f"the head {name}"))
            return first_fault(faults)

        return Subject(
            inputs=partial(copy.deepcopy, data),
            run=run,
            fault=fault,
            batched=True,
            learns=True,
            backends=instance.backends,
        ).tried()

    return materials.first_that_fits("backbone", instance.name, in_pipeline)


def decider(instance: Decider, materials: Materials) -> Subject:
    def inputs() -> list[Activations]:
        known = made_up_activations(seed=2)[:TESTED]
        unknown = made_up_activations(seed=3, unknown=True)[:TESTED]
        tested = attrs.evolve(Activations.join([known, unknown]), labels=np.full(2 * TESTED, -1))
        return [made_up_activations(seed=0), made_up_activations(seed=1), tested]

    def run(given: list[Activations], variant: Variant) -> Outputs:
        fitting, calibration, tested = given
        state = instance.fit(fitting, calibration)
        reopened, _ = variant.reopened(instance, {})  # a model stores no decider's state
        if variant.stored:  # another fit overwrites whatever it keeps outside its state
            instance.fit(made_up_activations(4, unknown=True), made_up_activations(5, unknown=True))
        decision = reopened.apply(state, tested[variant.rows])
        return decision.score, decision.unknown, decision.nearest

    def fault(outputs: Outputs) -> str | None:
        score, unknown, nearest = outputs
        shape = (2 * TESTED,)
        faults = [
            array_fault(score, shape, "floats", "score"),
            array_fault(unknown, shape, "booleans", "unknown"),
            array_fault(nearest, shape, "integers", "nearest"),
        ]
        if not np.isin(nearest, range(LABEL_COUNT)).all():
            faults.append("nearest is no label's number")
        return first_fault(faults)

    def direction() -> str | None:
        scores, flags, _ = run(inputs(), Variant())
        known_scores, unknown_scores = np.split(scores, 2)
        known_flags, unknown_flags = np.split(flags, 2)
        if np.mean(unknown_scores[:, None] > known_scores) <= 0.5:
            return "plainly unknown examples score no higher than known ones"
        if known_flags.any() and known_flags.sum() >= unknown_flags.sum():
            return "it flags known examples as often as unknown ones"
        return None

    checks = {"direction": direction}
    return Subject(
        inputs=inputs, run=run, fault=fault, batched=True, learns=True, own_checks=checks
    )


def inspector(instance: Inspector, materials: Materials) -> Subject:
    def in_pipeline(pipeline: Pipeline) -> Subject:
        """Where the pipeline has a shipped model, it sees that model's verdicts, all unknown."""
        batch = Batch(materials.examples(pipeline), materials.backend)
        verdicts = run_detector(None, batch)
        state = instance.fit([batch])
        if pipeline.name in shipped_models():
            model = load(pipeline.name, materials.config)
            judged = model.judge(materials.examples(pipeline))
            verdicts = [attrs.evolve(verdict, label=UNKNOWN) for verdict in judged]
            state |= instance.study(model, STUDIED)

        def run(examples: list[Any], variant: Variant) -> Outputs:
            reopened, arrays = variant.reopened(instance, state)
            part = Batch(examples[variant.rows], variant.backend or materials.backend)
            return comparable(reopened.bind(arrays).inspect(part, verdicts[variant.rows]))

        def fault(outputs: Outputs) -> str | None:
            if len(outputs[0]) != batch.size:
                return f"it gave no dictionary for some of {batch.size} examples"
            return None

        return Subject(
            inputs=partial(materials.examples, pipeline),
            run=run,
            fault=fault,
            batched=True,
            learns=bool(state),
            backends=instance.backends,
        ).tried()

    return materials.first_that_fits("inspector", instance.name, in_pipeline)
