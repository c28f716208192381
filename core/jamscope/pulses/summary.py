"""What people are shown of a pulse table: a row for each list."""

from collections import Counter
from collections.abc import Sequence

import attrs

from jamscope.model.verdict import Verdict
from jamscope.protocols import Recording, Scenario

MOST_PICTURES = 5000


@attrs.define
class ListSummary:
    """Windows of a long list share a row for as long as they agree."""

    headings = ("list", "label", "RF", "PRI", "answered by", "note")
    legend = (
        "Each plot shows the list's first pulses. A label from the network is a prediction; the library's is stored."
    )

    recording: Recording
    _runs: list[list[Verdict]] = attrs.field(factory=list)

    def add(self, verdict: Verdict) -> None:
        last = self._runs[-1][-1] if self._runs else None
        if last and verdict.start and _answer(last) == _answer(verdict):
            self._runs[-1].append(verdict)
        else:
            self._runs.append([verdict])

    def headline(self) -> str:
        count, labels = len({run[0].list for run in self._runs}), Counter(run[0].label for run in self._runs)
        tally = ", ".join(f"{label} ×{times:,}" for label, times in labels.most_common(12))
        return f"{count:,} list{'s' * (count != 1)}: {tally}{', …' * (len(labels) > 12)}"

    def rows(self) -> list[list[str]]:
        return [[_place(run[0], run[-1]), *_answer(run[0])] for run in self._runs]

    def overview(self, labels: Sequence[str]) -> None:
        return None

    def pictures(self, scenario: Scenario) -> dict[int, str]:
        examples, found = scenario.cut(self.recording), {}
        for row, run in enumerate(self._runs[:MOST_PICTURES]):
            found[row] = [next(examples) for _ in run][0].draw()  # noqa: RUF015
        return found


def _place(first: Verdict, last: Verdict) -> str:
    if first.start is None:
        return str(first.list)
    return f"{first.list} (pulses {first.start + 1:,} to {(last.start or 0) + (last.count or 0):,})"


def _answer(verdict: Verdict) -> list[str]:
    label = (
        verdict.label if verdict.nearest in (None, verdict.label) else f"{verdict.label} (nearest: {verdict.nearest})"
    )
    source = "network" if verdict.source == verdict.decider else verdict.source
    source = f"{source}: {verdict.matched_type}" if verdict.matched_type else source
    return [each or "" for each in (label, verdict.rf_modulation, verdict.pri_modulation, source, verdict.note)]
