"""Where an example is in its recording."""

from typing import NamedTuple


class Place(NamedTuple):
    """A `span` of samples; or a pulse `list` by its id, with the pulses if it is only a part."""

    span: range | None = None
    list: str | None = None
