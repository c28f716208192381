"""How each kind of component is run for the checks."""

from collections.abc import Callable
from typing import Any

from jamscope.testing.materials import Materials
from jamscope.testing.subjects import backends, learners, sources, stages
from jamscope.testing.subjects.subject import Subject

SUBJECTS: dict[str, Callable[[Any, Materials], Subject]] = {
    "generator": sources.generator,
    "scenario": sources.scenario,
    "reader": sources.reader,
    "detector": stages.detector,
    "transform": stages.transform,
    "backbone": learners.backbone,
    "decider": learners.decider,
    "inspector": learners.inspector,
    "tracker": stages.tracker,
    "backend": backends.backend,
}
