"""The part of a report for one recording with a timeline: what templates/events.html shows."""

import logging
from collections.abc import Iterator

from jamscope.engine.scan import Scan
from jamscope.outputs.plots.chart import Chart
from jamscope.outputs.plots.event_charts import (
    Figure,
    figures_over_time,
    pulse_figures,
    spectrogram_figure,
    spectrum_figure,
)
from jamscope.outputs.plots.overview import lay_out_lanes, overview
from jamscope.outputs.plots.spectrum import Backgrounds
from jamscope.outputs.plots.zoom import choose_view
from jamscope.outputs.report_facts import (
    WORST_COUNT,
    Entry,
    event_facts,
    receiver_facts,
    tally,
    worst_ids,
)
from jamscope.types.errors import JamscopeError, describe
from jamscope.types.event import Event
from jamscope.types.iq_recording import IQRecording
from jamscope.types.timeline import Timeline

log = logging.getLogger(__name__)


class EventReport:
    """The worst `most_sections` events get a section. Nothing is kept of any but the worst five."""

    def __init__(self, scan: Scan, timeline: Timeline, most_sections: int) -> None:
        self.scan = scan
        self.timeline = timeline
        self.events = scan.summary.events
        self.receiver = receiver_facts(scan, timeline)
        self.total, self.by_label = tally(self.events)
        self.lanes = lay_out_lanes(self.events, timeline, len(scan.recording))
        ranked = worst_ids(self.events, max(most_sections, WORST_COUNT))
        self.section_ids = set(ranked)
        places = {event_id: place for place, event_id in enumerate(ranked[:WORST_COUNT])}
        jamming = (event for event in self.events if event.is_jamming)
        worst = [self._entry(event) for event in jamming if event.id in places]
        self.worst = sorted(worst, key=lambda entry: places[entry.event.id])

        self.failure: str | None = None  # why pictures are missing, once that is known
        self.overview: Chart | None = None
        self._source: tuple[IQRecording, Backgrounds] | None = None
        if not scan.recording.live:
            self._open()

    def entries(self) -> Iterator[Entry]:
        return map(self._entry, self.events)

    def sections(self) -> Iterator[tuple[Entry, list[Figure]]]:
        """Each is drawn as it is taken."""
        for event in self.events:
            if event.id in self.section_ids:
                figures = self._read_figures(event) + figures_over_time(event, self.timeline)
                yield self._entry(event), figures

    def _entry(self, event: Event) -> Entry:
        return Entry(event, event_facts(event, self.timeline))

    def _open(self) -> None:
        recording = self.scan.recording
        try:
            self.overview = overview(recording, self.timeline)
        except (JamscopeError, OSError) as error:
            self._fail(error)
            return
        if isinstance(recording, IQRecording):
            self._source = recording, Backgrounds(recording, self.events, self.scan.model.baseline)

    def _read_figures(self, event: Event) -> list[Figure]:
        if self._source is None or event.start >= len(self.scan.recording):
            return []
        recording, backgrounds = self._source
        try:
            view = choose_view(event, recording)
            spectrum = spectrum_figure(event, view, backgrounds, self.timeline)
            return [*pulse_figures(event, recording), spectrogram_figure(view, recording), spectrum]
        except (JamscopeError, OSError) as error:
            self._fail(error)
            return []

    def _fail(self, error: Exception) -> None:
        if self.failure:
            return
        self.failure = f"it could not be read again for its pictures ({describe(error)})"
        log.warning("%s: %s", self.scan.file, self.failure)
