"""A currency's code from the sign beside a price."""

import re
from urllib.parse import urlsplit

from occam_crawler.page.prices import MULTIPLES, NUMBER
from occam_crawler.records.schema import Found, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.parsing import host_of


def _table(text: str) -> dict[str, str]:
    return dict(zip(text.split()[::2], text.split()[1::2], strict=True))


_SIGNS = _table(
    "€ EUR euro EUR euros EUR £ GBP ₹ INR ₽ RUB руб"
    " RUB ₩ KRW 원 KRW ₪ ILS ₫ VND đ VND ₴ UAH грн UAH"
    " ₦ NGN ₱ PHP ฿ THB บาท THB ₺ TRY tl TRY zł PLN"
    " kč CZK ft HUF lei RON лв BGN 円 JPY rp IDR rm MYR"
    " r$ BRL us$ USD ca$ CAD cdn$ CAD a$ AUD au$ AUD nz$ NZD hk$ HKD s$ SGD nt$ TWD mx$ MXN rmb CNY"
    " ₸ KZT тг KZT ₾ GEL ֏ AMD ৳ BDT ₡ CRC ₲ PYG ￡ GBP dt TND vnđ VND ر.س SAR د.إ AED ج.م EGP"
    " ₼ AZN ₮ MNT ₭ LAK ៛ KHR ₵ GHS ￦ KRW yen JPY đồng VND ntd TWD ksh KES s/ PEN lekë ALL"
    " рублей RUB рубля RUB рубль RUB б.р BYN дин RSD ден MKD тенге KZT so'm UZS ש\"ח ILS ש״ח ILS"
    " can$ CAD aus$ AUD mex$ MXN tk BDT сум UZS جنيه EGP"
)
# Several countries share each of these, so the page has to say which is meant.
_SHARED = {
    "$": _table(
        "us USD ca CAD au AUD nz NZD sg SGD hk HKD tw TWD mx MXN ar ARS cl CLP co COP uy UYU ec USD"
    ),
    "kr": _table("se SEK sv SEK no NOK nb NOK nn NOK dk DKK da DKK is ISK"),
    "¥": _table("jp JPY ja JPY cn CNY zh CNY"),
    "元": _table("cn CNY tw TWD hk HKD"),
    "rs": _table("in INR pk PKR lk LKR np NPR"),
    "fr": _table("ch CHF"),
    "р": _table("ru RUB by BYN"),
    "dhs": _table("ae AED ma MAD"),
    "درهم": _table("ae AED ma MAD"),
    "ريال": _table("sa SAR qa QAR om OMR"),
}
_PART_OF_AMOUNT = re.compile(rf"\.? \d\d коп|{NUMBER.pattern}|(?:{'|'.join(MULTIPLES)})[s.]?")
_OTHER_FORMS = str.maketrans({" ": "", "￥": "¥", "＄": "$", "₨": "rs"})
_KNOWN = {*_SIGNS.values(), *(code for each in _SHARED.values() for code in each.values())}
_IN_THE_MARKUP = r"currency(?:[_.-]?(?:code|id|iso|iso_?code|unit))?"
_LOCALE = re.compile(r"/(?:[a-z]{2}[-_]([a-z]{2})|(us|ca|au|nz|sg|hk|mx))(?:/|$)")
"""At the start of a path. Other pairs of letters, such as `ar`, are as often a language."""
_AFTER_A_PRICE = re.compile(r"[$¥] ?\d[\d.,]* ?([A-Z]{3})\b")
_NEAR = 15
"""In texts after the heading. A conversion or a menu of currencies is mostly further away."""
_SOLD_ABROAD = ("co",)
"""Endings that firms anywhere use."""
_BY_COUNTRY = ", on a page of that country"
_BY_THE_MARKUP = "the only currency that the markup names"


def sign_in(price: str) -> str | None:
    """Return what a price has besides its amount: "円" for "1万2800円"."""
    sign = _PART_OF_AMOUNT.sub(" ", price).strip(" ,:-–").removeprefix(".-").strip()
    return sign or None


def currency_of(sign: str | None, url: str = "", language: str = "") -> Found | None:
    """A sign that several countries share, such as $, needs the page's URL or language."""
    plain = _plain(sign)
    shared = _SHARED.get(plain.lower(), {})
    countries = (*_countries_in(url), *_countries_of(language))
    code = _SIGNS.get(plain.lower()) or next(filter(None, map(shared.get, countries)), None)
    if not code and re.fullmatch(r"[A-Z]{3}\W?", plain):
        code = plain[:3]
    guess = _BY_COUNTRY if shared else ""
    return Found(code, f"shown as {sign!r}{guess}") if code else None


def currency_on(page: ScrapedPage, sign: str | None) -> Found | None:
    """Return what a page means by a shared sign, or by a price without one.

    The one fitting currency that it names outweighs its language, which is often a default. If
    the country in its URL has another currency, there is no telling.
    """
    shared = _SHARED.get(_plain(sign).lower(), {})
    if sign and not shared:
        return currency_of(sign)
    fitting = set(shared.values()) or _KNOWN
    shown = fitting.intersection(_AFTER_A_PRICE.findall(" ".join(_near_the_heading(page))))
    if len(shown) == 1:
        return Found(shown.pop(), "shown after a price")
    named = fitting.intersection(map(str.upper, page.named_values.named(_IN_THE_MARKUP)))
    if len(named) != 1:
        languages = (page.language, page.declared.meta.get("og:locale", ""))
        return first(currency_of(sign, page.url, each) for each in languages)
    by_url, code = currency_of(sign, page.url), named.pop()
    if by_url and by_url.value != code:
        return None
    return Found(code, _BY_THE_MARKUP)


def _near_the_heading(page: ScrapedPage) -> list[str]:
    start = page.visible.start
    return [text.strip() for text in page.visible.strings[start : start + _NEAR]]


def _plain(sign: str | None) -> str:
    return (sign or "").translate(_OTHER_FORMS).rstrip(".")


def _countries_in(url: str) -> list[str]:
    """Return the country of a path such as `/en-ca/`, and the host's ending."""
    if not url:
        return []
    locale, ending = _LOCALE.match(urlsplit(url).path.lower()), host_of(url).rpartition(".")[2]
    is_abroad = ending in _SOLD_ABROAD and not host_of(url).endswith(f".com.{ending}")
    return [(locale[1] or locale[2]) if locale else "", "" if is_abroad else ending]


def _countries_of(language: str) -> list[str]:
    """Return a language's region, and itself unless its letters are another country's."""
    own, *regions = re.split("[-_]", language.lower())
    return [*reversed(regions), "" if own in ("ar", "ca", "co") else own]


def is_guessed(evidence: str) -> bool:
    """Say whether a currency is only inferred from its page, so that a playbook's beats it."""
    return evidence.endswith((_BY_COUNTRY, _BY_THE_MARKUP))
