"""How SigMF would describe a recording's file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import attrs

from jamscope.iq.window import SIGMF_VERSION


@attrs.frozen
class SigMFSource:
    """A recording as SigMF: its `metadata`, and the file that holds the dataset; in an archive, as a `member`."""

    metadata: dict[str, Any]
    data: Path
    member: range | None = None

    @classmethod
    def of(
        cls, data: Path, datatype: str, rate: float, inside: range | None = None, channels: int = 1, **capture: Any
    ) -> SigMFSource:
        """For a file with no metadata of SigMF's. Its samples are the bytes `inside`, or else all of it."""
        facts: dict[str, Any] = {"datatype": datatype, "sample_rate": rate, "version": SIGMF_VERSION}
        facts["num_channels"] = channels
        if inside is not None:
            facts |= {"dataset": data.name, "trailing_bytes": data.stat().st_size - inside.stop or None}
            capture["header_bytes"] = inside.start
        return cls(
            {
                "global": core_fields(facts),
                "captures": [core_fields({"sample_start": 0, **capture})],
                "annotations": [],
            },
            data,
        )


def core_fields(facts: dict[str, Any]) -> dict[str, Any]:
    return {f"core:{key}": value for key, value in facts.items() if value is not None}
