"""A product's SKU, GTIN, part number and brand, as its page labels them."""

import re
from collections.abc import Iterator
from itertools import chain

from occam_crawler.page.texts import parent_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.schema import Found
from occam_crawler.records.visible_values import labelled

_NUMBER = r"(?:#|no\.?|nr\.?|n[°º]\.?|num(?:ber|mer)?|code|id)"
_SKU = (
    rf"sku(?: {_NUMBER})?|asin|(?:item|product|article|art\.?|stock|style|catalog(?:ue)?|cat\.?|ad"
    rf"|listing|order|web|internet|lot)[ -]?{_NUMBER}|(?:artikel|bestell|produkt|vare|tuote)-?"
    r"(?:nummer|nr\.?|numero|code|kod)|r[ée]f(?:\.|[ée]rence|er[êe]ncia)?(?: produit)?|art\.?|code"
    r"|c[óo]d(?:\.|igo|ice)?(?: d[eo]l?)?(?: (?:produ[ct]+o|prodotto|articolo|art[ií]culo))?"
    r"|code (?:produit|article)|id produ\w+|tootekood|kod(?: produktu)?|kód(?: produktu| zboží)?"
    r"|ürün kodu|артикул|код(?: товара| товару)?"
    r"|商品(?:番号|コード|編號|编号)|品番|貨號|货号|상품번호|상품코드|딜번호"
)
SKU = re.compile(f"(?:{_SKU})|item|ad")
_SURELY = re.compile("sku|asin")
GTIN = re.compile(r"gtin(?:-?\d+)?|ean(?:-?13)?(?: code)?|upc(?: code)?|isbn(?:-?13)?|barcode|jan")
MPN = re.compile(
    rf"mpn|(?:item |manufacturer |mfr\.? )?(?:model|part)"
    rf" {_NUMBER}|manufacturer (?:reference|{_NUMBER})"
    r"|modellnummer|hersteller-?(?:nummer|referenz)|numéro du modèle.*|numero modello.*|型番"
)
BRAND = re.compile(
    r"brand(?: name)?|marke|marque|marca|merk|märke|marka|бренд|ブランド|品牌|브랜드"
)
MAKER = re.compile(r"manufacturer|hersteller|fabricant|fabricante|produttore|производитель")

_CODE = re.compile(r"#? ?((?=\S*\d)[A-Za-z0-9][\w./-]{2,39}(?<![./-])|[A-Z][A-Z_-]{3,30}\b)")
_IN_A_LINE = re.compile(rf"(?i)(?:^|[|(〈] ?|\s)(?:{_SKU})(?:[\s:：#]+|(?<=#))(?=\S*\d)")
_A_LINE = 60


def shown_skus(visible: VisiblePage) -> Iterator[Found]:
    """Yield those with a label of their own, and then those in a line such as "Item #418295"."""
    for text, evidence in chain(labelled(visible, _SURELY), labelled(visible, SKU)):
        code = _CODE.match(text)
        if code and len(text.split()) <= 4:
            yield Found(code[1], evidence)
    for node in visible.numeric:
        line = " ".join(node.data[: 4 * _A_LINE].split())
        label = _IN_A_LINE.search(line) if len(line) < _A_LINE else None
        code = _CODE.match(line, label.end()) if label else None
        if code and not visible.is_elsewhere(parent_of(node)):
            yield Found(code[1], f"shown as {line!r}")


def as_gtin(text: str) -> str | None:
    """Return the digits, if their check digit is right."""
    digits = re.sub(r"[- \u200e]", "", text.partition(",")[0])
    if not (digits.isascii() and digits.isdigit() and len(digits) in (8, 12, 13, 14)):
        return None
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits[::-1]))
    return digits if total and total % 10 == 0 else None
