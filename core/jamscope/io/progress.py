"""Progress bars, on stderr, when that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(
    items: Iterable[T], title: str, total: int, size: Callable[[T], int] = lambda _: 1
) -> Iterator[T]:
    """Yields the items, moving a bar on by `size(item)` of `total` for each."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    # Results printed to the same terminal must go above the bar; elsewhere they are left alone.
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(escape(title), total=total)
        for item in items:
            yield item
            bar.advance(task, size(item))
