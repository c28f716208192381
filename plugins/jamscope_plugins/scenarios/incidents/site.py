"""A receiver that jammers visit, and the incident that it records."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from jamscope.plugin import (
    SHORTEST_WINDOW,
    SIGMF_DATA,
    SIGMF_META,
    Event,
    Generator,
    IQRecording,
    JamscopeError,
    Range,
    Scene,
    SigMFSource,
    creating,
    staging,
)
from jamscope_plugins.scenarios.incidents.truth import occupied_band, pinned, with_timing
from jamscope_plugins.scenarios.receivers.front_end import FrontEnd
from jamscope_plugins.scenarios.receivers.tuner import Tuner, recording_of
from jamscope_plugins.scenarios.victim import Victim
from jamscope_plugins.scenarios.windows import generated_by, power_while_on

Seed = int | np.random.Generator


@attrs.frozen(eq=False)
class Incident:
    """The `values` that a `tuner` recorded, as a file holds them: integers (n, 2), or real (n, 1).

    The true `events` are in the file's samples and frequencies, in order of their start. Their
    levels are after the filter, over all the noise: `level_db` is the mean power from start to end,
    and `peak_db` the power while on, when the jammer is nearest. The band holds 99% of the power.
    """

    values: np.ndarray
    tuner: Tuner
    events: Sequence[Event] = ()
    baseline: "Incident | None" = None

    @property
    def rate(self) -> float:
        """The file's, which for real samples is twice the rate that was asked for."""
        return self.tuner.file_rate

    def recording(self) -> IQRecording:
        labelled = [(range(event.start, event.end), event.label) for event in self.events]
        return recording_of(self.values, self.rate, "incident", labelled)

    def write(self, path: str | Path) -> Path:
        """Writes a new SigMF pair with the true events as labels, and returns its metadata file."""
        path = Path(path)
        stem = path.name.removesuffix(SIGMF_META).removesuffix(SIGMF_DATA)
        kind = "r" if self.tuner.real else "c"
        datatype = f"{kind}i8" if self.values.itemsize == 1 else f"{kind}i16_le"
        metadata = SigMFSource.of(path, datatype, self.rate).metadata
        metadata["global"]["core:description"] = "Simulated by jamscope"
        metadata["annotations"] = [_annotation(event) for event in self.events]
        little_endian = self.values.astype(self.values.dtype.newbyteorder("<"), copy=False)
        with staging(path.parent) as draft:
            with creating(draft / (stem + SIGMF_DATA)) as file:
                file.write(little_endian.tobytes())
            with creating(draft / (stem + SIGMF_META)) as file:
                file.write(json.dumps(metadata, indent=2).encode())
        return path.with_name(stem + SIGMF_META)


class Site:
    """One receiver, and what reaches it in the next `seconds`. Frequencies are shares of `rate`."""

    def __init__(self, seed: Seed, rate: float, seconds: float, front_end: FrontEnd) -> None:
        if not (rate > 0 and SHORTEST_WINDOW <= rate * seconds < np.inf):
            raise JamscopeError(
                f"an incident needs {SHORTEST_WINDOW} samples or more, not {seconds:g} s at "
                f"{rate:g} Hz: check the rate and the length"
            )
        self.rng, receiver_rng = np.random.default_rng(seed).spawn(2)
        self.tuner = front_end.draw(rate, receiver_rng)
        self.length = round(rate * seconds)
        self._clear()

    @property
    def passband(self) -> Range:
        low, high = self.tuner.passband
        return low / self.tuner.rate, high / self.tuner.rate

    def visit(
        self,
        generator: Generator,
        carrier: float,
        level_db: float,
        during: Range,
        fade_db: float = 0.0,
    ) -> None:
        """Adds a jammer, `during` these shares of the time. Its level is its power while it is on.

        With `fade_db`, it passes by at a steady speed, and is that much weaker at each end.
        """
        rate = self.tuner.rate
        first, end = (round(share * self.length) for share in during)
        time = np.arange(end - first) / rate
        scene = Scene(rate, time, carrier * rate, Victim().draw(len(time) / rate, self.rng))
        generator = pinned(generator, rate, self.rng)
        sent, _ = generated_by(generator, scene, self.rng)

        waveform = self.tuner.filtered(sent)
        waveform *= (10 ** (level_db / 10) / power_while_on(waveform)) ** 0.5
        if fade_db:
            waveform *= _passing_by(len(waveform), fade_db)
        start = first * self.tuner.oversampling
        self._signal[start : start + len(waveform)] += waveform

        low_hz, high_hz = occupied_band(waveform, self.tuner.file_rate)
        event = Event(
            start=start,
            end=start + len(waveform),
            label=generator.name,
            low_hz=max(low_hz, 0) if self.tuner.real else low_hz,
            high_hz=high_hz,
            level_db=10 * np.log10(np.mean(np.abs(waveform) ** 2)),
            peak_db=level_db,
            peak=start + len(waveform) // 2 if fade_db else None,
        )
        self._events.append(with_timing(event, generator, sent, rate))

    def record(self) -> Incident:
        """What the receiver makes of the visits so far. The site is then empty again."""
        at_start = self._signal[:SHORTEST_WINDOW]
        self.tuner.settle(float(np.mean(np.abs(at_start) ** 2)))
        events = sorted(self._events, key=lambda event: event.start)
        incident = Incident(self.tuner.receive(self._signal), self.tuner, events)
        self._clear()
        return incident

    def _clear(self) -> None:
        self._signal = np.zeros(self.length * self.tuner.oversampling, np.complex64)
        self._events: list[Event] = []


def _passing_by(count: int, fade_db: float) -> np.ndarray:
    """The amplitude 1/r along a straight road, where r² = 1 + x² in units of the nearest range."""
    farthest = (10 ** (fade_db / 10) - 1) ** 0.5
    along_road = np.linspace(-farthest, farthest, count, dtype=np.float32)
    return np.asarray(1 / np.sqrt(1 + along_road**2))


def _annotation(event: Event) -> dict[str, Any]:
    return {
        "core:sample_start": event.start,
        "core:sample_count": event.length,
        "core:freq_lower_edge": event.low_hz,
        "core:freq_upper_edge": event.high_hz,
        "core:label": event.label,
    }
