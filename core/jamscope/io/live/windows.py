"""Cutting windows from wherever in an intake a monitor has time to look."""

from functools import partial

import numpy as np

from jamscope.contracts.data import Piece, Recording, Segmenter
from jamscope.io.live.intake import Intake
from jamscope.io.windowing import Windowing
from jamscope.types.errors import JamscopeError
from jamscope.types.iq_recording import IQRecording
from jamscope.types.scene import phasor

SPECTRUM_BINS, SPECTRUM_FRAMES = 512, 48  # the mean of so many is smooth to 0.6 dB
REHEARSAL_SAMPLES = 1 << 16
REHEARSAL_SLOPE = 1 / 2000  # cycles a sample, in each sample: a chirp that crosses the band often
TINY = 1e-30


class LiveWindows:
    """Each has `length` samples and starts at a multiple of that, as a file's windows do."""

    def __init__(self, intake: Intake, segmenter: Segmenter) -> None:
        if not isinstance(segmenter, Windowing):
            raise JamscopeError("this model takes no IQ samples, so it cannot monitor a receiver")
        self.intake = intake
        windows = segmenter.windows_of(intake.recording)
        self.length = windows.length
        self.margin = windows.margin
        self._reader = windows.reader()

    def piece(self, span: range) -> Piece:
        """It has its own copy of the samples."""
        spans = [range(start, start + self.length) for start in span[:: self.length]]
        windows = list(self._reader.run(spans, self.intake.held))
        return Piece(partial(iter, windows), len(span))

    def powers_db(self, span: range) -> np.ndarray:
        """(windows,), in the stream's own units. It costs far less than detection."""
        iq = self.intake.recording.iq(span.start, len(span))
        values = iq.reshape(len(span) // self.length, -1).astype(np.float32, copy=False)
        if iq.dtype.kind == "u":
            values -= np.iinfo(iq.dtype).max / 2
        with np.errstate(all="ignore"):  # in a gap
            return 10 * np.log10(np.einsum("ij,ij->i", values, values) / self.length + TINY)

    def spectrum_db(self, span: range) -> np.ndarray:
        """(SPECTRUM_BINS,) over the recorded band, from frames spread over the span."""
        recording = self.intake.recording
        frame = 2 * SPECTRUM_BINS if recording.real else SPECTRUM_BINS
        stops = np.linspace(max(span.start, self.intake.held.start), span.stop, SPECTRUM_FRAMES)
        starts = np.clip(stops.astype(np.int64), frame, None) - frame
        frames = np.array([recording.read(start, frame) for start in starts.tolist()])
        with np.errstate(all="ignore"):
            taper = np.hanning(frame)
            spectra = np.fft.fft(frames * (taper / np.linalg.norm(taper)))
            power = np.nan_to_num(np.abs(spectra) ** 2, posinf=0).mean(axis=0)
        power = power[:SPECTRUM_BINS] if recording.real else np.fft.fftshift(power)
        return 10 * np.log10(power + TINY)


def rehearsal(rate: float) -> Recording:
    """A chirp in noise. Judging it loads and compiles all that a model needs for a stream."""
    noise = np.random.default_rng(0).standard_normal(2 * REHEARSAL_SAMPLES, np.float32)
    chirp = phasor(REHEARSAL_SLOPE / 2 * np.arange(REHEARSAL_SAMPLES) ** 2)
    return IQRecording.of(noise.view(np.complex64) + 10 * chirp, rate)
