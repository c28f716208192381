"""Gives each pulsed signal its width, its slope and its returns, for trackers to follow."""

from collections.abc import Sequence
from typing import Any

import attrs

from jamscope.plugin import Batch, Inspector, Verdict, Window
from jamscope_plugins.timing.echoes import measured


@attrs.frozen
class Compression(Inspector):
    """Measures the pulses that the detector has found, and compresses those of an echo."""

    name = "compression"
    stages = ("after",)

    def inspect(self, batch: Batch, verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
        pairs = zip(batch.examples[: batch.size], verdicts, strict=False)
        return [_fields(*pair) for pair in pairs] + [{}] * (len(verdicts) - batch.size)


def _fields(example: Any, verdict: Verdict) -> dict[str, Any]:
    if not verdict.signals or not isinstance(example, Window):
        return {}
    return {"found": tuple(measured(example, signal) for signal in verdict.signals)}
