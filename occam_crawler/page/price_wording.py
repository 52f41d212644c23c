"""The words that say what an amount is for, in the text beside it and in the names around it.

The models of prices read them as evidence, and a repair reads them to tell the price from an old
one or a fee. A word belongs here if it is its language's usual one, and not if it is one shop's.
"""

import re
from enum import Enum, auto

from occam_crawler.page.prices import PRICE_NAME

_REACH = 40
"""How many characters before an amount may be its label."""

_OLD_BEFORE = re.compile(
    r"(?i)(?:\b(was|were|rrp|msrp|srp|uvp|pvp|m\.?r\.?p|list( price)?|reg|originally|previously"
    r"|(regular|original|old|retail|normal|previous) price|compare at|statt|vorher|bisher|antes"
    r"|avant|au lieu de|prix conseillé|listino|prima|voorheen|adviesprijs"
    r"|(старая|стара|прежняя) ц[еі]на|было|cena katalogowa|(stara|původní|pôvodná|běžná) cena"
    r"|eredeti ár|preț vechi|eski fiyat|giá (gốc|cũ|niêm yết))"
    r"|定価|通常価格|参考価格|希望小売価格|原價|市價|建議售價|原价|市场价|정가|소비자가|ราคาปกติ)\W{0,4}$"
)
_OLD_AFTER = re.compile(r"(?i)\W{0,2}(rrp|msrp|uvp)[\s)*]*$")
_REGULAR = re.compile(r"(?i)(regular|normal) price|通常価格|定価")

_OTHER_NAME = re.compile(
    r"(?i)ship|deliver|versand|saving|(?<![a-z])save|instal+ment|financ|month|per-?unit|unit-?price"
    r"|subscri|coupon|voucher|reward|points|subtotal|cart-?total"
)
_OTHER_BEFORE = re.compile(
    r"(?i)(?:\b(sav(e|ings?)|shipping|delivery|postage|over|above|spend|worth|deposit|total|fees?"
    r"|(?<!incl\. )(?<!inc\. )(?<!with )tax"
    r"|sparen|ersparnis|versand\w*|lieferung|über|[ée]conomi\w+|livraison|dès|ahorr\w+|env[ií]o"
    r"|risparmi\w*|spedizione|frete|verzend\w+|dostawa|oszczędzasz|doprava|ušetříte|szállítás|kargo"
    r"|доставка|скидка|экономия|знижка)\b[^.\d]{0,14}|(배송비?|적립금?|送料|運費|运费)\W{0,2}"
    r"|(payments?|instal+ments?|cuotas|raten|rate|parcelas) (of|de|à|von|da|from) |\d ?[x×] (de )?"
    r"|[-−+] ?)$"
)
_OTHER_AFTER = re.compile(
    r"(?i)\W{0,2}((/|per |pro |par |por |al |a |im |each |в )\s?"
    r"(mo\b|month|monat|mois|mes|mês|mies|měs|мес|月|월|week|wk"
    r"|kg|k?g\b|100|1 ?(l|kg)|l\b|lit|oz|ounce|fl|lb|count|m²|m2|sq)"
    r"|off\b|(for )?(shipping|delivery|postage)|以上|이상"
    r"|versand|discount|rabatt|de (r[ée]duction|livraison|descuento|env[ií]o)|cashback|mtl|monthly"
    r"|in \d+ (interest|instal|pay))"
)
_REST_OF_A_RATE = re.compile(r"[^()/]{0,12}/[^()]{1,12}\)")
"""As after the price in "($0.25 / pair)"."""
_END_OF_A_NUMBER = re.compile(r"\d.{0,7}$")

_TAX = r"[\W_]{0,2}(\d+ ?% ?)?(vat|tax|gst|mwst|ust\b|iva|btw|moms|dph|tva|áfa|kdv|ндс|пдв|ддс)"
_TAX_WORDS = re.compile(
    r"(?i)(?P<excluded>nett[oó]|^ \(?net\b(?!:)|\bHT\b|hors tax|税抜|税別|未稅|不含税"
    r"|kdv hariç|iva esclusa"
    rf"|((?<![a-z])(ex[ck]?l?|excluding|without|zzgl|ohne|sin|sem|bez|без|fără|plus)|\+){_TAX})"
    r"|brutt[oó]|\bgross\b|\bTTC\b|税込|含[稅税]|kdv dahil|iva incl"
    rf"|\b(in[ck]l?|including|with|mit|con|com|s|z|с|з|cu|vč){_TAX}"
)
"""As a label or a name, "net" may mean after a discount. It only counts after an amount."""
_TAX_REACH = 20

_PRICE_LABEL = re.compile(
    rf"(?i)(?:{PRICE_NAME.pattern}|ціна|стоимость|preț|\bár|giá|harga|ราคา|قیمت|السعر|מחיר)"
    r"\W{0,3}$"
)


def is_called_the_price(before: str) -> bool:
    """Say whether the words before an amount end in one for "price", as in "Our price: 45"."""
    return _PRICE_LABEL.search(before[-_REACH:]) is not None


def is_called_old(before: str, after: str) -> bool:
    """Say whether an amount's words make it a former or a list price: "Was £45", "£45 (RRP)"."""
    if "(" in after and _OLD_AFTER.match(after):
        return True
    return _OLD_BEFORE.search(before[-_REACH:]) is not None


def is_called_regular(before: str) -> bool:
    """Say whether an amount has a label that shops use whether or not a lower price follows."""
    return _REGULAR.search(before) is not None


class Tax(Enum):
    EXCLUDED = auto()
    INCLUDED = auto()


def tax_in(before: str, after: str, names: str) -> Tax | None:
    """Say whether an amount is said to include VAT: by the words after it, before it, or its names.

    Words that end in a colon are the label of the next amount.
    """
    own_after = "" if after.rstrip().endswith((":", "：")) else after[:_TAX_REACH]
    for text in filter(None, (own_after, before[-_TAX_REACH:], names)):
        if found := _TAX_WORDS.search(text):
            return Tax.EXCLUDED if found["excluded"] else Tax.INCLUDED
    return None


def is_other_amount(before: str, after: str, names: str) -> bool:
    """Say whether an amount's words and names make it a saving, an instalment, a fee or a rate."""
    if _OTHER_AFTER.match(after) or _OTHER_NAME.search(names):
        return True
    if before.rstrip().endswith("(") and _REST_OF_A_RATE.match(after):
        return True
    if before.rstrip().endswith(("-", "−")) and _END_OF_A_NUMBER.search(before):
        return False  # It ends a range.
    return _OTHER_BEFORE.search(before[-_REACH:]) is not None
