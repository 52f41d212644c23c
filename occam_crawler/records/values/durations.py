"""Reading a length of time, such as `PT4H50M` or "1 hr 30 mins", as seconds."""

import re
import unicodedata
from decimal import Decimal

_MINUTE, _HOUR, _DAY, _WEEK = 60, 3600, 86_400, 604_800
_WORDS: dict[Decimal | int, str] = {
    Decimal("0.001"): "ms msec millisecond milliseconds",
    1: "s sec secs second seconds sek sekunde sekunden seconde secondes seconden seg segundo"
    " segundos secondo secondi sekund sekunder сек секунд секунды секунда 秒 초",
    _MINUTE: "m mn min mins minute minutes minuten minuut minuto minutos minuti minut minuty"
    " minuter minutter dakika dk мин минут минуты минута 分 分間 分钟 分鐘 분",
    _HOUR: "h hr hrs hour hours std stunde stunden heure heures hora horas ora ore uur uren godz"
    " godzina godziny godzin timme timmar timer saat ч час часа часов 時間 小时 小時 시간",
    _DAY: "d day days tag tage tagen jour jours día días dia dias giorno giorni dag dagen dagar"
    " dzień dni gün день дня дней 日間 天",
    _WEEK: "w wk wks week weeks woche wochen semaine semaines semana semanas settimana settimane"
    " weken неделя недели недель 週間 周",
}
_SECONDS_IN = {word: Decimal(size) for size, words in _WORDS.items() for word in words.split()}

_AMOUNT = r"(\d{1,9}(?:[.,]\d{1,9})?)"
_ISO = re.compile(
    rf"(?i)P(?=T?\d)(?:0+Y)?(?:0+M)?(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?"
    rf"(?:T(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
_ANY_ISO = re.compile(r"(?i)P(?=T?\d)[\d.,YMWDTHS]+[YMWDHS]")
_CLOCK = re.compile(r"\D*(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))? ?([^\W\d]*)\D*")
_PART = re.compile(r"(\d+(?:[.,]\d+)?)(?: ?(?:(?<= )(\d))?/([1-9]))?[ -]?([^\W\d]*)")
"""An amount and its unit. The amount may be a fraction, as in "1/2 hour" and "1 1/2 hours"."""
_VULGAR_FRACTION = re.compile(r" ?[¼-¾⅓⅔]")
_THOUSANDS = re.compile(r"(?<=[1-9]),(?=\d{3}\b)")
_LONGEST = 200


def seconds_in(text: str) -> Decimal | None:
    """Return None unless a text has one length of time that can be read in only one way.

    So a bare number, a range, a month, and `4:50` without a unit all give None.
    """
    if len(text) > _LONGEST:
        return None
    if iso := _ISO.fullmatch(text):
        parts = zip(iso.groups("0"), (_WEEK, _DAY, _HOUR, _MINUTE, 1), strict=True)
        return sum((_decimal(amount) * unit for amount, unit in parts), Decimal())
    if _ANY_ISO.fullmatch(text):
        return None
    clock = _CLOCK.fullmatch(text)
    return _on_a_clock(*clock.groups("")) if clock else _in_words(text.lower())


def is_no_one_number(text: str) -> bool:
    """Say whether a text is a length of time whose first number alone would misstate it."""
    if _ANY_ISO.fullmatch(text):
        return True
    return len(_PART.findall(text[:_LONGEST])) > 1 and seconds_in(text) is not None


def _on_a_clock(first: str, second: str, third: str, word: str) -> Decimal | None:
    if word.lower() in ("am", "pm"):
        return None
    if third:
        return int(first) * _HOUR + int(second) * _MINUTE + Decimal(third)
    unit = _SECONDS_IN.get(word.lower())
    if unit is None or unit not in (_HOUR, _MINUTE):
        return None
    return int(first) * unit + int(second) * unit / 60


def _in_words(text: str) -> Decimal | None:
    """Add up parts whose units get smaller. After hours, a bare number is minutes: "1h30"."""
    text = _THOUSANDS.sub("", _VULGAR_FRACTION.sub(_with_a_slash, text))
    total, last = Decimal(), None
    for whole, over, under, word in _PART.findall(text):
        unit = Decimal(_MINUTE) if last == _HOUR and not word else _SECONDS_IN.get(word)
        if unit is None or (last is not None and unit >= last):
            return None
        total, last = total + _part_of(unit, whole, over, under), unit
    return None if last is None else total


def _part_of(unit: Decimal, whole: str, over: str, under: str) -> Decimal:
    if over:
        return unit * _decimal(whole) + unit * int(over) / int(under)
    return unit * _decimal(whole) / int(under or 1)


def _with_a_slash(fraction: re.Match[str]) -> str:
    return " " + unicodedata.normalize("NFKC", fraction[0].strip()).replace("\u2044", "/")


def _decimal(amount: str) -> Decimal:
    return Decimal(amount.replace(",", "."))
