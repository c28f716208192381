"""What most of an event's windows say."""

from collections import Counter


def majority(votes: Counter[str]) -> str:
    """Of a tie, the one that came first."""
    return max(votes, key=votes.__getitem__)


def usual_parts(votes: Counter[tuple[str, ...]], windows: int) -> tuple[str, ...]:
    """The parts that half or more of so many windows have."""
    for parts, count in votes.most_common():
        if parts and 2 * count >= windows:
            return parts
    return ()
