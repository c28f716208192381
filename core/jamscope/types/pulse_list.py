"""One emitter's pulses: the example of the `pulses` pipelines."""

from collections.abc import Hashable, Mapping

import attrs
import numpy as np

from jamscope.types.place import Place
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict

COLUMNS = ("rf_mhz", "pri_us", "pw_us", "aoa_deg", "amp_db")
PRI = COLUMNS.index("pri_us")
MODULATIONS = ("rf_modulation", "pri_modulation")


@attrs.frozen(eq=False)
class PulseList:
    """One example of pulse description words.

    `values` are float64 (5, pulses), a row for each of `COLUMNS`; all but the PRI may be NaN.

    A pulse's PRI is the time to the next one. `start` is set where this is a part of a longer list.
    `tags` say what is known of it and is not to be learnt, such as its emitter's `type`.
    A simulated list has its emitter's `parameters`.
    """

    id: str
    values: np.ndarray
    targets: Mapping[str, str] = attrs.field(factory=dict)
    tags: Mapping[str, str] = attrs.field(factory=dict)
    start: int | None = None
    parameters: Mapping[str, float] = attrs.field(factory=dict, kw_only=True)

    def __len__(self) -> int:
        return int(self.values.shape[1])

    @property
    def layout(self) -> Hashable:
        return len(self)

    @property
    def origin(self) -> str:
        return self.tags.get("type", self.id)

    @property
    def place(self) -> Place:
        if self.start is None:
            return Place(list=self.id)
        return Place(range(self.start, self.start + len(self)), self.id)

    @property
    def arrivals_us(self) -> np.ndarray:
        """(pulses,), from the first pulse."""
        return np.cumsum(self.values[PRI]) - self.values[PRI]

    def labelled(self, label: str) -> "PulseList":
        return attrs.evolve(self, targets={**self.targets, "label": label})

    def part(self, span: range) -> "PulseList":
        return attrs.evolve(self, values=self.values[:, span.start : span.stop], start=span.start)

    def keeping(self, pulses: np.ndarray) -> "PulseList":
        """As a receiver that heard only these pulses gives it: a miss lengthens an interval."""
        values = self.values[:, pulses]
        values[PRI, :-1] = np.diff(self.arrivals_us[pulses])
        return attrs.evolve(self, values=values)

    def standalone(self, signal: Signal) -> "PulseList":
        return self

    def outcomes(self, verdict: Verdict) -> Mapping[str, bool]:
        """Whether each modulation is right. A simulated list also counts in its `group` of types.

        The ceiling is the share of the unseen types' lists that follow the label table: no method
        can know the rest.
        """
        outcomes = {
            name: verdict[name] == self.targets[name]
            for name in MODULATIONS
            if name in self.targets and verdict[name]
        }
        group = self.tags.get("group")
        if group is None:
            return outcomes
        outcomes["accuracy"] = verdict.label == self.targets["label"]
        outcomes["matched"] = verdict.matched_type is not None
        if group == "unseen":
            outcomes["ceiling"] = self.targets["label"] == self.tags["usual_label"]
        return {f"{group}_types_{name}": holds for name, holds in outcomes.items()}
