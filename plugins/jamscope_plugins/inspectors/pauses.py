"""Keeps the labels of pulses from signals that never pause, such as sweeps."""

from collections.abc import Sequence
from typing import Any

import attrs

from jamscope.plugin import ECHO, UNKNOWN, Batch, Inspector, Signal, Verdict, Window, setting
from jamscope_plugins.radar_labels import PULSED

# A sweep through a receiver's ripple of ±1.5 dB rises and falls, and keeps half of its power or
# more. Between true pulses there is only noise, and perhaps a weak echo.
MOST_OFF_ON_RATIO = 0.4


@attrs.frozen
class Pauses(Inspector):
    """Says `unknown` for one of the `pulsed` labels if the signal does not fall silent.

    The backbone sees a short stretch of a steady signal, in which a sweep looks like a pulse. A
    recording of up to `longest_s` may be a jammer's reply that is cut out tight. An `echo` must
    show an edge, since it means no jamming. It needs a detector that finds pulses.
    """

    name = "pauses"
    stages = ("after",)
    pulsed: tuple[str, ...] = PULSED
    longest_s: float = setting(150e-6, at_least=0)

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        batch.require(Window, self.name)
        return [self._fields(*pair) for pair in zip(batch.examples, verdicts, strict=False)]

    def _fields(self, window: Window, verdict: Verdict) -> dict[str, Any]:
        if verdict.label not in self.pulsed or not verdict.signals:
            return {}
        may_be_tight = verdict.label != ECHO and len(window) / window.rate <= self.longest_s
        if may_be_tight or _falls_silent(verdict.signals[0]):
            return {}
        return {"label": UNKNOWN, "note": "it never pauses"}


def _falls_silent(signal: Signal) -> bool:
    ratio = signal.timing.off_on_ratio if signal.timing else None
    return ratio is not None and ratio <= MOST_OFF_ON_RATIO
