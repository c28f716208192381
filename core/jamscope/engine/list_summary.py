"""What a scan of pulse lists has found: a row for each list."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import attrs

from jamscope.engine.event_cells import label_text
from jamscope.engine.summary import Row, Summary, tally
from jamscope.io.spool import Spool
from jamscope.io.text import counted
from jamscope.types.place import Place
from jamscope.types.verdict import Verdict

# So many rows get a picture, which keeps a report to a few megabytes.
MOST_LIST_PICTURES = 5000


class Answer(NamedTuple):
    label: str
    rf_modulation: str
    pri_modulation: str
    source: str
    note: str


@attrs.define
class Run:
    """Parts of one list that have the same answer, from the `first` up to pulse `end`."""

    first: Place
    end: int
    answer: Answer
    spurious: int

    def row(self) -> Row:
        title = str(self.first.list)
        if self.first.span is not None:
            title += f" (pulses {self.first.span.start + 1:,} to {self.end:,})"
        *answers, note = self.answer
        spurious = f"{self.spurious:,}" if self.spurious else ""
        return Row([title, *answers, spurious, note], self.first)


@attrs.define
class ListSummary(Summary):
    """For a recording without a timeline. All rows but the last wait on disk."""

    _earlier_rows: Spool[Row] = attrs.Factory(Spool)
    _run: Run | None = None
    _list_count: int = 0
    _spurious_count: int = 0
    _label_counts: Counter[str | None] = attrs.Factory(Counter)  # of the rows

    @property
    def headings(self) -> tuple[str, ...]:
        return ("list", "label", "RF", "PRI", "answered by", "spurious", "note")

    @property
    def legend(self) -> str:
        return (
            "Each plot shows the list's first pulses, spurious ones too. "
            "A label from the network is a prediction; the library's is stored."
        )

    def add(self, verdict: Verdict) -> None:
        answer = _answer(verdict)
        spurious = verdict.spurious or 0
        self._spurious_count += spurious
        run = self._run
        continues_a_list = run and verdict.start
        if run and continues_a_list and run.answer == answer:
            run.end = verdict.span.stop
            run.spurious += spurious
            return
        if run:
            self._earlier_rows.append(run.row())
        self._run = Run(verdict.place, verdict.span.stop, answer, spurious)
        if not continues_a_list:
            self._list_count += 1
        self._label_counts[verdict.label] += 1

    def headline(self) -> str:
        headline = f"{counted(self._list_count, 'list')}: {tally(self._label_counts)}"
        if self._spurious_count:
            headline += f"; {counted(self._spurious_count, 'spurious pulse')} set aside"
        return headline

    def table(self) -> Iterator[Row]:
        for number, row in enumerate(self._rows()):
            yield row if number < MOST_LIST_PICTURES else Row(row.cells)

    def _rows(self) -> Iterator[Row]:
        yield from self._earlier_rows
        if self._run:
            yield self._run.row()


def _answer(verdict: Verdict) -> Answer:
    label = label_text(verdict.label or "", verdict.nearest, parts=None)
    source = "network" if verdict.source == verdict.decider else verdict.source or ""
    if verdict.matched_type:
        source += f": {verdict.matched_type}"
    modulations = verdict.rf_modulation or "", verdict.pri_modulation or ""
    return Answer(label, *modulations, source, verdict.note or "")
