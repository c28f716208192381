"""Where `recognize` sends what it finds."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import attrs

from jamscope.engine.event_cells import event_cells
from jamscope.engine.scan import Listener, Scan
from jamscope.io.files import is_stream
from jamscope.outputs.annotations import NO_SAMPLES, Annotator
from jamscope.outputs.event_table import EventTable
from jamscope.outputs.pages import check_two_files
from jamscope.outputs.scan_report import ScanReport
from jamscope.outputs.terminal import print_json, print_line, print_table
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.verdict import Verdict

log = logging.getLogger(__name__)


class ScanOutputs:
    """Prints and saves what scans find. Use it in a `with` block, and `follow` each scan.

    It prints verdicts as JSON, or else a table. The paths are those of the flags of the same names,
    and are checked at once. The CSV and the report are saved when the block ends. If it is cut
    short, as by Ctrl-C, they are saved only for a stream, which has no other end.
    """

    def __init__(
        self,
        files: Iterable[str | Path] = (),
        *,
        json: bool = False,
        events: Path | None = None,
        report: Path | None = None,
        annotate: Path | None = None,
        force: bool = False,
    ) -> None:
        self._has_stream = any(map(is_stream, files))
        if annotate and self._has_stream:
            raise JamscopeError(NO_SAMPLES)
        check_two_files(events, report)
        self._json = json
        self._table = None
        if events:
            self._table = EventTable(events, append=self._has_stream, force=force)
            self._table.check_no_stream_is_lost()
        self._report = ScanReport(report) if report else None
        self._annotator = Annotator(annotate, force) if annotate else None
        self._caveats: set[str] = set()
        self._last_id = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, interruption: type[BaseException] | None, *_: object) -> None:
        for caveat in sorted(self._caveats):
            log.info("%s", caveat)
        if interruption and not self._has_stream:
            return
        try:
            if self._table:
                self._table.save()
        finally:
            if self._report and self._report.files:
                self._report.save()
                log.info("the report is %s", self._report.path)

    def follow(self, scan: Scan) -> None:
        """Runs the scan. If that fails part way, the outputs still get what it found."""
        self._has_stream |= scan.recording.live
        if self._table:
            self._last_id = max(self._last_id, self._table.last_id(scan.recording))
        scan.numbering.continue_after(self._last_id)
        try:
            scan.run(_Follower(scan, self._json, self._table))
        finally:
            self._last_id = scan.numbering.last_id
            if scan.verdict_count:
                self._finish(scan)
        if self._annotator and scan.recording.timeline:
            meta = self._annotator.write(scan.summary, scan.model.baseline)
            log.info("the annotations are %s", meta)

    def _finish(self, scan: Scan) -> None:
        summary = scan.summary
        if scan.model.caveat:
            self._caveats.add(scan.model.caveat)
        if scan.recording.timeline is None:
            if self._table or self._annotator:
                log.warning(
                    "%s is no continuous IQ recording, so it has no events to write", scan.file
                )
        elif self._table and not scan.recording.live:
            self._table.add(scan.file, scan.recording, summary.events)
        try:
            if not self._json:
                print_line(f"{scan.file}: {summary.headline()}")
                print_table(summary.headings, (row.cells for row in summary.table()))
        finally:
            if self._report:
                self._report.add(scan)


@attrs.frozen
class _Follower(Listener):
    """What is written during a scan. A stream's events cannot wait for its end."""

    scan: Scan
    json: bool
    table: EventTable | None

    def on_verdict(self, verdict: Verdict) -> None:
        if self.scan.verdict_count == 1:
            self.on_end([])  # so that a stream's table is there from the start
        if self.json:
            print_json(verdict.as_dict())

    def on_begin(self, event: Event) -> None:
        self._announce(event, has_ended=False)

    def on_end(self, events: Sequence[Event]) -> None:
        if not self.scan.recording.live:
            return
        if self.table:
            self.table.write(self.scan.file, self.scan.recording, events)
        for event in events:
            self._announce(event, has_ended=True)

    def _announce(self, event: Event, has_ended: bool) -> None:
        timeline = self.scan.recording.timeline
        if self.json or timeline is None:
            return
        cells = event_cells(event, timeline)
        news = f"lasted {cells.length_ms} ms" if has_ended else "begins"
        line = f"{cells.start_s} s: {cells.label} {news}"
        if cells.band_mhz:
            line += f", {cells.band_mhz} MHz"
        if cells.level_db:
            line += f", {cells.level_db} dB"
        if cells.period:
            line += f", period {cells.period}"
        if cells.start_utc:
            line += f", from {cells.start_utc} UTC"
        if cells.id:
            line += f"; event {cells.id}"
        if cells.same_as:
            line += f", the same as {cells.same_as}"
        print_line(line)
