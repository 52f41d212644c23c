"""A currency's code from the sign beside a price."""

import re

from occam_crawler.page.prices import MULTIPLES, NUMBER
from occam_crawler.records.schema import Found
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
)
# Several countries share each of these, so the page's own country decides.
_SHARED = {
    "$": _table("us USD ca CAD au AUD nz NZD sg SGD hk HKD tw TWD mx MXN ar ARS cl CLP"),
    "kr": _table("se SEK sv SEK no NOK nb NOK dk DKK da DKK is ISK"),
    "¥": _table("jp JPY ja JPY cn CNY"),
    "元": _table("cn CNY tw TWD"),
    "rs": _table("in INR pk PKR lk LKR np NPR"),
    "fr": _table("ch CHF"),
}
_PART_OF_AMOUNT = re.compile(rf"\.? \d\d коп|{NUMBER.pattern}|(?:{'|'.join(MULTIPLES)})[s.]?")
_BY_COUNTRY = ", on a page of that country"


def sign_in(price: str) -> str | None:
    """Return what a price has besides its amount: "円" for "1万2800円"."""
    sign = _PART_OF_AMOUNT.sub(" ", price).strip(" ,:-–").removeprefix(".-").strip()
    return sign or None


def currency_of(sign: str | None, url: str = "", language: str = "") -> Found | None:
    """A sign that several countries share, such as $, needs the page's URL or language."""
    plain = (
        (sign or "")
        .replace(" ", "")
        .replace("￥", "¥")
        .replace("＄", "$")
        .replace("₨", "rs")
        .rstrip(".")
    )
    ending = host_of(url).rpartition(".")[2] if url else ""
    countries = ending, *reversed(re.split("[-_]", language.lower()))
    shared = _SHARED.get(plain.lower(), {})
    code = _SIGNS.get(plain.lower()) or next(filter(None, map(shared.get, countries)), None)
    if not code and re.fullmatch(r"[A-Z]{3}\W?", plain):
        code = plain[:3]
    guess = _BY_COUNTRY if shared else ""
    return Found(code, f"shown as {sign!r}{guess}") if code else None


def is_guessed(evidence: str) -> bool:
    """Say whether a currency is only that of the page's country, so that a playbook's beats it."""
    return evidence.endswith(_BY_COUNTRY)
