"""One window of IQ samples: the example of the `radar` and `gnss` pipelines."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from jamscope.pictures import embed, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIGMF_VERSION = "1.2.0"


@attrs.frozen(eq=False)
class Window:
    """`samples` at `rate` Hz, from sample number `start` of the recording `origin`, tuned to `centre`.

    They are given as complex numbers, or as the integers (n, 2) that the file holds. A window of a `real`
    recording is made from twice as many samples, at twice the rate, and shows their positive frequencies.
    """

    _samples: np.ndarray
    rate: float
    start: int = 0
    targets: Mapping[str, str] = attrs.field(factory=dict)
    origin: str = ""
    centre: float | None = None
    real: bool = False

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def samples(self) -> np.ndarray:
        """Complex (n,)."""
        if self._samples.ndim == 1:
            return self._samples
        return to_float32(self._samples).view(np.complex64)[:, 0]

    @property
    def iq(self) -> np.ndarray:
        """I and Q (n, 2): the file's integers, or else float32."""
        if self._samples.ndim == 2:
            return self._samples
        return np.ascontiguousarray(self._samples, np.complex64).view(np.float32).reshape(-1, 2)

    @property
    def middle(self) -> float:
        """The frequency in the recording that is 0 Hz in `samples`."""
        return self.real * self.rate / 2

    @property
    def layout(self) -> object:
        return len(self), self.rate, self._samples.dtype, self.real

    def labelled(self, label: str) -> Window:
        return attrs.evolve(self, targets={**self.targets, "label": label})

    def locate(self) -> dict[str, Any]:
        return {"start": self.start, "count": len(self) * (1 + self.real)}

    def spectrogram(self, frame: int, hop: int) -> np.ndarray:
        """Power (frequency from −rate/2 up, time), for people to look at."""
        frames = np.lib.stride_tricks.sliding_window_view(self.samples, frame)[::hop]
        return np.abs(np.fft.fftshift(np.fft.fft(frames * np.hanning(frame)), axes=1).T).astype(np.float64) ** 2

    def draw(self) -> str:
        with figure(3.6, 1.5) as canvas:
            self.plot(canvas.subplots())
            return embed(canvas, "jpeg")

    def plot(self, axes: Axes) -> None:
        """A spectrogram of the part of the band that holds the signal."""
        frame = max(8, int(np.sqrt(len(self)) / 2))
        power = self.spectrogram(frame, max(1, len(self) // 1000))
        decibels = 10 * np.log10(power / power.max() + 1e-12)
        middle = (self.middle + (self.centre or 0)) / 1e6
        extent = (0, len(self) / self.rate * 1e6, middle - self.rate / 2e6, middle + self.rate / 2e6)
        floor = max(float(np.quantile(decibels, 0.3)), -45)
        axes.imshow(decibels, origin="lower", aspect="auto", extent=extent, vmin=floor, vmax=0, cmap="magma")
        strong = np.flatnonzero(decibels.max(axis=1) > floor / 3)
        low, high = (np.array([strong[0], strong[-1]]) / frame - 0.5) * self.rate / 1e6 + middle
        margin = max((high - low) / 2, self.rate / 30e6)
        axes.set(ylim=(max(low - margin, extent[2]), min(high + margin, extent[3])), xlabel="µs", ylabel="MHz")
        axes.ticklabel_format(axis="y", useOffset=False)

    def write(self, folder: Path, index: int) -> None:
        label = self.targets["label"]
        (folder / label).mkdir(exist_ok=True)
        write_sigmf(folder / label / f"{label}_{index:05}", [self], replace=False)


def to_float32(stored: np.ndarray) -> np.ndarray:
    """A float32 copy. Unsigned integers have their zero in the middle of their range."""
    if stored.dtype.kind == "u":
        return np.subtract(stored, np.iinfo(stored.dtype).max / 2, dtype=float).astype(np.float32, order="C")
    return stored.astype(np.float32, order="C")


def write_sigmf(stem: Path, windows: list[Window], *, replace: bool) -> Path:
    """Writes windows of one rate end to end, each with its label. Returns the metadata's path."""
    first, starts = windows[0], np.cumsum([0, *map(len, windows)]).tolist()
    tuning = {"core:frequency": (first.centre or 0) + first.middle} if first.centre else {}
    metadata = {
        "global": {
            "core:datatype": "cf32_le",
            "core:sample_rate": first.rate,
            "core:version": SIGMF_VERSION,
            "core:description": f"From {first.origin}, sample {first.start}"
            if first.origin
            else "Simulated by jamscope",
        },
        "captures": [{"core:sample_start": 0, **tuning}],
        "annotations": [
            {"core:sample_start": start, "core:sample_count": len(window), "core:label": window.targets["label"]}
            for start, window in zip(starts, windows, strict=False)
        ],
    }
    with Path(f"{stem}.sigmf-data").open("wb" if replace else "xb") as data:
        for window in windows:
            data.write(window.samples.astype("<c8").tobytes())
    path = Path(f"{stem}.sigmf-meta")
    path.write_text(json.dumps(metadata, indent=2), "utf-8")
    return path
