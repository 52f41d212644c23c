"""What a form's fields say: a product's variants are written, and the rest is only compared."""

import re

from turbohtml import Element, Text

from occam_crawler.page.prices import has_price, price_spans

STOCK = re.compile(r"(?i)\b(in stock|out of stock|sold out|back.?order|(currently |un)available)")

_FIELDS = ("select", "textarea", "input", "progress", "meter")
_OF_A_VARIANT = re.compile(
    r"(?i)variant|variation|attribute|colou?r|flavou?r|(?<!page.)(?<!page)size"
)
_A_FEW, _MAX_VARIANTS = 10, 100


def write_variants(root: Element) -> None:
    """Replace each list of a product's variants with its options: "Small - £10; Large - £15"."""
    for field in root.select("select"):
        if _lists_variants(field):
            field.replace_with(Text(f" {_options(field)} "))


def unwritten_values(root: Element) -> list[str]:
    """Return what the fields show that the Markdown leaves out."""
    return list(filter(None, map(_unwritten_value, root.iter_elements(_FIELDS))))


def _unwritten_value(field: Element) -> str:
    if field.tag == "select":
        return "" if _lists_variants(field) else _options(field)
    if field.tag == "textarea":
        return " ".join(field.text.split())
    is_shown = field.tag != "input" or (
        "readonly" in field.attrs and field.attr("type") != "hidden"
    )
    return (field.attr("value") or "") if is_shown else ""


def _lists_variants(field: Element) -> bool:
    options = field.select("option")
    if not 0 < len(options) <= _MAX_VARIANTS:
        return False
    if _OF_A_VARIANT.search(f"{field.attr('name') or ''} {field.attr('id') or ''}"):
        return True
    texts = [" ".join(option.text.split()) for option in options]
    if any(map(STOCK.search, texts)):
        return True
    # A filter's options are bare amounts, and a long menu of headlines may have a price by chance.
    priced = list(filter(has_price, texts))
    named = sum(map(_names_more_than_amounts, priced))
    return 2 * named > len(priced) and (len(texts) <= _A_FEW or 2 * named > len(texts))


def _names_more_than_amounts(text: str) -> bool:
    for start, end in reversed(list(price_spans(text))):
        text = text[:start] + text[end:]
    return any(map(str.isalnum, text))


def _options(field: Element) -> str:
    return "; ".join(filter(None, map(_option, field.select("option"))))


def _option(option: Element) -> str:
    """Return an option's text, and whether it can be chosen. A prompt has an empty value."""
    text = " ".join(option.text.split())
    is_prompt = option.matches("[value=''], [disabled][selected]:first-child")
    if not text or (is_prompt and not has_price(text)):
        return ""
    is_greyed = "disabled" in option.attrs and not STOCK.search(text)
    return f"{text} (unavailable)" if is_greyed else text
