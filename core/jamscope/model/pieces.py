"""What a worker makes of one piece of a recording, and those results put together again."""

from collections.abc import Generator, Iterable

import attrs

from jamscope.contracts.data import Recording
from jamscope.io.notices import Notices
from jamscope.io.progress import track
from jamscope.types.errors import Failure, JamscopeError
from jamscope.types.notice import Notice
from jamscope.types.verdict import Verdict


@attrs.define
class PieceResult:
    """Of a piece of `size` samples or pulses. The verdicts are those from before any `failure`."""

    size: int = 0
    verdicts: list[Verdict] = attrs.field(factory=list)
    notices: list[Notice] = attrs.field(factory=list)
    failure: Failure | None = None


def verdicts_in(
    results: Iterable[PieceResult], recording: Recording, notices: Notices
) -> Generator[Verdict, None, None]:
    """In order, up to the first failure, which is raised. The notices go to `notices`."""
    if not recording.live:
        results = track(results, "recognising", len(recording), lambda result: result.size)
    has_verdicts = False
    try:
        for result in results:
            for notice in result.notices:
                notices.add(notice)
            yield from result.verdicts
            if result.verdicts:
                has_verdicts = True
                notices.reach(result.verdicts[-1].span.start)
            if result.failure:
                raise result.failure
    finally:
        notices.close()
    if not has_verdicts:
        raise JamscopeError(
            f"{recording.name} holds no signal, not even noise, that fills one window"
        )
