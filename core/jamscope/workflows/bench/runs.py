"""The runs of a bench: one for each seed and fold."""

from collections.abc import Sequence
from typing import TypeVar

import attrs

from jamscope.contracts.pipeline import Pipeline
from jamscope.contracts.settings import settings_of, with_settings
from jamscope.types.errors import JamscopeError

T = TypeVar("T")
FEWEST_KNOWN = 2  # labels: a classifier needs a choice


@attrs.frozen
class Run:
    """`repeat` and `fold` count from 0. The labels `held_out` are not trained on in this run."""

    seed: int
    repeat: int = 0
    fold: int = 0
    held_out: tuple[str, ...] = ()

    def __str__(self) -> str:
        without = f", with {', '.join(self.held_out)} unknown" if self.held_out else ""
        return f"seed {self.seed}{without}"

    def adapt(self, pipeline: Pipeline) -> Pipeline:
        """With the types that are held out among its unknown ones, and its decider reseeded."""
        known = tuple(signal for signal in pipeline.known if signal.name not in self.held_out)
        moved = tuple(signal for signal in pipeline.known if signal.name in self.held_out)
        decider = self.reseed(pipeline.decider)
        return attrs.evolve(
            pipeline, known=known, unknown=pipeline.unknown + moved, decider=decider
        )

    def reseed(self, component: T) -> T:
        """Its own `seed`, if it has that setting, moves on by one with each repeat."""
        own = settings_of(component).get("seed")
        return with_settings(component, seed=own + self.repeat) if type(own) is int else component


def plan_runs(first_seed: int, seeds: int, folds: int, labels: Sequence[str]) -> list[Run]:
    """Each label is held out in one fold, and the folds are the same for every seed.

    Labels are dealt out in turn, so that relatives that are listed together go to different folds.
    """
    held_out = [tuple(labels[fold::folds]) for fold in range(folds)] if folds > 1 else [()]
    if folds > 1 and folds > len(labels):
        raise JamscopeError(f"--folds {folds} is more than the {len(labels)} known labels")
    if folds > 1 and len(labels) - len(held_out[0]) < FEWEST_KNOWN:
        raise JamscopeError(
            f"--folds {folds} leaves fewer than {FEWEST_KNOWN} of the {len(labels)} known labels "
            "to train on: use more folds, or more labels"
        )
    return [
        Run(first_seed + repeat, repeat, fold, names)
        for repeat in range(seeds)
        for fold, names in enumerate(held_out)
    ]
