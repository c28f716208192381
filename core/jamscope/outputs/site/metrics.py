"""A monitor's health and its events, for Prometheus."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import attrs
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from jamscope.outputs.site.live import Live
from jamscope.site.records import Status
from jamscope.site.store import Store


@attrs.frozen(eq=False)
class MonitorMetrics(Collector):
    folder: Path
    live: Live

    def collect(self) -> Iterator[Metric]:
        run, status = self.live.run, self.live.status
        with Store(self.folder) as store:
            about = {"site": store.name}
            ended = Counter(store.counts_by_label())
            # An open event's label may still change, and a counter must never fall.
            ended.subtract(stored.event.label for stored in store.open_events())
        if run:
            about |= {"source": run.source, "model": run.model}
        yield InfoMetricFamily("jamscope_monitor", "What is being watched.", about)
        ongoing = Counter(stored.event.label for stored in (status.ongoing if status else ()))
        totals = CounterMetricFamily("jamscope_events", "Events that have ended.", labels=["label"])
        now = GaugeMetricFamily("jamscope_open_events", "Events going on.", labels=["label"])
        for label in sorted({*ended, *ongoing}):
            totals.add_metric([label], ended[label])
            now.add_metric([label], ongoing[label])
        yield from (totals, now)
        if status:
            yield from _of_status(status, status.state == "watching" and not self.live.is_silent)


def _of_status(status: Status, is_watching: bool) -> Iterator[Metric]:
    counters = [
        ("samples", "Samples that were read.", status.samples),
        ("watched_seconds", "Their time, less any gaps.", status.watched_s),
        ("examined_seconds", "The time that the detector saw.", status.examined_s),
        ("missing_seconds", "The time that the radio sent no samples for.", status.missing_s),
    ]
    gauges = [
        ("watching", "1 while usable samples come, and are followed.", is_watching),
        ("status_timestamp_seconds", "When the monitor last reported.", status.time.timestamp()),
        ("lag_seconds", "How far the events are behind the samples.", status.lag_s),
        ("noise_floor_db", "The noise's power, in the stream's own units.", status.floor_db),
        ("clip_bytes", "The disk space that clips take.", status.clip_bytes),
        ("disk_full", "1 while the disk takes no more.", status.disk_full),
        ("unstored_events", "Events that wait in memory for the disk.", status.unstored_events),
    ]
    for name, meaning, count in counters:
        yield CounterMetricFamily(f"jamscope_{name}", meaning, count)
    for name, meaning, value in gauges:
        if value is not None:
            yield GaugeMetricFamily(f"jamscope_{name}", meaning, float(value))
