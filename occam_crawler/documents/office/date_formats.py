"""A date or a time as a spreadsheet's number format shows it."""

import re
from datetime import datetime, timedelta
from functools import lru_cache

# Numbers 14 and 22 follow the reader's own country, so those dates stay in ISO form.
BUILT_IN = {
    **dict.fromkeys((14, *range(27, 37), *range(50, 59)), "yyyy-mm-dd"),
    **dict(enumerate(("d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM"), 15)),
    **dict(enumerate(("h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"), 20)),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0"), 45)),
}

_TOKEN = re.compile(r'(?i)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|\.0+|([ymdhs])\1*|.')
_FIELD = re.compile(r"(?i)\[?([ymdhs])\1*\]?")
_FOREIGN = re.compile(r"(?i)\[\$[^\]]*-(?![0-9a-f]{0,2}09\]|en\b)")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_HALVES_OF_DAY = ("am/pm", "a/p")
_LETTERS_OF_A_NAME = {3: 3, 5: 1}
"""By the length of the field: "mmm" is Jan, "mmmmm" is J, and any other is January."""
_LAST_SERIAL = 2_950_000
"""Shortly before the year 10000, which `datetime` cannot hold."""


@lru_cache(256)
def is_date_format(pattern: str) -> bool:
    return any(map(_FIELD.fullmatch, _tokens(pattern)))


def shown_date(serial: float, pattern: str, *, is_from_1904: bool = False) -> str | None:
    """Return None if the number is no date. One that needs another language's names is in ISO."""
    if not 0 <= serial < _LAST_SERIAL:
        return None
    if _has_foreign_names(pattern):
        pattern = BUILT_IN[22 if serial % 1 else 14]
    tokens = _tokens(pattern)
    digits = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    seconds = round(serial * 86400, min(digits, 3))
    moment = _day_zero(serial, is_from_1904) + timedelta(seconds=seconds)
    is_12_hours = any(token.lower() in _HALVES_OF_DAY for token in tokens)
    minutes = _places_of_minutes(tokens)
    shown = []
    for place, token in enumerate(tokens):
        if not _FIELD.fullmatch(token):
            shown.append(_literal(token, moment))
        elif token.startswith("["):
            shown.append(_elapsed(token.strip("[]").lower(), seconds))
        elif place in minutes:
            shown.append(f"{moment.minute:0{len(token.strip(']'))}}")
        else:
            shown.append(_field(token.strip("]").lower(), moment, is_12_hours))
    return "".join(shown).strip()


def _has_foreign_names(pattern: str) -> bool:
    has_names = any(token.lower().startswith(("mmm", "ddd")) for token in _tokens(pattern))
    return has_names and _FOREIGN.search(pattern) is not None


def _day_zero(serial: float, is_from_1904: bool) -> datetime:
    if is_from_1904:
        return datetime(1904, 1, 1)
    # Excel counts a 29 February 1900, as day 60.
    return datetime(1899, 12, 31) if serial < 60 else datetime(1899, 12, 30)


def _places_of_minutes(tokens: list[str]) -> set[int]:
    """Return where "m" or "mm" is no month: next after the hours, or next before the seconds."""
    places = [place for place, token in enumerate(tokens) if _FIELD.fullmatch(token)]
    fields = ["", *(tokens[place].strip("[]").lower() for place in places), ""]
    return {
        place
        for place, before, field, after in zip(places, fields, fields[1:], fields[2:], strict=False)
        if field in ("m", "mm") and (before.startswith("h") or after.startswith("s"))
    }


def _elapsed(field: str, seconds: float) -> str:
    """Show a field in brackets, such as [h], which goes on past 24."""
    return f"{int(seconds // _SECONDS.get(field[0], 1)):0{len(field)}}"


def _field(field: str, moment: datetime, is_12_hours: bool) -> str:
    """Show a run of one letter, such as "yyyy", "mmm" or "hh"."""
    letter, size = field[0], len(field)
    if letter == "y":
        return f"{moment.year:04}" if size > 2 else f"{moment.year % 100:02}"
    if letter in "md" and size > 2:
        name = moment.strftime("%B" if letter == "m" else "%A")
        return name[: _LETTERS_OF_A_NAME.get(size)]
    hour = (moment.hour - 1) % 12 + 1 if is_12_hours else moment.hour
    value = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[letter]
    return f"{value:0{size}}"


@lru_cache(256)
def _tokens(pattern: str) -> list[str]:
    """Return those of the format's first section, which is for numbers from zero."""
    tokens = [found[0] for found in _TOKEN.finditer(pattern)]
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _literal(token: str, moment: datetime) -> str:
    if token.lower() in _HALVES_OF_DAY:
        morning, afternoon = (token if len(token) == 3 else "AM/PM").split("/")
        return morning if moment.hour < 12 else afternoon
    if token.startswith(".0"):
        return f".{moment.microsecond:06}"[: len(token)]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)
