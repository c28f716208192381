"""What is wrong with a part of a recording."""

import attrs


@attrs.frozen
class Notice:
    """What is wrong with the window at `span`.

    With an empty span, `text` itself says what it is about. A window with a `gap` in it gets no
    verdict, and `text` then says what fills the gap.
    """

    span: range
    text: str
    gap: range | None = None
