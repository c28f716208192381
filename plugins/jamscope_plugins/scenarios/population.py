"""Drawing emitter types."""

import zlib
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from jamscope.plugin import JamscopeError, Modulation, Range, SignalType, Unfit, setting
from jamscope_plugins.generators.draws import log_uniform
from jamscope_plugins.generators.steady import Fixed, Stable
from jamscope_plugins.scenarios.emitter import Emitter, Swing
from jamscope_plugins.scenarios.label_table import LabelTable

Pair = tuple[Modulation, Modulation]  # for RF and for PRI


@attrs.frozen(kw_only=True)
class Population:
    """The ranges of emitter types. `duty` is the width over the PRI. The share `exceptions` defy the table."""

    rf_mhz: Range = setting((2000.0, 12000.0), at_least=10)
    rf_swing: Range = setting((0.005, 0.03), at_least=0, at_most=0.5)
    pri_us: Range = setting((20.0, 2000.0), at_least=1)
    pri_swing: Range = setting((0.05, 0.3), at_least=0, at_most=0.5)
    duty: Range = setting((0.001, 0.1), above=0, below=1)
    exceptions: float = setting(0.05, at_least=0, at_most=1)

    def emitters(
        self, group: str, count: int, pairs: Sequence[Pair], table: LabelTable, seed: int
    ) -> Iterator[Emitter]:
        """Types named `group`0001 and so on. A pair that the table lacks gets no label."""
        rng, labels = np.random.default_rng([seed, zlib.crc32(group.encode())]), table.labels
        for index in range(1, count + 1):
            rf_kind, pri_kind = pairs[int(rng.integers(len(pairs)))]
            rf = Swing(rf_kind, rng.uniform(*self.rf_mhz), rng.uniform(*self.rf_swing), int(rng.integers(1 << 62)))
            pri_us, pri_swing = log_uniform(rng, self.pri_us), rng.uniform(*self.pri_swing)
            pri = Swing(pri_kind, pri_us, pri_swing, int(rng.integers(1 << 62)))
            label = usual = table.label(rf_kind.name, pri_kind.name, pri_us)
            if rng.random() < self.exceptions and usual and len(labels) > 1:
                label = str(rng.choice([each for each in labels if each != usual]))
            steady = pri_us * log_uniform(rng, self.duty), rng.uniform(0, 360), rng.uniform(-80, -20)
            yield Emitter(rf, pri, *steady, label, {"type": f"{group}{index:04}", "usual_label": usual or ""})


def pairs_of(signal: SignalType, table: LabelTable) -> list[Pair]:
    """A label has all the table's pairs. `a+b` is RF `a` with PRI `b`, and `a` alone leaves the other steady."""
    parts = {part.name: part for part in signal.parts if hasattr(part, "pattern")}
    if not parts or len(parts) < len({part.name for part in signal.parts}):
        raise Unfit(f"{signal.name} is not made of RF and PRI modulations, so it gives no pulse list")
    modulations: dict[str, Modulation] = parts  # type: ignore[assignment]
    if signal.name in table.labels:
        if absent := sorted({name for pair in table.pairs for name in pair} - set(parts)):
            raise JamscopeError(f"the label table has {', '.join(absent)}: add that to the pipeline's known")
        return [(modulations[rf], modulations[pri]) for rf, pri in table.pairs]
    if len(signal.parts) > 2:
        raise JamscopeError(f"{signal.name} has too many parts: an emitter has one modulation of RF and one of PRI")
    first, last = (modulations[signal.parts[at].name] for at in (0, -1))
    if len(signal.parts) == 2:
        return [(first, last)]
    is_rf, is_pri = (first.name in names for names in zip(*table.pairs, strict=True))
    rf_only: Pair = (first, Stable())
    pri_only: Pair = (Fixed(), first)
    return [rf_only, pri_only] if is_rf == is_pri else [rf_only if is_rf else pri_only]
