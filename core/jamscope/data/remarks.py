"""What is wrong with parts of a recording."""

import logging

import attrs

log = logging.getLogger(__name__)
MOST_GAPS = 200  # that are listed one by one


@attrs.frozen
class Remark:
    """About the example at `span`. One with a `gap` in it gets no verdict, and `text` says what fills the gap."""

    span: range
    text: str
    gap: range | None = None


@attrs.define
class Remarks:
    """Gathers one recording's remarks, in order, into a few `notes`, and logs each."""

    name: str
    live: bool = False
    notes: list[str] = attrs.field(factory=list)
    gaps: int = 0
    _open: Remark | None = None
    _tallies: dict[str, tuple[int, int]] = attrs.field(factory=dict)  # by text: the first sample, and how many

    def add(self, remark: Remark) -> None:
        last = self._open
        if remark.gap is None:
            first, count = self._tallies.get(remark.text, (remark.span.start, 0))
            self._tallies[remark.text] = first, count + 1
        elif last and last.gap and last.text == remark.text and remark.span.start <= last.span.stop:
            spans = range(last.span.start, remark.span.stop), range(last.gap.start, remark.gap.stop)
            self._open = Remark(spans[0], last.text, spans[1])
        else:
            self.reach(remark.span.stop + 1)
            self._open = remark
            if self.live and self.gaps < MOST_GAPS:
                log.warning("%s: a gap of %s begins at sample %d", self.name, remark.text, remark.gap.start)

    def reach(self, sample: float) -> None:
        """Verdicts have come up to here, so a gap before it has ended."""
        if (last := self._open) and last.gap and last.span.stop < sample:
            self._open, self.gaps = None, self.gaps + 1
            if self.gaps <= MOST_GAPS:
                self._note(
                    f"a gap of {last.text} from sample {last.gap.start:,} to {last.gap.stop:,}; "
                    f"samples {last.span.start:,} to {last.span.stop:,} get no verdict"
                )

    def close(self) -> None:
        self.reach(float("inf"))
        if self.gaps > MOST_GAPS:
            self._note(f"{self.gaps - MOST_GAPS:,} more gaps get no verdict")
        for text, (first, count) in self._tallies.items():
            self._note(f"{count:,} window{'s' * (count > 1)}, from sample {first:,} on: {text}")
        self._tallies.clear()

    def _note(self, text: str) -> None:
        self.notes.append(text)
        log.warning("%s: %s", self.name, text)
