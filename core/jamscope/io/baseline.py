"""A baseline's recording: opening it, its spectrum, and which other recordings it fits."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from jamscope.contracts.data import Recording, Segmenter
from jamscope.contracts.registry import Registry
from jamscope.io.files import is_stream, open_recordings
from jamscope.io.text import counted
from jamscope.io.windowing import Windowing
from jamscope.types.baseline import Baseline
from jamscope.types.errors import JamscopeError, describe
from jamscope.types.example_array import ExampleArray
from jamscope.types.iq_recording import IQRecording
from jamscope.types.read_options import ReadOptions
from jamscope.types.timeline import Timeline
from jamscope.types.window import Window

# The mean of N periodograms of noise scatters by 1 / √N: 1 dB with the fewest, and 0.1 dB with the
# most. Long windows are fewer, so that measuring takes some seconds however long the file is.
FEWEST_WINDOWS, MOST_WINDOWS, MOST_SAMPLES = 16, 2048, 1 << 25
BORROWED_OPTIONS = ("rate", "format", "channel", "variable")
SAME_RATE = 1e-6  # relative: a header may round the rate to whole hertz
SAME_CENTRE_HZ = 1.0  # and the centre
IS_A_STREAM = "is a stream: record some quiet time to a file, and name that"


def open_baseline(file: str | Path, options: ReadOptions, registry: Registry) -> Recording:
    """With as few of the `options` as it needs, since they describe another file."""
    if is_stream(file):
        raise JamscopeError(f"the baseline {file} {IS_A_STREAM}")
    given = [(name, getattr(options, name)) for name in BORROWED_OPTIONS]
    given = [(name, value) for name, value in given if value is not None]
    for count in range(len(given) + 1):
        for borrowed in itertools.combinations(given, count):
            try:
                first, *others = open_recordings(file, ReadOptions(**dict(borrowed)), registry)
            except (JamscopeError, OSError) as error:
                failure = describe(error)
                continue
            if others:
                raise JamscopeError(f"the baseline {file} holds several recordings: unpack one")
            return first
    raise JamscopeError(f"the baseline cannot be read: {failure}")


@attrs.frozen
class QuietWindows:
    """Some windows from all over a quiet recording. Each iteration reads them again."""

    recording: IQRecording
    windowing: Windowing

    @classmethod
    def of(cls, recording: Recording, segmenter: Segmenter) -> "QuietWindows":
        name = recording.name
        if not isinstance(recording, IQRecording):
            raise JamscopeError(
                f"the baseline {name} holds no IQ samples in one run: name a quiet recording"
            )
        if not isinstance(segmenter, Windowing):
            raise JamscopeError("this model takes no IQ samples, and so no --baseline")
        if recording.live:
            raise JamscopeError(f"the baseline {name} {IS_A_STREAM}")
        if len(_known_centres(recording.timeline)) > 1:
            raise JamscopeError(f"the baseline {name} was retuned: record one at a single centre")
        segmenter.check(recording)
        return cls(recording, segmenter)

    def __iter__(self) -> Iterator[Window]:
        affordable = MOST_SAMPLES // self.windowing.length(self.recording.rate)
        count = min(max(affordable, 2 * FEWEST_WINDOWS), MOST_WINDOWS)
        return self.windowing.windows_of(self.recording).spread(count)

    def spectrum(self) -> np.ndarray:
        """That of a `Baseline`."""
        total = np.zeros(1)
        count = 0
        for window in self:
            total = total + _periodogram(window.samples)
            count += 1
        if count < FEWEST_WINDOWS:
            raise JamscopeError(
                f"the baseline {self.recording.name} is too short: it has "
                f"{counted(count, 'window')} with samples, and needs {FEWEST_WINDOWS} or more"
            )
        return total / count


def check_fit(baseline: Baseline, recording: Recording) -> None:
    """Raises unless the two were recorded alike, as far as they say."""
    if isinstance(recording, ExampleArray):
        for row in recording.extremes():
            check_fit(baseline, row)
    own, other = baseline.timeline, recording.timeline
    if own is None or other is None:
        return
    sample_types = baseline.sample_type, sample_type_of(recording)
    if not math.isclose(own.rate, other.rate, rel_tol=SAME_RATE):
        own_way, other_way = (f"is at {line.rate / 1e6:.9g} MS/s" for line in (own, other))
    elif _kind(own) != _kind(other):
        own_way, other_way = (f"has {_kind(line)} samples" for line in (own, other))
    elif None not in sample_types and len(set(sample_types)) > 1:
        own_way, other_way = (f"has {sample_type} samples" for sample_type in sample_types)
    elif centres := _differing_centres(own, other):
        own_way, other_way = (f"is tuned to {centre / 1e6:.12g} MHz" for centre in centres)
    else:
        return
    raise JamscopeError(
        f"{recording.name} {other_way}, and the baseline {baseline.name} {own_way}: "
        "record a baseline with the same settings"
    )


def sample_type_of(recording: Recording) -> str | None:
    """Without the byte order. Levels are in a file's own units, which differ from type to type."""
    if recording.sigmf is None:
        return None
    return str(recording.sigmf.metadata["global"]["core:datatype"]).partition("_")[0]


def _periodogram(samples: np.ndarray) -> np.ndarray:
    """(n,). By Parseval, dividing by the taper's energy makes its mean the samples' power."""
    taper = np.hanning(len(samples) + 1)[:-1]
    spectrum = np.fft.fft((samples - samples.mean()) * taper)
    return np.fft.fftshift(np.abs(spectrum) ** 2) / np.sum(taper**2)


def _kind(timeline: Timeline) -> str:
    return "real" if timeline.band[0] == 0 else "complex"


def _known_centres(timeline: Timeline) -> set[float]:
    return {centre for centre in timeline.centres if centre is not None}


def _differing_centres(first: Timeline, second: Timeline) -> tuple[float, float] | None:
    for one, other in itertools.product(_known_centres(first), _known_centres(second)):
        if abs(one - other) > SAME_CENTRE_HZ:
            return one, other
    return None
