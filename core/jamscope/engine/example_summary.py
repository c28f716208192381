"""What a scan of an array of examples has found: a row for each."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import attrs

from jamscope.engine.event_cells import band_text, label_text
from jamscope.engine.summary import Row, Summary, tally
from jamscope.io.spool import Spool
from jamscope.io.text import counted
from jamscope.types.verdict import Verdict

MOST_PICTURES = 200  # which take a report some ten seconds to draw


@attrs.define
class ExampleSummary(Summary):
    """Its rows wait on disk."""

    true_labels: Sequence[str]  # by example, if the file has any
    _rows: Spool[Row] = attrs.Factory(Spool)
    _label_counts: Counter[str | None] = attrs.Factory(Counter)

    @property
    def headings(self) -> tuple[str, ...]:
        own_label = ["the file's label"] if self.true_labels else []
        return ("example", "label", "band (MHz)", "level (dB)", *own_label)

    @property
    def legend(self) -> str:
        return f"The first {MOST_PICTURES} examples have a spectrogram. Examples count from 0."

    def add(self, verdict: Verdict) -> None:
        assert verdict.example is not None
        cells = [
            str(verdict.example),
            label_text(verdict.label or "", verdict.nearest, verdict.parts),
            band_text(verdict.low_hz, verdict.high_hz),
            "" if verdict.level_db is None else f"{verdict.level_db:.1f}",
        ]
        if self.true_labels:
            cells.append(self.true_labels[verdict.example])
        self._rows.append(Row(cells, verdict.place))
        self._label_counts[verdict.label] += 1

    def headline(self) -> str:
        return f"{counted(self._label_counts.total(), 'example')}: {tally(self._label_counts)}"

    def table(self) -> Iterator[Row]:
        rows = iter(self._rows)
        yield from itertools.islice(rows, MOST_PICTURES)
        yield from (Row(row.cells) for row in rows)
