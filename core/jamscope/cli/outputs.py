"""Where `recognize` sends what it finds. Whatever was found before Ctrl-C, or a closed pipe, is kept."""

import logging
from pathlib import Path
from typing import Self

import attrs

from jamscope import Annotator, EventTable, Scan, write_report
from jamscope.cli.terminal import print_json, print_table
from jamscope.data.writing import plain
from jamscope.iq.summary import EventSummary
from jamscope.report import check_report

log = logging.getLogger(__name__)
SURE = 3  # windows after which a stream's event is announced


@attrs.define
class Outputs:
    json: bool = False
    table: EventTable | None = None
    annotator: Annotator | None = None
    report: Path | None = None
    _reported: list[Scan] = attrs.field(factory=list)
    _caveats: set[str] = attrs.field(factory=set)
    _announced: set[tuple[int, str]] = attrs.field(factory=set)

    def __enter__(self) -> Self:
        if self.report:
            check_report(self.report)
        return self

    def __exit__(self, *_: object) -> None:
        for caveat in sorted(self._caveats):
            log.info("%s", caveat)
        if self.report and self._reported:
            write_report(self._reported, self.report)
            log.info("the report is %s", self.report)

    def follow(self, scan: Scan) -> None:
        events, begun = scan.summary if isinstance(scan.summary, EventSummary) else None, False
        try:
            for verdict in scan:
                if events and events.recording.live:
                    self._tell(scan, events, first=not begun)
                begun = True
                if self.json:
                    print_json(verdict.as_dict())
        finally:
            if begun:
                self._finish(scan, events)
        if events and self.annotator:
            log.info("the annotations are %s", self.annotator.write(events))

    def _tell(self, scan: Scan, summary: EventSummary, first: bool) -> None:
        finished = summary.events.finished()
        if self.table and (finished or first):
            self.table.write(str(scan.file), summary.recording, finished)
        if self.json:
            return
        begun = [each for each in summary.events.ongoing() if each.windows >= SURE]
        news = [each for each in begun if (each.start, each.label) not in self._announced]
        self._announced = {(each.start, each.label) for each in begun}
        for event in finished + news:
            start, length, label, band, level, _ = summary.cells(event)
            state = "begins" if event in news else f"lasted {length} ms"
            print(plain(f"{start} s: {label} {state}" + f", {band} MHz, {level} dB" * bool(band)), flush=True)

    def _finish(self, scan: Scan, events: EventSummary | None) -> None:
        if self.report:
            self._reported.append(scan)
        if scan.model.caveat:
            self._caveats.add(scan.model.caveat)
        if events and self.table:
            self.table.write(str(scan.file), events.recording, events.events.finished(ended=True))
        elif not events and (self.table or self.annotator):
            log.warning("%s is no IQ recording, so it has no events to write", scan.file)
        if not self.json:
            print(plain(f"{scan.file}: {scan.summary.headline()}"))
            if rows := scan.summary.rows():
                print_table(scan.summary.headings, rows)
