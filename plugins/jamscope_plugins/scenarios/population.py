"""Drawing emitter types."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, Modulation, Range, SignalType, Unfit, setting
from jamscope_plugins.generators.draws import happens, log_uniform, named_rng
from jamscope_plugins.generators.steady import Fixed, Stable
from jamscope_plugins.scenarios.emitter import Emitter, Modulated
from jamscope_plugins.scenarios.label_table import LabelTable
from jamscope_plugins.scenarios.widening import further, widened

AOA_DEG = (0, 360)
AMP_DB = (-80, -20)  # a free choice, on which no label depends
DESIGN_SEEDS = 1 << 62  # so many that no two emitters share one


class Pair(NamedTuple):
    """The two modulations of an emitter."""

    rf: Modulation
    pri: Modulation


@attrs.frozen(kw_only=True)
class Population:
    """The ranges of emitter types.

    A swing is the largest departure from the centre, as a share of it. `duty` is the width over the
    PRI. The share `exceptions` of the types have another label than the table gives them.
    With `as_received`, every type has the wide ranges of widening.py.
    """

    rf_mhz: Range = setting((2000.0, 12000.0), at_least=10)
    rf_swing: Range = setting((0.005, 0.03), at_least=0, at_most=0.5)
    pri_us: Range = setting((20.0, 2000.0), at_least=1)
    pri_swing: Range = setting((0.05, 0.3), at_least=0, at_most=0.5)
    duty: Range = setting((0.001, 0.1), above=0, below=1)
    exceptions: float = setting(0.05, at_least=0, at_most=1)
    as_received: bool = False

    def emitters(
        self,
        group: str,
        count: int,
        pairs: Sequence[Pair],
        table: LabelTable,
        seed: int,
        varied_share: float = 0.0,
    ) -> Iterator[Emitter]:
        """Types named `group`0001 and so on. A pair that the table lacks gets no label.

        The `varied_share` of them have the wide ranges, and some go further.
        """
        rng = named_rng(seed, group)
        labels = table.labels
        for number in range(1, count + 1):
            pair = pairs[int(rng.integers(len(pairs)))]
            rf_mhz = rng.uniform(*self.rf_mhz)
            rf = _draw_modulated(pair.rf, rf_mhz, self.rf_swing, rng)
            pri = _draw_modulated(pair.pri, log_uniform(rng, self.pri_us), self.pri_swing, rng)
            if happens(rng, varied_share):
                rf, pri = further(*widened(rf, pri, rng), rng)
            elif self.as_received:
                rf, pri = widened(rf, pri, rng)

            pri_us = pri.centre
            usual_label = table.label(pair.rf.name, pair.pri.name, pri_us)
            label = self._draw_label(usual_label, labels, rng)
            pw_us = pri_us * log_uniform(rng, self.duty)
            aoa_deg = rng.uniform(*AOA_DEG)
            amp_db = rng.uniform(*AMP_DB)
            tags = {"type": f"{group}{number:04}", "usual_label": usual_label or ""}
            yield Emitter(rf, pri, pw_us, aoa_deg, amp_db, label, tags)

    def _draw_label(
        self, usual_label: str | None, labels: list[str], rng: np.random.Generator
    ) -> str | None:
        """The usual label, or for an exception any other of `labels`."""
        is_exception = rng.random() < self.exceptions
        if is_exception and usual_label and len(labels) > 1:
            others = [label for label in labels if label != usual_label]
            return str(rng.choice(others))
        return usual_label


def _draw_modulated(
    modulation: Modulation, centre: float, swings: Range, rng: np.random.Generator
) -> Modulated:
    swing = rng.uniform(*swings)
    design_seed = int(rng.integers(DESIGN_SEEDS))
    return Modulated(modulation, centre, swing, design_seed)


def pairs_of(signal: SignalType, table: LabelTable) -> list[Pair]:
    """The pairs of modulations that emitters of this signal type may have.

    A label has all the table's pairs. `a+b` is RF `a` with PRI `b`, and `a` alone leaves the other
    steady. Call it once for all the emitters, because `isinstance` is slow on a protocol.
    """
    modulations = {part.name: part for part in signal.parts if isinstance(part, Modulation)}
    names = [part.name for part in signal.parts]
    if not modulations or set(modulations) != set(names):
        raise Unfit(
            f"{signal.name} is not made of RF and PRI modulations, so it gives no pulse list"
        )
    if signal.name in table.labels:
        return _table_pairs(modulations, table)
    if len(names) > 2:
        raise JamscopeError(
            f"{signal.name} has too many parts: an emitter has one modulation of RF and one of PRI"
        )
    if len(names) == 2:
        rf_name, pri_name = names
        return [Pair(modulations[rf_name], modulations[pri_name])]
    (name,) = names
    return _pairs_with_steady(modulations[name], table)


def _table_pairs(modulations: dict[str, Modulation], table: LabelTable) -> list[Pair]:
    needed = {name for pair in table.pairs for name in pair}
    absent = sorted(needed - set(modulations))
    if absent:
        raise JamscopeError(
            f"the label table has {', '.join(absent)}: add that to the pipeline's known"
        )
    return [Pair(modulations[rf], modulations[pri]) for rf, pri in table.pairs]


def _pairs_with_steady(modulation: Modulation, table: LabelTable) -> list[Pair]:
    """It modulates whichever of RF and PRI the table uses it for, or else either."""
    on_rf = Pair(modulation, Stable())
    on_pri = Pair(Fixed(), modulation)
    used_for_rf = any(rf == modulation.name for rf, _ in table.pairs)
    used_for_pri = any(pri == modulation.name for _, pri in table.pairs)
    if used_for_rf == used_for_pri:
        return [on_rf, on_pri]
    return [on_rf] if used_for_rf else [on_pri]
