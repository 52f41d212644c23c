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


@lru_cache(256)
def is_date_format(pattern: str) -> bool:
    return any(map(_FIELD.fullmatch, _tokens(pattern)))


def shown_date(serial: float, pattern: str, *, is_from_1904: bool = False) -> str | None:
    """Return None if the number is no date. One that needs another language's names is in ISO."""
    tokens = _tokens(pattern)
    lowered = [token.lower() for token in tokens]
    has_names = any(token.startswith(("mmm", "ddd")) for token in lowered)
    if not 0 <= serial < 2_950_000:
        return None
    if has_names and _FOREIGN.search(pattern):
        return shown_date(serial, BUILT_IN[22 if serial % 1 else 14], is_from_1904=is_from_1904)
    digits = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    seconds = round(serial * 86400, min(digits, 3))
    # Excel counts a 29 February 1900.
    start = datetime(1904, 1, 1) if is_from_1904 else datetime(1899, 12, 30 + (serial < 60))
    moment = start + timedelta(seconds=seconds)
    is_12_hours = "am/pm" in lowered or "a/p" in lowered
    fields = [
        (n, token.strip("[")[0]) for n, token in enumerate(lowered) if _FIELD.fullmatch(token)
    ]
    shown = [_literal(token, moment) for token in tokens]
    for place, (number, letter) in enumerate(fields):
        size = len(tokens[number].strip("[]"))
        around = fields[place - 1][1] if place else "", fields[min(place + 1, len(fields) - 1)][1]
        if tokens[number][0] == "[":
            value = int(seconds // _SECONDS.get(letter, 1))
        elif letter == "m" and size < 3 and (around[0] == "h" or around[1] == "s"):
            value = moment.minute
        elif letter == "y":
            value, size = (moment.year, 4) if size > 2 else (moment.year % 100, 2)
        elif letter in "md" and size > 2:
            name = moment.strftime("%B" if letter == "m" else "%A")
            shown[number] = name[: {3: 3, 5: 1}.get(size)]
            continue
        else:
            hour = (moment.hour - 1) % 12 + 1 if is_12_hours else moment.hour
            value = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[letter]
        shown[number] = f"{value:0{size}}"
    return "".join(shown).strip()


@lru_cache(256)
def _tokens(pattern: str) -> list[str]:
    """Return those of the format's first section, which is for numbers from zero."""
    tokens = [found[0] for found in _TOKEN.finditer(pattern)]
    return tokens[: tokens.index(";")] if ";" in tokens else tokens


def _literal(token: str, moment: datetime) -> str:
    if token.lower() in ("am/pm", "a/p"):
        return (token if len(token) == 3 else "AM/PM").split("/")[moment.hour >= 12]
    if token.startswith(".0"):
        return f".{moment.microsecond:06}"[: len(token)]
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": "", "[": ""}.get(token[0], token)
