"""A stored event's charts, as far as its clips are still there to draw them from."""

from pathlib import Path

import attrs
import numpy as np

from jamscope.outputs.plots.event_charts import (
    Figure,
    figures_over_time,
    pulse_figures,
    spectrogram_figure,
    spectrum_figure,
)
from jamscope.outputs.plots.spectrum import Backgrounds
from jamscope.outputs.plots.zoom import SHORTEST_FRAME, USUAL_WINDOW, View, choose_view
from jamscope.site.records import Clip, Excerpt, StoredEvent
from jamscope.site.store import Store
from jamscope.types.errors import JamscopeError
from jamscope.types.event import Event
from jamscope.types.iq_recording import IQRecording
from jamscope.types.labels import NOISE_FLOOR
from jamscope.types.sigmf import SIGMF_DATA, dtype_of

ONSET_FRAMES = 100  # end to end; each is then three columns wide, so that no pulse falls between


def stored_figures(store: Store, stored: StoredEvent, with_onset: bool = True) -> list[Figure]:
    """Of an event as `Store.event` gives it. A rise of the noise shows only in its onset."""
    clips = {clip.kind: _read(store, clip, stored) for clip in store.clips(stored.id)}
    onset, peak = clips.get("onset"), clips.get("peak")
    figures = []
    if shown := peak or onset:
        figures += _close_figures(stored, shown, onset and onset.before(stored.event.start))
    if onset and (with_onset or stored.event.label == NOISE_FLOOR):
        recording = _joined(stored, [onset])
        whole = range(len(recording))
        view = View(
            whole, whole, *stored.run.band, max(len(whole) // ONSET_FRAMES, SHORTEST_FRAME), None
        )
        figures.append(spectrogram_figure(view, recording, "Onset"))
    return figures + figures_over_time(stored.event, stored.timeline)


def clip_file(store: Store, clip: Clip, ending: str) -> Path | None:
    """None, if it has gone, or a link leads out of the store."""
    path = store.clip_path(clip, ending).resolve()
    return path if path.is_file() and path.is_relative_to(store.folder.resolve()) else None


def _close_figures(stored: StoredEvent, shown: Excerpt, quiet: Excerpt | None) -> list[Figure]:
    """The time before the event comes first in their recording, and is their background."""
    is_apart = (
        quiet is not None and len(quiet.samples) and shown.samples.start >= stored.event.start
    )
    excerpts = [quiet, shown] if quiet is not None and is_apart else [shown]
    recording = _joined(stored, excerpts)
    event = _moved(stored.event, shown.samples, recording.stretches[-1].start)
    if event.length <= 0:
        return []
    view = choose_view(event, recording)
    figures = pulse_figures(event, recording)
    if event.label != NOISE_FLOOR:
        figures.append(spectrogram_figure(view, recording))
    try:
        backgrounds = Backgrounds(recording, [event], None)
        return [*figures, spectrum_figure(event, view, backgrounds, recording.timeline)]
    except JamscopeError:  # the clip has a gap there
        return figures


def _moved(event: Event, samples: range, first: int) -> Event:
    """Its part within these samples, for a recording in which they begin at `first`."""
    shift = first - samples.start

    def moved(span: range | None) -> range | None:
        if span is None or span.start < samples.start or span.stop > samples.stop:
            return None
        return range(span.start + shift, span.stop + shift)

    at_peak = None
    if event.peak is not None:
        half = len(event.example or range(USUAL_WINDOW)) // 2
        at_peak = moved(range(event.peak - half, event.peak + half))
    return attrs.evolve(
        event,
        start=max(event.start, samples.start) + shift,
        end=min(event.end, samples.stop) + shift,
        peak=None,
        example=moved(event.example) or at_peak,
        pulse=moved(event.pulse),
    )


def _joined(stored: StoredEvent, excerpts: list[Excerpt]) -> IQRecording:
    values = np.concatenate([excerpt.values for excerpt in excerpts])
    stretches: list[range] = []
    clock = []
    for excerpt in excerpts:
        first = stretches[-1].stop if stretches else 0
        stretches.append(range(first, first + len(excerpt.samples)))
        clock.append((first, excerpt.time))
    return IQRecording(
        f"event {stored.id}",
        stored.run.rate,
        stretches,
        lambda start, count: values[start : start + count],
        centres=[stored.run.centre] * len(stretches),
        real=values.shape[1] == 1,
        clock=clock,
    )


def _read(store: Store, clip: Clip, stored: StoredEvent) -> Excerpt | None:
    """None, if the monitor has just removed or replaced it."""
    path = clip_file(store, clip, SIGMF_DATA)
    if path is None:
        return None
    width = 1 if stored.run.band[0] == 0 else 2
    count = width * len(clip.samples)
    try:
        values = np.fromfile(path, dtype_of(stored.run.datatype), count + 1)
    except OSError:
        return None
    time = stored.timeline.utc_at(clip.samples.start) or stored.start
    return Excerpt(clip.samples, values.reshape(-1, width), time) if len(values) == count else None
