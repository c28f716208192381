"""The deciders to compare, and the trained networks that the sections of the page share."""

from collections.abc import Sequence
from functools import cached_property, partial

import attrs
import numpy as np

from benchmarks.markdown import percent
from benchmarks.open_set import networks
from benchmarks.open_set.networks import KNOWN, PAPER, Run
from benchmarks.shared import run_all
from jamscope import Workers
from jamscope.plugin import Decider
from jamscope_plugins.deciders import Confidence, Mahalanobis, OpenMax

OURS = Mahalanobis(false_reject=0.004, ridge=0.3, relative=0.7, names_by="distance")
OUR_TITLE = f"{OURS.name} (ours)"
CONFIDENCE = Confidence(search="genetic", most_rejected=1, divisions=1)
OPENMAX = PAPER.decider
DECIDERS = {"confidence": CONFIDENCE, "openmax": OPENMAX, OUR_TITLE: OURS}
AS_PRINTED = {'openmax, `revise = "all"`': OpenMax(revise="all")}
MOST_WITHHELD = 2  # known types, which with the three sums make the paper's five unknown types


@attrs.frozen
class Study:
    """Each network is trained when it is first needed.

    `table_2_regularisations` are those for which to train the slow network of the paper's Table 2.
    """

    seeds: Sequence[int]
    table_2_regularisations: Sequence[str]
    workers: Workers
    _transferred: dict[tuple[str, int, bool], list[Run]] = attrs.field(factory=dict)

    def transferred(
        self, regularisation: str = "l2", *, withheld: int = 0, jnr_sweep: bool = False
    ) -> list[Run]:
        """A run for each seed, trained without `withheld` of the known types."""
        key = (regularisation, withheld, jnr_sweep)
        if key not in self._transferred:
            train = partial(networks.transfer, regularisation=regularisation, jnr_sweep=jnr_sweep)
            tasks = [partial(train, seed, withheld_types(seed)[:withheld]) for seed in self.seeds]
            self._transferred[key] = run_all(self.workers, tasks)
        return self._transferred[key]

    @cached_property
    def from_scratch(self) -> dict[str, Run]:
        """The network of Table 2 for the first seed, by its regularisation."""
        names = self.table_2_regularisations
        tasks = [partial(networks.from_scratch, self.seeds[0], name) for name in names]
        return dict(zip(names, run_all(self.workers, tasks), strict=True))


def withheld_types(seed: int) -> list[str]:
    """The known types that play unknown under this seed."""
    return np.random.default_rng(seed).permutation(KNOWN)[:MOST_WITHHELD].tolist()


def metric_cells(runs: Sequence[Run], decider: Decider, metrics: Sequence[str]) -> list[str]:
    """Each metric in percent, over the runs. They are named as in `evaluate --json`."""
    results = [run.evaluate(decider).as_dict() for run in runs]
    return [percent([result[metric] for result in results]) for metric in metrics]
