"""What the user says about a file."""

from collections.abc import Callable, Mapping

import attrs


def _lower(name: str | None) -> str | None:
    return name and name.lower()


@attrs.frozen
class ReadOptions:
    """These win over what the file says about itself.

    `columns` maps a table's heading to its meaning, such as toa_ns, and `variable` names one array
    of several. With `on_failure`, a bad file among many is reported to it, and the rest are read.
    """

    rate: float | None = None
    format: str | None = attrs.field(default=None, converter=_lower)
    channel: int | None = None
    columns: Mapping[str, str] = attrs.field(factory=dict)
    variable: str | None = None
    on_failure: Callable[[Exception], None] | None = None
