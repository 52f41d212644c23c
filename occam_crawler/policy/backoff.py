"""How long a URL waits before its next attempt."""

from datetime import UTC
from email.utils import parsedate_to_datetime

MAX_BACKOFF = 120.0
_JITTER = 0.25
_FOREVER = 1e9


def backoff(base: float, failures: int, jitter: float = 0.0) -> float:
    """Return `base * 2 ** (failures - 1)` seconds, at most MAX_BACKOFF.

    `jitter`, a random number from 0 to 1, lengthens the wait by up to a quarter.
    """
    doubled = base * 2.0 ** min(max(failures - 1, 0), 32)
    return round(min(doubled * (1 + _JITTER * jitter), MAX_BACKOFF), 3)


def parse_retry_after(
    value: str | None, now: float, server_date: str | None = None
) -> float | None:
    """Return a Retry-After header as seconds from now, or None if it is absent or unreadable.

    A date is measured against the response's own Date, so that a wrong clock does no harm.
    """
    value = (value or "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), _FOREVER)
    until = parse_date(value)
    if until is None:
        return None
    return max(0.0, until - (parse_date(server_date or "") or now))


def parse_date(text: str) -> float | None:
    try:
        date = parsedate_to_datetime(text)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
