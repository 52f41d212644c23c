"""Dates of any century that have only one reading: with a month's name, or the year first."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date

_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari stycznia ledna ocak января",
    "february februar février febrero febbraio fevereiro februari lutego února şubat февраля",
    "march märz mrz mars marzo março maart mrt marts marca března mart марта",
    "april avril abril aprile kwietnia dubna nisan апреля",
    "may mai mayo maggio maio mei maj maja května mayıs мая",
    "june juni juin junio giugno junho czerwca června haziran июня",
    "july juli juillet julio luglio julho lipca července temmuz июля",
    "august août agosto augustus augusti sierpnia srpna ağustos августа",
    "september septembre septiembre settembre setembro września září eylül сентября",
    "october oktober octobre octubre ottobre outubro października října ekim октября",
    "november novembre noviembre novembro listopada listopadu kasım ноября",
    "december dezember décembre diciembre dicembre dezembro desember grudnia prosince aralık"
    " декабря",
)
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_NAME, _YEAR = r"(?P<month>[^\W\d_]{3,12})\.?", r"(?P<year>[12]\d{3})(?!\d)"
_FORMS = tuple(
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{_DAY}\.?[ /-]?(?:de |of )?{_NAME},?[ /-]?(?:del? )?{_YEAR}",
        rf"\b{_NAME}[ /-]{_DAY}(?:, ?|[ /-]){_YEAR}",
        rf"(?<!\d){_YEAR} ?[年년./-] ?(?P<month>\d\d?) ?[月월./-] ?(?P<day>\d\d?)(?!\d)",
    )
)


def written_date(text: str) -> str | None:
    """Return the first such date in ISO 8601, as for "July 31, 1989" or "1989年7月31日"."""
    matches = [found for form in _FORMS for found in form.finditer(text)]
    for found in sorted(matches, key=lambda found: found.start()):
        name = found["month"].lower()
        month = int(name) if name.isdecimal() else _MONTHS.get(name, 0)
        with suppress(ValueError):
            return date(int(found["year"]), month, int(found["day"])).isoformat()
    return None


def _months_by_name() -> dict[str, int]:
    """Return the month of each name, and of each abbreviation that only one month has."""
    months: dict[str, set[int]] = defaultdict(set)
    for month, names in enumerate(_NAMES, 1):
        for name in names.split():
            for spelling in (name, name[:3], name[:4], name[:5]):
                months[spelling].add(month)
    return {spelling: min(each) for spelling, each in months.items() if len(each) == 1}


_MONTHS = _months_by_name()
