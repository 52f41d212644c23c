"""Dates, by which the pages of an empty calendar differ from each other."""

import re
from itertools import pairwise

_MONTHS = (
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec "
    "januar februar märz mai juni juli oktober dezember "
    "janvier février mars avril juin juillet août septembre octobre novembre décembre "
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre "
    "gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre "
    "janeiro fevereiro março maio junho julho setembro outubro novembro dezembro "
    "januari februari maart mei augustus"
)
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun"
NAMES_IN_DATES = frozenset(f"{_MONTHS} {_WEEKDAYS}".split())

_MONTH = f"(?:{'|'.join(_MONTHS.split())})"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:19|2\d)\d\d"
_DATE_IN_TEXT = re.compile(
    rf"\b(?:{_YEAR}[-/.][01]?\d(?:[-/.][0-3]?\d)?|[0-3]?\d[-/.][0-3]?\d[-/.]{_YEAR}"
    rf"|[01]?\d/{_YEAR}|\d\d?:\d\d:\d\d|week \d\d?,?(?: of)?(?: {_YEAR})?"
    rf"|(?:{_DAY} ?[-\u2013] ?)?(?:{_DAY} (?:de |of )?)?{_MONTH}\b\.?(?: {_DAY}\b)?,?(?: de)?"
    rf"(?: {_YEAR})?)(?!\w)|{_YEAR}年(?:\d\d?月)?(?:\d\d?日)?"
)
_DATE_IN_URL = re.compile(
    rf"(?<![a-z\d]){_YEAR}(?:[-/_.]w?\d\d?(?!\d)|[01]\d(?:[0-3]\d)?(?!\d)|/?$)"
    rf"|(?<![a-z]){_MONTH}[-/_+]?{_YEAR}|{_YEAR}[-/_]{_MONTH}(?![a-z])"
    r"|[?&][\w%-]*(?:(?<!up)date|month|year|week|day)(?:%5d)?=|=1\d{9}(?!\d)|calendar|kalender"
)
_DAY_IN_URL = re.compile(
    rf"{_YEAR}[-/_.]?[01]\d[-/_.]?[0-3]\d|{_YEAR}[-/_.]\d\d?[-/_.]\d|\d[-/_.]\d\d?[-/_.]{_YEAR}"
    rf"|{_YEAR}[-/_.]?w\d|[?&/](?:d|w|day|week)[=/]|=1\d{{9}}"
)
_FIRST_OF_A_MONTH = re.compile(rf"{_YEAR}[-/_.]?[01]\d[-/_.]?01(?!\d)")
_DAYS_ONLY = re.compile(r"(?:\W*\b[0-3]?\d\b)+\W*")


def without_dates(text: str) -> str:
    """Take the dates out of a line in lower case. A row of a month's days is all dates."""
    return "" if _is_row_of_days(text) else _DATE_IN_TEXT.sub(" ", text)


def is_dated(url: str) -> bool:
    """Say whether a URL names a year, a month, a week or a day."""
    return _DATE_IN_URL.search(url.lower(), url.find("/", 8)) is not None


def steps_by_days(url: str, referrer: str) -> bool:
    """Say whether a calendar's link leads to a day or a week, and not to a month or a year."""
    if _FIRST_OF_A_MONTH.search(url) and _FIRST_OF_A_MONTH.search(referrer):
        return False
    return _DAY_IN_URL.search(url.lower(), url.find("/", 8)) is not None


def _is_row_of_days(text: str) -> bool:
    if len(text) > 300 or not _DAYS_ONLY.fullmatch(text):
        return False
    days = [int(day) for day in re.findall(r"\d+", text)]
    is_in_order = all(after in (day + 1, 1) for day, after in pairwise(days))
    return is_in_order and (len(days) > 2 or "|" in text)
