"""Where an example is in its recording."""

from typing import NamedTuple


class Place(NamedTuple):
    """Where an example is: a `span` of samples, or a pulse `list` by its id.

    A list has a span of pulses too, if the example is only a part of it.

    In an array of examples, the span counts from the start of the row `example`.
    """

    span: range | None = None
    list: str | None = None
    example: int | None = None
