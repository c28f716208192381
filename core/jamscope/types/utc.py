"""Times of day, as they are typed and as they are written."""

import re
from datetime import UTC, datetime

from jamscope.types.errors import JamscopeError

YEARS = range(1900, 3000)  # any other is a slip of the finger
# Without a time of day, every event's time would be a guess.
DATE_AND_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T _]\d\d.*")
DATE = re.compile(r"\d{4}-?\d\d-?\d\d")
UTC_BY_NAME = re.compile(r" ?(UTC|GMT|Z)$")


def parse_time(text: str) -> datetime:
    """Reads ISO 8601, or that with a space for the T, or UTC for the Z. It may have no zone."""
    spelling = UTC_BY_NAME.sub("Z", " ".join(text.upper().split()))
    try:
        time = datetime.fromisoformat(spelling)
    except ValueError:
        time = None
    if time is None or time.year not in YEARS or not DATE_AND_TIME.fullmatch(spelling):
        raise JamscopeError(
            f"{text!r} is not a date and time such as 2025-03-01T14:30:00Z "
            "or '2025-03-01 15:30+01:00'"
        )
    return time


def parse_day_or_time(text: str) -> datetime:
    """A date alone is its first moment."""
    try:
        return parse_time(f"{text} 00:00" if DATE.fullmatch(text.strip()) else text)
    except JamscopeError as error:
        raise JamscopeError(
            f"{text!r} is not a date such as 2026-03-01, or a time such as 2026-03-01T14:30Z"
        ) from error


def as_utc(time: datetime) -> datetime:
    """The time in UTC. One without a zone is taken to be UTC already."""
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def utc_text(time: datetime) -> str:
    """A time as text, such as 2025-03-01T14:30:00.250000Z."""
    return as_utc(time).isoformat(timespec="microseconds").replace("+00:00", "Z")
