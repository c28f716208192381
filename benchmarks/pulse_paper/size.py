"""The paper's data set, scaled down in its own proportions."""

from typing import Any

import attrs

from benchmarks.shared import CONFIG
from jamscope.plugin import Pipeline

# The paper's emitter types: in all, unseen in training, and in the search of its section 4.1.
PAPER_TYPES = 2258
PAPER_UNSEEN_TYPES = 223
PAPER_SEARCH_TYPES = 640
# It divides each type's lists 7:1:2, for training, validation and testing.
VALIDATION_SHARE = 0.1
TEST_SHARE = 0.2


@attrs.frozen
class Size:
    """So many emitter `types`, with so many `lists` of each."""

    types: int
    lists: int

    @property
    def unseen_types(self) -> int:
        return round(self.types * PAPER_UNSEEN_TYPES / PAPER_TYPES)

    @property
    def seen_types(self) -> int:
        return self.types - self.unseen_types

    @property
    def validation_lists(self) -> int:
        return round(VALIDATION_SHARE * self.lists)

    @property
    def test_lists(self) -> int:
        return round(TEST_SHARE * self.lists)

    @property
    def training_lists(self) -> int:
        return self.lists - self.validation_lists - self.test_lists

    def for_search(self) -> "Size":
        return Size(round(self.types * PAPER_SEARCH_TYPES / PAPER_TYPES), self.lists)

    def pipeline(self, name: str, **scenario_settings: Any) -> Pipeline:
        """The shipped pipeline at this size. It gets no extra epochs for a small data set."""
        shipped = CONFIG.pipeline(name)
        scenario = attrs.evolve(
            shipped.scenario,
            types=self.types,
            unseen=self.unseen_types,
            train=self.training_lists,
            fit=self.validation_lists,
            test=self.test_lists,
            train_pulses=None,
            **scenario_settings,
        )
        backbone = attrs.evolve(shipped.backbone, min_steps=0)
        return attrs.evolve(shipped, scenario=scenario, backbone=backbone)
