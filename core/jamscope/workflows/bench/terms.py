"""The terms of a bench, which are the same in every run and for every row."""

import json
from collections.abc import Sequence

import attrs

from jamscope.config.config import Config
from jamscope.contracts.pipeline import Pipeline
from jamscope.io.labelled import LabelledSpan
from jamscope.model import store
from jamscope.model.model import Model
from jamscope.workflows.bench.journal import Journal, key_of, pipeline_key
from jamscope.workflows.bench.runs import Run
from jamscope.workflows.provenance import checksum

# A quick trial keeps to seconds. It trains on so many examples of each type in each of the three
# sets, and a backbone gets this budget if it has these settings.
QUICK_KINDS = ("backbone", "transform")
QUICK_EXAMPLES = 40
MOST_QUICK_ORIGINS = 3 * QUICK_EXAMPLES
QUICK_BUDGET = {"epochs": 1, "min_steps": 150}


@attrs.frozen(eq=False)
class Recipe:
    """A pipeline to train, with its key for the journal: a worker cannot read a plugin's file."""

    pipeline: Pipeline
    key: str

    @classmethod
    def of(cls, pipeline: Pipeline, config: Config) -> "Recipe":
        return cls(pipeline, pipeline_key(pipeline, config))


def shipped_model(pipeline: Pipeline, config: Config, seed: int) -> Model | None:
    """The one that training this pipeline on its simulation would give, if that is shipped."""
    folder = store.shipped_models().get(pipeline.name)
    if folder is None or json.loads((folder / store.CARD).read_bytes())["seed"] != seed:
        return None
    model = store.shipped_model(pipeline.name, config)
    return model if model and model.pipeline == pipeline else None


@attrs.frozen(eq=False, kw_only=True)
class Terms:
    """The examples are the user's `spans`, or else what the `recipe`'s scenario simulates.

    `labels` are those that may be trained on. Without a `model`, each run trains the recipe.
    """

    kind: str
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

    @property
    def is_quick(self) -> bool:
        """Whether each row trains for itself, on a small budget."""
        return self.kind in QUICK_KINDS and self.training_count is None

    @property
    def trains(self) -> bool:
        return self.model is None or self.kind in QUICK_KINDS

    def model_key(self, recipe: Recipe, run: Run) -> str:
        data = self.data_key and [self.data_key, self.labels]
        return key_of(recipe.key, attrs.astuple(run), data, self.training_count)

    def test_key(self, run: Run) -> str:
        """Of all that a row depends on, but for its own plugin or pipeline."""
        model = self.model and checksum(self.model)
        test = [self.count, self.false_reject, self.by]
        return key_of(self.model_key(self.recipe, run), model, test)
