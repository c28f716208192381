"""One window of IQ samples: the example of the `radar` and `gnss` pipelines."""

from collections.abc import Hashable, Mapping
from typing import Any

import attrs
import numpy as np

from jamscope.types.arrays import to_float32
from jamscope.types.place import Place
from jamscope.types.signal import Signal
from jamscope.types.verdict import Verdict


@attrs.frozen(eq=False)
class Window:
    """One example of IQ `samples`, at `rate` Hz.

    It is from sample `start` of the recording `origin`, which was tuned to `centre`. The samples
    are given as complex numbers (n,), or as the integers (n, 2) that the file holds. A window of a
    `real` recording is made from twice as many samples at twice the rate, and shows their positive
    frequencies. It keeps those samples as `values`.

    `surroundings` is a longer window that holds this one, where the segmenter keeps a margin. A
    detector may look there for the rest of a pulse that the window's edge cuts.
    A simulated window has the values that its scenario has `drawn`, such as `jnr_db`.
    One from an array of examples has its `row`, and there the values of that row's columns.
    """

    _samples: np.ndarray
    rate: float
    start: int = 0
    targets: Mapping[str, str] = attrs.field(factory=dict)
    origin: str = ""
    centre: float | None = None
    real: bool = False
    values: np.ndarray | None = None
    surroundings: "Window | None" = None
    drawn: Mapping[str, float | str] = attrs.field(factory=dict, kw_only=True)
    row: int | None = attrs.field(default=None, kw_only=True)

    @classmethod
    def of_real(cls, values: np.ndarray, rate: float, **fields: Any) -> "Window":
        """Of real `values` (2n,) at `rate` Hz, so that a mirror image is no second signal."""
        import scipy.fft

        spectrum = scipy.fft.rfft(values)[: len(values) // 2]
        spectrum[0] = 0
        samples = scipy.fft.ifft(scipy.fft.ifftshift(spectrum))
        return cls(samples, rate / 2, real=True, values=values, **fields)

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def samples(self) -> np.ndarray:
        """Complex (n,)."""
        if self._samples.ndim == 1:
            return self._samples
        return to_float32(self._samples).view(np.complex64)[:, 0]

    @property
    def stored(self) -> np.ndarray:
        """The samples as they were given, which costs no conversion."""
        return self._samples

    @property
    def iq(self) -> np.ndarray:
        """I and Q (n, 2): the file's integers, or else float32."""
        if self._samples.ndim == 2:
            return self._samples
        contiguous = np.ascontiguousarray(self._samples, np.complex64)
        return contiguous.view(np.float32).reshape(-1, 2)

    @property
    def middle(self) -> float:
        """The frequency in the recording, in hertz, that is 0 Hz in `samples`."""
        return self.rate / 2 if self.real else 0.0

    @property
    def lead(self) -> int:
        """How many of the `surroundings`' samples come before its own."""
        if self.surroundings is None:
            return 0
        lead = self.start - self.surroundings.start
        return lead // 2 if self.real else lead

    @property
    def parameters(self) -> Mapping[str, float | str]:
        return {"rate": self.rate, **self.drawn}

    @property
    def layout(self) -> Hashable:
        return len(self), self.rate, self._samples.dtype, self.real

    @property
    def place(self) -> Place:
        count = 2 * len(self) if self.real else len(self)
        return Place(range(self.start, self.start + count), example=self.row)

    def labelled(self, label: str) -> "Window":
        return attrs.evolve(self, targets={**self.targets, "label": label})

    def standalone(self, signal: Signal) -> "Window":
        """Moved within its surroundings, if the signal's span passes one of its edges."""
        span, around = signal.span, self.surroundings
        if around is None or span is None or (span.start >= 0 and span.stop <= len(self)):
            return self
        centred = self.lead + span[len(span) // 2] - len(self) // 2
        first = min(max(centred, 0), len(around) - len(self))
        start = around.start + (2 * first if self.real else first)
        samples = around.samples[first : first + len(self)]
        return attrs.evolve(self, samples=samples, start=start, values=None, surroundings=None)

    def outcomes(self, verdict: Verdict) -> Mapping[str, bool]:
        return {}
