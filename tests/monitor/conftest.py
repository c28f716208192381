"""Streams with known events, and a monitor that replays them."""

import attrs
import numpy as np
import pytest
from benchmarks.monitor import signals

import jamscope
from jamscope.plugin import IQRecording

RATE, START = 1e6, "2026-03-01T10:00:00Z"


@attrs.define
class Told(jamscope.MonitorListener):
    begun: list = attrs.field(factory=list)
    ended: list = attrs.field(factory=list)
    statuses: list = attrs.field(factory=list)

    def on_begin(self, stored):
        self.begun.append(stored)

    def on_end(self, stored):
        self.ended.append(stored)

    def on_status(self, status):
        self.statuses.append(status)

    @property
    def labels(self):
        return [stored.event.label for stored in sorted(self.ended, key=lambda each: each.id)]


@pytest.fixture(scope="session")
def scene():
    """So many seconds of 8-bit noise. Each visit is a waveform's maker, a start and an end."""

    def scene(seconds, *visits, seed=0):
        signal = np.zeros(round(seconds * RATE), complex)
        for make, start_s, end_s in visits:
            part = signal[round(start_s * RATE) : round(end_s * RATE)]
            part += make(len(part))
        return signals.received(signal, np.random.default_rng(seed))

    return scene


@pytest.fixture(scope="session")
def replay():
    """Monitors samples as a file, of which every window is examined."""

    def replay(values, out="site", start=START, listener=None, **settings):
        told = listener or Told()
        recording = IQRecording.of(values, RATE)
        recording = attrs.evolve(recording, clock=[(0, jamscope.ReadOptions(start=start).start)])
        with jamscope.Monitor(recording, out, **{"model": "gnss"} | settings) as monitor:
            monitor.run([told])
        return told

    replay.Told = Told
    return replay
