"""The paper's emitter types, with fewer lists of each."""

from typing import Any

import attrs

from benchmarks.shared import CONFIG
from jamscope.plugin import Pipeline

# The paper's emitter types: in all, unseen in training, and in the search of its section 4.1.
PAPER_TYPES = 2258
PAPER_UNSEEN_TYPES = 223
PAPER_SEARCH_TYPES = 640
# Of each type. A type's lists are much alike, so more would add time and hardly any precision.
VALIDATION_LISTS = 1
TEST_LISTS = 2


@attrs.frozen
class Size:
    """So many `seen_types`, with so many `lists` of each to train on, and `unseen_types`."""

    seen_types: int
    unseen_types: int
    lists: int

    @classmethod
    def of(cls, types: int, lists: int) -> "Size":
        """With the paper's share of unseen types."""
        unseen_types = round(types * PAPER_UNSEEN_TYPES / PAPER_TYPES)
        return cls(types - unseen_types, unseen_types, lists)

    @property
    def types(self) -> int:
        return self.seen_types + self.unseen_types

    @property
    def training_lists(self) -> int:
        return self.seen_types * self.lists

    def at_most(self, lists: int) -> "Size":
        return attrs.evolve(self, lists=min(self.lists, lists))

    def pipeline(self, name: str, **scenario_settings: Any) -> Pipeline:
        """The shipped pipeline at this size. It gets no extra epochs for a small data set."""
        shipped = CONFIG.pipeline(name)
        scenario = attrs.evolve(
            shipped.scenario,
            types=self.types,
            unseen=self.unseen_types,
            train=self.lists,
            fit=VALIDATION_LISTS,
            test=TEST_LISTS,
            train_pulses=None,
            **scenario_settings,
        )
        backbone = attrs.evolve(shipped.backbone, min_steps=0)
        return attrs.evolve(shipped, scenario=scenario, backbone=backbone)
