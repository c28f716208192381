"""What a bench compares: plugins of one kind, or whole pipelines."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import attrs

from jamscope.config.config import Config
from jamscope.config.parser import as_entry, as_table
from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.registry import Component
from jamscope.types.errors import JamscopeError, suggest
from jamscope.workflows.bench.journal import key_of
from jamscope.workflows.bench.row import Measures
from jamscope.workflows.bench.setup import Setup
from jamscope.workflows.bench.terms import Recipe
from jamscope.workflows.bench.trials import TRIALS, try_pipeline
from jamscope.workflows.source_code import code_checksum

PIPELINE = "pipeline"
BENCHES = [f"{kind}s" for kind in (*TRIALS, PIPELINE)]


@attrs.frozen(eq=False)
class Candidate:
    """`key` changes with its code and its `settings`, which are as in engine.toml."""

    name: str
    source: str
    settings: dict[str, Any]
    key: str
    trial: Callable[[Setup], Measures]


def plugins(kind: str, names: Sequence[str], pipeline: Pipeline, config: Config) -> list[Candidate]:
    """Those of these names, or else all of the kind."""
    installed = {component.name: component for component in config.registry.all(kind)}
    for name in names:
        if name not in installed:
            raise JamscopeError(f"no {kind} is called {name}; {suggest(name, installed)}")
    return [_plugin(installed[name], pipeline) for name in dict.fromkeys(names or installed)]


def pipelines(chosen: Sequence[Pipeline], config: Config) -> list[Candidate]:
    recipes = [Recipe.of(pipeline, config) for pipeline in chosen]
    return [
        Candidate(
            name=recipe.pipeline.name,
            source=config.path.name,
            settings=as_table(recipe.pipeline),
            key=key_of(PIPELINE, recipe.pipeline.name, recipe.key),
            trial=partial(try_pipeline, recipe),
        )
        for recipe in recipes
    ]


def _plugin(component: Component, pipeline: Pipeline) -> Candidate:
    in_use = pipeline.find(component.kind, component.name)
    defaults = {"use": component.name, **component.describe()["settings"]}
    return Candidate(
        name=component.name,
        source=component.source,
        settings=as_entry(in_use[0]) if in_use else defaults,
        key=key_of(component.kind, component.name, code_checksum([component])),
        trial=partial(TRIALS[component.kind], component),
    )
