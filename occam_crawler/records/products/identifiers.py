"""A product's SKU, GTIN and part number, as its page labels them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from urllib.parse import urlsplit

from turbohtml import Element, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.texts import line_of, names_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage

_NUMBER = r"(?:#|no\.?|nr\.?|n[°º]\.?|num(?:ber|mer)?|code|id)"
_SKU = (
    rf"sku(?: {_NUMBER})?|asin|(?:item|product|article|art\.?|stock|style|catalog(?:ue)?|cat\.?"
    rf"|listing|order|web|lot)[ -]?{_NUMBER}|(?:artikel|bestell|produkt|vare|tuote)-?"
    r"(?:nummer|nr\.?|numero|code|kod)|r[ée]f(?:\.|[ée]rence|er[êe]ncia)?(?: produit)?|art\.?|code"
    r"|c[óo]d(?:\.|igo|ice)?(?: d[eo]l?)?(?: (?:produ[ct]+o|prodotto|articolo|art[ií]culo))?"
    r"|code (?:produit|article)|id produ\w+|tootekood|kod(?: produktu)?|kód(?: produktu| zboží)?"
    r"|num[ée]ro d(?:['’]article|e produit|e référence)|n[úu]mero de(?:l)? (?:art[ií]culo|producto)"
    r"|c[óo]d\.? item|codice art\.?|art\.?[ -]?n[or]\.?|best\.?[ -]?nr\.?|varenr\.?|artikelnr\.?"
    r"|(?:nr|numer) (?:katalogowy|produktu|artykułu)|indeks|katalogové číslo|cikkszám|cod produs"
    r"|šifra(?: proizvoda| artikla)?|prekės kodas|preces kods|κωδικός(?: προϊόντος)?|stok kodu"
    r"|mã (?:sản phẩm|sp)|kode produk|รหัสสินค้า|מק.ט|رمز المنتج|کد (?:کالا|محصول)|арт\.?"
    r"|ürün kodu|артикул|код(?: товара| товару)?"
    r"|商品(?:番号|コード|編號|编号)|品番|貨號|货号|상품번호|상품코드"
)
SKU = re.compile(f"(?:{_SKU})|item")
_SURELY = re.compile("sku|asin")
GTIN = re.compile(r"gtin(?:-?\d+)?|ean(?:-?13)?(?: code)?|upc(?: code)?|isbn(?:-?13)?|barcode|jan")
MPN = re.compile(
    rf"mpn|(?:item |manufacturer |mfr\.? )?(?:model|part)"
    rf" {_NUMBER}|manufacturer (?:reference|{_NUMBER})"
    r"|modellnummer|hersteller-?(?:nummer|referenz)|numéro du modèle.*|numero modello.*|型番"
)

_CODE = re.compile(r"#? ?((?=\S*\d)[A-Za-z0-9][\w./-]{2,39}(?<![./-])|[A-Z][A-Z_-]{3,30}\b)")
_IN_A_LINE = re.compile(rf"(?i)(?:^|[|(〈] ?|\s)({_SKU})(?:[\s:：#]+|(?<=#))(?=\S*\d)")
_A_LINE = 60
_MOST_LABELS = 30
_ANY_CODE = re.compile(r"(?i)code|c[óo]d(?:\.|igo|ice)?|k[oó]d|код")
"""Alone, these label a coupon or a postcode as readily as a product."""
_OF_A_COUPON = re.compile(
    r"(?i)\d ?%|coupon|promo|discount|voucher|checkout|\b(off|save)\b|gutschein|rabat|réduction"
    r"|descuento|cup[oó][nm]|sconto|korting|скидк"
)
_LABEL_IN_A_VALUE = re.compile(
    rf"(?i)(?:{_SKU}|item)(?:\s*[:：#][\s:：#]*|(?<=#)|(?<=[#.])\s+)(?=\w)"
)
_NAMED_AS_SKU = "[class*=sku i], [id*=sku i]"
_NAMES_IN_THE_MARKUP = (
    r"sku(?:[_-]?(?:id|code|number))?",
    r"prod(?:uct)?[_-]?(?:id|code|no|number|ean)",
    r"item[_-]?(?:id|code|no|number)",
    r"article[_-]?(?:id|code|no|number)",
    "asin",
)
_A_CODE_IN_A_URL = re.compile(r"(?=.*\d{3})[A-Za-z\d][\w.-]{4,29}")
_NO_LETTER_OR_DIGIT = re.compile(r"[\W_]")
_A_LONG_NUMBER = re.compile(r"\d{6}")
_BEFORE, _AFTER = 3, 30
"""How many texts around the heading may be a code or a brand that has no label."""


def shown_skus(visible: VisiblePage, *, after_words: bool = True) -> Iterator[Found]:
    """Yield those with a label of their own, and then those in a line such as "Item #418295".

    `after_words` allows other words before the label, as in "Deck Lamp Ref 4471".
    """
    labelled = chain(visible.labelled(_SURELY), visible.labelled(SKU))
    for label, text in islice(labelled, _MOST_LABELS):
        code = _CODE.match(text)
        if code and len(text.split()) <= 4 and not _is_another_code(visible.texts, label, code[1]):
            yield Found(code[1], f"shown beside {label!r}")
    yield from _skus_in_lines(visible, after_words=after_words)


def _skus_in_lines(visible: VisiblePage, *, after_words: bool) -> Iterator[Found]:
    for node in visible.numeric:
        line = " ".join(node.data[: 4 * _A_LINE].split())
        label = _IN_A_LINE.search(line) if len(line) < _A_LINE else None
        code = _CODE.match(line, label.end()) if label else None
        if not (label and code) or visible.is_elsewhere(parent_of(node)):
            continue
        follows_words = line[: label.start(1)].rstrip()[-1:].isalpha()
        if follows_words and (label[1].islower() or not after_words):
            continue  # It is in a sentence, such as "Fits bulb ref 4471".
        if not _is_another_code([node], label[1], code[1]):
            yield Found(code[1], f"shown as {line!r}")


def _is_another_code(texts: Iterable[Text], label: str, code: str) -> bool:
    """Say whether a bare "code" ends a phrase, as in "Use code", or a code is a discount's."""
    if not _ANY_CODE.search(label):
        return False
    node = next((each for each in texts if code in each.data), None)
    if node is None:
        return False
    if not _ANY_CODE.fullmatch(label):
        return any(code in part and _OF_A_COUPON.search(part) for part in node.data.split("|"))
    block = _block_around(node)
    line = line_of(block if short_text(block, 5 * _A_LINE) else node)
    around = short_text(parent_of(block), 2 * _A_LINE) or ""
    is_in_a_phrase = re.search(rf"(?i)[^\W\d]\s+{re.escape(label)}\W*{re.escape(code)}", line)
    names = f"{names_of(block)} {names_of(parent_of(block))}"
    return bool(is_in_a_phrase or _OF_A_COUPON.search(f"{line} {around} {names}"))


def _block_around(node: Text) -> Element:
    blocks = (e for e in node.ancestors if isinstance(e, Element) and e.tag in BLOCK_TAGS)
    return next(blocks, parent_of(node))


def unlabelled_skus(visible: VisiblePage, url: str) -> Iterator[Found]:
    """Yield the codes near the heading that the page's URL has too, or that are marked as SKUs."""
    path = _NO_LETTER_OR_DIGIT.sub("", urlsplit(url).path).lower()
    for node in near_the_heading(visible):
        code = _CODE.fullmatch(node.data.strip())
        if code is None or not any(map(str.isdigit, code[1])):
            continue
        plain = _NO_LETTER_OR_DIGIT.sub("", code[1]).lower()
        if _A_LONG_NUMBER.search(plain) and plain in path:
            yield Found(code[1], "shown near the heading, and in the URL")
        elif parent_of(node).matches(_NAMED_AS_SKU) and not node.data.replace(".", "").isdigit():
            yield Found(code[1], "shown in an element that is named as the SKU")


def marked_skus(page: ScrapedPage) -> Iterator[Found]:
    """Yield the codes in the URL that scripts or attributes name as a product's."""
    parts = urlsplit(page.url)
    address = f"{parts.path}?{parts.query}"
    if not re.search(r"\d{3}", address):
        return
    for code in filter(_A_CODE_IN_A_URL.fullmatch, page.named_values.named(*_NAMES_IN_THE_MARKUP)):
        if re.search(rf"(?i)(?<!\d)(?<!variant=){re.escape(code)}(?![a-z\d])", address):
            yield Found(code, "named as the product's code in the markup, and in the URL")


def near_the_heading(visible: VisiblePage) -> list[Text]:
    start = visible.start
    texts = visible.texts[max(0, start - _BEFORE) : start + _AFTER] if visible.heading else []
    return [node for node in texts if not visible.is_elsewhere(parent_of(node))]


def sku_in(text: str) -> str:
    """Take off a label such as "Item # ". In "SKU-7" there is none."""
    label = _LABEL_IN_A_VALUE.match(text)
    return text[label.end() :] if label else text


def as_gtin(text: str) -> str | None:
    """Return the digits, if their check digit is right."""
    digits = re.sub(r"[- \u200e]", "", text.partition(",")[0])
    if not (digits.isascii() and digits.isdigit() and len(digits) in (8, 12, 13, 14)):
        return None
    total = sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits[::-1]))
    return digits if total and total % 10 == 0 else None
