"""Text that changes by itself: ages, counts of an audience, clocks and advertisements."""

import re
from collections.abc import Iterable

from occam_crawler.urls.calendars import NAMES_IN_DATES

_AGE = (
    r"\b(?:\d{1,4}|an?) ?(?:s|m|h|d|w|y|(?:sec|second|min|minute|hr|hour|day|week|mo|month|yr|year)"
    r"s?)\.? ago\b|\bjust now\b|\byesterday\b"
    r"|\bvor \d+ (?:sek|min|st|tag|woche|monat|jahr)\w*"
    r"|\b(?:il y a|hace) \d+ (?:se[cgm]|min|heure|hora|jour|día|mois|mes|an|año)\w{0,5}\b"
    r"|\b\d{1,4} \w+ (?:назад|temu)|\d{1,4} ?(?:秒|分钟?|小时|時間|天|日)前"
)
_COUNT = r"\b\d[\d,.]{0,12} ?[km]?"
_AUDIENCE = (
    rf"{_COUNT} (?:page )?(?:views?|likes?)\b|\b(?:views|likes|visitors|online): ?{_COUNT}\b"
    rf"|{_COUNT} (?:people|users?|guests?|members?|visitors?) (?:are |is )?(?:online|viewing)\b"
)
_TRACE = (
    r"\b(?:request|ray|trace|session|csrf|nonce)(?: ?(?:id|token))?\W{1,3}"
    r"(?=[\w-]{0,40}\d)[\w-]{12,}"
)
_TICKING = re.compile(f"(?i){_AGE}|{_AUDIENCE}|{_TRACE}")
"""What changes by itself wherever it stands."""
_MAY_TICK = re.compile(r"[0-9]|ago|now|esterday")
"""It spares most lines the slower patterns."""
_TALLY = r"(?:visit|visitor|read|hit|share|view|like)s?"
_WHEN = (
    rf"(?:[\W\d]|(?:{'|'.join(sorted(NAMES_IN_DATES))}|st|nd|rd|th|[ap]m|t|z|utc"
    r"|(?-i:[A-Z]{2,3}T)"
    r"|at|on|of|the|with|and|m?s|(?:milli)?sec(?:ond)?s?|quer(?:y|ies))(?![a-z]))++"
)
"""A date, a time of day or a duration, and no other word."""
_A_STAMP = re.compile(
    rf"(?i)(?:today is|it is currently|the time now(?: is)?|(?:current|server|local) time){_WHEN}"
    rf"|(?:(?:this )?page )?(?:was )?(?:generated|rendered|served|loaded) (?:in|at|on){_WHEN}"
    r"|(?:served|generated) by:? (?=\S*[\d.-])[\w.-]+"
    rf"|(?=.*\d:\d\d:\d\d)(?:(?:last |page )?(?:updated|generated|rendered)|time|now|as of){_WHEN}"
    r"|(?:copyright )?©.*|[\d\W]*\d:\d\d:\d\d(?: ?[ap]m)?(?: utc| gmt)?|(?=.*\d)[\da-f-]{20,}"
    rf"|(?:(?:{_COUNT} {_TALLY}|{_TALLY}\W{{1,3}}{_COUNT})\W{{0,3}}){{1,4}}"
    r"|(?:advert|advertisement|sponsored|anzeige|publicité|publicidad)"
    r"(?:\W*|:.*| (?-i:by|[A-Z\d]).*)"
)
"""A line that is nothing but a clock, a tally, a copyright or an advertisement."""
_STAMP_CHARS = 120


def steady_lines(texts: Iterable[str]) -> list[str]:
    """Return the texts around a page's content, less adverts, clocks, counters and tokens."""
    return list(filter(None, map(steady_line, texts)))


def steady_line(text: str) -> str:
    """Take out what changes by itself: "By Ann 3 hours ago" gives "By Ann"."""
    if len(text) <= _STAMP_CHARS and _A_STAMP.fullmatch(text):
        return ""
    return " ".join(_TICKING.sub(" ", text).split())


def ticks(text: str) -> bool:
    """Say whether a line has an age, a count of its audience or a clock."""
    return _MAY_TICK.search(text) is not None and steady_line(text) != text
