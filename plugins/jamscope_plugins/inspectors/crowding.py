"""More returns than an echo has, which the backbone cannot count once they overlap."""

from collections.abc import Sequence
from typing import Any

import attrs

from jamscope.plugin import ECHO, UNKNOWN, Batch, Inspector, Verdict, setting
from jamscope_plugins.timing.echoes import most_within


@attrs.frozen
class Crowding(Inspector):
    """Says `unknown` for an `echo` with over `most_targets` returns within one pulse width.

    An `echo` means no jamming, so it is given only to what the model has learnt as one: by default,
    up to three targets. It comes after the inspector `compression`, which finds the returns.
    Many returns can hide the chirp's slope from that, and then it finds none.
    """

    name = "crowding"
    stages = ("after",)
    most_targets: int = setting(3, at_least=1)

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        return [self._fields(verdict) for verdict in verdicts]

    def _fields(self, verdict: Verdict) -> dict[str, Any]:
        if verdict.label != ECHO:
            return {}
        timing = verdict.signals[0].timing
        if not (timing and timing.returns and timing.width_s):
            return {"label": UNKNOWN, "note": "its pulse does not compress"}
        count = most_within(timing.returns, timing.width_s)
        if count <= self.most_targets:
            return {}
        return {"label": UNKNOWN, "note": f"its pulse compresses to {count} peaks"}
