"""Where an example is in its recording."""

from typing import NamedTuple


class Place(NamedTuple):
    """A `span` of samples; or a pulse `list` by its id, with the pulses if it is only a part.

    In an array of examples, the span counts from the start of the row `example`.
    """

    span: range | None = None
    list: str | None = None
    example: int | None = None
