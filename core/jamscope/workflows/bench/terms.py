"""The terms of a bench, which are the same in every run and for every row."""

from collections.abc import Sequence

import attrs

from jamscope.config.config import Config
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.labelled import LabelledSpan
from jamscope.model.model import Model
from jamscope.workflows.bench.journal import Journal, key_of, pipeline_key
from jamscope.workflows.bench.runs import Run
from jamscope.workflows.provenance import checksum


@attrs.frozen(eq=False)
class Recipe:
    """A pipeline to train, with its key for the journal: a worker cannot read a plugin's file."""

    pipeline: Pipeline
    key: str

    @classmethod
    def of(cls, pipeline: Pipeline, config: Config) -> "Recipe":
        return cls(pipeline, pipeline_key(pipeline, config))


@attrs.frozen(eq=False, kw_only=True)
class Terms:
    """The examples are the user's `spans`, or else what the `recipe`'s scenario simulates.

    `labels` are those that may be trained on. Without a `model`, each run trains the recipe.
    """

    config: Config
    recipe: Recipe
    model: Model | None
    labels: Sequence[str]
    spans: list[LabelledSpan] | None
    data_key: str | None
    count: int
    training_count: int | None
    false_reject: float | None
    by: Sequence[str]
    journal: Journal

    def model_key(self, recipe: Recipe, run: Run) -> str:
        data = self.data_key and [self.data_key, self.labels]
        return key_of(recipe.key, attrs.astuple(run), data, self.training_count)

    def test_key(self, run: Run) -> str:
        """Of all that a row depends on, but for its own plugin or pipeline."""
        model = self.model and checksum(self.model)
        test = [self.count, self.false_reject, self.by]
        return key_of(self.model_key(self.recipe, run), model, test)
